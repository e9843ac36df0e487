// Numbers and lists, as people read them.
import type { Progress } from 'wasm-gather';

export const formatCount = (count: number): string => count.toLocaleString('en');

export const counted = (count: number, one: string, many = `${one}s`): string =>
  `${formatCount(count)} ${count === 1 ? one : many}`;

/** An integer in full, and anything else to `digits` significant digits. */
export function formatValue(value: number | bigint, digits = 4): string {
  if (typeof value === 'bigint' || Number.isInteger(value)) return String(value);
  return String(Number(value.toPrecision(digits)));
}

export const formatList = (values: readonly unknown[]): string => `[${values.join(', ')}]`;

export const shortened = (text: string, length: number): string =>
  text.length > length ? `${text.slice(0, length)}…` : text;

/** In the largest of `units`, each a thousand of the one before, that leaves at least 1. */
function scaled(value: number, units: string[]): string {
  const rounded = Number(value.toPrecision(3));
  if (rounded < 1000 || units.length === 1) return `${rounded} ${units[0]}`;
  return scaled(value / 1000, units.slice(1));
}

export const formatBytes = (bytes: number): string => scaled(bytes, ['B', 'kB', 'MB', 'GB', 'TB']);

/** Times to compare, all in the unit of the shortest. */
export function formatMicroseconds(times: number[]): string[] {
  const units = ['ns', 'µs', 'ms', 's'];
  const unit = scaled(Math.min(...times) * 1000, units).split(' ')[1];
  const factor = 1000 ** (1 - units.indexOf(unit));
  return times.map((time) => `${Number((time * factor).toPrecision(3))} ${unit}`);
}

/** For one reading of the clock, which some browsers round to a millisecond. */
export const formatMilliseconds = (time: number): string =>
  time < 1 ? 'under 1 ms' : scaled(Math.round(time), ['ms', 's']);

export const formatPercent = ({ loaded, total }: Progress): string =>
  `${Math.floor((100 * loaded) / total)}%`;

export const formatShare = (share: number): string => `${formatValue(100 * share, 3)}%`;
