// The operations that can be explored, and the options that each one offers.
import type { OperationName } from 'wasm-gather';

/** A choice's default is its first word. */
export type OptionKind = 'number' | 'list' | 'flag' | readonly string[];

export interface Operation {
  summary: string;
  /** What the operation calls its two arguments. */
  input: string;
  indices: string;
  options: Record<string, OptionKind>;
}

const POLICY = { outOfBounds: ['error', 'clamp', 'zero'], wrapNegative: 'flag' } as const;

export const OPERATIONS: Record<OperationName, Operation> = {
  gather: {
    summary:
      'Takes whole slices along one axis, as TFLite’s GATHER does. With wrapNegative, it is NumPy’s take.',
    input: 'params',
    indices: 'indices',
    options: { axis: 'number', batchDims: 'number', ...POLICY },
  },
  gatherND: {
    summary: 'Reads the last axis of the indices as coordinates, and takes what lies at each.',
    input: 'params',
    indices: 'indices',
    options: { batchDims: 'number', ...POLICY },
  },
  gatherElements: {
    summary: 'Takes one element for each index, as torch.gather does. Only one coordinate moves.',
    input: 'params',
    indices: 'indices',
    options: { axis: 'number', ...POLICY },
  },
  stablehloGather: {
    summary: 'Cuts a slice of any size at each start, and clamps the start so that the slice fits.',
    input: 'operand',
    indices: 'startIndices',
    options: {
      sliceSizes: 'list',
      startIndexMap: 'list',
      offsetDims: 'list',
      collapsedSliceDims: 'list',
      indexVectorDim: 'number',
      operandBatchingDims: 'list',
      startIndicesBatchingDims: 'list',
    },
  },
  nnapiGather: {
    summary: 'Android’s GATHER: one axis, NNAPI’s operand types, and every index in range.',
    input: 'input',
    indices: 'indices',
    options: { axis: 'number' },
  },
  embeddingLookup: {
    summary: 'Takes rows of a table, and decodes quantised ones to float32 on the way.',
    input: 'table',
    indices: 'ids',
    options: POLICY,
  },
  embeddingBag: {
    summary: 'Pools each bag of rows into one row, without ever storing the rows themselves.',
    input: 'table',
    indices: 'ids',
    options: {
      mode: ['mean', 'sum', 'max'],
      paddingIndex: 'number',
      offsets: 'list',
      weights: 'list',
      ...POLICY,
      normalize: 'flag',
    },
  },
};
