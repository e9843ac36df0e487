// Where a file comes from.

/** A file, or a URL. */
export type Source = File | string;

/** Of a URL, the last part of its path. */
export function nameOf(source: Source): string {
  if (typeof source !== 'string') return source.name;
  const encoded = source.replace(/[?#].*/s, '').replace(/.*\/(?=.)/s, '');
  try {
    return decodeURIComponent(encoded);
  } catch {
    return encoded;
  }
}
