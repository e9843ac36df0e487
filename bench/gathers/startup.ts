// The milliseconds from import to first result, in a page that has loaded neither library.
import { onnxModel } from '../peers/onnx-model.js';

const table = { dtype: 'float32' as const, shape: [3, 2], data: Float32Array.of(1, 2, 3, 4, 5, 6) };
const ids = Int32Array.of(2);
const model = onnxModel({ table, axis: 0, idsShape: [1], mean: false, expanded: () => table.data });

const FIRST_RESULTS = {
  async own(url: string): Promise<ArrayLike<unknown>> {
    const { init }: typeof import('wasm-gather') = await import(url);
    return (await init()).gather(table, ids).data;
  },
  async onnxruntime(url: string): Promise<ArrayLike<unknown>> {
    const ort: typeof import('onnxruntime-web') = await import(url);
    ort.env.wasm.numThreads = 1;
    const session = await ort.InferenceSession.create(model);
    return (await session.run({ ids: new ort.Tensor('int32', ids, [1]) })).out.data;
  },
};

export async function startup(library: keyof typeof FIRST_RESULTS, url: string): Promise<number> {
  const start = performance.now();
  const row = await FIRST_RESULTS[library](url);
  const elapsed = performance.now() - start;
  if (row[0] !== 5 || row[1] !== 6) throw new Error(`${library} gave ${row}`);
  return elapsed;
}
