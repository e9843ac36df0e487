// Classes of characters as Python's tokenizers has them, to put between brackets in a pattern.

/** JavaScript's \s lacks U+0085 and has U+FEFF. */
export const SPACE = String.raw`\p{White_Space}`;
/** JavaScript's \w is ASCII. */
export const WORD = String.raw`\p{Alphabetic}\p{M}\p{Nd}\p{Pc}\p{Join_Control}`;
export const PUNCTUATION = String.raw`\p{P}$+<=>^\x60|~`;

const ONE_SPACE = new RegExp(SPACE, 'u');

/** Where the run of spaces that starts at `start` ends. */
export function afterSpaces(text: string, start: number): number {
  while (ONE_SPACE.test(text.charAt(start))) start++;
  return start;
}

/** Where the run of spaces that ends at `end` starts. */
export function beforeSpaces(text: string, end: number): number {
  while (ONE_SPACE.test(text.charAt(end - 1))) end--;
  return end;
}
