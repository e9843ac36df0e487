// Turns calls into C, for cases.c to make on the emulated core.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { bytesOf } from '../../reference/tensors.mjs';

// The board's flash must hold this much data, and the library.
const MAX_BYTES = 700_000;

const constant = (prefix, name) => name && `WG_${prefix}${name.toUpperCase()}`;

const braced = (fields) =>
  `{${Object.entries(fields)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `.${name} = ${value}`)
    .join(', ')}}`;

/** A C file that lists cases. */
class Source {
  definitions = ['#include "cases.h"'];
  cases = [];
  tensors = new Map();
  bytes = 0;

  define(type, value) {
    const name = `v${this.definitions.length}`;
    this.definitions.push(`static const ${type} ${name} = ${value};`);
    return name;
  }

  /** The array is aligned to its elements and to nothing larger, which is all that the header asks. */
  array(values) {
    if (!values) return undefined;
    const { BYTES_PER_ELEMENT, byteLength } = values;
    this.bytes += byteLength;
    const type = `struct { _Alignas(16) char gap[${BYTES_PER_ELEMENT}]; uint8_t bytes[${byteLength}]; }`;
    return `(void *)${this.define(type, `{.bytes = {${bytesOf(values)}}}`)}.bytes`;
  }

  quant({ scale, zeroPoint, bias, axis, blockSize }) {
    return braced({
      form: blockSize ? 'WG_QUANT_BLOCKED' : 'WG_QUANT_PER_AXIS',
      axis,
      block_size: blockSize,
      scale: this.array(scale),
      zero_point: this.array(zeroPoint),
      bias: this.array(bias),
      capacity: scale.length,
    });
  }

  tensor(tensor) {
    if (tensor && !this.tensors.has(tensor)) {
      const { dtype, shape, quant, data } = tensor;
      const fields = {
        dtype: constant('', dtype),
        shape: `{${shape.length}, {${shape}}}`,
        quant: quant && this.quant(quant),
        data: this.array(data),
        capacity: data.byteLength,
      };
      this.tensors.set(tensor, `&${this.define('wg_tensor', braced(fields))}`);
    }
    return this.tensors.get(tensor);
  }

  add({ operation, table, indices, weights, queries, axis, k, outOfBounds, mode, metric, dtype }) {
    const fields = {
      operation: operation.toUpperCase(),
      table: this.tensor(table),
      indices: this.tensor(indices),
      weights: this.tensor(weights),
      queries: this.tensor(queries),
      axis,
      k,
      bounds: constant('BOUNDS_', outOfBounds),
      mode: constant('BAG_', mode),
      metric: constant('METRIC_', metric),
      dtype: constant('', dtype),
    };
    this.cases.push(braced(fields));
  }

  toString() {
    return `${this.definitions.join('\n')}
const test_case CASES[] = {${this.cases.join(',\n')}};
const size_t CASE_COUNT = ${this.cases.length};
`;
  }
}

/** Gives the line that each case prints. It builds as many programs as their data needs. */
export function runCases(firmware, cases) {
  const sources = [new Source()];
  for (const one of cases) {
    if (sources.at(-1).bytes > MAX_BYTES) sources.push(new Source());
    sources.at(-1).add(one);
  }
  return sources.flatMap((source) => {
    writeFileSync(join(firmware.folder, 'case_list.c'), String(source));
    return firmware.run('cases').split('\n').slice(0, -1);
  });
}
