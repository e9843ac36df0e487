// The one module that all entries share, so that `instanceof` holds across them.

export type GatherErrorCode =
  | 'INDEX_OUT_OF_BOUNDS'
  | 'INVALID_ARGUMENT'
  | 'UNSUPPORTED_TYPE'
  | 'OUT_OF_MEMORY'
  | 'BAD_FILE'
  | 'IO_ERROR'
  | 'ABORTED'
  | 'UNSUPPORTED_RUNTIME';

/** What every failure throws. The instance stays usable, and `out` is untouched. */
export class GatherError extends Error {
  override readonly name = 'GatherError';
  readonly code: GatherErrorCode;

  constructor(code: GatherErrorCode, message: string, options?: { cause?: unknown }) {
    super(message, options);
    this.code = code;
  }
}

/** @internal The `IO_ERROR` of a path or URL at which there is no file. */
export class MissingFileError extends GatherError {
  constructor(message: string, options?: ErrorOptions) {
    super('IO_ERROR', message, options);
  }
}

/** @internal */
export function invalid(message: string): never {
  throw new GatherError('INVALID_ARGUMENT', message);
}

/** @internal A typed array of a length, or a copy of another, unless the engine has no memory for it. */
export function allocated<A>(
  kind: { new (length: number): A; readonly BYTES_PER_ELEMENT: number },
  contents: number | ArrayBufferView,
): A {
  try {
    return new kind(contents as number);
  } catch (cause) {
    const bytes =
      typeof contents === 'number' ? contents * kind.BYTES_PER_ELEMENT : contents.byteLength;
    throw new GatherError('OUT_OF_MEMORY', `no memory is left for an array of ${bytes} bytes`, {
      cause,
    });
  }
}

/** @internal A short description of any value, for a message. */
export function show(value: unknown): string {
  if (typeof value === 'string') return JSON.stringify(value.slice(0, 200));
  if (Object(value) !== value) return String(value);
  return Object.prototype.toString.call(value).slice('[object '.length, -1);
}
