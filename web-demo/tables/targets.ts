// What a table can be quantised to, and the format that holds each.
import { GatherError, type WasmGather } from 'wasm-gather';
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

/** Those that can hold rows of this width, and in fewer bytes. */
export function smallerTargets(wg: WasmGather, width: number, rowBytes: number): Target[] {
  // Two rows, since one of int4 may end within a byte.
  const rows = { shape: [2, width], data: new Float32Array(2 * width) };
  return (Object.keys(TARGETS) as Target[]).filter((target) => {
    try {
      return bytesOf(wg.quantize(rows, TARGETS[target].options)) < 2 * rowBytes;
    } catch (error) {
      if (error instanceof GatherError) return false;
      throw error;
    }
  });
}
