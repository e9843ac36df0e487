// Archives that numpy.savez wrote, against what numpy.load reads from them.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { setImmediate as tick } from 'node:timers/promises';
import { init } from 'wasm-gather';
import { at, folder, node, python, read, runtimes } from '../cli/runtimes.mjs';
import { concat, u32 } from '../support/file-writers.mjs';
import { rangeReply, serve } from '../support/range-server.mjs';
import { checkListing } from './listings.mjs';

const script = join(import.meta.dirname, 'make-npz.py');
const numpy = JSON.parse(
  execFileSync(python, ['-B', '-W', 'ignore', script], { cwd: folder, maxBuffer: 2 ** 26 }),
  (_, value) => (typeof value === 'boolean' ? Number(value) : value),
);
const wg = await init();
after(() => assert.equal(wg.memoryUsage().used, 0));

async function open(t, source, options) {
  const file = await wg.open(source, options);
  t.after(() => file.close());
  return file;
}
const values = async (result) => [...(await result).data];

for (const [name, listing] of Object.entries(numpy.listings)) {
  test(name, async (t) => {
    const file = await open(t, at(name));
    assert.equal(file.format, 'npz');
    const names = (tensors) => tensors.map((tensor) => tensor.name);
    assert.deepEqual(names(file.tensors), names(listing));
    await checkListing(wg, file, listing);
  });
}

test('lookups, bags and searches by URL', async (t) => {
  const { url } = await serve(t, (request) => rangeReply(request, read('piped.npz')));
  const file = await open(t, url);
  assert.deepEqual(await values(file.embeddingLookup('table', [299, 0])), numpy.rows);
  assert.deepEqual(
    await values(file.embeddingBag('table', [[299, 0]], { mode: 'sum' })),
    numpy.sum,
  );
  const query = (await file.embeddingLookup('table', [7])).data;
  const { ids } = await file.nearest('table', query, { k: 5, metric: 'dot' });
  assert.deepEqual([...ids.data], numpy.nearest);
});

test('one member holds the scales of another', async (t) => {
  const file = await open(t, at('quantised.npz'), { tables: { codes: { scale: 'scale' } } });
  assert.deepEqual(await values(file.embeddingLookup('codes', [299, 0])), numpy.decoded);
  const printed = node.output('lookup quantised.npz --tensor codes --scale scale --indices 299,0');
  assert.deepEqual(printed.match(/[-\d.e]+/g).map(Math.fround), numpy.decoded);
});

test('a member of over 4 GiB, and one after it', async (t) => {
  const file = await open(t, at('vast.npz'));
  assert.ok(file.size > 2 ** 32);
  assert.deepEqual(await values(file.embeddingLookup('vast', [1_049_999])), numpy.lastOfVast);
  assert.deepEqual(await values(file.embeddingLookup('after', [299, 0])), numpy.rows);
  for (const runtime of runtimes) {
    const row = runtime.output('lookup vast.npz --tensor vast --indices 1049999');
    assert.deepEqual(JSON.parse(row).map(Math.fround), numpy.lastOfVast);
  }
});

test('more members than a zip counts in 16 bits, in more bytes than a header may have', async (t) => {
  const file = await open(t, at('many.npz'));
  assert.equal(file.tensors.length, 66000);
  assert.ok(file.size > 64 << 20);
  assert.equal((await values(file.embeddingLookup('arr_65999', [0]))).at(-1), 66000 * 256 - 1);
});

test('opening takes two round trips for one array, and three for many', async (t) => {
  for (const [name, expected] of Object.entries({ 'one.npz': 2, 'layers.npz': 3 })) {
    const bytes = read(name);
    let rounds = 0;
    let reply;
    const slowly = async (offset, length) => {
      reply ??= tick().then(() => {
        rounds++;
        reply = undefined;
      });
      await reply;
      return bytes.subarray(offset, offset + length);
    };
    const file = await open(t, { size: bytes.length, read: slowly }, { concurrency: 100 });
    assert.equal(rounds, expected);
    assert.ok(file.bytesRead <= 68_000 + 4096 * file.tensors.length);
  }
});

test('each verb gives what it gives for the same array in a .npy', () => {
  const verbs = [
    'lookup FILE --indices 299,0 -o OUT.npy',
    'gather FILE --indices 39,1 --axis 1 -o OUT.npy',
    'bag FILE --indices 1,2,3 -o OUT.npy',
    'stablehlo FILE --indices 5,6 --slice-sizes 2,2 --start-index-map 0,1 --offset-dims 1,2 -o OUT.npy',
    'quantize FILE --dtype float16 -o OUT.npy',
    'index FILE -o OUT.safetensors',
  ];
  for (const verb of verbs) {
    const [ours, expected] = ['npz', 'npy'].map((format) => {
      const words = verb.replace('FILE', `one.${format}`).replace('OUT', `from-${format}`);
      node.output(words);
      return read(words.split(' ').at(-1));
    });
    assert.ok(ours.equals(expected), verb);
  }
  const { ids } = JSON.parse(node.output('nearest one.npz --row 7 -k 5 --metric dot'));
  assert.deepEqual(ids, numpy.nearest);
  assert.match(node.output('inspect mixed.npz'), /^npz, .* 11 tensors\n.*größe\/名前🙂/s);
  node.fails(
    'split one.npz -o out.onnx --tables out.safetensors',
    /\.npz file, which has no graph/,
  );
  node.fails('split other.zip -o out.onnx --tables out.safetensors', /is a zip archive: unzip it/);
});

test('the advice for a compressed archive works', async (t) => {
  const { code, message } = await wg.open(at('compressed.npz')).catch((error) => error);
  assert.equal(code, 'BAD_FILE');
  node.fails('inspect compressed.npz', /is compressed.*numpy\.savez\(/);
  const advice = message.match(/numpy\.savez\(.*\)/)[0].replace('old', 'compressed');
  execFileSync(python, ['-c', `import numpy; ${advice}`], { cwd: folder });
  const file = await open(t, at('new.npz'));
  assert.deepEqual(await values(file.embeddingLookup('table', [299, 0])), numpy.rows);
});

const good = read('unnamed.npz');
const entry = good.indexOf('PK\x01\x02');
function patched(offset, patch) {
  const bytes = Buffer.from(good);
  bytes.set(concat(patch), offset);
  return bytes;
}
const renamed = Buffer.from(good.toString('latin1').replaceAll('arr_1', 'arr_0'), 'latin1');

const BAD_FILES = [
  ['another zip', read('other.zip'), /^the file is a zip archive: unzip it/],
  ['a download that stopped', good.subarray(0, -1), /cut off/],
  ['two archives joined', concat(good, good), /directory .* is damaged/],
  ['an encrypted member', patched(entry + 8, '\x01'), /encrypted/],
  ['a member past the end', patched(entry + 20, u32(1e6)), /directory .* is damaged/],
  ['a member shorter than its array', patched(entry + 20, u32(140)), /needs 16 bytes, and has 12/],
  ['a member shorter than its header', patched(entry + 20, u32(100)), /"arr_0": .*cut off/],
  ['an entry that leads nowhere', patched(entry + 42, u32(1)), /"arr_0": its header .* damaged/],
  ['a name that disagrees', patched(30, 'b'), /"arr_0": its header .* damaged/],
  ['a member with no magic', patched(good.indexOf('NUMPY'), 'n'), /"arr_0": .* not a \.npy/],
  ['a repeated name', renamed, /"arr_0": the name is used twice/],
];
for (const [name, bytes, message] of BAD_FILES) {
  test(`${name} is refused`, () => assert.rejects(wg.open(bytes), { code: 'BAD_FILE', message }));
}

test('an archive is refused wherever it is cut off', async () => {
  const bytes = read('zip64.npz');
  for (let length = 0; length < bytes.length; length++) {
    await assert.rejects(wg.open(bytes.subarray(0, length)), { code: 'BAD_FILE' });
  }
});
