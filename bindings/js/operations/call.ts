// Calls of an operation. What one plans and allocates is kept for the next, since most calls are like
// one before them but for the values of their tensors.

import type { ArrayClass } from '../dtypes.js';
import { allocated } from '../errors.js';
import type { Options } from '../options.js';
import type { Described } from '../tensors/describe.js';
import { Excerpt } from '../tensors/excerpt.js';
import { refill } from '../tensors/refill.js';
import { ResidentTensor } from '../tensors/resident.js';
import { dataOf, fill, type Operand, outline, roomFor, Scope } from '../tensors/upload.js';
import type { OperationName } from '../types.js';
import type { Handle, PlanAbi } from '../wasm/abi.js';
import type { Runtime } from '../wasm/runtime.js';
import type { Inputs } from './inputs.js';
import {
  OPERATIONS,
  type Operation,
  optionsReader,
  planRequest,
  type Request,
  requestOf,
} from './operations.js';
import { checkOut, keepApart, newResult, type Out, readOut, runPlan, setQuant } from './results.js';
import { Signature } from './signature.js';

const MOST_KEPT = 8;

/** A call that needs more memory than this takes far longer to run than to plan. */
const MOST_BYTES_KEPT = 512 << 10;

interface Form {
  operation: Operation;
  readOptions(given: unknown): Options;
}

const FORMS = new Map<string, Form>(
  Object.entries(OPERATIONS).map(([name, operation]) => [
    name,
    { operation, readOptions: optionsReader(name as OperationName, ['out']) },
  ]),
);

function put(input: Operand | undefined, room: ResidentTensor | undefined): Handle {
  if (!room) return (input as ResidentTensor | undefined)?.handle ?? 0;
  fill(room, input as Described);
  return room.handle;
}

/** A plan and the memory for its runs, which serve every call of one signature. */
class Routine {
  readonly signature: Signature;
  readonly #runtime: Runtime<PlanAbi>;
  readonly #scope: Scope;
  readonly #plan: Handle = 0;
  readonly #shape: number[];
  /** For the inputs that are not resident. */
  readonly #rooms: Partial<Record<keyof Inputs, ResidentTensor>>;
  /** For a table that is not resident. */
  readonly #excerpt: Excerpt | undefined;
  readonly #result: ResidentTensor | undefined;

  constructor(runtime: Runtime<PlanAbi>, request: Request, out: Out | undefined) {
    const { params, indices, offsets, weights } = request;
    const scope = new Scope(runtime);
    const room = (input: Operand | undefined) =>
      !input || input instanceof ResidentTensor ? undefined : scope.own(roomFor(runtime, input));
    this.signature = new Signature(request, out?.tensor);
    this.#runtime = runtime;
    this.#scope = scope;
    try {
      const table = params instanceof ResidentTensor ? params : scope.own(outline(runtime, params));
      const rooms = { indices: room(indices), offsets: room(offsets), weights: room(weights) };
      const { plan } = planRequest(runtime, scope, {
        operation: request.operation,
        options: request.options,
        params: table,
        indices: rooms.indices ?? indices,
        offsets: rooms.offsets ?? offsets,
        weights: rooms.weights ?? weights,
      });
      this.#plan = plan;
      this.#rooms = rooms;
      this.#shape = runtime.shapeOf(runtime.abi.plan_output(plan));
      if (out) checkOut(runtime, plan, out);
      if (table !== params) this.#excerpt = scope.own(new Excerpt(runtime, plan, table));
      if (!(out?.tensor instanceof ResidentTensor || this.#excerpt?.isResult)) {
        this.#result = scope.own(newResult(runtime, plan));
      }
    } catch (error) {
      this.dispose();
      throw error;
    }
  }

  run(request: Request, out: Out | undefined): unknown {
    const excerpt = this.#excerpt;
    const inputs = {
      indices: put(request.indices, this.#rooms.indices),
      offsets: put(request.offsets, this.#rooms.offsets),
      weights: put(request.weights, this.#rooms.weights),
    };
    if (!excerpt) {
      const { notes } = request.params as ResidentTensor;
      return runPlan(this.#runtime, this.#plan, inputs, notes, out, this.#result);
    }
    const table = request.params as Described;
    inputs.indices = excerpt.locate(table, inputs.indices);
    if (excerpt.isResult) return this.#copyStraight(excerpt, table, out);
    excerpt.copy(table);
    const notes = table.quant?.notes ?? {};
    return runPlan(this.#runtime, excerpt.plan, inputs, notes, out, this.#result);
  }

  /** Serves a call that passes `matchesResident`, if its indices are plainly like the last. */
  repeat(table: ResidentTensor, indices: unknown, given: ResidentTensor | undefined): unknown {
    const room = this.#rooms.indices;
    const copied = room && refill(room, indices, false);
    if (!copied) return undefined;
    if (given && copied.byteOffset) keepApart(given.data, copied, 'indices');
    const inputs = { indices: room.handle, offsets: 0, weights: 0 };
    const out = given && { given, tensor: given };
    return runPlan(this.#runtime, this.#plan, inputs, table.notes, out, this.#result);
  }

  /** From the plain table to the result, without passing through linear memory. */
  #copyStraight(excerpt: Excerpt, table: Described, out: Out | undefined): unknown {
    if (out) {
      setQuant(out, undefined);
      excerpt.copy(table, dataOf(out.tensor));
      return out.given;
    }
    const kind = table.array.constructor as ArrayClass;
    const data = allocated(excerpt.bytes, () => new kind(excerpt.length));
    excerpt.copy(table, data);
    return { dtype: table.dtype, shape: this.#shape.slice(), data };
  }

  dispose(): void {
    this.#runtime.abi.plan_release(this.#plan);
    this.#scope.dispose();
  }
}

export class Calls {
  readonly #runtime: Runtime<PlanAbi>;
  /** The newest first. */
  #kept: Routine[] = [];

  constructor(runtime: Runtime<PlanAbi>) {
    this.#runtime = runtime;
  }

  call(name: OperationName, table: unknown, indices: unknown, given: unknown): unknown {
    const { operation, readOptions } = FORMS.get(name) as Form;
    const options = readOptions(given);
    for (const routine of this.#kept) {
      if (!routine.signature.matchesResident(operation, table, options)) continue;
      const result = routine.repeat(
        table as ResidentTensor,
        indices,
        options.out as ResidentTensor,
      );
      if (result) return result;
    }
    return this.run(requestOf(this.#runtime, operation, table, indices, options));
  }

  /** Gives the request's `out`, or else a plain tensor. */
  run(request: Request): unknown {
    const runtime = this.#runtime;
    const out = readOut(runtime, request);
    for (const routine of this.#kept) {
      if (routine.signature.matches(request, out?.tensor)) return routine.run(request, out);
    }

    const usedBefore = runtime.abi.memory_used();
    const routine = new Routine(runtime, request, out);
    const small = (runtime.abi.memory_used() - usedBefore) >>> 0 <= MOST_BYTES_KEPT;
    if (small) this.#keep(routine);
    try {
      return routine.run(request, out);
    } finally {
      if (!small) routine.dispose();
    }
  }

  /** Frees what is kept for a table, or by default all. */
  readonly forget = (table?: ResidentTensor): void => {
    this.#kept = this.#kept.filter((routine) => {
      const goes = !table || routine.signature.table === table;
      if (goes) routine.dispose();
      return !goes;
    });
    if (table) table.onChange = undefined;
  };

  #keep(routine: Routine): void {
    const { table } = routine.signature;
    if (table) table.onChange = this.forget;
    if (this.#kept.unshift(routine) > MOST_KEPT) this.#kept.pop()?.dispose();
  }
}
