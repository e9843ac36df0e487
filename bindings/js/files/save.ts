// `wg.save`: the module writes the header, and the data goes straight to its places.
import type { OwnedData } from '../core/dtypes.js';
import { knownOptions } from '../core/options.js';
import { describe } from '../core/tensors/describe.js';
import { isNested } from '../core/tensors/numbers.js';
import { asQuantArray, QUANT_CLASSES } from '../core/tensors/quant-arrays.js';
import { joinRows } from '../core/tensors/rows.js';
import { bytesOf, descriptorOf, scoped } from '../core/tensors/upload.js';
import type { Table } from '../core/types.js';
import { allocated } from '../errors.js';
import { type FileRuntime, ioNumbers, textHandle } from './abi.js';
import { type Metadata, metadataAsJson } from './metadata.js';
import { namedEntries } from './tables.js';

export interface SaveOptions {
  /** The default is `'safetensors'`, which holds every tensor. An `'npy'` holds one. */
  format?: 'safetensors' | 'gguf' | 'npy' | undefined;
  /** Only a .safetensors holds it. Keys that start with `wasm_gather.` are reserved. */
  metadata?: Metadata | undefined;
}

/** By name. A lone tensor is named `array`. */
export type TensorsToSave = Readonly<Record<string, Table>> | ReadonlyMap<string, Table> | Table;

/** @internal */
export function save(runtime: FileRuntime, given: unknown, options: unknown): OwnedData<'uint8'> {
  const { abi } = runtime;
  const { format = 'safetensors', metadata } = knownOptions(
    options,
    ['format', 'metadata'],
    'save',
  );
  const json = metadataAsJson(metadata);
  // `{ data: array }` is a tensor named data.
  const lone =
    ArrayBuffer.isView(given) ||
    isNested(given) ||
    Array.isArray(Object(given).shape ?? Object(given).dims);
  const named = namedEntries(lone ? { array: given } : given, 'what is saved');
  const tensors = named.map(([name, tensor]) => describe(runtime, joinRows(tensor, name), name));
  return scoped(runtime, (scope) => {
    const layout = scope.hold(abi.save_new(tensors.length), abi.save_release);
    const counts = tensors.map((tensor) => {
      const { handle } = scope.own(descriptorOf(runtime, tensor));
      const { layout: [, , , extras = 0] = [], notes: { min = NaN, max = NaN } = {} } =
        tensor.quant ?? {};
      abi.save_add(layout, textHandle(runtime, scope, tensor.name), handle, extras, min, max);
      return abi.tensor_scale_count(handle);
    });
    abi.save_metadata(layout, textHandle(runtime, scope, json));
    const header = runtime.created(
      abi.save_header(layout, textHandle(runtime, scope, String(format))),
    );
    const [headerBytes, fileBytes] = ioNumbers(runtime, 2);
    const file = allocated(Uint8Array, fileBytes);
    file.set(runtime.view(Uint8Array, header, headerBytes));
    tensors.forEach((tensor, position) => {
      abi.save_places(layout, position);
      const [place, ...places] = ioNumbers(runtime, 4);
      file.set(bytesOf(tensor), place);
      tensor.quant?.arrays.forEach((values, kind) => {
        if (values === undefined) return;
        const { buffer, byteOffset, byteLength } =
          typeof values === 'number'
            ? new QUANT_CLASSES[kind](counts[position]).fill(values)
            : asQuantArray(values(), kind, tensor.name);
        file.set(new Uint8Array(buffer, byteOffset, byteLength), places[kind]);
      });
    });
    return file;
  });
}
