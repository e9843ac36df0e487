// The forms that the lines' vectors can be stored in.

/** A search reads all of a table. */
const TABLES = {
  float32: 'An exact table, which is read whole',
  int8: 'A table with a byte for each value',
  int4: 'A table with half a byte for each value',
  bits: 'A table with only the sign of each value',
};

export const FORMATS = { index: 'A file of which a search reads a part', ...TABLES };

export type TableFormat = keyof typeof TABLES;
export type Format = keyof typeof FORMATS;

export const TABLE_FORMATS = Object.keys(TABLES) as TableFormat[];
export const FORMAT_NAMES = Object.keys(FORMATS) as Format[];

/** How many lines a search finds. */
export const MATCHES = 8;
export const MAX_SHOWN_CHARACTERS = 300;
