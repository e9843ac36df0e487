// A module's code, sorted into streams of like bytes, which gzip packs a tenth smaller than code.
//
// What a byte is taken for follows from the byte before it. The rule only guesses at the
// instructions, but sorting and merging guess alike, so any bytes come back as they were.

/** What a byte is taken for. Divided by 16, it is the stream that holds the byte. */
const OPCODE = 0;
const SIMD_OPCODE = 1;
const ALIGNMENT = 2;
const LOCAL = 16;
const CONSTANT = 32;
const OFFSET = 48;
/** The first of the 16 bytes of a vector. The others follow it. */
const LANE = 64;
const KINDS = 80;

/** At `kind << 8 | byte`, the kind of the next byte. It is an opcode unless set here. */
function nextKinds(): Uint8Array {
  const next = new Uint8Array(KINDS << 8);
  const after = (kind: number, first: number, last: number, then: number) =>
    next.fill(then, (kind << 8) + first, (kind << 8) + last + 1);
  after(OPCODE, 0x20, 0x22, LOCAL); // local.get, set and tee
  after(OPCODE, 0x28, 0x3e, ALIGNMENT); // loads and stores
  after(OPCODE, 0x41, 0x42, CONSTANT); // i32.const and i64.const
  after(OPCODE, 0xfd, 0xfd, SIMD_OPCODE);
  after(SIMD_OPCODE, 0x00, 0x0b, ALIGNMENT);
  after(SIMD_OPCODE, 0x0c, 0x0d, LANE); // v128.const and i8x16.shuffle
  for (let lane = LANE; lane < LANE + 15; lane++) after(lane, 0x00, 0xff, lane + 1);
  after(ALIGNMENT, 0x00, 0xff, OFFSET);
  // A number goes on while the top bit is set.
  for (const kind of [LOCAL, CONSTANT, OFFSET]) after(kind, 0x80, 0xff, kind);
  return next;
}

/**
 * For the build: sorts the bytes from `start` up to `end`. `bounds` has where each stream starts,
 * and then `end`.
 */
export function sortStreams(module: Uint8Array, start: number, end: number) {
  const next = nextKinds();
  const streams = Array.from({ length: KINDS >> 4 }, (): number[] => []);
  let kind: number = OPCODE;
  for (const byte of module.subarray(start, end)) {
    streams[kind >> 4].push(byte);
    kind = next[(kind << 8) | byte];
  }
  const sorted = Uint8Array.from(module);
  sorted.set(streams.flat(), start);
  const bounds = [start];
  for (const { length } of streams) bounds.push(bounds[bounds.length - 1] + length);
  return { sorted, bounds };
}

/** Gives back the module that `sortStreams` was given. */
export function mergeStreams(sorted: Uint8Array, bounds: number[]): Uint8Array<ArrayBuffer> {
  const next = nextKinds();
  const cursors = new Int32Array(bounds);
  const module = new Uint8Array(sorted);
  for (let at = bounds[0], end = bounds[bounds.length - 1], kind = 0; at < end; at++) {
    const byte = sorted[cursors[kind >> 4]++];
    module[at] = byte;
    kind = next[(kind << 8) | byte];
  }
  return module;
}
