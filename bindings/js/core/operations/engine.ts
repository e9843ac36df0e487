// A plan in the module, with the memory for its runs. Every gather, lookup and bag runs on one of
// these: an ordinary call finds it in a cache, `prepare` gives it away, and a file makes its own.

import { allocated, invalid } from '../../errors.js';
import type { ArrayClass } from '../dtypes.js';
import type { Options } from '../options.js';
import { supplyFromArrays } from '../tensors/arrays.js';
import { describe, type QuantNotes } from '../tensors/describe.js';
import { ResidentTensor } from '../tensors/resident.js';
import {
  allocate,
  allocateLike,
  bytesOf,
  checkLength,
  checkQuantLengths,
  descriptorOf,
  type Operand,
  Scope,
} from '../tensors/upload.js';
import type { CoreAbi, Handle } from '../wasm/abi.js';
import type { Runtime } from '../wasm/runtime.js';
import { InputBuffer } from './input-buffer.js';
import type { InputHandles, Inputs } from './inputs.js';
import { makePlan, type Request } from './operations.js';
import { deliver, type Out, residentOut, setQuant } from './results.js';

/** What is worked out once for all plain tables of one layout. */
interface PlainTable {
  bytes: number;
  scales: number;
  /** Whether its rows go straight to the result, and not through linear memory. */
  bypass: boolean;
  resultBytes: number;
}

function put(input: Operand | undefined, buffer: InputBuffer | undefined): Handle {
  return buffer
    ? buffer.put(input as Operand)
    : ((input as ResidentTensor | undefined)?.handle ?? 0);
}

export class Engine {
  readonly plan: Handle = 0;
  /** Brings the rows of a table that is not resident; otherwise 0. */
  readonly job: Handle = 0;
  /** For the inputs that are copied. A resident one is read where it is, unless there is a job. */
  readonly buffers: Partial<Record<keyof Inputs, InputBuffer>>;
  readonly #runtime: Runtime<CoreAbi>;
  readonly #scope: Scope;
  #result: ResidentTensor | undefined;
  #output: { dtype: ResidentTensor['dtype']; shape: number[] } | undefined;
  #plain: PlainTable | undefined;

  /** Checks and plans a request, and reads none of its data. */
  constructor(runtime: Runtime<CoreAbi>, request: Request, out?: Out) {
    const { abi } = runtime;
    const { params } = request;
    const scope = new Scope(runtime);
    this.#runtime = runtime;
    this.#scope = scope;
    try {
      const table =
        params instanceof ResidentTensor ? params : scope.own(descriptorOf(runtime, params));
      const bufferFor = (input: Operand | undefined): InputBuffer | undefined => {
        const resident = input instanceof ResidentTensor;
        if (!input || (resident && !table.isDescriptor)) return undefined;
        const tensor = resident
          ? allocate(runtime, input.dtype, input.dims)
          : allocateLike(runtime, input);
        return scope.own(new InputBuffer(tensor));
      };
      this.buffers = {
        indices: bufferFor(request.indices),
        offsets: bufferFor(request.offsets),
        weights: bufferFor(request.weights),
      };
      const handle = (name: keyof Inputs): Handle =>
        (this.buffers[name] ?? (request[name] as ResidentTensor | undefined))?.handle ?? 0;
      const [indices, offsets, weights] = [handle('indices'), handle('offsets'), handle('weights')];
      this.plan = makePlan(runtime, request, { params: table.handle, indices, offsets, weights });
      if (out) this.checkOut(out);
      if (table.isDescriptor)
        this.job = runtime.created(abi.job_lookup(this.plan, indices, offsets, weights));
      if (table !== params)
        this.#plain = {
          bytes: abi.tensor_bytes(table.handle),
          scales: abi.tensor_scale_count(table.handle),
          // Taking a plain `out`'s quant away can fail, which must happen before it is written.
          bypass: !(out && !residentOut(out) && out.tensor.quant) && abi.job_bypass(this.job) !== 0,
          resultBytes: abi.tensor_bytes(abi.plan_output(this.plan)),
        };
    } catch (error) {
      this.dispose();
      throw error;
    }
  }

  /** The dtype and shape of the result. */
  get output() {
    const runtime = this.#runtime;
    if (this.#output) return this.#output;
    const descriptor = runtime.abi.plan_output(this.plan);
    this.#output = { dtype: runtime.dtypeOf(descriptor), shape: runtime.shapeOf(descriptor) };
    return this.#output;
  }

  /** Where runs on a resident table write, unless the caller brings a resident `out`. */
  get result(): ResidentTensor {
    const runtime = this.#runtime;
    this.#result ??= this.#scope.own(
      new ResidentTensor(runtime, runtime.created(runtime.abi.plan_new_result(this.plan))),
    );
    return this.#result;
  }

  checkOut({ tensor }: Out): void {
    const wanted = `${this.output.dtype} [${this.output.shape.join(', ')}]`;
    const given = `${tensor.dtype} [${tensor.shape.join(', ')}]`;
    if (given !== wanted) invalid(`out is ${given}, but the result is ${wanted}`);
  }

  /** Copies inputs of the planned dtypes and shapes. */
  put({ indices, offsets, weights }: Inputs): InputHandles {
    const { buffers } = this;
    return {
      indices: put(indices, buffers.indices),
      offsets: put(offsets, buffers.offsets),
      weights: put(weights, buffers.weights),
    };
  }

  /** Runs a request like the planned one. Gives its `out`, or else a plain tensor. */
  run(request: Request, out: Out | undefined): unknown {
    const inputs = this.put(request);
    const table = request.params;
    if (this.job) return this.runOnPlain(table, out, request.options);
    const { notes } = table as ResidentTensor;
    return deliver(this.runOnResident(inputs, residentOut(out)), notes, out);
  }

  runOnResident(
    { indices, offsets, weights }: InputHandles,
    into: ResidentTensor = this.result,
  ): ResidentTensor {
    const runtime = this.#runtime;
    runtime.check(runtime.abi.plan_run(this.plan, into.handle, indices, offsets, weights));
    return into;
  }

  /** Runs the plan on the rows that the job has been given. */
  finish(notes: QuantNotes, out: Out | undefined): unknown {
    const runtime = this.#runtime;
    const into = residentOut(out);
    const made = runtime.created(runtime.abi.job_finish(this.job, into?.handle ?? 0));
    // The job keeps its own result, and releases it.
    if (!into) this.#result ??= new ResidentTensor(runtime, made);
    return deliver(into ?? (this.#result as ResidentTensor), notes, out);
  }

  /** Runs on the inputs that have been put. `options` matter only with an `out`. */
  runOnPlain(given: Operand, out?: Out, options?: Options): unknown {
    const runtime = this.#runtime;
    const table = ResidentTensor.is(given) ? describe(runtime, given, 'params') : given;
    const { bytes, scales, bypass, resultBytes } = this.#plain as PlainTable;
    if (table.data.byteLength !== bytes) checkLength(runtime, table);
    checkQuantLengths(table, scales);
    if (!bypass) {
      supplyFromArrays(runtime, this.job, table);
      return this.finish(table.quant?.notes ?? {}, out);
    }
    // An index that gives zeros has no piece. Under this policy no index can fail.
    if (out && options?.outOfBounds === 'zero') bytesOf(out.tensor).fill(0);
    const kind = table.array.constructor as ArrayClass;
    const data = out ? undefined : allocated(kind, resultBytes / kind.BYTES_PER_ELEMENT);
    supplyFromArrays(runtime, this.job, table, () => data ?? (out as Out).tensor.data);
    runtime.created(runtime.abi.job_finish(this.job, 0));
    if (!out) return { dtype: table.dtype, shape: this.output.shape.slice(), data };
    setQuant(out, undefined);
    return out.given;
  }

  dispose(): void {
    const { abi } = this.#runtime;
    abi.job_release(this.job);
    abi.plan_release(this.plan);
    this.#scope.dispose();
  }
}
