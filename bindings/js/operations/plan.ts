// An operation that is validated once and run many times.

import type { DType } from '../dtypes.js';
import { invalid } from '../errors.js';
import { DISPOSE, ResidentTensor } from '../tensors/resident.js';
import { Scope } from '../tensors/upload.js';
import type { BagInputs, Indices } from '../types.js';
import type { Handle, PlanAbi } from '../wasm/abi.js';
import type { Runtime } from '../wasm/runtime.js';
import { planRequest, type Request } from './operations.js';
import { Staging } from './staging.js';

export class Plan<D extends DType = DType> {
  /** The result's type, for the planned indices. */
  readonly output: { readonly dtype: D; readonly shape: readonly number[] };
  /** Of an `nnapiGather` plan: the lowest Android API level that takes its operands. */
  declare readonly minApiLevel?: number;

  readonly #runtime: Runtime<PlanAbi>;
  readonly #scope: Scope;
  readonly #staging: Staging;
  readonly #out: Handle;
  #handle: Handle = 0;
  #result: ResidentTensor<D>;
  #mayBeResized = false;

  /** @internal */
  constructor(runtime: Runtime<PlanAbi>, request: Request) {
    const { abi } = runtime;
    const temporary = new Scope(runtime);
    this.#runtime = runtime;
    this.#scope = new Scope(runtime);
    try {
      const { plan, params, tensors } = planRequest(runtime, temporary, request);
      this.#handle = plan;
      this.#out = runtime.created(abi.plan_new_result(plan));
      const { dtype, shape } = this.#scope.own(new ResidentTensor<D>(runtime, this.#out));
      this.output = Object.freeze({ dtype, shape });
      this.#staging = new Staging(runtime, this.#scope, request, tensors, shape);
      this.#result = this.#lendResult(params);
      const minApiLevel = abi.plan_min_api_level(plan);
      if (minApiLevel) this.minApiLevel = minApiLevel;
    } catch (error) {
      this.dispose();
      throw error;
    } finally {
      temporary.dispose();
    }
  }

  /**
   * Runs on new indices, or else on those of the last run. It never grows memory, and returns a
   * resident tensor that the next run overwrites.
   */
  run(indices?: Indices, inputs?: BagInputs): ResidentTensor<D> {
    this.#liveHandle();
    const runtime = this.#runtime;
    const planned = inputs === undefined ? this.#staging.stagePlanned(indices) : undefined;
    const staged = planned ?? this.#staging.stage(indices, inputs);
    // Reading the inputs may have run a getter of the caller's.
    runtime.check(
      runtime.abi.plan_run(
        this.#liveHandle(),
        this.#out,
        staged.indices,
        staged.offsets,
        staged.weights,
      ),
    );
    this.#staging.accept(staged);

    if (this.#result.disposed) this.#result = this.#lendResult(this.#result);
    if (!planned || this.#mayBeResized) this.#result.reshaped();
    this.#mayBeResized = !planned;
    return this.#result;
  }

  #liveHandle(): Handle {
    return this.#handle || invalid('this plan has been disposed');
  }

  /** The caller's result has a reference of its own, so that disposing it does the plan no harm. */
  #lendResult({ notes }: ResidentTensor): ResidentTensor<D> {
    this.#runtime.abi.tensor_retain(this.#out);
    return new ResidentTensor(this.#runtime, this.#out, notes);
  }

  /** Frees the plan and its result, and lets go of its table. A second call does nothing. */
  dispose(): void {
    if (this.#handle === 0) return;
    this.#runtime.abi.plan_release(this.#handle);
    this.#handle = 0;
    this.#staging?.dispose();
    this.#result?.dispose();
    this.#scope.dispose();
  }

  declare [Symbol.dispose]: () => void;
}

Plan.prototype[DISPOSE] = Plan.prototype.dispose;
