// SentencePiece's normalizer, as XLM-R and T5 have it: a map from short strings to replacements.
//
// The map is the trie's size in bytes, the trie (a double array of darts-clone, keyed by UTF-8), and
// the replacements, each ending in a zero byte.

/** Python looks up a grapheme whole only if it has fewer bytes than this. */
const SHORT_GRAPHEME = 6;

const MARKS = String.raw`\p{M}\p{Grapheme_Extend}\p{Cf}\p{Emoji_Modifier}\u0d4e\u0e33\u0eb3`;
/** More than the characters that can share a grapheme with a neighbour. */
const JOINER = String.raw`[${MARKS}\n\u1100-\u11ff]`;
/** Finds a space that may be part of a longer grapheme. */
export const JOINED_SPACE = new RegExp(` [${MARKS}]`, 'u');
/** A stretch that must be cut into graphemes, which is slow, or else one character. */
const STRETCH = new RegExp(`([^]?(?:${JOINER}+[^]?)+)|[^]`, 'gu');

const encoder = new TextEncoder();
const decoder = new TextDecoder('utf-8', { ignoreBOM: true });

// A unit of the trie holds a value, or else a label, a flag and the offset of its children.
const labelOf = (unit: number): number => unit & 0x800000ff;
const endsKey = (unit: number): boolean => (unit & 0x100) !== 0;
const offsetOf = (unit: number): number => (unit >>> 10) << (unit & 0x200 ? 8 : 0);
const valueIn = (unit: number): number => unit & 0x7fffffff;

class CharacterMap {
  readonly #units: Int32Array;
  readonly #replacements: Uint8Array;

  constructor(base64: string) {
    const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
    const size = bytes.length < 4 ? 0 : new DataView(bytes.buffer).getUint32(0, true);
    if (size < 4 || 4 + size > bytes.length)
      throw new Error('its precompiled_charsmap is cut short');
    this.#units = new Int32Array(bytes.buffer, 4, size >>> 2);
    this.#replacements = bytes.subarray(4 + this.#units.byteLength);
  }

  /** The replacement of the shortest key that `bytes` starts with. Python drops the rest. */
  find(bytes: Uint8Array): string | undefined {
    const units = this.#units;
    let at = offsetOf(units[0]);
    for (const byte of bytes) {
      const unit = units[at ^ byte];
      if (byte === 0 || labelOf(unit) !== byte) return undefined;
      at ^= byte ^ offsetOf(unit);
      if (endsKey(unit)) return this.#replacementAt(valueIn(units[at]));
    }
    return undefined;
  }

  #replacementAt(start: number): string {
    const end = this.#replacements.indexOf(0, start);
    return decoder.decode(this.#replacements.subarray(start, end < 0 ? undefined : end));
  }
}

export function precompiled(base64: string): (text: string) => string {
  const map = new CharacterMap(base64);
  const segmenter = new Intl.Segmenter();
  const seen = new Map<string, string>();

  function character(text: string): string {
    const known = seen.get(text);
    if (known !== undefined) return known;
    const found = map.find(encoder.encode(text)) ?? text;
    seen.set(text, found);
    return found;
  }

  function grapheme({ segment }: Intl.SegmentData): string {
    const bytes = encoder.encode(segment);
    const whole = bytes.length < SHORT_GRAPHEME ? map.find(bytes) : undefined;
    return whole ?? Array.from(segment, character).join('');
  }

  return (text) =>
    text.replace(STRETCH, (match, joined) =>
      joined ? Array.from(segmenter.segment(match), grapheme).join('') : character(match),
    );
}
