// What a table can be quantised to, and the format that holds each.
import { GatherError, type Tensor, type WasmGather } from 'wasm-gather';
import { bytesOf } from '../common/bytes.js';

export const TARGETS = {
  int8: { options: { dtype: 'int8' }, format: 'safetensors' },
  int4: { options: { dtype: 'int4' }, format: 'safetensors' },
  'int4 in blocks of 32': { options: { dtype: 'int4', blockSize: 32 }, format: 'safetensors' },
  bits: { options: { dtype: 'bits' }, format: 'safetensors' },
  float16: { options: { dtype: 'float16' }, format: 'safetensors' },
  bfloat16: { options: { dtype: 'bfloat16' }, format: 'safetensors' },
  q8_0: { options: { dtype: 'q8_0' }, format: 'gguf' },
  q5_1: { options: { dtype: 'q5_1' }, format: 'gguf' },
  q5_0: { options: { dtype: 'q5_0' }, format: 'gguf' },
  q4_1: { options: { dtype: 'q4_1' }, format: 'gguf' },
  q4_0: { options: { dtype: 'q4_0' }, format: 'gguf' },
} as const;

export type Target = keyof typeof TARGETS;

/** So many rows fill whole bytes in every dtype. */
const ROWS = 4;

/** The size of `ROWS` rows, from a lookup of none. Only the scales that all rows share are in that. */
function bytesOfRows(wg: WasmGather, { dtype, shape: [, width], quant }: Tensor): number {
  const rows = wg.empty(dtype, [ROWS, width]);
  const codes = rows.data.byteLength;
  rows.dispose();
  const arrays = Object.values(quant ?? {}).filter((part) => part?.length === 0).length;
  const blocks = Math.ceil(width / (quant?.blockSize ?? width));
  return codes + ROWS * arrays * blocks * Float32Array.BYTES_PER_ELEMENT;
}

/** Those that can hold a table's rows, and in fewer bytes. `noRows` is a raw lookup of no ids. */
export function smallerTargets(wg: WasmGather, noRows: Tensor): Target[] {
  const [, width] = noRows.shape;
  const before = bytesOfRows(wg, noRows);
  const rows = { shape: [ROWS, width], data: new Float32Array(ROWS * width) };
  return (Object.keys(TARGETS) as Target[]).filter((target) => {
    try {
      return bytesOf(wg.quantize(rows, TARGETS[target].options)) < before;
    } catch (error) {
      if (error instanceof GatherError) return false;
      throw error;
    }
  });
}
