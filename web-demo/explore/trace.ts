// Where each cell of a result came from. No operation is written a second time here: the library
// gathers a tensor whose values tell their positions, and is asked what changes when one index does.
import { GatherError, type ResidentTensor, type Tensor, type WasmGather } from 'wasm-gather';
import { FIRST_VALUE } from './inputs.js';
import { leaves, refill } from './nested.js';
import type { Call } from './parse.js';

/** An index that lies outside every axis. */
const FAR = 2 ** 30;

/** Row-major positions in the three tensors. */
export interface Link {
  result: number;
  input: number | undefined;
  indices: number | undefined;
}

export interface IndexUse {
  /** The index after wrapping and clamping. Nothing if the call reads no cell at all. */
  used: number | undefined;
  /** Whether it lies outside its axis, even once wrapped. */
  outside: boolean;
  /** The result cells that it steers. */
  cells: number[];
}

export function run(wg: WasmGather, call: Call, input: ResidentTensor): Tensor {
  return wg[call.operation as 'gather'](input, call.indices, call.options as object);
}

/** The result of `call` on `positions`, with some of its indices or options changed. */
function probe(wg: WasmGather, call: Call, positions: ResidentTensor, change: Partial<Call>) {
  const options = { ...call.options, ...change.options };
  return run(wg, { ...call, ...change, options }, positions).data as Float32Array;
}

/** Nothing for a cell that was filled in. */
const originOf = (value: number) => (value > 0 ? value - FIRST_VALUE : undefined);

function cellsWhere(values: Float32Array, holds: (value: number, cell: number) => boolean) {
  const cells: number[] = [];
  for (let cell = 0; cell < values.length; cell++) if (holds(values[cell], cell)) cells.push(cell);
  return cells;
}

/** A call that reads the same indices, one run for each, and that can be told to clamp. */
function withPolicy(call: Call): Call {
  if (call.operation === 'nnapiGather') return { ...call, operation: 'gather' };
  if (call.operation !== 'embeddingBag') return call;
  const options = { wrapNegative: call.options.wrapNegative };
  return { ...call, operation: 'embeddingLookup', indices: leaves(call.indices), options };
}

function isRefused(attempt: () => unknown): boolean {
  try {
    attempt();
    return false;
  } catch (error) {
    if (error instanceof GatherError && error.code === 'INDEX_OUT_OF_BOUNDS') return true;
    throw error;
  }
}

/** Tries each index on its own, with all the others at 0. */
export function traceIndices(wg: WasmGather, given: Call, positions: ResidentTensor): IndexUse[] {
  // An empty input has no position to find, and its only result is zeros.
  if (positions.data.length === 0) return [];
  const call = withPolicy(given);
  const alwaysClamps = call.operation === 'stablehloGather';
  const atZero = probe(wg, call, positions, { indices: refill(call.indices, () => 0) });
  const readsNothing = !atZero.some((value) => value > 0);
  return leaves(call.indices).map((index, position) => {
    const alone = (value: number, outOfBounds = 'clamp') =>
      probe(wg, call, positions, {
        indices: refill(call.indices, (at) => (at === position ? value : 0)),
        options: alwaysClamps ? {} : { outOfBounds },
      });
    // Going outside the axis shows an index's cells even where 0 is the only one inside it.
    const cells = cellsWhere(alone(FAR, 'zero'), (value, cell) => value !== atZero[cell]);
    const moved = (value: number) => alone(value)[cells[0]] - atZero[cells[0]];
    const used = readsNothing ? undefined : moved(index) / moved(1) || 0;
    const outside = alwaysClamps
      ? used !== undefined && used !== index
      : isRefused(() => alone(index, 'error'));
    return { used, outside, cells };
  });
}

/** A sum that weighs one id by 1 and the rest by 0 shows that id's row, in that id's bag. */
function traceBags(wg: WasmGather, call: Call, positions: ResidentTensor): Link[] {
  return leaves(call.indices).flatMap((_, indices) => {
    const weights = refill(call.indices, (at) => Number(at === indices));
    const options = { mode: 'sum', weights, normalize: false };
    const found = probe(wg, call, positions, { options });
    const cells = cellsWhere(found, (value) => value > 0);
    return cells.map((result) => ({ result, input: originOf(found[result]), indices }));
  });
}

export function traceResult(
  wg: WasmGather,
  call: Call,
  positions: ResidentTensor,
  uses: IndexUse[],
): Link[] {
  if (call.operation === 'embeddingBag') return traceBags(wg, call, positions);
  const found = probe(wg, call, positions, {});
  const link = (result: number, indices?: number): Link => ({
    result,
    input: originOf(found[result]),
    indices,
  });
  return [
    ...Array.from(found, (_, result) => link(result)),
    ...uses.flatMap(({ cells }, position) => cells.map((result) => link(result, position))),
  ];
}
