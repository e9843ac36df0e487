// Compiled, never run: the declarations of the subpaths, used with those of the main entry.
import { init } from 'wasm-gather';
import { init as initCore, type WasmGatherCore } from 'wasm-gather/core';
import { foldConstants } from 'wasm-gather/fold';
import { loadStaticEmbedding, openStaticEmbedding } from 'wasm-gather/static-embedding';
import { typeOf } from './type-of.js';

const wg = await init();
const ownBytes = new Uint8Array(1);
const inputs = { ids: [0], table: wg.empty('int8', [1]) };
typeOf((await foldConstants(ownBytes, { inputs })).model).is<typeof ownBytes>(true);

const model = await loadStaticEmbedding(wg, { hub: 'owner/name' });
typeOf(model.encode(['a text']).dtype).is<'float32'>(true);
const opened = await openStaticEmbedding(wg, 'model', { maxRequests: 8 });
typeOf((await opened.encode('a text', { signal: undefined })).dtype).is<'float32'>(true);

const core: WasmGatherCore = ownBytes[0] ? await initCore() : wg;
typeOf(core.gather(new Int8Array(1), 0).dtype).is<'int8'>(true);
