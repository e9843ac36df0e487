// Which rows to show.
import { formatCount } from '../common/format.js';

const MAX_ROWS = 64;
const FIRST_ROWS = 10;

/** Half-way down, because the first rows of a vocabulary are mostly blank special tokens. */
export const firstRow = (height: number): number =>
  height > 2 * FIRST_ROWS ? Math.floor(height / 2) : 0;

export const firstRows = (height: number): string =>
  `${firstRow(height)}-${Math.min(firstRow(height) + FIRST_ROWS, height) - 1}`;

/** As the page writes 30,521. */
const GROUPED = /(?<![\d,])[1-9]\d{0,2}(,\d{3})+(?!\d|,\d)/g;

/** Such a number is also a list. It is taken as one only if it is far too long for a row. */
function refuseGrouped(text: string, height: number): void {
  const grouped = text.match(GROUPED)?.find((word) => word.length <= formatCount(height).length);
  if (!grouped) return;
  const [one, many] = ['', ', '].map((separator) => grouped.replaceAll(',', separator));
  throw new Error(`“${grouped}” may be one row or several. Write “${one}” or “${many}”.`);
}

/** Reads row numbers and inclusive ranges, such as `0-7, 42`. */
function parse(text: string, height: number): number[] {
  refuseGrouped(text, height);
  const words = text.replace(/(\d)\s*[-–]\s*(?=\d)/g, '$1-').match(/[^\s,[\]]+/g);
  if (!words) throw new Error('Give some rows, such as 0-7, 42.');
  const ids: number[] = [];
  for (const word of words) {
    const match = word.match(/^(-?\d{1,15})(?:-(\d{1,15}))?$/);
    if (!match) throw new Error(`“${word}” is neither a row number nor a range such as 0-7.`);
    const [first, last] = [Number(match[1]), Number(match[2] ?? match[1])];
    if (last < first) throw new Error(`The range ${word} runs backwards.`);
    if (ids.length + last - first >= MAX_ROWS) {
      throw new Error(`This page shows up to ${MAX_ROWS} rows at once.`);
    }
    if (first < 0 || last >= height) {
      const rows = `this table’s ${formatCount(height)} rows are numbered 0 to ${height - 1}`;
      throw new Error(`There is no row ${first < 0 ? first : last}: ${rows}.`);
    }
    for (let id = first; id <= last; id++) ids.push(id);
  }
  return ids;
}

/** The rows of a table that some text names, or what is wrong with the text. */
export function readRowIds(text: string, height: number): { ids?: number[]; error?: Error } {
  try {
    return { ids: parse(text, height) };
  } catch (error) {
    return { error: error as Error };
  }
}

/** The same for a field that takes one row, in which a comma can only group thousands. */
export function readRowId(text: string, height: number): ReturnType<typeof readRowIds> {
  const bare = text.replace(GROUPED, (grouped) => grouped.replaceAll(',', ''));
  if (/^\s*\d+\s*$/.test(bare)) return readRowIds(bare, height);
  return { error: new Error('Give one row number.') };
}
