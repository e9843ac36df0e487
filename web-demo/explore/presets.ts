// Examples of each operation. The first is the one that it opens on.
import type { OperationName } from 'wasm-gather';
import type { Contents, Scenario } from './scenario.js';

type Preset = [
  shape: string,
  indices: string,
  options?: Record<string, string>,
  contents?: Contents,
];

const WINDOWS = { startIndexMap: '0, 1', offsetDims: '1, 2', indexVectorDim: '1' };

const PRESETS: Record<OperationName, Record<string, Preset>> = {
  gather: {
    Rows: ['5, 4', '[3, 0, 3]'],
    Columns: ['4, 5', '[4, 1]', { axis: '1' }],
    'A matrix of indices': ['5, 3', '[[0, 4], [2, 1]]'],
    'In batches': ['3, 5', '[[4, 0], [1, 1], [2, 3]]', { axis: '1', batchDims: '1' }],
    'Wrap and clamp': ['5, 4', '[-2, 1, 9]', { outOfBounds: 'clamp', wrapNegative: 'true' }],
    'A bad index': ['5, 4', '[1, 7, 2]'],
  },
  gatherND: {
    Elements: ['4, 4', '[[0, 3], [2, 1], [3, 3]]'],
    'Rows of a cube': ['2, 3, 4', '[[1, 2], [0, 0]]'],
    'In batches': ['2, 3, 4', '[[2], [0]]', { batchDims: '1' }],
  },
  gatherElements: {
    'One from each column': ['4, 4', '[[3, 2, 1, 0]]'],
    'Reorder each row': ['3, 4', '[[3, 2, 1, 0], [1, 0, 3, 2], [0, 0, 3, 3]]', { axis: '1' }],
  },
  stablehloGather: {
    Windows: ['5, 6', '[[0, 1], [3, 3]]', { ...WINDOWS, sliceSizes: '2, 3' }],
    'Patches of a picture': [
      '36, 48',
      '[[3, 30], [8, 6], [22, 17]]',
      { ...WINDOWS, sliceSizes: '12, 12' },
      'picture',
    ],
    'A clamped start': ['5, 6', '[[0, 0], [4, 5]]', { ...WINDOWS, sliceSizes: '2, 3' }],
    Rows: [
      '5, 4',
      '[[3], [0]]',
      {
        sliceSizes: '1, 4',
        startIndexMap: '0',
        offsetDims: '1',
        collapsedSliceDims: '0',
        indexVectorDim: '1',
      },
    ],
    'In batches': [
      '3, 6',
      '[[0], [3], [1]]',
      {
        sliceSizes: '1, 3',
        startIndexMap: '1',
        offsetDims: '1',
        indexVectorDim: '1',
        operandBatchingDims: '0',
        startIndicesBatchingDims: '0',
      },
    ],
  },
  nnapiGather: {
    Rows: ['4, 3', '[2, 0]'],
    'Quantised, on the last axis': ['2, 2, 4', '[3, 0]', { axis: '-1' }, 'int8'],
  },
  embeddingLookup: {
    'Token ids': ['6, 4', '[5, 1, 1, 3]'],
    'A real table': ['30522, 384', '[101, 4937, 102]'],
    'Decode int8': ['6, 4', '[4, 0]', {}, 'int8'],
    'Zeros for unknown ids': ['6, 4', '[2, 99, 4]', { outOfBounds: 'zero' }],
  },
  embeddingBag: {
    'Mean of each bag': ['6, 4', '[[0, 1, 5], [3], [2, 4]]'],
    'Weighted sum': [
      '6, 4',
      '[0, 2, 4, 5]',
      { mode: 'sum', offsets: '0, 2', weights: '1, 0.5, 2, -1' },
    ],
    Padding: ['6, 4', '[[3, 5, 0], [2, 0, 0]]', { mode: 'max', paddingIndex: '0' }],
  },
};

export function presetsOf(operation: OperationName): { title: string; scenario: Scenario }[] {
  return Object.entries(PRESETS[operation]).map(
    ([title, [shape, indices, options = {}, contents = 'float32']]) => ({
      title,
      scenario: { operation, contents, shape, indices, options },
    }),
  );
}
