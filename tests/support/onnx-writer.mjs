// ONNX models made to order, for sizes and faults that the real writer's fixtures do not have.
import { concat } from './file-writers.mjs';

function varint(number) {
  const bytes = [];
  let rest = BigInt.asUintN(64, BigInt(number));
  for (; rest > 127n; rest >>= 7n) bytes.push(Number(rest & 127n) | 128);
  return Uint8Array.of(...bytes, Number(rest));
}

export const number = (field, value) => concat(varint(field << 3), varint(value));

export function bytes(field, ...contents) {
  const joined = Buffer.concat(contents.map((piece) => concat(piece)));
  return concat(varint((field << 3) | 2), varint(joined.length), joined);
}

/** A TensorProto's fields, of which `data` are encoded already. Type 1 is float32. */
export const tensor = (name, type, shape, ...data) =>
  concat(...shape.map((length) => number(1, length)), number(2, type), bytes(8, name), ...data);

export const initializer = (...args) => bytes(5, tensor(...args));
export const raw = (values) => bytes(9, values);

export const external = (pairs) =>
  concat(
    ...Object.entries(pairs).map(([key, value]) => bytes(13, bytes(1, key), bytes(2, `${value}`))),
    number(14, 1),
  );

export const model = (graphFields) =>
  concat(number(1, 9), bytes(2, 'tests'), bytes(7, Buffer.concat(graphFields)));
