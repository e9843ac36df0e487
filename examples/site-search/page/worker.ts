// Loads the model and the index, and answers each query with the nearest passages.
import { init } from 'wasm-gather';
import { loadStaticEmbedding } from 'wasm-gather/static-embedding';
import type { Passage, Reply } from './messages.js';

const RESULTS = 10;

/** A plain GET, so that a second visit is served from the browser's cache. */
async function get(name: string): Promise<Response> {
  const response = await fetch(name);
  if (!response.ok) throw new Error(`cannot read ${name}: HTTP ${response.status}`);
  return response;
}

async function load() {
  const wg = await init();
  const [model, passages, file] = await Promise.all([
    loadStaticEmbedding(wg, 'model'),
    get('passages.json').then((response): Promise<Passage[]> => response.json()),
    get('index.safetensors').then(async (response) => wg.open(await response.arrayBuffer())),
  ]);
  const vectors = await file.load('vectors');
  await file.close();
  if (vectors.shape[0] !== passages.length) {
    throw new Error('index.safetensors and passages.json are from different builds');
  }

  return (query: string): Omit<Reply, 'query'> => {
    if (!query.trim()) return { status: `${passages.length} paragraphs to search.`, found: [] };
    const vector = model.encode(query);
    if (!vector.data.some(Boolean)) return { status: 'None of these words is known.', found: [] };
    const { ids } = wg.nearest(vectors, vector, { k: RESULTS });
    return {
      status: 'Nearest in meaning first.',
      found: Array.from(ids.data, (id) => passages[id]),
    };
  };
}

const ready = load();

self.onmessage = async ({ data: query }: MessageEvent<string>) => {
  const answer = await ready
    .then((search) => search(query))
    .catch((error) => ({ status: `The search failed: ${error.message}`, found: [] }));
  self.postMessage({ query, ...answer } satisfies Reply);
};
