// Verbs that read what others print, and other JSON lines.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { init } from 'wasm-gather';
import { root } from '../../scripts/lib/shell.mjs';
import { exactBest } from '../index/vectors.mjs';
import { at, folder, node, parseLines, read, runtimes, script, wasmtime } from './runtimes.mjs';

const numpy = script('vectors.py');
const wg = await init();
const model = await wg.open(readFileSync(join(root, 'sample/model.safetensors')));
const allRows = Array.from({ length: model.tensors[0].shape[0] }, (_, id) => id);
const sample = await model.embeddingLookup('embeddings', allRows);
const idsOf = (text) => parseLines(text).map(({ ids }) => ids);
const sameFile = (a, b) => assert.ok(read(a).equals(read(b)), `${a} differs from ${b}`);

/** Runs a line in a shell, where `wg` is the command. */
function shell({ command }, line, cwd = folder) {
  const whole = `set -o pipefail; all=("$@"); wg() { "\${all[@]}" "$@"; }; ${line}`;
  return execFileSync('bash', ['-c', whole, 'bash', ...command], { cwd, encoding: 'utf8' });
}

for (const runtime of runtimes) {
  describe(`under ${runtime.name}`, () => {
    const BAGS = 'wg bag table.npy --indices bags.txt';
    const ALL = `wg lookup table.npy --indices ${Array.from({ length: 1500 }, (_, i) => i)}`;

    test('bags are the queries of a table, and of an index of what lookup prints', () => {
      const exact = shell(runtime, `${BAGS} | wg nearest table.npy --query - -k 5`);
      assert.deepEqual(idsOf(exact), numpy.ofBags);
      shell(runtime, `${ALL} | wg index - -o piped.safetensors`);
      shell(runtime, 'wg index table.npy -o saved.safetensors');
      sameFile('piped.safetensors', 'saved.safetensors');
      const found = shell(runtime, `${BAGS} | wg nearest piped.safetensors --query - -k 20`);
      for (const [i, ids] of idsOf(found).entries()) assert.ok(ids.includes(numpy.ofBags[i][0]));
    });

    test('quantize takes what lookup prints, and a .npy through a pipe', () => {
      shell(runtime, 'wg quantize table.npy --dtype int8 -o saved.safetensors');
      for (const source of [ALL, 'cat table.npy']) {
        shell(runtime, `${source} | wg quantize - --dtype int8 -o piped.safetensors`);
        sameFile('piped.safetensors', 'saved.safetensors');
      }
    });

    test("Python's JSON of float32 comes back exactly", () => {
      runtime.output('quantize large.jsonl --dtype float32 -o out.npy');
      sameFile('out.npy', 'large.npy');
    });

    test("the README's lines for a shell run", () => {
      const readme = readFileSync(join(root, 'README.md'), 'utf8');
      const COMMAND = /npx wasm-gather|wasmtime --dir \. dist\/wasm-gather-cli\.wasm/g;
      const lines = readme
        .split('\n')
        .filter((line) => line.search(COMMAND) === 0 && line.includes('sample/'));
      const [listed, rows, hits] = lines.map((line) =>
        shell(runtime, line.replace(COMMAND, 'wg'), root),
      );
      assert.match(listed, /embeddings/);
      const rowOf = (id) => Float32Array.from(sample.data.subarray(id * 64, (id + 1) * 64));
      const [a, b] = [rowOf(500), rowOf(42)];
      assert.deepEqual(
        parseLines(rows).map((row) => Float32Array.from(row)),
        [a, b],
      );
      const sum = a.map((value, i) => value + b[i]);
      assert.deepEqual(idsOf(hits), [exactBest(sample, sum).map(({ id }) => id)]);
    });
  });
}

test('a printed row is the same query as that row, whatever its dtype', () => {
  const search = (file, row, metric) =>
    idsOf(
      shell(node, `wg lookup ${file} --indices ${row} | wg nearest ${file} --query - ${metric}`),
    );
  assert.deepEqual(search('bits.npy', 7, '--metric hamming -k 5'), [numpy.ofBits]);
  // As float32, the rows of each of these are all the same.
  assert.deepEqual(search('close.npy', 3, '--metric l2'), [[3, 2, 1, 0]]);
  assert.deepEqual(search('counts.npy', 3, '--metric l2'), [[3, 2, 1, 0]]);
  node.fails('nearest bits.npy --query -', /may be packed bits/, 1, { input: '[1,2,255]' });
});

test('doubles are rounded as NumPy rounds them', () => {
  wasmtime.output('quantize doubles.json --dtype float32 -o out.npy');
  sameFile('out.npy', 'rounded.npy');
});

describe('JSON as it is saved', () => {
  const lines = numpy.firstRows.map((row) => JSON.stringify(row));
  const windows = `\ufeff${lines.join('\r\n')}\r\n`;
  const forms = {
    'no last newline': lines.join('\n'),
    'blank lines and spaces': `\n \n${lines.join(' \n\n\t').replaceAll(',', ' , ')}\n\n`,
    'CRLF and a byte-order mark': windows,
    CR: lines.join('\r'),
    'UTF-16, as PowerShell redirects': Buffer.from(windows, 'utf16le'),
    'big-endian UTF-16': Buffer.from(windows, 'utf16le').swap16(),
    'one list of lists': JSON.stringify(numpy.firstRows),
    'the same, indented': JSON.stringify(numpy.firstRows, null, 2),
    'each list indented, as jq does': numpy.firstRows
      .map((row) => JSON.stringify(row, null, 2))
      .join('\n'),
  };
  for (const [name, input] of Object.entries(forms)) {
    test(name, () => {
      writeFileSync(at('saved.txt'), input);
      for (const query of ['-', 'saved.txt']) {
        const found = node.output(`nearest table.npy --query ${query} -k 1`, { input });
        assert.deepEqual(idsOf(found), [[0], [1], [2]]);
      }
    });
  }

  test('values that JSON lacks are read as the command and Python spell them', () => {
    const input = '["NaN", 1]\n[NaN, 1]\n["Infinity", 1]\n[-Infinity, 1]\n[-0.0, 1E+0]';
    writeFileSync(at('special.jsonl'), input);
    const found = parseLines(node.output('nearest special.jsonl --row 4 --metric l2'));
    assert.deepEqual(found[0].scores, [0, 'Infinity', 'Infinity', 'NaN', 'NaN']);
  });
});

test('a bad line is named, and nothing is written', () => {
  for (const [input, message] of [
    ['', /standard input: it is empty/],
    ['[1,2]\n\n[3]\n', /line 3: a list has 1 values, but those before have 2/],
    ['[1,2]\r\n[3,x]\r\n', /line 2: "x" is not a number/],
    ['[1,2]\n[3,null]', /line 2: "null" is not a number/],
    ['[1,2]\n[0x3,4]', /line 2: "0x3" is not a number/],
    ['[1,2]\n[3,1e39]', /line 2: 1e39 is too large for float32/],
    ['[1,2]\n[3,4', /line 2: the text ends before this list does/],
    ['[1,2\n[3,4]\n', /line 2: a comma or a closing bracket is missing.* starts on line 1/],
    ['[1,2]\n[3 4]\n', /line 2: a comma or a closing bracket is missing/],
    ['[1,,2]', /line 1: a number is missing before a comma/],
    ['[1,2,]', /line 1: a number is missing after a comma/],
    ['[1,2],\n[3,4]', /line 1: a comma stands outside/],
    ['[1,2]]', /line 1: a bracket is closed that was not opened/],
    ['[1,2]\n[[3],[4]]', /line 2: a list stands where/],
    ['[[1],[2]]\n[3,4]', /line 2: a number stands where/],
    ['['.repeat(9), /line 1: lists are nested too deeply/],
    [gzipSync('[1,2]'), /standard input: the file is compressed with gzip/],
    ['{"embedding":[1,2]}', /line 1: this is an object/],
    ['id,vector\n[1,2]', /line 1: "id" stands outside brackets/],
    [Buffer.from('[1,2]\n[\xe9]', 'latin1'), /line 2: this is not valid UTF-8/],
  ]) {
    node.fails('quantize - --dtype int8 -o absent.safetensors', message, 1, { input });
  }
  writeFileSync(at('objects.jsonl'), '{"embedding":[1,2]}\n');
  wasmtime.fails('index objects.jsonl -o absent.safetensors', /objects.jsonl: line 1: .* object/);
  assert.throws(() => read('absent.safetensors'), { code: 'ENOENT' });
});

test('JSON lines are not replaced, and standard input is not shared', () => {
  node.fails('quantize doubles.json --dtype float16 -o doubles.json', /input/);
  const input = '[1]';
  node.fails('nearest close.npy --query - --indices -', /only one input/, 1, { input });
});

describe('bag --weights', () => {
  for (const [ids, weights] of [
    ['ids.txt', 'weights.txt'],
    ['ids.txt', 'weights.csv'],
    ['ids.txt', 'weights-flat.npy'],
    ['ids.npy', 'weights.npy'],
    ['ids.npy', '- < weights.jsonl'],
    ['- < ids.txt', 'weights.npy'],
  ]) {
    test(`${weights} for ${ids}`, () => {
      shell(
        wasmtime,
        `wg bag eighths.npy --mode sum -o out.npy --indices ${ids} --weights ${weights}`,
      );
      sameFile('out.npy', 'weighted.npy');
    });
  }

  const SUM = 'bag close.npy --mode sum --indices';
  test('a list, and bags of several lengths', () => {
    assert.equal(node.output(`${SUM} 0,1 --weights -1e-1,1E-1`), '[0]\n');
    assert.equal(node.output(`${SUM} 0,1 --weights -`, { input: '-1\n1\n' }), '[0]\n');
    writeFileSync(at('ragged.txt'), '0 1\n\n2\n');
    const sums = node.output(`${SUM} ragged.txt --weights -`, { input: '\n.5 .5\n2\n\n' });
    assert.deepEqual(parseLines(sums), [[1.7e9], [0], [3.4e9]]);
  });

  test('weights that do not fit the ids are refused before anything is printed', () => {
    const fails = (input, message) =>
      node.fails(`${SUM} ragged.txt --weights -`, message, 1, { input });
    fails('1 1\n\n1 1\n', /standard input: line 3: there are 2 weights for the 1 ids of bag 3/);
    fails('1 1\n1\n1\n', /line 3: there are more lines of weights than bags/);
    fails('1 1\n', /there are 2 weights for 3 ids/);
    fails('1 1\n\nheavy\n', /line 3: "heavy" is not a number/);
    fails('0,5;0,5\n\n2\n', /line 1: .* fractions with a point/);
    node.fails('bag close.npy --indices 0 --weights 1', /--weights needs --mode sum/, 2);
  });
});

test('an id out of bounds names its table, if the file has others', () => {
  for (const args of [
    'lookup --indices 4',
    'bag --indices 1,4',
    'gather --indices ids.npy',
    'gather --axis 1 --indices 24',
    'nearest --row 4',
    'nearest --row 0 --indices 4',
  ]) {
    node.fails(`${args} many.safetensors --tensor places`, /out of bounds .*, in tensor "places"/);
  }
  node.fails('lookup close.npy --indices 4', /out of bounds for the 4 rows of axis 0\n/);
});
