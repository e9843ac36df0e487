import type { DType } from '../core/dtypes.js';
import { integer, knownOptions } from '../core/options.js';
import { ResidentTensor } from '../core/tensors/resident.js';
import { joinNested } from '../core/tensors/rows.js';
import { operand, scoped } from '../core/tensors/upload.js';
import type { OwnedTensor } from '../core/types.js';
import type { Runtime } from '../core/wasm/runtime.js';
import { GatherError, invalid } from '../errors.js';
import type { SearchAbi } from './abi.js';

/** The ABI asks for bits by the code of bool. */
function dtypeCode(runtime: Runtime, dtype: unknown): number {
  if (dtype === undefined) invalid("quantize needs a dtype, as in { dtype: 'int8' }");
  if (dtype === 'bool') throw new GatherError('UNSUPPORTED_TYPE', 'quantize gives bits, not bool');
  return runtime.dtypeCode(dtype === 'bits' ? 'bool' : dtype);
}

export function quantize(
  runtime: Runtime<SearchAbi>,
  given: unknown,
  options: unknown,
): OwnedTensor<DType> {
  const { dtype, blockSize } = knownOptions(options, ['dtype', 'blockSize'], 'quantize');
  const code = dtypeCode(runtime, dtype);
  const columns = integer(blockSize ?? 0, 'blockSize');
  if (blockSize != null && columns < 1) invalid(`blockSize is ${columns}, and must be positive`);
  const table = operand(runtime, joinNested(given, 'table'), 'table');
  return scoped(runtime, (scope) => {
    const result = runtime.abi.quantize(scope.handle(table), code, BigInt(columns));
    return scope.own(new ResidentTensor(runtime, runtime.created(result))).toPlain();
  });
}
