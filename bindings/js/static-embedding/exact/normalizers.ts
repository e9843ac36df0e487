// The library's normalizers where they are right, and the rest.
import { type Step, stepsOf, type TokenizerJson } from '../tokenizer-json.js';
import { afterSpaces, beforeSpaces } from './characters.js';
import type { Library } from './library.js';
import { precompiled } from './precompiled.js';

export type Normalize = (text: string) => string;

/** JavaScript makes a capital sigma at the end of a word ς. */
const plainSigma: Normalize = (text) => text.replaceAll('Σ', 'σ');

/** The library sets apart only the ideographs that take one UTF-16 unit. */
const RARE_IDEOGRAPH =
  /[\u{20000}-\u{2a6df}\u{2a700}-\u{2b81f}\u{2b920}-\u{2ceaf}\u{2f800}-\u{2fa1f}]/gu;
const spaceIdeographs: Normalize = (text) => text.replace(RARE_IDEOGRAPH, ' $& ');

// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what it removes
const NMT_REMOVES = /[\x01-\x08\v\x0e-\x1f\x7f\x8f\x9f]/g;
const NMT_SPACES = /[\t\n\f\r\u1680\u200b-\u200f\u2028\u2029\u2581\ufeff\ufffd]/g;

function normalizersFor(step: Step, library: Library): Normalize[] {
  switch (step.type) {
    case 'BertNormalizer':
      return [
        ...(step.lowercase ? [plainSigma] : []),
        ...(step.handle_chinese_chars ? [spaceIdeographs] : []),
        library.normalizer(step),
      ];
    case 'ByteLevel':
      return [library.byteLetters()];
    case 'Lowercase':
      return [plainSigma, library.normalizer(step)];
    case 'Nmt':
      return [(text) => text.replace(NMT_REMOVES, '').replace(NMT_SPACES, ' ')];
    case 'Precompiled':
      // The library takes every map for NFKC.
      return [precompiled(String(step.precompiled_charsmap ?? ''))];
    case 'Replace':
      // To the library, a `$` in the content refers to the match.
      return [library.normalizer({ ...step, content: step.content?.split('$').join('$$') })];
    case 'Strip':
      return [
        (text) => (step.strip_left ? text.slice(afterSpaces(text, 0)) : text),
        (text) => (step.strip_right ? text.slice(0, beforeSpaces(text, text.length)) : text),
      ];
    default:
      return [library.normalizer(step)];
  }
}

export function normalizerOf(json: TokenizerJson, library: Library): Normalize {
  const steps = stepsOf(json.normalizer).flatMap((step) => normalizersFor(step, library));
  // No step adds to an empty text.
  return (given) => steps.reduce((text, step) => text && step(text), given);
}
