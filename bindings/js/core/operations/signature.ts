// What a cached plan was made for: everything about a call but the values of its tensors.

import type { DType } from '../dtypes.js';
import { type Options, sameList } from '../options.js';
import { ResidentTensor } from '../tensors/resident.js';
import type { Operand } from '../tensors/upload.js';
import type { Operation, Request } from './operations.js';

/** It refers to none of the caller's arrays, so that those can be collected. */
interface Layout {
  dtype: DType;
  shape: readonly number[];
  resident: boolean;
  quant: readonly number[] | undefined;
}

function layoutOf(tensor: Operand | undefined): Layout | undefined {
  if (!tensor) return undefined;
  const resident = tensor instanceof ResidentTensor;
  const [shape, quant] = resident ? [tensor.dims] : [tensor.shape, tensor.quant?.layout];
  return { dtype: tensor.dtype, shape, resident, quant };
}

/** For values, and for lists of numbers. */
const same = (a: unknown, b: unknown): boolean =>
  a === b || (Array.isArray(a) && Array.isArray(b) && sameList(a, b));

function fits(tensor: Operand | undefined, layout: Layout | undefined): boolean {
  if (!tensor || !layout) return !tensor && !layout;
  if (tensor.dtype !== layout.dtype) return false;
  if (tensor instanceof ResidentTensor)
    return layout.resident && sameList(tensor.dims, layout.shape);
  return (
    !layout.resident &&
    sameList(tensor.shape, layout.shape) &&
    same(tensor.quant?.layout, layout.quant)
  );
}

export class Signature {
  /** A plan on a resident table is for that table alone. */
  readonly table: ResidentTensor | undefined;
  readonly #operation: Operation;
  /** The name and then the value of each setting that the call gave. */
  readonly #settings: unknown[];
  readonly #layouts: Record<
    'params' | 'indices' | 'offsets' | 'weights' | 'out',
    Layout | undefined
  >;

  constructor({ operation, options, params, indices, offsets, weights }: Request, out?: Operand) {
    this.table = params instanceof ResidentTensor ? params : undefined;
    this.#operation = operation;
    this.#settings = Object.entries(options)
      .filter(([name]) => operation.settings.includes(name))
      .flat();
    this.#layouts = {
      params: layoutOf(params),
      indices: layoutOf(indices),
      offsets: layoutOf(offsets),
      weights: layoutOf(weights),
      out: layoutOf(out),
    };
  }

  matches(request: Request, out: Operand | undefined): boolean {
    const layouts = this.#layouts;
    return (
      request.operation === this.#operation &&
      (this.table ? request.params === this.table : fits(request.params, layouts.params)) &&
      fits(request.indices, layouts.indices) &&
      fits(request.offsets, layouts.offsets) &&
      fits(request.weights, layouts.weights) &&
      fits(out, layouts.out) &&
      this.#hasSettings(request.options)
    );
  }

  /**
   * For the fast path, which has not read the indices yet. It takes no offsets or weights, and either
   * a resident table with a resident `out` or none, or a plain table with no `quant` and no `out`.
   */
  matchesButForIndices(operation: Operation, table: Operand, options: Options): boolean {
    const layouts = this.#layouts;
    const { out } = options;
    if (operation !== this.#operation || layouts.offsets || layouts.weights) return false;
    if (this.table ? table !== this.table : !fits(table, layouts.params) || table.quant)
      return false;
    if (options.offsets !== undefined || options.weights !== undefined) return false;
    const usable = ResidentTensor.is(out) && out.runtime === this.table?.runtime && !out.disposed;
    return (
      (usable ? fits(out, layouts.out) : out === undefined && !layouts.out) &&
      this.#hasSettings(options)
    );
  }

  /** It visits only the options that are set, and most calls set few. */
  #hasSettings(options: Options): boolean {
    const settings = this.#settings;
    let at = 0;
    for (const name in options) {
      if (!this.#operation.settings.includes(name)) continue;
      if (name !== settings[at++] || !same(options[name], settings[at++])) return false;
    }
    return at === settings.length;
  }
}
