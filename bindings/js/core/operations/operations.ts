// Each operation's options, and the export that plans it.

import { invalid, show } from '../../errors.js';
import {
  axisNumber,
  choice,
  flag,
  integer,
  integers,
  knownOptions,
  type Options,
} from '../options.js';
import { describe } from '../tensors/describe.js';
import { type Operand, scoped } from '../tensors/upload.js';
import type { OperationName } from '../types.js';
import {
  BAG_MODES,
  type CoreAbi,
  HAS_PADDING,
  type Handle,
  INCLUDE_LAST_OFFSET,
  NORMALIZE,
  OUT_OF_BOUNDS_POLICIES,
  RAW_ROWS,
  WRAP_NEGATIVE,
} from '../wasm/abi.js';
import type { Runtime } from '../wasm/runtime.js';
import { BAGS, IDS, INDICES, type InputForm, type InputHandles, type Inputs } from './inputs.js';

/** A call whose arguments are read, and not yet in linear memory. */
export interface Request extends Inputs {
  operation: Operation;
  params: Operand;
  options: Options;
}

export interface Handles extends InputHandles {
  params: Handle;
}

export interface Operation {
  /** The options that decide the plan. */
  settings: readonly string[];
  /** Those of them that are lists of integers. */
  lists?: readonly string[];
  /** What may change from run to run. */
  inputs: InputForm;
  plan(abi: CoreAbi, tensors: Handles, options: Options, list: (name: string) => Handle): Handle;
}

const POLICY = ['wrapNegative', 'outOfBounds'];
/** In the order in which the ABI takes them. */
const STABLEHLO_LISTS = [
  'offsetDims',
  'collapsedSliceDims',
  'startIndexMap',
  'sliceSizes',
  'operandBatchingDims',
  'startIndicesBatchingDims',
];

const axis = (options: Options): number => axisNumber(options.axis ?? 0, 'axis');
const batchDims = (options: Options): number => axisNumber(options.batchDims ?? 0, 'batchDims');
const bit = (options: Options, name: string, value: number): number =>
  flag(options, name) ? value : 0;

export function policyFlags(options: Options): number {
  return (
    choice(options, 'outOfBounds', OUT_OF_BOUNDS_POLICIES) |
    bit(options, 'wrapNegative', WRAP_NEGATIVE)
  );
}

export const OPERATIONS: Record<OperationName, Operation> = {
  gather: {
    settings: ['axis', 'batchDims', ...POLICY],
    inputs: INDICES,
    plan: (abi, { params, indices }, options) =>
      abi.plan_gather(params, indices, policyFlags(options), axis(options), batchDims(options)),
  },
  gatherND: {
    settings: ['batchDims', ...POLICY],
    inputs: INDICES,
    plan: (abi, { params, indices }, options) =>
      abi.plan_gather_nd(params, indices, policyFlags(options), batchDims(options)),
  },
  gatherElements: {
    settings: ['axis', ...POLICY],
    inputs: INDICES,
    plan: (abi, { params, indices }, options) =>
      abi.plan_gather_elements(params, indices, policyFlags(options), axis(options)),
  },
  nnapiGather: {
    settings: ['axis'],
    inputs: INDICES,
    plan: (abi, { params, indices }, options) =>
      abi.plan_nnapi_gather(params, indices, axis(options)),
  },
  stablehloGather: {
    settings: [...STABLEHLO_LISTS, 'indexVectorDim', 'indicesAreSorted'],
    lists: STABLEHLO_LISTS,
    inputs: INDICES,
    plan(abi, { params, indices }, options, list) {
      flag(options, 'indicesAreSorted');
      // StableHLO's text leaves out a zero and an empty list, but never the sizes.
      const vectorDim = axisNumber(options.indexVectorDim ?? 0, 'indexVectorDim');
      const lists = STABLEHLO_LISTS.map((name) =>
        name in options || name === 'sliceSizes' ? list(name) : 0,
      );
      return abi.plan_stablehlo_gather(params, indices, vectorDim, ...lists);
    },
  },
  embeddingLookup: {
    settings: ['dequantize', ...POLICY],
    inputs: IDS,
    plan(abi, { params, indices }, options) {
      const raw = flag(options, 'dequantize', true) ? 0 : RAW_ROWS;
      return abi.plan_embedding_lookup(params, indices, policyFlags(options) | raw);
    },
  },
  embeddingBag: {
    settings: ['includeLastOffset', 'mode', 'paddingIndex', 'normalize', ...POLICY],
    inputs: BAGS,
    plan(abi, { params, indices, offsets, weights }, options) {
      const flags =
        policyFlags(options) |
        bit(options, 'includeLastOffset', INCLUDE_LAST_OFFSET) |
        bit(options, 'normalize', NORMALIZE) |
        (options.paddingIndex == null ? 0 : HAS_PADDING);
      const padding = BigInt(integer(options.paddingIndex ?? 0, 'paddingIndex'));
      const mode = choice(options, 'mode', BAG_MODES);
      return abi.plan_embedding_bag(params, indices, flags, mode, padding, offsets, weights);
    },
  },
};

/** Reads an operation's options. `extra` names those that the caller handles itself. */
export function optionsReader(name: OperationName, extra: readonly string[] = []) {
  if (!Object.hasOwn(OPERATIONS, name)) {
    invalid(`there is no operation ${show(name)}, only ${Object.keys(OPERATIONS).join(', ')}`);
  }
  const { inputs, settings, lists = [] } = OPERATIONS[name];
  const names = [...inputs.options, ...settings, ...extra];
  return (given: unknown): Options => {
    const options = knownOptions(given, names, name) as Record<string, unknown>;
    for (const list of lists) if (list in options) options[list] = integers(options[list], list);
    return options;
  };
}

export function requestOf(
  runtime: Runtime,
  operation: Operation,
  params: Operand,
  ids: unknown,
  options: Options,
): Request {
  const { indices, offsets, weights } = operation.inputs.read(runtime, ids, options);
  return { operation, options, params, indices, offsets, weights };
}

/** Plans a request on tensors in linear memory. The caller releases the plan. */
export function makePlan(
  runtime: Runtime<CoreAbi>,
  { operation, options }: Request,
  tensors: Handles,
): Handle {
  return scoped(runtime, (scope) => {
    const list = (option: string): Handle => {
      const values = BigInt64Array.from(integers(options[option], option), BigInt);
      return scope.handle(describe(runtime, values, option));
    };
    return runtime.created(operation.plan(runtime.abi, tensors, options, list));
  });
}
