// What `npm start` runs.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { root } from '../../scripts/lib/shell.mjs';

function start(args = [], folder = root) {
  const script = join(root, 'examples', 'nearest-words.mjs');
  const env = { ...process.env, INIT_CWD: folder };
  return spawnSync(process.execPath, [script, ...args], { cwd: root, env, encoding: 'utf8' });
}

/** A folder with a model whose table of words is not its tallest, and any other `files`. */
function modelFolder(t, files = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'wasm-gather start '));
  t.after(() => rmSync(folder, { recursive: true }));
  const header = JSON.stringify({
    positions: { dtype: 'F32', shape: [4, 1], data_offsets: [0, 16] },
    word_embeddings: { dtype: 'F32', shape: [3, 2], data_offsets: [16, 40] },
  });
  const values = Float32Array.of(1, -1, 1, 1, /* words: */ 1, 0, 0, 2, 3, 4);
  const parts = [BigUint64Array.of(BigInt(header.length)).buffer, header, values.buffer];
  writeFileSync(join(folder, 'model.safetensors'), Buffer.concat(parts.map((p) => Buffer.from(p))));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  return folder;
}

test('the sample is at most 300 KB', () => {
  const sizes = readdirSync(join(root, 'sample')).map(
    (n) => statSync(join(root, 'sample', n)).size,
  );
  assert.ok(sizes.reduce((a, b) => a + b) <= 300_000);
});

test('by default, the neighbours are those that a person expects', () => {
  const { stdout, status } = start();
  assert.equal(status, 0);
  assert.match(stdout, /^king .*\bqueen\b/m);
  assert.match(stdout, /^coffee .*\btea\b/m);
  assert.match(stdout, /^monday +(\w+day [\d.]+,? ?){5}$/m);
});

const tokenizer = (vocab) => ({ 'tokenizer.json': JSON.stringify({ model: { vocab } }) });
for (const [kind, files] of Object.entries({
  'a vocab.txt': { 'vocab.txt': 'east\nnorth\nbetween\n' },
  'a vocab.txt saved on Windows': { 'vocab.txt': '\ufeffeast\r\nnorth\r\nbetween\r\n' },
  'a WordPiece tokenizer': tokenizer({ between: 2, east: 0, north: 1 }),
  'a Unigram tokenizer': tokenizer(['▁east', 'north', 'between'].map((token) => [token, -1])),
})) {
  test(`a file's words come from ${kind}`, (t) => {
    const { stdout } = start(['model.safetensors', 'East'], modelFolder(t, files));
    assert.match(stdout, /^word_embeddings: float32 \[3, 2\]$/m);
    assert.match(stdout, /^▁?east {2}between 0.60, north 0.00$/m);
  });
}

test('without a vocabulary it takes row numbers, in the tensor that is named', (t) => {
  const { stdout } = start(['model.safetensors', '--tensor', 'positions', '3'], modelFolder(t));
  assert.match(stdout, /^row 3 {2}row 0 1.00, row 2 1.00, row 1 -1.00$/m);
});

test('a token cannot control the terminal', (t) => {
  const folder = modelFolder(t, { 'vocab.txt': 'east\n\x1b[2J\nbetween' });
  assert.match(start(['model.safetensors', 'east'], folder).stdout, /, %1B\[2J 0.00$/m);
});

test('a mistake gets one line that names it', (t) => {
  const folder = modelFolder(t);
  for (const [args, message] of [
    [['absent.npy'], /absent\.npy: there is no such file/],
    [['model.safetensors', '--tensor', 'absent'], /absent/],
    [['model.safetensors', 'east'], /"east" is not a row number/],
    [['model.safetensors', '77'], /77/],
    [[join(root, 'sample', 'model.safetensors'), 'zyzzyva'], /"zyzzyva" is not in the vocabulary/],
  ]) {
    const { stdout, stderr, status } = start(args, folder);
    assert.deepEqual([status, stdout, stderr.trim().split('\n').length], [1, '', 1]);
    assert.match(stderr, message);
  }
});
