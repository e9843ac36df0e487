// All that decides a call's plan and its memory: everything but the values of its tensors.

import type { DType } from '../dtypes.js';
import { type Options, sameList } from '../options.js';
import { ResidentTensor } from '../tensors/resident.js';
import type { Operand } from '../tensors/upload.js';
import type { Operation, Request } from './operations.js';

/** It refers to none of the caller's arrays, which must be free to go. */
interface Layout {
  dtype: DType;
  shape: readonly number[];
  resident: boolean;
  quant: readonly number[] | undefined;
}

function layoutOf(tensor: Operand | undefined): Layout | undefined {
  if (!tensor) return undefined;
  const resident = tensor instanceof ResidentTensor;
  const shape = resident ? tensor.dims : tensor.shape;
  return {
    dtype: tensor.dtype,
    shape,
    resident,
    quant: resident ? undefined : tensor.quant?.layout,
  };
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
  /** The table is resident, and indices are the only input. */
  readonly #simple: boolean;
  readonly #settings: unknown[];
  readonly #layouts: (Layout | undefined)[];

  constructor(request: Request, out: Operand | undefined) {
    const { operation, params, indices, offsets, weights } = request;
    this.table = params instanceof ResidentTensor ? params : undefined;
    this.#operation = operation;
    this.#settings = settingsOf(request);
    this.#simple = !!this.table && !offsets && !weights;
    this.#layouts = [params, indices, offsets, weights, out].map(layoutOf);
  }

  /** Whether all but the indices match, for a call whose only plain argument they are. */
  matchesResident(operation: Operation, table: unknown, options: Options): boolean {
    const { out } = options;
    return (
      table === this.table &&
      operation === this.#operation &&
      this.#simple &&
      (out === undefined
        ? !this.#layouts[4]
        : ResidentTensor.is(out) &&
          out.runtime === this.table?.runtime &&
          !out.disposed &&
          fits(out, this.#layouts[4])) &&
      options.offsets === undefined &&
      options.weights === undefined &&
      this.#hasSettings(options)
    );
  }

  matches(request: Request, out: Operand | undefined): boolean {
    const layouts = this.#layouts;
    return (
      request.operation === this.#operation &&
      (this.table ? request.params === this.table : fits(request.params, layouts[0])) &&
      fits(request.indices, layouts[1]) &&
      fits(request.offsets, layouts[2]) &&
      fits(request.weights, layouts[3]) &&
      fits(out, layouts[4]) &&
      this.#hasSettings(request.options)
    );
  }

  /** Only the options that are set are visited, and most calls set few. */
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

/** The name and the value of each in turn. */
function settingsOf({ operation, options }: Request): unknown[] {
  const settings: unknown[] = [];
  for (const name in options)
    if (operation.settings.includes(name)) settings.push(name, options[name]);
  return settings;
}
