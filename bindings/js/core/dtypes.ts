// Which typed array holds each dtype. Packed sizes and layouts are the wasm module's business.

type GgufDType =
  | `q${4 | 5}_${0 | 1}`
  | 'q8_0'
  | `q${2 | 3 | 4 | 5 | 6}_k`
  | 'iq3_s'
  | 'iq4_nl'
  | 'iq4_xs'
  | 'mxfp4';
type EncodedDType = GgufDType | 'float8_e4m3fn' | 'float8_e5m2' | 'rowwise8' | 'rowwise4';
type ByteDType = 'uint8' | 'bool' | 'int4' | 'uint4' | 'int2' | 'uint2' | EncodedDType;

/** The dtypes that a dequantising lookup always gives as float32. */
export type FloatLike = 'float32' | 'float16' | 'bfloat16' | EncodedDType;

interface Arrays extends Record<ByteDType, Uint8Array> {
  float32: Float32Array;
  float64: Float64Array;
  int64: BigInt64Array;
  uint64: BigUint64Array;
  int32: Int32Array;
  uint32: Uint32Array;
  int16: Int16Array;
  uint16: Uint16Array;
  int8: Int8Array;
  float16: Uint16Array;
  bfloat16: Uint16Array;
  complex64: Float32Array;
}

export type DType = keyof Arrays;
export type DataOf<D extends DType = DType> = Arrays[D];

/** An array whose buffer is known not to be shared, in a spelling that TypeScript before 5.7 reads. */
export type OwnedData<D extends DType> = ReturnType<Arrays[D]['slice']>;

type OwnDType = Exclude<DType, Exclude<ByteDType, 'uint8'> | 'float16' | 'bfloat16' | 'complex64'>;

/** The dtype that a typed array has when none is given. */
export type DTypeOfArray<A> = A extends { [Symbol.toStringTag]: 'Float16Array' }
  ? 'float16'
  : A extends Uint8ClampedArray
    ? 'uint8'
    : { [D in OwnDType]: A extends Arrays[D] ? D : never }[OwnDType];

export interface ArrayClass<A = DataOf> {
  new (lengthOrValues: number | DataOf): A;
  new (buffer: ArrayBufferLike, byteOffset: number, length: number): A;
  readonly BYTES_PER_ELEMENT: number;
  readonly name: string;
}

const CLASSES: { [D in DType]?: ArrayClass } = {
  float32: Float32Array,
  float64: Float64Array,
  int64: BigInt64Array,
  uint64: BigUint64Array,
  int32: Int32Array,
  uint32: Uint32Array,
  int16: Int16Array,
  uint16: Uint16Array,
  int8: Int8Array,
  float16: Uint16Array,
  bfloat16: Uint16Array,
  complex64: Float32Array,
};

/** @internal */
export function arrayClass<D extends DType>(dtype: D): ArrayClass<DataOf<D>> {
  return (CLASSES[dtype] ?? Uint8Array) as ArrayClass<DataOf<D>>;
}

/** @internal Whether each element is one value of its typed array, so that a shape gives its length. */
export function isUnpacked(dtype: DType): boolean {
  return dtype === 'uint8' || (dtype !== 'complex64' && dtype in CLASSES);
}

/** @internal "Float32Array" and the like, also across realms; undefined for anything else. */
export function typedArrayName(value: unknown): string | undefined {
  if (!ArrayBuffer.isView(value) || !('length' in value)) return undefined;
  return (value as DataOf)[Symbol.toStringTag];
}

/** @internal */
export function ownDType(arrayName: string): DType {
  return arrayName.replace(/^Big|(Clamped)?Array$/g, '').toLowerCase() as DType;
}

/** @internal The same by class, which is quicker, for this realm's own classes. */
export const OWN_DTYPES = new Map<unknown, DType>([
  [Uint8Array, 'uint8'],
  ...Object.entries(CLASSES)
    .filter(([dtype, { name }]) => ownDType(name) === dtype)
    .map(([dtype, kind]) => [kind, dtype as DType] as const),
]);

/** @internal ONNX Runtime keeps int4 in an Int8Array. */
export function canHold(arrayName: string, dtype: DType): boolean {
  if (arrayName === arrayClass(dtype).name || ownDType(arrayName) === dtype) return true;
  return dtype === 'int4' && arrayName === 'Int8Array';
}
