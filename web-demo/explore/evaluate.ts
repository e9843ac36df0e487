// Runs a scenario as far as it will go.
import {
  type Descriptor,
  GatherError,
  type ResidentTensor,
  type Tensor,
  type WasmGather,
} from 'wasm-gather';
import { counted } from '../common/format.js';
import { sizeOf } from '../common/shape.js';
import { blame } from './blame.js';
import { FieldError } from './field-error.js';
import { describeInput, makeInput } from './inputs.js';
import { leaves, refill } from './nested.js';
import { type AnyCall, type Call, isListed, MAX_TRACED_INDICES, parseScenario } from './parse.js';
import type { Scenario } from './scenario.js';
import { type IndexUse, type Link, run, traceIndices, traceResult } from './trace.js';

// Explore runs on the page's own thread, so these keep every keystroke short. Below the first,
// float32 also holds every position exactly.
const MAX_INPUT = 16_000_000;
const MAX_TRACED = 131_072;
const MAX_PIXELS = 2048;

/** A call that was run, or that would run but for its options or indices. */
export interface Drawing {
  call: Call;
  input: Tensor;
  result?: Tensor;
  uses: IndexUse[];
  links: Link[];
}

/** There is no call while a field cannot be read. A call has either a drawing or a `limit`. */
export interface Evaluation {
  call?: AnyCall;
  fault?: FieldError;
  /** The result's dtype and shape. */
  output?: Descriptor;
  drawing?: Drawing;
  /** What the page draws, and this call exceeds. */
  limit?: string;
  /** Why the library would refuse the call as float32, though not as int8. */
  tooLarge?: string;
}

/** Needs none of the input's data. */
function check(wg: WasmGather, { operation, contents, shape, indices, options }: AnyCall) {
  try {
    return { output: wg.check(operation, describeInput(contents, shape), indices, options) };
  } catch (error) {
    if (error instanceof GatherError) return { error };
    throw error;
  }
}

function limitExceeded(call: Call, output: Descriptor | undefined): string | undefined {
  const count = leaves(call.indices).length;
  if (count > MAX_TRACED_INDICES) return `up to ${MAX_TRACED_INDICES} indices`;
  const sizes: [string, readonly number[], number][] = [['inputs', call.shape, MAX_INPUT]];
  if (output) sizes.push(['results', output.shape, MAX_TRACED]);
  if (output && call.operation === 'embeddingBag')
    sizes.push(['bags', [count, ...output.shape.slice(1)], MAX_TRACED]);
  for (const [what, shape, numbers] of sizes) {
    const [max, noun] = call.contents === 'picture' ? [MAX_PIXELS, 'pixel'] : [numbers, 'number'];
    if (sizeOf(shape) > max) return `${what} of up to ${counted(max, noun)}`;
  }
  return undefined;
}

/** Traces the indices, and with `runs` also the result. */
function trace(wg: WasmGather, call: Call, input: Tensor, runs: boolean): Drawing {
  const residents: ResidentTensor[] = [];
  const resident = (tensor: Tensor) => residents[residents.push(wg.tensor(tensor)) - 1];
  try {
    const table = resident(input);
    const positions =
      call.contents === 'float32' ? table : resident(makeInput('float32', call.shape));
    const uses = traceIndices(wg, call, positions);
    if (!runs) return { call, input, uses, links: [] };
    const links = traceResult(wg, call, positions, uses);
    return { call, input, uses, links, result: run(wg, call, table) };
  } finally {
    for (const tensor of residents) tensor.dispose();
  }
}

function evaluateCall(wg: WasmGather, call: AnyCall, edited?: string): Evaluation {
  const { output, error } = check(wg, call);
  if (error?.code === 'OUT_OF_MEMORY' && call.contents === 'float32') {
    // A real table of this size has a narrower type, with which the call may well be possible.
    const { output, fault, limit } = evaluateCall(wg, { ...call, contents: 'int8' }, edited);
    const asFloats = output && { ...output, dtype: 'float32' as const };
    return { call, fault, limit, output: asFloats, tooLarge: output && error.message };
  }
  const checked = { call, output, fault: error && blame(call, error, edited) };
  if (!isListed(call)) return { ...checked, limit: `from 1 to ${MAX_TRACED_INDICES} indices` };
  // A call whose only fault is an index is still traced, so that the index can be marked.
  const planned = output ?? check(wg, { ...call, indices: refill(call.indices, () => 0) }).output;
  const limit = limitExceeded(call, planned);
  if (limit) return { ...checked, limit };
  const input = makeInput(call.contents, call.shape);
  const traces = output || (planned && error.code === 'INDEX_OUT_OF_BOUNDS');
  const drawing = traces ? trace(wg, call, input, !error) : { call, input, uses: [], links: [] };
  return { ...checked, drawing };
}

/** `edited` names the field that the user is in. */
export function evaluate(wg: WasmGather, scenario: Scenario, edited?: string): Evaluation {
  try {
    return evaluateCall(wg, parseScenario(scenario), edited);
  } catch (error) {
    if (error instanceof FieldError) return { fault: error };
    throw error;
  }
}
