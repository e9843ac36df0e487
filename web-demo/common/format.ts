// Numbers and lists, as people read them.

export const formatCount = (count: number): string => count.toLocaleString('en');

export const counted = (count: number, one: string, many = `${one}s`): string =>
  `${formatCount(count)} ${count === 1 ? one : many}`;

/** An integer in full, and anything else to `digits` significant digits. */
export function formatValue(value: number | bigint, digits = 4): string {
  if (typeof value === 'bigint' || Number.isInteger(value)) return String(value);
  return String(Number(value.toPrecision(digits)));
}

export const formatList = (values: readonly unknown[]): string => `[${values.join(', ')}]`;

/** In the largest of `units`, each a thousand of the one before, that leaves at least 1. */
function scaled(value: number, units: string[]): string {
  const rounded = Number(value.toPrecision(3));
  if (rounded < 1000 || units.length === 1) return `${rounded} ${units[0]}`;
  return scaled(value / 1000, units.slice(1));
}

export const formatBytes = (bytes: number): string => scaled(bytes, ['B', 'kB', 'MB', 'GB', 'TB']);

export const formatMicroseconds = (time: number): string =>
  scaled(time * 1000, ['ns', 'µs', 'ms', 's']);

/** For one reading of the clock, which some browsers round to a millisecond. */
export const formatMilliseconds = (time: number): string =>
  time < 1 ? 'under 1 ms' : scaled(Math.round(time), ['ms', 's']);

export const formatShare = (share: number): string => `${formatValue(100 * share, 3)}%`;
