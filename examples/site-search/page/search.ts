// Opens the model and the index on their host, and reads from each only what a query needs.
import { init } from 'wasm-gather';
import { openStaticEmbedding } from 'wasm-gather/static-embedding';
import { unpacking } from '../packed-tokenizer.mjs';
import type { SitePassage } from '../pages.mjs';

export type Search = (query: string, signal: AbortSignal) => Promise<SitePassage[]>;

export async function openSearch(modelUrl: string, indexUrl: string): Promise<Search> {
  const wg = await init();
  const [model, index] = await Promise.all([
    openStaticEmbedding(wg, modelUrl, { fetch: unpacking(fetch) }),
    wg.openIndex(indexUrl),
  ]);
  // Another model's vector would find passages too, but the wrong ones.
  if (index.metadata.model !== model.metadata.model) {
    const [wanted, found] = [index.metadata.model, model.metadata.model];
    throw new Error(
      `the index needs ${wanted}, but the page has ${found}; reload it, or build again`,
    );
  }

  const effort = Number(index.metadata.effort);
  return async (query, signal) => {
    const vector = await model.encode(query, { signal });
    // A query with no word that the model knows is all zeros.
    if (!vector.data.some(Boolean)) return [];
    const { records = [] } = await index.search(vector, { k: 10, effort, signal });
    return records.map((record) => JSON.parse(record));
  };
}
