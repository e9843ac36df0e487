// The cases of tables.py, with their tensors as the library takes them.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { root } from '../../scripts/lib/shell.mjs';
import { pythonTools } from '../../scripts/lib/toolchain.mjs';
import { ARRAYS } from './tensors.mjs';

const QUANT_ARRAYS = { scale: Float32Array, zeroPoint: Int32Array, bias: Float32Array };

/** A reviver for `JSON.parse`. */
export function reviveTensors(key, value) {
  if (Array.isArray(value) && QUANT_ARRAYS[key]) return QUANT_ARRAYS[key].from(value);
  if (value?.base64 === undefined) return value;
  const { base64, ...fields } = value;
  const { buffer } = new Uint8Array(Buffer.from(base64, 'base64'));
  return { ...fields, data: new (ARRAYS[fields.dtype] ?? Uint8Array)(buffer) };
}

export function referenceCases(kind) {
  const args = ['-B', join(root, 'tests', 'reference', 'tables.py'), kind];
  const json = execFileSync(join(pythonTools('test'), 'python'), args, { maxBuffer: 2 ** 28 });
  return JSON.parse(json, reviveTensors);
}
