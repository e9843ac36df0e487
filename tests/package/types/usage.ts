// Compiled, never run: what a user's editor infers from the published declarations.
import {
  GatherError,
  type GatherErrorCode,
  init,
  type ResidentTensor,
  type Tensor,
} from 'wasm-gather';
import { typeOf } from './type-of.js';

const wg = await init();
const floats = { shape: [3, 2], data: new Float32Array(6) };
const halves = { dtype: 'float16', shape: [3, 2], data: new Uint16Array(6) } as const;
const codes = { shape: [3, 2], data: new Int8Array(6), quant: { scale: 0.5 } };

// A gather keeps the dtype, whether it is named or is the array's own.
typeOf(wg.gather(floats, [0]).dtype).is<'float32'>(true);
typeOf(wg.gather(new BigInt64Array(1), 0).dtype).is<'int64'>(true);
typeOf(wg.gather(new Uint8ClampedArray(1), 0).dtype).is<'uint8'>(true);
typeOf(wg.gatherND(halves, [[0]]).dtype).is<'float16'>(true);
typeOf(wg.gatherElements(codes, [[0, 1]]).dtype).is<'int8'>(true);
typeOf(wg.gather({ dtype: 'int4', data: new Uint8Array(1) }, 0).dtype).is<'int4'>(true);

// A result has a buffer of its own, never a shared one, as `transfer` and `Response` require.
const ownFloats = new Float32Array(1);
const ownBits = new Uint16Array(1);
typeOf(wg.gather(new Float32Array(1), 0).data).is<typeof ownFloats>(true);
typeOf(wg.gather(halves, 0).data).is<typeof ownBits>(true);
typeOf(wg.tensor(floats).toPlain().data).is<typeof ownFloats>(true);
export const annotated: Tensor<'float32'> = wg.gather(floats, [0]);

// A lookup decodes what is quantised or narrow, unless it is told not to.
typeOf(wg.embeddingLookup(codes, [0]).dtype).is<'float32'>(true);
typeOf(wg.embeddingLookup(halves, [0]).dtype).is<'float32'>(true);
typeOf(wg.embeddingLookup(new Int32Array(1), [0]).dtype).is<'int32'>(true);
typeOf(wg.embeddingLookup(halves, [0], { dequantize: false }).dtype).is<'float16'>(true);
typeOf(wg.embeddingLookup(wg.tensor(codes), [0]).dtype).is<'float32'>(true);
typeOf(wg.embeddingBag(codes, [[0], [1, 2]]).dtype).is<'float32'>(true);

// What `quantize` makes of int8 always has scales.
const small = wg.quantize(floats, { dtype: 'int8' });
typeOf(wg.embeddingLookup(small, [0]).data).is<typeof ownFloats>(true);
typeOf(small.quant.axis).is<number | undefined>(true);

// An array of rows is a table.
const rows: number[][] = [[1, 2]];
typeOf(wg.gather(rows, [0]).dtype).is<'float32'>(true);
typeOf(wg.embeddingLookup([[1, 2]], [0]).dtype).is<'float32'>(true);
typeOf(wg.tensor([new Int8Array(2)]).dtype).is<'int8'>(true);
typeOf(wg.nearest(rows, rows).ids.dtype).is<'int32'>(true);
wg.save({ rows, small });
wg.stablehloGather(rows, [0], { sliceSizes: [1, 2] });

export async function searches(query: Float32Array): Promise<string[] | undefined> {
  await using index = await wg.openIndex(await wg.buildIndex(rows, { records: ['one'] }));
  return (await index.search(query, { effort: 2 })).records;
}

const out = wg.empty('float32', [1, 2]);
typeOf(wg.gather(floats, [0], { out })).is<ResidentTensor<'float32'>>(true);
typeOf(wg.prepare('embeddingLookup', halves, [0]).run()).is<ResidentTensor<'float32'>>(true);

export async function disposesOfItself(url: URL) {
  await using file = await wg.open(url, { fetch, headers: { authorization: 'Bearer x' } });
  using table = await file.load();
  using plan = wg.prepare('gather', table, [0]);
  typeOf((await file.embeddingBag(undefined, [[0]])).dtype).is<'float32'>(true);
  return plan.run().toPlain();
}

export const codeOf = (error: unknown): GatherErrorCode | false =>
  error instanceof GatherError && error.code;

// @ts-expect-error: no such mode
wg.embeddingBag(floats, [[0]], { mode: 'median' });
// @ts-expect-error: no such dtype
wg.empty('float8', [1]);
// @ts-expect-error: no such option
wg.gather(floats, [0], { axes: 1 });
// @ts-expect-error: indices are numbers
wg.gather(floats, ['0']);
// @ts-expect-error: the dimension numbers are required
wg.stablehloGather(floats, [0], {});
