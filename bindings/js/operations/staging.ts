// The inputs of a plan's runs, in memory that it reserves so that a run never has to allocate.

import { type DType, typedArrayName } from '../dtypes.js';
import { invalid } from '../errors.js';
import { knownOptions, sameList } from '../options.js';
import { type Flat, integerTensor, sizeOf } from '../tensors/numbers.js';
import { refill } from '../tensors/refill.js';
import { ResidentTensor } from '../tensors/resident.js';
import {
  allocate,
  checkLength,
  dataOf,
  fill,
  type Operand,
  operand,
  type Scope,
} from '../tensors/upload.js';
import type { Handle } from '../wasm/abi.js';
import type { Runtime } from '../wasm/runtime.js';
import { type InputForm, type InputHandles, type Inputs, readBagOptions } from './inputs.js';
import type { Request } from './operations.js';

type Shape = readonly number[];

/** What a run reads. */
export interface Staged extends InputHandles {
  /** Whether these are all the plan's own and as planned, so that nothing has to be retained. */
  asPlanned: boolean;
}

function checkCapacity(count: number, capacity: number, name: string): void {
  if (count > capacity) invalid(`${count} ${name} are more than the ${capacity} planned for`);
}

interface Slot {
  readonly tensor: ResidentTensor;
  readonly handle: Handle;
  /** Whether it has the planned shape. */
  full: boolean;
}

/** Room for one input, twice over: a run that fails must leave the last one's inputs whole. */
class Room {
  readonly dtype: DType;
  readonly shape: Shape;
  readonly capacity: number;
  readonly #name: string;
  readonly #first: Slot;
  readonly #second: Slot;

  constructor(name: string, shape: Shape, make: () => ResidentTensor) {
    const slot = (tensor: ResidentTensor): Slot => ({ tensor, handle: tensor.handle, full: true });
    this.#name = name;
    this.#first = slot(make());
    this.#second = slot(make());
    this.dtype = this.#first.tensor.dtype;
    this.shape = [...shape];
    this.capacity = sizeOf(shape);
  }

  spare(inUse: Handle): Slot {
    return this.#first.handle === inUse ? this.#second : this.#first;
  }

  /** A resident input is read where it is, and any other is copied. */
  put(input: Operand, inUse: Handle, shape = input.shape): Handle {
    const name = this.#name;
    if (input.dtype !== this.dtype) {
      invalid(`${name} are ${input.dtype}, but the plan is for ${this.dtype}`);
    }
    checkCapacity(sizeOf(shape), this.capacity, name);
    if (input instanceof ResidentTensor) return input.handle;

    const spare = this.spare(inUse);
    const { runtime } = spare.tensor;
    if (!sameList(shape, spare.tensor.dims)) {
      runtime.check(runtime.abi.tensor_reshape(spare.handle, runtime.putShape(shape)), name);
      spare.full = sameList(shape, this.shape);
      spare.tensor.reshaped();
    }
    fill(spare.tensor, input);
    return spare.handle;
  }
}

/** Offsets may change their type from run to run, so they are all staged as int32. */
function asInt32(runtime: Runtime, offsets: Operand): Operand {
  if (offsets.dtype === 'int32') return offsets;
  if (!(offsets instanceof ResidentTensor)) checkLength(runtime, offsets);
  const flat: Flat = { shape: [...offsets.shape], eachList: (visit) => visit(dataOf(offsets), 0) };
  const tensor = integerTensor(flat, 'offsets', 'int32');
  return operand(runtime, tensor, 'offsets');
}

export class Staging {
  readonly #runtime: Runtime;
  readonly #form: InputForm;
  readonly #indices: Room;
  readonly #bag:
    | { count: number; includeLastOffset: unknown; offsets: Room; weights: Room }
    | undefined;
  /** What `prepare` was given, and what the last run that succeeded was. */
  readonly #prepared: Staged;
  #last: Staged;

  constructor(
    runtime: Runtime,
    scope: Scope,
    request: Request,
    prepared: InputHandles,
    resultShape: Shape,
  ) {
    const room = (name: string, dtype: DType, shape: Shape): Room =>
      new Room(name, shape, () => scope.own(allocate(runtime, dtype, shape)));
    const { dtype, shape } = request.indices;
    this.#runtime = runtime;
    this.#form = request.operation.inputs;
    this.#indices = room('indices', dtype, shape);
    if (this.#form.options.includes('offsets')) {
      const { includeLastOffset } = request.options;
      this.#bag = {
        count: resultShape[0],
        includeLastOffset,
        offsets: room('offsets', 'int32', [resultShape[0] + (includeLastOffset ? 1 : 0)]),
        weights: room('weights', 'float32', shape),
      };
    }
    this.#prepared = this.#retain(this.#stageBag(prepared, {}));
    this.#last = this.#retain(this.#prepared);
  }

  /** The quick way for indices of the planned type and size; else nothing. */
  stagePlanned(input: unknown): Staged | undefined {
    const { tensor, handle, full } = this.#indices.spare(this.#last.indices);
    if (!full || !refill(tensor, input, true)) return undefined;
    const { offsets, weights } = this.#prepared;
    return { indices: handle, offsets, weights, asPlanned: true };
  }

  stage(input: unknown, given: unknown): Staged {
    const runtime = this.#runtime;
    const bag = this.#bag;
    const planned = this.#indices.shape;
    const options = knownOptions(given, this.#form.options, 'run');
    if (input === undefined)
      return this.#stageBag(this.#last, readBagOptions(runtime, undefined, options));

    const all = bag ? { includeLastOffset: bag.includeLastOffset, ...options } : options;
    const inputs = this.#form.read(runtime, input, all, this.#indices.dtype);
    const isBare = typedArrayName(input) && !inputs.offsets;
    const shape = isBare ? this.#shapeOfBare(inputs.indices.shape[0]) : inputs.indices.shape;
    if (!this.#form.resizable && !sameList(shape, planned)) {
      invalid(`indices are [${shape.join(', ')}], but the plan is for [${planned.join(', ')}]`);
    }
    if (bag && shape.length === 2) checkCapacity(shape[0], bag.count, 'bags');
    const indices = this.#indices.put(inputs.indices, this.#last.indices, shape);
    const offsets = shape.length === 1 ? this.#prepared.offsets : 0;
    return this.#stageBag({ indices, offsets, weights: this.#prepared.weights }, inputs);
  }

  /** Makes these the inputs of the next run that is given none. */
  accept(staged: Staged): void {
    if (!staged.asPlanned) this.#retain(staged);
    if (!this.#last.asPlanned) this.#release(this.#last);
    this.#last = staged;
  }

  dispose(): void {
    this.#release(this.#prepared);
    if (!this.#last.asPlanned) this.#release(this.#last);
  }

  #stageBag(defaults: InputHandles, { offsets, weights }: Partial<Inputs>): Staged {
    const bag = this.#bag;
    const last = this.#last;
    return {
      indices: defaults.indices,
      offsets:
        bag && offsets
          ? bag.offsets.put(asInt32(this.#runtime, offsets), last.offsets)
          : defaults.offsets,
      weights: bag && weights ? bag.weights.put(weights, last.weights) : defaults.weights,
      asPlanned: false,
    };
  }

  #shapeOfBare(length: number): Shape {
    const { capacity, shape } = this.#indices;
    if (length === capacity) return shape;
    const bagLength = shape[1];
    return this.#bag && length % bagLength === 0 ? [length / bagLength, bagLength] : [length];
  }

  #retain(staged: Staged): Staged {
    const { abi } = this.#runtime;
    abi.tensor_retain(staged.indices);
    if (staged.offsets) abi.tensor_retain(staged.offsets);
    if (staged.weights) abi.tensor_retain(staged.weights);
    return staged;
  }

  #release({ indices, offsets, weights }: Staged): void {
    const { abi } = this.#runtime;
    abi.tensor_release(indices);
    if (offsets) abi.tensor_release(offsets);
    if (weights) abi.tensor_release(weights);
  }
}
