// The tables to time: at least one for each dtype that can be decoded.
import type { DType, Quant, QuantizeDType, Tensor, WasmGather } from 'wasm-gather';
import * as data from '../../workloads/data.js';

export interface Variant {
  name: string;
  dtype: DType;
  /** As the table of dtypes has it, such as SIGNED. */
  kind: string;
  /** Of an element, with its share of a block's scales. */
  bits: number;
  /** A row's width must be a multiple of this. */
  multiple: number;
  /** How many columns of integers share a scale. By default a whole row does. */
  blockSize?: number;
  /** What centres unsigned integers on 0. */
  offset?: 'zeroPoint' | 'bias';
}

type Form = Pick<Variant, 'blockSize' | 'offset'>;

const BLOCKS = { blockSize: 32 };
const ZERO_POINT: Form = { offset: 'zeroPoint' };
const BIAS: Form = { offset: 'bias' };

/** The dtypes that are timed in more than one form. */
const FORMS: Partial<Record<DType, Form[]>> = {
  int8: [{}, BLOCKS],
  int4: [{}, BLOCKS],
  uint8: [ZERO_POINT, BIAS],
  uint4: [ZERO_POINT, BIAS, { ...BLOCKS, ...ZERO_POINT }, { ...BLOCKS, ...BIAS }],
  uint2: [BIAS, { ...BLOCKS, ...ZERO_POINT }],
};

const nameOf = (dtype: DType, { blockSize, offset }: Form): string =>
  [dtype, blockSize && `blocks of ${blockSize}`, offset === 'zeroPoint' ? 'zero point' : offset]
    .filter(Boolean)
    .join(', ');

/** `definitions` is the text of src/tensor/dtypes.def. */
export function variantsOf(definitions: string): Variant[] {
  return [...definitions.matchAll(/^WG_DTYPE\(([^)]*)\)/gm)].flatMap(([, row]) => {
    const [, name, kind, blockShift, blockBytes, , kernels] = row.split(/,\s*/);
    const dtype: DType = JSON.parse(name);
    if (kernels === 'NO_KERNELS' || dtype === 'float32') return [];
    const elements = 2 ** Number(blockShift);
    const bits = (8 * Number(blockBytes)) / elements;
    // Integers are packed over the whole tensor, so a row of them may end inside a byte.
    const multiple = kind.endsWith('SIGNED') ? 1 : elements;
    const forms = FORMS[dtype] ?? [kind === 'UNSIGNED' ? BIAS : {}];
    return forms.map((form) => ({
      name: nameOf(dtype, form),
      dtype,
      kind,
      bits,
      multiple,
      ...form,
    }));
  });
}

function randomIntegers(wg: WasmGather, variant: Variant, [rows, width]: number[]): Tensor {
  const { dtype, bits, blockSize, offset } = variant;
  const zeros = wg.empty(dtype, [rows, width]);
  const table = zeros.toPlain();
  zeros.dispose();
  data.scramble(table.data.buffer);
  const middle = 2 ** (bits - 1);
  const length = rows * Math.ceil(width / (blockSize ?? width));
  const scale = new Float32Array(length).map(() => data.randomPeak() / middle);
  const quant: Quant = blockSize ? { scale, axis: 1, blockSize } : { scale, axis: 0 };
  if (offset === 'bias') quant.bias = scale.map((each) => each * (0.5 - middle));
  if (offset === 'zeroPoint')
    quant.zeroPoint = new Int32Array(length).map(() => middle - data.randomBelow(2));
  return { ...table, quant };
}

const QUANTIZED = ['float16', 'bfloat16', 'int8', 'int4', 'q4_0', 'q4_1', 'q5_0', 'q5_1', 'q8_0'];

/** The table holds `source` if its dtype can be made from float32, and else random codes. */
export function tableOf(wg: WasmGather, variant: Variant, source: Tensor<'float32'>): Tensor {
  const { dtype, kind, blockSize } = variant;
  const { shape } = source;
  if (QUANTIZED.includes(dtype))
    return wg.quantize(source, { dtype: dtype as QuantizeDType, blockSize });
  if (kind.endsWith('SIGNED')) return randomIntegers(wg, variant, shape);
  if (dtype in data.GGUF_BLOCKS)
    return data.ggufTable(dtype as keyof typeof data.GGUF_BLOCKS, shape);
  switch (dtype) {
    case 'float64':
      return { dtype, shape, data: new Float64Array(source.data) };
    case 'float8_e4m3fn':
    case 'float8_e5m2':
      return data.float8Table(dtype, shape);
    case 'mxfp4':
      return data.mxfp4Table(shape);
    case 'rowwise8':
      return data.rowwise8Table(shape);
    case 'rowwise4':
      return data.rowwise4Table(shape);
    default:
      throw new Error(`bench/dtypes/variants.ts cannot make a table of ${dtype}`);
  }
}
