// The forms that the index can be stored in.

export const FORMATS = {
  float32: 'exact',
  int8: 'a byte a value',
  int4: 'half a byte',
  bits: 'only the sign',
};

export type Format = keyof typeof FORMATS;

export const FORMAT_NAMES = Object.keys(FORMATS) as Format[];
