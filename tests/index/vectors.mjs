// Seeded tables that cluster as embeddings do, and exact search in plain float64.

export function seeded(seed) {
  let state = seed;
  const uniform = () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return (state + 0.5) / 2 ** 32;
  };
  const normal = () => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform());
  return { uniform, normal };
}

export const rowOf = ({ shape: [, width], data }, row) =>
  data.subarray(row * width, (row + 1) * width);

/** Rows and queries about 1 long, each a mix of two topics and noise. `change(row, i)` edits them. */
export function embeddings(rows, width, change = () => {}, queryCount = 20) {
  const { uniform, normal } = seeded(rows + width);
  const topics = Array.from({ length: 60 }, () => Array.from({ length: width }, normal));
  const topic = () => topics[Math.floor(uniform() * topics.length)];
  const all = { shape: [0, width], data: new Float32Array((rows + queryCount) * width) };
  for (let i = 0; i < rows + queryCount; i++) {
    const [main, other, row] = [topic(), topic(), rowOf(all, i)];
    for (let j = 0; j < width; j++) {
      row[j] = (main[j] + 0.7 * other[j] + 0.7 * normal()) / Math.sqrt(2 * width);
    }
    change(row, i, { uniform, normal, all });
  }
  return {
    table: { shape: [rows, width], data: all.data.slice(0, rows * width) },
    queries: Array.from({ length: queryCount }, (_, i) => rowOf(all, rows + i).slice()),
  };
}

export function exactScore(row, query, metric) {
  let [dot, rowSquares, querySquares, distance] = [0, 0, 0, 0];
  for (let j = 0; j < row.length; j++) {
    dot += row[j] * query[j];
    rowSquares += row[j] ** 2;
    querySquares += query[j] ** 2;
    distance += (row[j] - query[j]) ** 2;
  }
  if (metric === 'cosine') return dot / Math.sqrt(rowSquares * querySquares) || 0;
  return metric === 'dot' ? dot : distance;
}

export function exactBest(table, query, { metric = 'cosine', k = 10, ids } = {}) {
  const sign = metric === 'l2' ? 1 : -1;
  return [...(ids ? new Set(ids) : Array(table.shape[0]).keys())]
    .map((id) => ({ id, score: exactScore(rowOf(table, id), query, metric) }))
    .sort((a, b) => sign * (a.score - b.score) || a.id - b.id)
    .slice(0, k);
}

/** The share of hits that are as good as the last of the exact ones, so that repeats count alike. */
export async function recallOf(index, { table, queries }, options = {}) {
  const { metric } = index;
  let [good, wanted] = [0, 0];
  for (const query of queries) {
    const best = exactBest(table, query, { ...options, metric });
    for (const id of new Set((await index.search(query, options)).ids.data)) {
      const excess = exactScore(rowOf(table, id), query, metric) - best.at(-1).score;
      good += metric === 'l2' ? excess <= 0 : excess >= 0;
    }
    wanted += best.length;
  }
  return good / wanted;
}

/** Every seventh is empty. */
export const recordOf = (row) => (row % 7 === 3 ? '' : `\ufeffrow ${row}\0 “é” 🙂\n`);
export const recordsFor = ({ shape }) => Array.from({ length: shape[0] }, (_, i) => recordOf(i));
