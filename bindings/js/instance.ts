// What the main entry gives: the core, with search and files.

import type { OwnedData } from './core/dtypes.js';
import { WasmGatherCore } from './core/instance.js';
import type { NestedNumbers, Table, TensorLike } from './core/types.js';
import type { Runtime } from './core/wasm/runtime.js';
import type { FileAbi } from './files/abi.js';
import { type LoadOptions, TensorFile } from './files/file.js';
import { type OpenOptions, openFile, readWhole } from './files/open.js';
import { type SaveOptions, save, type TensorsToSave } from './files/save.js';
import type { FileSource, PathOpener, RequestOptions } from './files/sources/source.js';
import { type BuildIndexOptions, buildIndex } from './index/build.js';
import { VectorIndex } from './index/vector-index.js';
import { nearest } from './search/nearest.js';
import { quantize } from './search/quantize.js';
import type {
  Nearest,
  NearestOptions,
  QuantizeDType,
  Quantized,
  QuantizeOptions,
} from './search/types.js';

export class WasmGather extends WasmGatherCore {
  /** @internal */
  declare readonly runtime: Runtime<FileAbi>;
  readonly #openPath: PathOpener | undefined;

  /** @internal */
  constructor(runtime: Runtime<FileAbi>, openPath?: PathOpener) {
    super(runtime);
    this.#openPath = openPath;
  }

  /** The rows of a table that are nearest to each query. Every row is scored, as it is stored. */
  nearest(table: Table, query: TensorLike | NestedNumbers, options?: NearestOptions): Nearest {
    return nearest(this.runtime, table, query, options);
  }

  /** A tensor in another dtype. Scales and blocks lie along its last axis. */
  quantize<D extends QuantizeDType>(
    table: TensorLike | NestedNumbers,
    options: QuantizeOptions<D>,
  ): Quantized<D> {
    return quantize(this.runtime, table, options) as Quantized<D>;
  }

  /** Reads the header of a .safetensors, .npy, .npz, .gguf, .onnx or .tflite file, of any size. */
  open(source: FileSource, options?: OpenOptions): Promise<TensorFile> {
    return openFile(
      this.runtime,
      source,
      options,
      this.#openPath,
      'open',
      (file) => new TensorFile(file),
    );
  }

  /** The bytes of a .safetensors that `openIndex` can search while it reads only a small part. */
  buildIndex(table: Table, options?: BuildIndexOptions): Promise<OwnedData<'uint8'>> {
    return buildIndex(this.runtime, table, options);
  }

  /** Reads what every search of an index needs: its header, and its lists' centroids. */
  openIndex(source: FileSource, options?: OpenOptions): Promise<VectorIndex> {
    return openFile(this.runtime, source, options, this.#openPath, 'openIndex', VectorIndex.open);
  }

  /** The bytes of a file that holds these tensors, by name, and that `open` reads back as they are. */
  save(tensors: TensorsToSave, options?: SaveOptions): OwnedData<'uint8'> {
    return save(this.runtime, tensors, options);
  }

  /** @internal All of a small file at a path or URL. A missing one is a `MissingFileError`. */
  readWhole(location: string | URL, options: RequestOptions & LoadOptions): Promise<Uint8Array> {
    return readWhole(location, options, this.#openPath);
  }
}
