// wasm-gather/static-embedding: text to vectors with a model2vec or sentence-transformers model.
export type { HubModel, ModelSource } from '../text/folder.js';
export {
  loadStaticEmbedding,
  type OpenStaticEmbeddingOptions,
  openStaticEmbedding,
  type StaticEmbeddingOptions,
} from '../text/load.js';
export type { StaticEmbedding } from '../text/model.js';
export type { StaticEmbeddingFile } from '../text/model-file.js';
export type { TokenBags } from '../text/tokenizer.js';
