// The quick way in for indices that are just like the last ones: it builds no description of them.

import type { DataOf } from '../dtypes.js';
import { sameList } from '../options.js';
import type { TensorFields } from '../types.js';
import { int32List } from './numbers.js';
import type { ResidentTensor } from './resident.js';

function dataIfLike(room: ResidentTensor, input: unknown): unknown {
  const { dims } = room;
  if (Array.isArray(input))
    return dims.length === 1 && dims[0] === input.length && int32List(input);
  if (input?.constructor !== Object) return undefined;
  const { dtype, type, shape, data, quant } = input as TensorFields;
  const typed = (dtype ?? type ?? room.dtype) === room.dtype && !quant;
  return typed && Array.isArray(shape) && sameList(shape, dims) && data;
}

/**
 * Copies `input` into `room` if it plainly has that dtype and shape, and then gives its array. A bare
 * array has rank 1, unless `anyRank`.
 */
export function refill(room: ResidentTensor, input: unknown, anyRank: boolean): DataOf | undefined {
  const bare = ArrayBuffer.isView(input);
  if (bare && !anyRank && room.dims.length !== 1) return undefined;
  const from = (bare ? input : dataIfLike(room, input)) as DataOf | undefined;
  const to = room.data;
  if (from?.constructor !== to.constructor) return undefined;
  const { length } = from;
  if (length === 0 || length !== to.length) return undefined;
  // For a lone token, calling `set` would take as long as the lookup.
  if (length === 1) to[0] = from[0];
  else to.set(from as never);
  return from;
}
