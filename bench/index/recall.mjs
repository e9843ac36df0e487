export const K = 10;

/**
 * The share of the true best rows that were found.
 * @param {ArrayLike<number>[]} found the ids for each query
 * @param {number[][]} best the rows that count, for each query
 */
export function recallOf(found, best) {
  const hits = found.flatMap((ids, i) => best[i].filter((id) => Array.from(ids).includes(id)));
  return hits.length / (K * found.length);
}
