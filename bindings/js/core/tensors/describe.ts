// Reading a tensor argument. All arguments of a call are described before it allocates anything,
// because growing memory detaches those that are views of it.

import { GatherError, invalid, show } from '../../errors.js';
import {
  type ArrayClass,
  arrayClass,
  canHold,
  type DataOf,
  type DType,
  OWN_DTYPES,
  ownDType,
  typedArrayName,
} from '../dtypes.js';
import { axisNumber, integer, integers, isList, knownOptions } from '../options.js';
import type { Quant, TensorFields } from '../types.js';
import {
  BIASES,
  QUANT_BLOCKED,
  QUANT_PER_AXIS,
  QUANT_PER_TENSOR,
  ZERO_POINTS,
} from '../wasm/abi.js';
import type { Runtime } from '../wasm/runtime.js';
import { QUANT_ARRAYS, type QuantValues, quantFloat } from './quant-arrays.js';

/** The fields of `quant` that the module does not keep, or keeps only as float32. */
export type QuantNotes = Pick<Quant, 'min' | 'max'> & { scale?: number; bias?: number };

export interface DescribedQuant {
  /** As `tensor_quantize` takes them. */
  layout: [form: number, axis: number, blockSize: number, extras: number];
  /** In the order of `QUANT_ARRAYS`. */
  arrays: (QuantValues | undefined)[];
  notes: QuantNotes;
}

export class Described {
  /** The argument's name, for messages. */
  declare readonly name: string;
  declare readonly dtype: DType;
  declare readonly shape: readonly number[];
  declare readonly quant: DescribedQuant | undefined;
  declare readonly array: DataOf;
  /** If the array is a view of this instance's memory, which growth detaches. */
  declare readonly view: (() => DataOf) | undefined;

  constructor(
    name: string,
    dtype: DType,
    shape: readonly number[],
    array: DataOf,
    view?: () => DataOf,
    quant?: DescribedQuant,
  ) {
    this.name = name;
    this.dtype = dtype;
    this.shape = shape;
    this.array = array;
    this.view = view;
    this.quant = quant;
  }

  /** In the dtype's own kind of array, and valid even after memory has grown. */
  get data(): DataOf {
    return this.view ? this.view() : this.array;
  }
}

/** A view that is detached, or that its buffer has shrunk away from, would pass for an empty one. */
export function checkAttached(list: ArrayLike<unknown>, name: string): void {
  try {
    if (list.length === 0) (list as DataOf).at(0);
  } catch {
    invalid(`${name} is a detached view: it was transferred, resized, or kept while memory grew`);
  }
}

function viewIfOurs<A extends DataOf>(runtime: Runtime, array: A): (() => A) | undefined {
  // Asking a small array for its buffer makes the engine allocate one. No tensor lies at address 0.
  if (array.byteOffset === 0 || array.buffer !== runtime.abi.memory.buffer) return undefined;
  return runtime.lastingView(array.constructor as ArrayClass<A>, array.byteOffset, array.length);
}

function listOf(runtime: Runtime, list: ArrayLike<unknown>): QuantValues {
  return (ArrayBuffer.isView(list) && viewIfOurs(runtime, list as DataOf)) || (() => list);
}

function floats(runtime: Runtime, given: unknown, name: string): QuantValues {
  return listOf(runtime, isList(given) ? given : Float32Array.of(quantFloat(given, name, 0)));
}

function zeroPoints(runtime: Runtime, given: unknown, name: string): QuantValues {
  return isList(given) ? listOf(runtime, given) : axisNumber(given, name);
}

const ifNumber = (value: unknown): number | undefined =>
  typeof value === 'number' ? value : undefined;

const QUANT_FIELDS = [...QUANT_ARRAYS, 'axis', 'blockSize', 'min', 'max'];

function describeQuant(runtime: Runtime, given: unknown, name: string): DescribedQuant {
  const fields = knownOptions(given, QUANT_FIELDS, name);
  const { scale, zeroPoint, bias, axis, blockSize, min, max } = fields;
  if (blockSize !== undefined && axis === undefined) invalid(`${name}.blockSize needs an axis`);
  if (isList(min) || isList(max)) {
    invalid(
      `${name}.min and .max are single numbers, and decode nothing: give what is added after scaling as quant.bias`,
    );
  }
  const form =
    axis === undefined
      ? QUANT_PER_TENSOR
      : blockSize === undefined
        ? QUANT_PER_AXIS
        : QUANT_BLOCKED;
  return {
    layout: [
      form,
      axisNumber(axis ?? 0, `${name}.axis`),
      integer(blockSize ?? 0, `${name}.blockSize`),
      (zeroPoint === undefined ? 0 : ZERO_POINTS) | (bias === undefined ? 0 : BIASES),
    ],
    arrays: [
      floats(runtime, scale, `${name}.scale`),
      zeroPoint === undefined ? undefined : zeroPoints(runtime, zeroPoint, `${name}.zeroPoint`),
      bias === undefined ? undefined : (ifNumber(bias) ?? floats(runtime, bias, `${name}.bias`)),
    ],
    notes: { min, max, scale: ifNumber(scale), bias: ifNumber(bias) } as QuantNotes,
  };
}

/** Another library's tensor may refuse: it is disposed, say, or on the GPU. */
function readData(fields: TensorFields, name: string): DataOf {
  try {
    return fields.data as DataOf;
  } catch (cause) {
    throw new GatherError('INVALID_ARGUMENT', `${name} gives no data: ${cause}`, { cause });
  }
}

/** For an array that is not simply one of its dtype: checks the two, and views it as that kind. */
function converted(
  runtime: Runtime,
  data: DataOf,
  given: unknown,
  input: unknown,
  name: string,
): [DType, DataOf] {
  const arrayName = typedArrayName(data);
  const dtype = (given ?? (arrayName && ownDType(arrayName))) as DType;
  if (dtype !== undefined) runtime.dtypeCode(dtype);
  if (!arrayName) {
    invalid(`${name} must be a typed array or have one as its data, not ${show(data ?? input)}`);
  }
  const kind = arrayClass(dtype);
  if (data.constructor === kind) return [dtype, data];
  if (!canHold(arrayName, dtype))
    invalid(`${name} is ${dtype}, which a ${arrayName} does not hold`);
  checkAttached(data, name);
  return [dtype, new kind(data.buffer, data.byteOffset, data.length)];
}

const BARE = {} as TensorFields;

/** Reads anything with `data`, a resident tensor of another instance too, or a bare typed array. */
export function describe(runtime: Runtime, input: unknown, name: string): Described {
  const bare = ArrayBuffer.isView(input);
  const fields = (bare ? BARE : (input ?? BARE)) as TensorFields;
  let data = bare ? (input as DataOf) : readData(fields, name);
  const given = fields.dtype ?? fields.type;
  let dtype = ArrayBuffer.isView(data) ? OWN_DTYPES.get(data.constructor) : undefined;
  if (!dtype || (given ?? dtype) !== dtype)
    [dtype, data] = converted(runtime, data, given, input, name);
  checkAttached(data, name);
  const view = viewIfOurs(runtime, data);
  const { quant } = fields;
  const shape = fields.shape ?? fields.dims;
  return new Described(
    name,
    dtype,
    shape == null ? [data.length] : integers(shape, name, '.shape'),
    data,
    view,
    quant ? describeQuant(runtime, quant, `${name}.quant`) : undefined,
  );
}
