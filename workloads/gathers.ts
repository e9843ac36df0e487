// The gathers that the benchmark times. The demo times the headline ones too.
import type { OperationName, OperationOptions, Tensor } from 'wasm-gather';
import { floatTable, integerTable, randomBelow } from './data.js';
import * as bags from './loops/bags.js';
import * as copies from './loops/copies.js';
import type { LoopFactory } from './loops/loop.js';
import * as decoders from './loops/rows.js';

export interface Workload {
  name: string;
  /** The table and the ids, in words. */
  summary: string;
  operation: OperationName;
  options?: OperationOptions[OperationName];
  idsShape: number[];
  /** Makes the table, the same each time. */
  table(): Tensor;
  /** Ids are drawn from [0, idLimit). */
  idLimit: number;
  /** The best plain JavaScript for the job. */
  loop: LoopFactory;
}

export const VOCABULARY = 30522;

export function lookup(
  name: string,
  summary: string,
  shape: number[],
  count: number,
  table = floatTable,
  loop = copies.rows,
): Workload {
  const operation = shape.length > 1 ? 'embeddingLookup' : 'gather';
  return {
    name,
    summary: `${summary} [${shape.join(', ')}], ${count} ${count > 1 ? 'ids' : 'id'}`,
    operation,
    idsShape: [count],
    idLimit: shape[0],
    table: () => table(shape),
    loop,
  };
}

export function bag(
  name: string,
  summary: string,
  table: typeof floatTable,
  loop: LoopFactory,
): Workload {
  const shape = [29528, 256];
  return {
    name,
    summary: `${summary} [${shape.join(', ')}], mean of 256 × 32 ids`,
    operation: 'embeddingBag',
    idsShape: [256, 32],
    idLimit: shape[0],
    table: () => table(shape),
    loop,
  };
}

export const int8PerRow = (shape: number[]): Tensor => integerTable('int8', shape);
export const int4Blocked = (shape: number[]): Tensor => integerTable('int4', shape, 32);

export const HEADLINE: Workload[] = [
  lookup('token', 'float32', [VOCABULARY, 384], 1),
  lookup('rows', 'float32', [VOCABULARY, 384], 512),
  lookup('narrow', 'float32', [100000, 4], 65536, floatTable, copies.rowsOfFour),
  lookup('scalar', 'float32', [65536], 65536, floatTable, copies.scalars),
  {
    name: 'column',
    summary: 'float32 [4096, 256], 64 ids on axis 1',
    operation: 'gather',
    options: { axis: 1 },
    idsShape: [64],
    idLimit: 256,
    table: () => floatTable([4096, 256]),
    loop: copies.columns,
  },
  lookup('int8', 'int8 per row', [VOCABULARY, 384], 512, int8PerRow, decoders.int8),
  lookup('int4', 'int4 in blocks of 32', [VOCABULARY, 384], 512, int4Blocked, decoders.int4),
  bag('bag', 'float32', floatTable, bags.float32),
  {
    name: 'patches',
    summary: 'float32 [512, 512, 3], 256 StableHLO slices of 16 × 16 × 3',
    operation: 'stablehloGather',
    options: {
      offsetDims: [1, 2, 3],
      collapsedSliceDims: [],
      startIndexMap: [0, 1],
      indexVectorDim: 1,
      sliceSizes: [16, 16, 3],
    },
    idsShape: [256, 2],
    idLimit: 512 - 16 + 1,
    table: () => floatTable([512, 512, 3]),
    loop: copies.patches,
  },
];

const bytes = (shape: number[]): Tensor => ({ ...integerTable('int8', shape), quant: undefined });

export const FURTHER: Workload[] = [
  {
    name: 'gatherND',
    summary: 'float32 [256, 256, 16], 16384 pairs',
    operation: 'gatherND',
    idsShape: [16384, 2],
    idLimit: 256,
    table: () => floatTable([256, 256, 16]),
    loop: copies.pairs,
  },
  {
    name: 'gatherElements',
    summary: 'float32 [256, 256], as many indices on axis 0',
    operation: 'gatherElements',
    idsShape: [256, 256],
    idLimit: 256,
    table: () => floatTable([256, 256]),
    loop: copies.elements,
  },
  lookup('bytes', 'int8', [65536], 65536, bytes, copies.byteScalars),
  lookup('odd 3', 'float32', [100000, 3], 65536, floatTable, copies.rowsOfThree),
  lookup('odd 101', 'float32', [VOCABULARY, 101], 2048),
  lookup('cached', 'float32', [128, 384], 128),
  lookup('10× ids', 'float32', [VOCABULARY, 384], 5120),
  lookup('10× rows', 'float32', [10 * VOCABULARY, 384], 512),
];

export const randomIdSets = (sets: number, size: number, limit: number): Int32Array[] =>
  Array.from({ length: sets }, () => Int32Array.from({ length: size }, () => randomBelow(limit)));

/** Sets of ids to take in turn: enough of them that no call finds its rows left in a core's cache. */
export function idSets({ idsShape, idLimit }: Workload): Int32Array[] {
  const size = idsShape.reduce((a, b) => a * b);
  return randomIdSets(Math.max(8, Math.min(4096, Math.ceil(65536 / size))), size, idLimit);
}
