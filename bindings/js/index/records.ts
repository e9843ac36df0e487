// Records on their way to and from the module, which has them as UTF-8, end to end.

import { allocate, type Scope } from '../core/tensors/upload.js';
import type { Address, Handle } from '../core/wasm/abi.js';
import type { Runtime } from '../core/wasm/runtime.js';
import { invalid, show } from '../errors.js';
import { checkEncodable } from '../files/metadata.js';

/** Gives the tensors of the text and of each record's end, which last as long as `scope`. */
export function uploadRecords(runtime: Runtime, scope: Scope, given: unknown): [Handle, Handle] {
  if (!Array.isArray(given)) invalid(`records must be an array of strings, not ${show(given)}`);
  const records = Array.from(given, (record, row): string => {
    if (typeof record !== 'string') invalid(`records[${row}] is ${show(record)}, not a string`);
    checkEncodable(record, `records[${row}]`);
    return record;
  });
  // Each is encoded twice, because to keep a million small arrays would cost more.
  const encoder = new TextEncoder();
  const length = records.reduce((sum, record) => sum + encoder.encode(record).length, 0);
  const text = scope.own(allocate(runtime, 'uint8', [length], 'records'));
  const ends = scope.own(allocate(runtime, 'int32', [records.length], 'records'));
  const [bytes, places] = [text.data as Uint8Array, ends.data as Int32Array];
  let end = 0;
  records.forEach((record, row) => {
    end += encoder.encodeInto(record, bytes.subarray(end)).written;
    places[row] = end;
  });
  return [text.handle, ends.handle];
}

export function readRecords(runtime: Runtime, text: Address, ends: Int32Array): string[] {
  const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
  return Array.from(ends, (end, hit) => {
    const start = ends[hit - 1] ?? 0;
    return decoder.decode(runtime.view(Uint8Array, text + start, end - start));
  });
}
