// Files that are wrong, cut off or past a limit, and what the fuzzers found.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { GatherError, init } from 'wasm-gather';
import {
  concat,
  countingNpy,
  ggufHeader,
  ggufString,
  notingReader,
  npyHeader,
  npyHeaderOf,
  safetensorsHeader,
  u32,
  u64,
} from '../support/file-writers.mjs';

const fixture = (name) => readFileSync(new URL(`../fixtures/${name}`, import.meta.url));
const wg = await init();

const padded = (header) => concat(header, new Uint8Array(256));
const safetensors = (fields) =>
  padded(
    safetensorsHeader({ t: { dtype: 'F32', shape: [2, 2], data_offsets: [0, 16], ...fields } }),
  );
const gguf = (fields, pairs) =>
  padded(ggufHeader([{ name: 't', shape: [2, 2], type: 0, ...fields }], pairs));
const patched = (bytes, offset, patch) =>
  concat(bytes.subarray(0, offset), patch, bytes.subarray(offset + patch.byteLength));
const BYTE = '{"dtype":"U8","shape":[1],"data_offsets":[0,1]}';
const nestedArrays = Array(100).fill(concat(u32(9), u64(1)));

const BAD_FILES = [
  ['nothing', new Uint8Array(), /is empty/],
  ['a few bytes', concat('GG'), /cut off at 2 bytes/],
  [
    'an LFS pointer',
    concat('version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n'),
    /Git LFS pointer/,
  ],
  ['an error page', concat('\ufeff\r\n<!DOCTYPE html><title>404</title>'), /HTML page/],
  ["a bucket's error", concat('<?xml version="1.0"?><Error><Code>NoSuchKey</Code></Error>'), /XML/],
  [
    "an API's error",
    concat('{"error":"Invalid token"}'),
    /text that starts: {"error":"Invalid token"}/,
  ],
  ['a pickle', fixture('files/table.pickle'), /pickle/],
  [
    'a checkpoint',
    concat('PK\x03\x04', new Uint8Array(26), 'archive/data.pkl'),
    /PyTorch checkpoint/,
  ],
  ['a gzipped table', gzipSync(countingNpy(2, 2)), /gzip/],
  [
    'noise',
    new Uint8Array(64).fill(200),
    /not \.safetensors, \.npy, \.npz, \.gguf, \.onnx or \.tflite$/,
  ],
  ['.npy version 4', patched(countingNpy(2, 2), 6, Uint8Array.of(4)), /version 4 of \.npy/],
  ['.npy without a shape', npyHeaderOf("{'descr': '<f4', 'fortran_order': False}"), /lacks one of/],
  ['.npy with a negative shape', padded(npyHeader('<f4', [-1])), /malformed at byte 61/],
  ['.npy whose shape overflows', padded(npyHeader('<f4', [2 ** 40, 2 ** 40])), /overflows/],
  [
    'a length that disagrees',
    safetensors({ shape: [2, 3] }),
    /"t": float32 \[2, 3\] needs 24 bytes, and has 16/,
  ],
  ['descending offsets', safetensors({ data_offsets: [16, 0] }), /ascending data_offsets/],
  ['a fraction in a shape', safetensors({ shape: [2.5] }), /malformed/],
  ['a number past 64 bits', safetensors({ shape: [1e20] }), /malformed/],
  [
    'a repeated name',
    padded(safetensorsHeader(`{"t":${BYTE},"t":${BYTE.replace('[0,1]', '[1,2]')}}`)),
    /"t": the name is used twice/,
  ],
  ['overlapping tensors', padded(safetensorsHeader(`{"a":${BYTE},"b":${BYTE}}`)), /overlaps/],
  ['half a surrogate pair', padded(safetensorsHeader(`{"\\ud83d":${BYTE}}`)), /malformed/],
  ['text after the JSON', padded(safetensorsHeader(`{"t":${BYTE}}x`)), /malformed/],
  [
    'deep JSON',
    safetensorsHeader(`{"__metadata__":${'['.repeat(1e5)}`),
    /nests past the limit of 64/,
  ],
  ['GGUF version 1', patched(gguf(), 4, u32(1)), /version 1 of GGUF/],
  ['big-endian GGUF', patched(gguf(), 4, u32(3 << 24)), /big-endian GGUF/],
  [
    'deep GGUF arrays',
    gguf({}, [concat(ggufString('k'), u32(9), ...nestedArrays)]),
    /nests past the limit of 64/,
  ],
  ['an unknown kind of GGUF value', gguf({}, [concat(ggufString('k'), u32(13))]), /malformed/],
  [
    'an alignment of 0',
    gguf({}, [concat(ggufString('general.alignment'), u32(4), u32(0))]),
    /alignment/,
  ],
  ['an unaligned GGUF tensor', gguf({ offset: 4 }), /offset 4 is not aligned to 32/],
  ['part of a GGUF block', gguf({ type: 8 }), /not whole q8_0 blocks/],
];

for (const [what, bytes, message] of BAD_FILES) {
  test(`${what} is refused with the cause`, async () => {
    await assert.rejects(wg.open(bytes), { name: 'GatherError', code: 'BAD_FILE', message });
    assert.equal(wg.memoryUsage().used, 0);
  });
}

test('a file is refused wherever it is cut off, and nothing leaks', async () => {
  const fresh = await init();
  await (await fresh.open(fixture('files/constants.tflite'))).close();
  const before = fresh.memoryUsage();
  // The GGUF ends with padding, and with a tensor of a type whose size we do not know.
  const files = {
    'version1.npy': 0,
    'mixed.safetensors': 0,
    'mixed.gguf': 64,
    'constants.tflite': 0,
  };
  for (const [name, unused] of Object.entries(files)) {
    const bytes = fixture(`files/${name}`);
    for (let length = 1; length < bytes.length - unused; length++) {
      await assert.rejects(
        fresh.open(bytes.subarray(0, length)),
        { code: 'BAD_FILE', message: /cut off/ },
        `${name} at ${length}`,
      );
    }
  }
  assert.deepEqual(fresh.memoryUsage(), before);
});

const PAST_LIMITS = [
  ['a .safetensors header', concat(u64(2 ** 26), '{'), /limit of 64 MiB/],
  ['a .safetensors header of 2^64 - 1', concat(u64(2n ** 64n - 1n), '{'), /limit of 64 MiB/],
  [
    'a .npy header',
    concat(Uint8Array.of(0x93), 'NUMPY\x02\0', u32(2 ** 32 - 1)),
    /limit of 64 MiB/,
  ],
  ['a GGUF tensor count', concat('GGUF', u32(3), u64(250_001), u64(0)), /limit of 250000 tensors/],
  ['a GGUF pair count', concat('GGUF', u32(3), u64(0), u64(2 ** 40)), /limit of 64 MiB/],
  ['a GGUF string', concat('GGUF', u32(3), u64(0), u64(1), u64(2 ** 31)), /limit of 64 MiB/],
  [
    'a GGUF array',
    ggufHeader([], [concat(ggufString('k'), u32(9), u32(8), u64(2n ** 61n))]),
    /limit of 64 MiB/,
  ],
  ['a long header of zeros', concat(u64(60e6), '{'), /malformed at byte 9/],
];

for (const [what, start, message] of PAST_LIMITS) {
  test(`${what} in a huge file is refused after one read`, async () => {
    const fresh = await init();
    const source = notingReader(start, 2 ** 40);
    await assert.rejects(fresh.open(source), { code: 'BAD_FILE', message });
    assert.deepEqual(source.reads, [[0, 32768]]);
    assert(fresh.memoryUsage().reserved < 2 ** 20);
  });
}

test('250,000 tensors are listed, and one more is refused', async () => {
  const empty = '{"dtype":"U8","shape":[0],"data_offsets":[0,0]}';
  const many = (length) =>
    safetensorsHeader(`{${Array.from({ length }, (_, i) => `"${i}":${empty}`)}}`);
  const fresh = await init();
  const tooMany = many(250_001);
  await assert.rejects(fresh.open(tooMany), {
    code: 'BAD_FILE',
    message: /limit of 250000 tensors/,
  });
  assert(fresh.memoryUsage().reserved < 1.5 * tooMany.length);
  assert.equal((await fresh.open(many(250_000))).tensors.length, 250_000);
});

test('what is not a readable file says why', async () => {
  const failing = (read) => ({ size: 100, read });
  const cases = [
    ['no/such.npy', 'IO_ERROR', /no\/such\.npy: there is no such file/],
    [tmpdir(), 'IO_ERROR', /it is a folder/],
    [failing(() => Promise.reject(new Error('bucket is gone'))), 'IO_ERROR', /bucket is gone/],
    [failing(() => new Uint8Array(7)), 'IO_ERROR', /read\(0, 100\) gave 7 bytes/],
    [failing(() => null), 'IO_ERROR', /gave no bytes/],
    [{ size: -1, read() {} }, 'INVALID_ARGUMENT', /size is -1/],
    [null, 'INVALID_ARGUMENT', /must be a path, a URL/],
    [[1, 2], 'INVALID_ARGUMENT', /must be a path, a URL/],
  ];
  for (const [source, code, message] of cases)
    await assert.rejects(wg.open(source), { code, message });
});

test('bytes that are transferred away are a detached source, not a bad file', async () => {
  const bytes = Uint8Array.from(countingNpy(2, 2));
  const file = await wg.open(bytes);
  structuredClone(bytes, { transfer: [bytes.buffer] });
  await assert.rejects(file.load(), { code: 'INVALID_ARGUMENT', message: /detached/ });
  await assert.rejects(wg.open(bytes), { code: 'INVALID_ARGUMENT', message: /detached/ });
  await file.close();
});

test('bad options of open are named', async () => {
  const cases = [
    { cache: 1 },
    { cacheBytes: -1 },
    { cacheBytes: 'big' },
    { fetch: 1 },
    { signal: {} },
  ];
  for (const options of cases) {
    const message = RegExp(Object.keys(options)[0]);
    await assert.rejects(wg.open(countingNpy(2, 2), options), {
      code: 'INVALID_ARGUMENT',
      message,
    });
  }
});

test('damage to any byte of a model gives a GatherError or a tensor', async () => {
  const model = fixture('files/constants.tflite');
  let refused = 0;
  for (let offset = 0; offset < model.length; offset++) {
    let file;
    try {
      file = await wg.open(patched(model, offset, Uint8Array.of(~model[offset])));
      await file.embeddingLookup('blockwise', [4]);
    } catch (error) {
      assert(error instanceof GatherError, error);
      refused++;
    }
    await file?.close();
  }
  assert(refused > 100);
  assert.equal(wg.memoryUsage().used, 0);
});

test('found by fuzzing: zeros for bytes not yet read do not make a .tflite look cut off', async () => {
  const model = fixture('found/missing-bytes-mislead.tflite');
  // Moved so that only its first 2 KiB are in the first read, as they were for the fuzzer.
  const gap = 30 << 10;
  const moved = concat(
    u32(model.readUInt32LE() + gap),
    'TFL3',
    new Uint8Array(gap),
    model.subarray(8),
  );
  const [inStretches, whole] = [await wg.open(moved), await wg.open(model)];
  assert.deepEqual(inStretches.tensors, whole.tensors);
  await Promise.all([inStretches.close(), whole.close()]);
});

test('found by fuzzing: the shape of a tensor stored in another file is checked too', async () => {
  const model = fixture('found/external-shape-overflows.tflite');
  await assert.rejects(wg.open(model), {
    code: 'BAD_FILE',
    message: /shape .* (overflows|negative)/,
  });
});
