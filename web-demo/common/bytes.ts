import type { ResidentTensor, Tensor } from 'wasm-gather';

/** The size of a tensor's data, with its arrays of scales and zero points. */
export const bytesOf = ({ data, quant }: Tensor | ResidentTensor): number =>
  [data, ...Object.values(quant ?? {})].reduce((sum, part) => sum + (part?.byteLength ?? 0), 0);

/** The metadata of a download of bits, which nothing else tells from a table of bytes. */
export const BITS_METADATA = { values: 'packed bits' };
