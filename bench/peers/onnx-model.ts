// A job as an ONNX model, with its table as an initializer.
import onnxProto from 'onnx-proto';
import { bytesOf, type Job } from './job.js';

const { onnx } = onnxProto;
export const TYPES: Record<string, number> = { float32: 1, int8: 3, int32: 6, int4: 22 };
const { INT, INTS } = onnx.AttributeProto.AttributeType;

export function node(
  opType: string,
  input: string[],
  output: string,
  attributes: Record<string, number | number[]> = {},
): object {
  const attribute = Object.entries(attributes).map(([name, value]) =>
    Array.isArray(value) ? { name, type: INTS, ints: value } : { name, type: INT, i: value },
  );
  const domain = opType === 'GatherBlockQuantized' ? 'com.microsoft' : '';
  return { opType, domain, input, output: [output], attribute };
}

function nodes({ table, axis, mean }: Job): object[] {
  const gather = (output: string): object => node('Gather', ['table', 'ids'], output, { axis });
  if (mean)
    return [gather('rows'), node('ReduceMean', ['rows'], 'out', { axes: [1], keepdims: 0 })];
  if (!table.quant) return [gather('out')];
  if (table.quant.blockSize) {
    const attributes = { gather_axis: 0, quantize_axis: 1, block_size: table.quant.blockSize };
    return [node('GatherBlockQuantized', ['table', 'ids', 'scale'], 'out', attributes)];
  }
  return [
    gather('rows'),
    node('Gather', ['scale', 'ids'], 'scales'),
    node('DequantizeLinear', ['rows', 'scales'], 'out', { axis: 0 }),
  ];
}

export function onnxModel(job: Job): Uint8Array {
  const { dtype, shape, data, quant } = job.table;
  const initializer = [
    { name: 'table', dataType: TYPES[dtype], dims: shape, rawData: bytesOf(data) },
  ];
  if (quant) {
    const dims = quant.blockSize ? [shape[0], shape[1] / quant.blockSize] : [shape[0]];
    initializer.push({
      name: 'scale',
      dataType: TYPES.float32,
      dims,
      rawData: bytesOf(quant.scale as Float32Array),
    });
  }
  const dim = job.idsShape.map((dimValue) => ({ dimValue }));
  return onnx.ModelProto.encode({
    irVersion: 10,
    opsetImport: [{ version: 17 }, { domain: 'com.microsoft', version: 1 }],
    graph: {
      name: 'job',
      node: nodes(job),
      initializer,
      input: [{ name: 'ids', type: { tensorType: { elemType: TYPES.int32, shape: { dim } } } }],
      output: [{ name: 'out', type: { tensorType: { elemType: TYPES.float32 } } }],
    },
  }).finish();
}
