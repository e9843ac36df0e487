// `check`: all that a call does before it reads its table.

import { invalid } from '../../errors.js';
import { arrayClass } from '../dtypes.js';
import { describe } from '../tensors/describe.js';
import { newDescriptor, scoped } from '../tensors/upload.js';
import type { Descriptor, OperationName } from '../types.js';
import type { CoreAbi } from '../wasm/abi.js';
import type { Runtime } from '../wasm/runtime.js';
import { makePlan, OPERATIONS, optionsReader, requestOf } from './operations.js';

export function checkCall(
  runtime: Runtime<CoreAbi>,
  name: OperationName,
  params: Descriptor,
  ids: unknown,
  givenOptions: unknown,
): Omit<Descriptor, 'quant'> {
  const { abi } = runtime;
  const options = optionsReader(name)(givenOptions);
  const { dtype, shape, quant } = Object(params) as Partial<Descriptor>;
  if (!dtype || !shape) invalid('params must have a dtype and a shape');
  const data = new (arrayClass(dtype))(0);
  const table = describe(runtime, { dtype, shape, quant, data }, 'params');
  const request = requestOf(runtime, OPERATIONS[name], table, ids, options);
  return scoped(runtime, (scope) => {
    const tensors = {
      params: scope.own(newDescriptor(runtime, table)).handle,
      indices: scope.handle(request.indices),
      offsets: scope.handle(request.offsets),
      weights: scope.handle(request.weights),
    };
    const plan = scope.hold(makePlan(runtime, request, tensors), abi.plan_release);
    runtime.check(abi.plan_check(plan, tensors.indices, tensors.offsets));
    const result = abi.plan_output(plan);
    return { dtype: runtime.dtypeOf(result), shape: runtime.shapeOf(result) };
  });
}
