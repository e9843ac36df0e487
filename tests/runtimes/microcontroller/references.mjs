// Cases with the bytes that they must give, from NumPy, gguf and the naive reference.
import { gather } from '../../reference/operations.mjs';
import { referenceCases } from '../../reference/tables.mjs';
import { ARRAYS, bitsOf, coordinates, range, storedAt } from '../../reference/tensors.mjs';

const ID_DTYPES = ['int8', 'int16', 'int32', 'int64', 'uint8', 'uint16', 'uint32'];

/** Successive calls take turns among the dtypes. */
let turn = 0;
function idsOf(values, shape = [values.length]) {
  const dtype = ID_DTYPES[turn++ % ID_DTYPES.length];
  return { dtype, shape, data: ARRAYS[dtype].from(values, dtype === 'int64' ? BigInt : Number) };
}

/** There are more ids than the library takes in one batch. */
function gathers({ dtype, shape, data }) {
  if (!ARRAYS[dtype] || shape[1] > 70) return [];
  const table = { dtype, shape, data };
  return [
    { axis: 0, outOfBounds: 'error', limit: shape[0] },
    { axis: 1, outOfBounds: 'zero', limit: shape[1] + 2 },
  ].map(({ limit, ...options }) => {
    const indices = idsOf(range(19).map((i) => (i * 7 + 3) % limit));
    const result = gather(table, indices, options);
    const elements = coordinates(result.shape).map(result.source);
    const bits = bitsOf(dtype);
    const all = elements.reduceRight(
      (high, at) => (high << BigInt(bits)) | (at ? storedAt(table, at) : 0n),
      0n,
    );
    const digits = all.toString(16).padStart(2 * Math.ceil((elements.length * bits) / 8), '0');
    const expected = [Buffer.from(digits, 'hex').reverse()];
    return { operation: 'gather', table, indices, ...options, expected };
  });
}

function decoding({ table, rows, bags, weights, sums, weighted, maxima }) {
  const decodes = table.quant || !/^u?int/.test(table.dtype);
  const indices = idsOf(range(table.shape[0]));
  const lookup = { operation: 'lookup', table, indices, expected: [(decodes ? rows : table).data] };
  if (!bags) return [lookup];
  const bag = { operation: 'bag', table, indices: idsOf(bags.flat(), weights.shape) };
  return [
    lookup,
    { ...bag, mode: 'sum', expected: [sums.data] },
    { ...bag, mode: 'sum', weights, expected: [weighted.data] },
    { ...bag, mode: 'max', expected: [maxima.data] },
  ];
}

function searches({ table, queries, scores }) {
  const k = 3;
  const [count] = table.shape;
  return Object.entries(scores).map(([metric, { data }]) => {
    const sign = ['l2', 'hamming'].includes(metric) ? 1 : -1;
    const best = range(queries.shape[0]).flatMap((query) =>
      range(count)
        .map((id) => ({ id, score: data[query * count + id] }))
        .sort((a, b) => sign * (a.score - b.score))
        .slice(0, k),
    );
    const expected = [
      Int32Array.from(best, ({ id }) => id),
      Float32Array.from(best, ({ score }) => score + 0),
    ];
    return { operation: 'search', table, queries, metric, k, expected };
  });
}

/** An FPU that flushes subnormals would give zeros. */
function subnormalScale() {
  const scale = Float32Array.of(1e-40);
  const data = Int8Array.of(1, -3, 127);
  const table = { dtype: 'int8', shape: [1, 3], data, quant: { scale, axis: 0 } };
  return { table, rows: { data: Float32Array.from(data, (code) => code * scale[0]) } };
}

const named = (name, cases) => cases.map((one) => ({ name, ...one }));

// Rows must fit the board's RAM, and the scores must have one order.
const searchable = ({ name, table, scores }) =>
  table.shape[1] <= 256 &&
  !/^(rows of all sizes|mxfp4)/.test(name) &&
  Object.values(scores).every(({ data }) => data.every(Number.isFinite));

export const REFERENCES = [
  ...[...referenceCases('decoded'), { name: 'a subnormal scale', ...subnormalScale() }].flatMap(
    (one) => named(one.name, [...gathers(one.table), ...decoding(one)]),
  ),
  ...referenceCases('nearest')
    .filter(searchable)
    .flatMap((one) => named(one.name, searches(one))),
];
