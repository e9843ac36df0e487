// Cutting a text into the pieces that the model sees. The library's own pre-tokenizers know only
// ASCII letters and digits, and ignore `behavior` and `split`.
import { type Step, stepsOf, type TokenizerJson } from '../tokenizer-json.js';
import { PUNCTUATION, SPACE, WORD } from './characters.js';
import type { Library } from './library.js';

/** `first` says that the text is the start of the whole input. */
export type PreTokenize = (text: string, first: boolean) => string[];

/** Whether a part stays with the one before it, given which of the two are delimiters. */
const JOINS: Record<string, (before: boolean, delimiter: boolean) => boolean> = {
  Removed: () => false,
  Isolated: () => false,
  Contiguous: (before, delimiter) => before === delimiter,
  MergedWithPrevious: (before, delimiter) => delimiter && !before,
  MergedWithNext: (before, delimiter) => before && !delimiter,
};

/** GPT-2's words. */
const BYTE_LEVEL_WORD = `'(?:[stmd]|re|ve|ll)| ?\\p{L}+| ?\\p{N}+| ?[^${SPACE}\\p{L}\\p{N}]+|${SPACE}+(?![^${SPACE}])|${SPACE}+`;

const regExp = (source: string): RegExp => new RegExp(source, 'gu');

function keeping(source: string): (text: string) => string[] {
  const pattern = regExp(source);
  return (text) => text.match(pattern) ?? [];
}

/** The delimiters are the matches, or with `invert` what lies between them. */
function splitting(
  pattern: RegExp,
  behavior = 'Isolated',
  invert = false,
): (text: string) => string[] {
  if (!Object.hasOwn(JOINS, behavior)) throw new Error(`the behavior ${behavior} is unknown`);
  return (text) => {
    const pieces: string[] = [];
    let before = false;
    const add = (part: string, delimiter: boolean): void => {
      if (pieces.length > 0 && JOINS[behavior](before, delimiter))
        pieces[pieces.length - 1] += part;
      else if (!delimiter || behavior !== 'Removed') pieces.push(part);
      before = delimiter;
    };
    let end = 0;
    for (const { 0: match, index } of text.matchAll(pattern)) {
      // Oniguruma finds no empty match just after another match.
      if (!match && index === end && end > 0) continue;
      if (index > end) add(text.slice(end, index), invert);
      add(match, !invert);
      end = index + match.length;
    }
    if (end < text.length) add(text.slice(end), invert);
    return pieces.filter(Boolean);
  };
}

function metaspace(step: Step, library: Library): PreTokenize {
  const { replacement: mark = '▁' } = step;
  const scheme = step.add_prefix_space === false ? 'never' : (step.prepend_scheme ?? 'always');
  const split = splitting(library.regExp({ String: mark }), 'MergedWithNext');
  return (text, first) => {
    let marked = text.split(' ').join(mark);
    const prepends = scheme === 'always' || (scheme === 'first' && first);
    if (prepends && !marked.startsWith(mark)) marked = mark + marked;
    return step.split === false ? [marked] : split(marked);
  };
}

function byteLevel(step: Step, library: Library): PreTokenize {
  const words = keeping(BYTE_LEVEL_WORD);
  const letters = library.byteLetters();
  return (text) => {
    const spaced = step.add_prefix_space && !text.startsWith(' ') ? ` ${text}` : text;
    return (step.use_regex === false ? [spaced] : words(spaced)).map(letters);
  };
}

function preTokenizerFor(step: Step, library: Library): PreTokenize {
  switch (step.type) {
    case 'BertPreTokenizer':
      return keeping(`[^${SPACE}${PUNCTUATION}]+|[${PUNCTUATION}]`);
    case 'ByteLevel':
      return byteLevel(step, library);
    case 'CharDelimiterSplit':
      return splitting(library.regExp({ String: String(step.delimiter) }), 'Removed');
    case 'Digits':
      return keeping(`\\P{N}+|\\p{N}${step.individual_digits ? '' : '+'}`);
    case 'FixedLength':
      return keeping(`[^]{1,${Number(step.length ?? 5)}}`);
    case 'Metaspace':
      return metaspace(step, library);
    case 'Punctuation':
      return splitting(regExp(`[${PUNCTUATION}]`), step.behavior);
    case 'Split':
      return splitting(library.regExp(step.pattern), step.behavior, Boolean(step.invert));
    case 'Whitespace':
      return keeping(`[${WORD}]+|[^${WORD}${SPACE}]+`);
    case 'WhitespaceSplit':
      return keeping(`[^${SPACE}]+`);
    default:
      throw new Error(`the pre-tokenizer ${step.type} is not supported`);
  }
}

export function preTokenizerOf(json: TokenizerJson, library: Library): PreTokenize {
  const steps = stepsOf(json.pre_tokenizer).map((step) => preTokenizerFor(step, library));
  return (text, first) =>
    steps.reduce(
      (pieces, step) =>
        pieces.flatMap((piece, i) => step(piece, first && i === 0 && text.startsWith(piece))),
      [text],
    );
}
