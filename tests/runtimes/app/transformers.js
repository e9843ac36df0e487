// Sentence vectors from transformers.js, in Node or a page: of a whole model, or by the recipe.
import { env, pipeline } from '@huggingface/transformers';
import { attachTable } from '../examples/recipes/transformers-js.ts';

env.allowLocalModels = true;
env.allowRemoteModels = false;
env.useBrowserCache = false;
if (globalThis.document) env.backends.onnx.wasm.wasmPaths = '/ort/'; // and not a CDN

let extractor;
let file;

export async function load({ models, name, dtype, table }) {
  env.localModelPath = models;
  extractor = await pipeline('feature-extraction', name, { dtype });
  file = table && (await attachTable(extractor.model, `${models}/${name}/${table}`));
}

export const embed = async (texts) =>
  (await extractor(texts, { pooling: 'mean', normalize: true })).tolist();

export const unload = () => Promise.all([extractor.dispose(), file?.close()]);
