// The four formats as their real writers save them (fixtures/make-files.py), from every source.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { init } from 'wasm-gather';
import {
  concat,
  countingRows,
  ggufHeader,
  ggufString,
  notingReader,
  npyHeader,
  npyHeaderOf,
  safetensorsHeader,
  u32,
  u64,
} from '../support/file-writers.mjs';
import { rangeReply, serve } from '../support/range-server.mjs';
import { checkListing, fixture, readJson } from './listings.mjs';

const listings = readJson('files.json');
const wg = await init();

for (const [name, listing] of Object.entries(listings)) {
  test(`${name} holds what its writer put there`, async (t) => {
    const url = fixture(`files/${name}`);
    const bytes = readFileSync(url);
    const server = await serve(t, (request) => rangeReply(request, bytes));
    const sources = [
      fileURLToPath(url),
      url,
      concat('odd', bytes).subarray(3),
      Uint8Array.from(bytes).buffer,
      new File([bytes], 'misleading.txt'),
      notingReader(bytes),
      server.url,
    ];
    for (const source of sources) {
      const file = await wg.open(source);
      assert.deepEqual([file.format, file.size], [name.split('.').pop(), bytes.length]);
      await checkListing(wg, file, listing);
      await file.close();
      assert.equal(wg.memoryUsage().used, 0);
    }
  });
}

test('every option gives on a file what it gives on the loaded table', async () => {
  const policies = [
    [[2, 0, 2], {}],
    [[-1, 1, -2], { wrapNegative: true }],
    [[99, -5, 1], { outOfBounds: 'clamp' }],
    [[99, 1, -1], { outOfBounds: 'zero' }],
    [[99, 99, -99], { outOfBounds: 'zero', wrapNegative: true }],
  ];
  const bags = [
    {},
    { mode: 'max', paddingIndex: -1 },
    { mode: 'sum', weights: [0.5, 2, -1], paddingIndex: 1 },
    { normalize: true, offsets: [0, 1, 1, 3], includeLastOffset: true },
  ];
  let compared = 0;
  for (const name of ['constants.tflite', 'mixed.gguf', 'fortran.npy']) {
    const file = await wg.open(fixture(`files/${name}`));
    for (const tensor of file.tensors.filter(({ dtype, shape }) => dtype && shape[0] > 2)) {
      const table = await file.load(tensor.name);
      const same = async (operation, ids, options) => {
        const got = await file[operation](tensor.name, ids, options);
        assert.deepEqual(
          got,
          wg[operation](table, ids, options),
          `${tensor.name} ${JSON.stringify(options)}`,
        );
        compared++;
      };
      for (const [ids, policy] of policies) {
        await same('embeddingLookup', [ids], policy);
        await same('embeddingLookup', BigInt64Array.from(ids, BigInt), {
          ...policy,
          dequantize: false,
        });
        for (const bag of bags)
          await same('embeddingBag', ids, { offsets: [0, 2], ...bag, ...policy });
      }
      await same('embeddingLookup', 1, {});
      await same('embeddingLookup', [], {});
      await same('embeddingBag', [[1], [], [2, 0]], {});
      table.dispose();
    }
    await file.close();
  }
  assert.equal(compared, 13 * 33);
});

test("a .tflite constant keeps its quantisation's range", async () => {
  const file = await wg.open(fixture('files/constants.tflite'));
  const { quant } = await file.embeddingLookup('per tensor', [0], { dequantize: false });
  assert.deepEqual([quant.min, quant.max], [-3, 5]);
  await file.close();
});

async function secondRow(header, name) {
  const file = await wg.open(notingReader(concat(header, countingRows([0, 1, 2], 2))));
  assert.deepEqual((await file.embeddingLookup(name, [1])).data, Float32Array.of(2, 3));
  await file.close();
  return file;
}

test('a .npy header may be longer than 255 bytes', () =>
  secondRow(npyHeader('<f4', [3, 2], { length: 310 })));

test('a .npy header may come from Python 2, or from another writer', async () => {
  await secondRow(npyHeaderOf("{'descr': '<f4', 'fortran_order': False, 'shape': (3L, 2L), }"));
  await secondRow(npyHeaderOf('{"shape":(3,2),"fortran_order":False,"descr":"=f4"}'));
});

test("a .npy's descr may be a type's name, and nothing else passes for one", async () => {
  const opened = (descr) =>
    wg.open(
      concat(
        npyHeaderOf(`{'descr': "${descr}", 'fortran_order': False, 'shape': (1, 2)}`),
        Uint16Array.of(0x3f80, 0x4000, 0, 0),
      ),
    );
  const file = await opened('bfloat16');
  assert.deepEqual((await file.embeddingLookup(undefined, [0])).data, Float32Array.of(1, 2));
  await file.close();
  const dtypes = {
    float32: 'float32',
    '<uint16': 'uint16',
    float8_e5m2: 'float8_e5m2',
    "<'": null,
    '': null,
    '<V2': null,
    int4: null,
    q8_0: null,
    rowwise8: null,
  };
  for (const [descr, dtype] of Object.entries(dtypes)) {
    const other = await opened(descr);
    assert.equal(other.tensors[0].dtype, dtype, descr);
    await other.close();
  }
});

test('every ggml type is read, or listed by name with what to do', async () => {
  const types = Array.from({ length: 43 }, (_, type) => ({
    name: `${type}`,
    shape: [0, 256],
    type,
  }));
  const file = await wg.open(ggufHeader(types));
  const unnamed = file.tensors.filter(({ unsupported }) => /^type \d/.test(unsupported));
  assert.deepEqual(
    unnamed.map(({ name }) => name),
    ['42'],
  );
  for (const [type, name] of [
    [9, 'q8_1'],
    [16, 'iq2_xxs'],
    [22, 'iq2_s'],
    [29, 'iq1_m'],
    [35, 'tq2_0'],
    [40, 'nvfp4'],
    [41, 'q1_0'],
  ]) {
    const message = RegExp(
      `no support for type ${name}; .* float32 .* q4_k .* mxfp4: convert it with llama-quantize .* q8_0$`,
    );
    await assert.rejects(file.load(`${type}`), { code: 'UNSUPPORTED_TYPE', message });
  }
  await file.close();
});

const TABLE = '{"dtype":"F32","shape":[3,2],"data_offsets":[0,24]}';

test('.safetensors data may start at byte 69', async () => {
  const header = safetensorsHeader(`{"table":${TABLE}}`);
  assert.equal(header.length, 69);
  await secondRow(header, 'table');
});

test('.safetensors names may have any escape, and the header any spacing', async () => {
  const escaped = String.raw`"\u00e9\u57CB\ud83d\ude42\/\b\f\n\r\u0000end"`;
  const spaced = JSON.stringify({ more: [{}, null, -1.5e-9], ...JSON.parse(TABLE) }, null, '\t');
  const header = safetensorsHeader(`{ ${escaped} :\r\n${spaced}, "__metadata__": null } `);
  await secondRow(header, JSON.parse(escaped));
});

test('a tensor of rank 9 is listed, and only loading it fails', async () => {
  const deep = { dtype: 'U8', shape: Array(9).fill(0), data_offsets: [24, 24] };
  const header = safetensorsHeader({ table: JSON.parse(TABLE), deep });
  const file = await secondRow(header, 'table');
  assert.equal(file.tensors[1].unsupported, 'a rank above 8');
});

test("a GGUF header as long as a large tokenizer's takes few reads", async () => {
  const tokens = Array.from({ length: 260_000 }, (_, i) => ggufString(`token ${i}`));
  const pair = concat(
    ggufString('tokenizer.ggml.tokens'),
    u32(9),
    u32(8),
    u64(tokens.length),
    Buffer.concat(tokens),
  );
  const header = ggufHeader([{ name: 'table', shape: [3, 2], type: 0 }], [pair]);
  await secondRow(header, 'table');
  const source = notingReader(header, 2 ** 33);
  await (await wg.open(source)).close();
  assert(header.length > 5e6 && source.reads.length <= 16, `${source.reads.length} reads`);
});

test('found by fuzzing: a GGUF name may lie across the end of the first read', async () => {
  const name = 'long'.repeat(10_000);
  await secondRow(ggufHeader([{ name, shape: [3, 2], type: 0 }]), name);
});

test('a loaded q6_k table takes its stored size', async () => {
  const [rows, rowBytes] = [4000, 840];
  const header = ggufHeader([{ name: 'table', shape: [rows, 1024], type: 14 }]);
  const fresh = await init();
  const file = await fresh.open(notingReader(header, header.length + rows * rowBytes));
  assert.equal((await file.load()).data.length, rows * rowBytes);
  assert(fresh.memoryUsage().used < rows * rowBytes + 4096);
  assert(fresh.memoryUsage().reserved < rows * rowBytes + 2 ** 20);
});

test('a column-major table larger than one read loads and looks up alike', async () => {
  const [rows, width] = [70_001, 5];
  const columns = Float32Array.from(
    { length: rows * width },
    (_, i) => (i % rows) * width + Math.floor(i / rows),
  );
  const file = await wg.open(concat(npyHeader('<f4', [rows, width], { fortran: true }), columns));
  const table = await file.load();
  assert(table.data.every((value, i) => value === i));
  const ids = [70_000, 3, 40_000, 0];
  assert.deepEqual((await file.embeddingLookup(undefined, ids)).data, countingRows(ids, width));
  table.dispose();
  await file.close();
});
