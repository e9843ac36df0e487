// The WASI command. What depends on the host runs under both; the rest of the one module, under one.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { createInterface } from 'node:readline';
import { describe, test } from 'node:test';
import {
  at,
  folder,
  helper,
  node,
  parseLines,
  python,
  read,
  runtimes,
  safetensors,
  wasmtime,
  writeTable,
} from './runtimes.mjs';

fs.cpSync(new URL('../fixtures/files', import.meta.url), folder, { recursive: true });
execFileSync(python, [helper('make-cases.py')], { cwd: folder });

const json = (path) => JSON.parse(fs.readFileSync(new URL(`../${path}`, import.meta.url)));
const cases = JSON.parse(read('cases.json'));
const listings = json('fixtures/files.json');
const inFolder = (program, args, input) =>
  execFileSync(program, args, { cwd: folder, input, encoding: 'utf8', maxBuffer: 2 ** 28 });

inFolder(python, [helper('model.py')]);
// Row i of this table is 2^i, so a bag's sum says which ids it held.
writeTable(
  at('powers.safetensors'),
  [12, 1],
  Array.from({ length: 12 }, (_, i) => 2 ** i),
);
const SUM = 'bag powers.safetensors --mode sum --indices';

describe('results', () => {
  for (const { args, saved, lines } of cases) {
    test(args, () => {
      assert.equal(wasmtime.output(`${args} -o out.npy`), '');
      assert.ok(read('out.npy').equals(read(saved)), 'differs from the file that NumPy saves');
      if (lines) assert.deepEqual(parseLines(node.output(args)), lines);
    });
  }

  test('lookup decodes the tables of real writers', () => {
    for (const file of ['mixed.safetensors', 'mixed.gguf', 'constants.tflite', 'fortran.npy']) {
      for (const { name, shape, values } of listings[file]) {
        if (!values?.length || shape.length < 2) continue;
        const width = values.length / shape[0];
        const rows = node.output(['lookup', file, '--tensor', name, '--indices', '1,0']);
        const expected = [...values.slice(width, 2 * width), ...values.slice(0, width)];
        const exact = (numbers) => numbers.map((x) => Math.fround(x) + 0);
        assert.deepEqual(exact(parseLines(rows).flat(9)), exact(expected), name);
      }
    }
  });

  test('gather writes types that NumPy lacks in ones that it has', () => {
    const load = (file, tensor, ...args) => {
      node.output(['gather', file, '--tensor', tensor, '-o', 'raw.npy', '--indices', ...args]);
      const code = 'import numpy, json; a = numpy.load("raw.npy")';
      const shown = 'print(json.dumps([a.dtype.name, a.tolist()]))';
      return JSON.parse(inFolder(python, ['-c', `${code}; ${shown}`]));
    };
    const values = (file, name) => listings[file].find((tensor) => tensor.name === name).values;
    assert.deepEqual(load('mixed.safetensors', '埋め込み🙂', '0'), [
      'float32',
      [values('mixed.safetensors', '埋め込み🙂').slice(0, 3)],
    ]);
    const scales = values('constants.tflite', 'scales');
    const decoded = values('constants.tflite', 'blockwise');
    const codes = [0, 1, 2, 3, 4].map((row) => [decoded[12 * row + 5] / scales[3 * row + 1] + 0]);
    assert.deepEqual(load('constants.tflite', 'blockwise', '5', '--axis', '1'), ['int8', codes]);
    const [dtype, [block]] = load('mixed.gguf', 'small', '3');
    assert.deepEqual([dtype, block.length], ['uint8', 18]);
    assert.ok(read('mixed.gguf').includes(Buffer.from(block)));
  });

  for (const dtype of ['float32', 'float64']) {
    test(`${dtype} is printed with NumPy's digits in JavaScript's layout`, () => {
      const printed = wasmtime.output(`lookup ${dtype}.npy --indices 0`).slice(1, -2).split(',');
      const expected = JSON.parse(read(`${dtype}.json`)).map((text) => String(Number(text)));
      assert.equal(printed.length, expected.length);
      for (const [i, text] of printed.entries()) assert.equal(text, expected[i]);
    });
  }

  test('values that JSON lacks or JavaScript would round are spelled out', () => {
    const printed = (name) => node.output(`gather ${name}.npy --indices 0`);
    assert.equal(printed('special'), '["NaN","Infinity","-Infinity",-0.0,0]\n');
    assert.equal(printed('int64'), '[-9223372036854775808,9223372036854775807]\n');
    assert.equal(printed('uint64'), '[18446744073709551615]\n');
    assert.equal(printed('complex'), '[[1,-2],[0,0.1]]\n');
    const [bits] = new Uint32Array(Float32Array.from(JSON.parse(printed('awkward'))).buffer);
    assert.equal(bits, 0x15ae43fd);
  });
});

describe('ids in text', () => {
  const forms = {
    'spaces and no last newline': '1 2\n\n10',
    'commas, CRLF and a byte-order mark': '\ufeff1, 2\r\n\r\n10\r\n',
    'tabs and CR': '1\t2\r\r10\r',
    "Python's lists": '[1, 2]\n[]\n(10,)\n',
    'a list of lists, one on each line': '[[1 2]\n [],\n [10]]\n',
    "a spreadsheet's padding and quotes": '"1";"2";\n;;\n10.0;;\n',
    "NumPy's whole floats": '[1.e+00 2.]\n[]\n[1.e+01]\n',
    "Python's arrays": 'array([1., 2.], dtype=float32)\ntensor([])\n[np.int64(10)]\n',
    'a dtype on a line of its own': 'array([[1, 2],\n [],\n [10]],\n dtype=uint16)\n',
    "savetxt's floats": '1.000000e+00 2E+00\n \n1.000000e+01\n',
  };
  for (const [name, input] of Object.entries(forms)) {
    test(name, () => assert.equal(node.output(`${SUM} -`, { input }), '[6]\n[0]\n[1024]\n'));
  }

  test('a mistake is named with its line, and nothing is printed', () => {
    for (const [text, cause] of [
      ['2 x', /"x" is not an integer/],
      ['1.5', /"1.5" is not/],
      ['1.000', /"1.000" is not/],
      ['1E+01', /"1E\+01" is not/],
      ['1.23457e+06', /"1.23457e\+06" is not/],
      ['1.25e+01', /"1.25e\+01" is not/],
      ['1e-01', /"1e-01" is not/],
      ['-e3', /"-e3" is not/],
      ['1.e+30', /64 bits/],
      ['[0 1 ... 8 9]', /not printed/],
      ['1,,2', /missing/],
      ['1,5;2', /commas and semicolons/],
      ['[[1], [2]]', /a line of its own/],
      ['[1 2\n 3]', /several lines/],
      ['12', /index 12 .* 12 rows/],
      ['18446744073709551617', /64 bits/],
      ['1\0', /UTF-16/],
    ]) {
      fs.writeFileSync(at('bad.txt'), `${'1\r\n'.repeat(30000)}${text}\n`);
      node.fails(`${SUM} bad.txt`, new RegExp(`bad.txt: line 30001: .*${cause.source}`));
    }
  });

  test('what NumPy prints gives the rows that NumPy takes', () => {
    for (const { text, ids } of JSON.parse(read('printed.json'))) {
      const rows = `${JSON.stringify(ids)}\n`;
      assert.equal(node.output(['gather', 'counting.npy', '--indices', text]), rows, text);
    }
  });

  test('lookup takes all the ids as one list, whatever its brackets', () => {
    const input = '[\n [1,\n 2], [3]\n]\n';
    const rows = node.output('lookup powers.safetensors --indices -', { input });
    assert.equal(rows, '[2]\n[4]\n[8]\n');
  });
});

describe('usage', () => {
  test('--version and --help', () => {
    assert.equal(node.output('--version'), `wasm-gather ${json('../package.json').version}\n`);
    const help = wasmtime.output('--help');
    for (const verb of 'inspect gather lookup bag stablehlo nearest quantize fold split'.split(
      ' ',
    )) {
      assert.match(help, new RegExp(`wasm-gather ${verb} \\w+\\.`));
      assert.match(node.output([verb, '-h']), new RegExp(`Examples:\n  wasm-gather ${verb} `));
    }
  });

  test('wrong usage has status 2', () => {
    node.fails([], /a verb is needed/, 2);
    wasmtime.fails('look table.npy', /not "look"/, 2);
    node.fails('lookup table.npy', /needs --indices/, 2);
    node.fails('lookup table.npy --indices -o x', /--indices needs a value/, 2);
    node.fails('lookup table.npy --indices 1 2', /"2" follows/, 2);
    node.fails('lookup table.npy --indices 1 --axis 1', /does not take --axis/, 2);
    node.fails('gather table.npy --indices 1 --axis 4294967296', /out of range/, 2);
    node.fails('bag table.npy --indices 1 --mode min', /mean, sum or max/, 2);
    node.fails('fold model.tflite', /needs -o/, 2);
  });

  test('a failure has status 1 and names its cause', () => {
    node.fails('lookup mixed.gguf --indices 0', /name a tensor.*token_embd/);
    node.fails('inspect .', /directory/);
    node.fails('lookup table.npy --indices table.npy', /integers, not float32/);
    node.fails('lookup table.npy --indices uint64.npy --wrap-negative', /out of bounds/);
    node.fails('gather table.npy --indices 4 --axis 1', /4 entries of axis 1/);
    node.fails('stablehlo table.npy --indices 1 --slice-sizes 1,1', /constraint C1/);
    node.fails(['inspect', 'no\n\x1b[2Jfile'], /no\\u000a\\u001b\[2Jfile: No such file[^(]*$/);
  });
});

describe('inspect', () => {
  test('--json lists what the real writers wrote', () => {
    const brief = (tensors) =>
      Object.fromEntries(tensors.map(({ name, dtype, shape }) => [name, { dtype, shape }]));
    for (const file of ['mixed.safetensors', 'mixed.gguf', 'constants.tflite']) {
      const { tensors } = JSON.parse(node.output(['inspect', file, '--json']));
      assert.deepEqual(brief(tensors), brief(listings[file]));
    }
  });

  test('names stay text', () => {
    const name = 'a\0\x1b[2J\x7f\x9b\u202e"\\\n埋';
    const bytes = Buffer.concat([safetensors(`${name}~`, [1, 2]), Buffer.alloc(8)]);
    bytes[bytes.lastIndexOf('~')] = 0x9b;
    fs.writeFileSync(at('names.safetensors'), bytes);
    const table = wasmtime.output('inspect names.safetensors').split('\n').slice(2);
    assert.deepEqual(table, [
      'dtype    shape   size  name',
      String.raw`float32  [1, 2]   8 B  a\u0000\u001b[2J\u007f\u009b\u202e"\\u000a埋\ufffd`,
      '',
    ]);
    const { tensors } = JSON.parse(node.output('inspect names.safetensors --json'));
    assert.equal(tensors[0].name, `${name}\ufffd`);
  });

  test("a model's gathers come with NNAPI's verdict", () => {
    const { gathers } = JSON.parse(wasmtime.output('inspect model.tflite --json'));
    assert.deepEqual(gathers[0].nnapi, { supported: true, minApiLevel: 29 });
    assert.match(gathers[1].nnapi.reason, /int64/);
    assert.deepEqual([gathers[0].constant, gathers[0].table.constant], [false, true]);
    assert.match(node.output('inspect model.tflite'), /GATHER at 0:0, not constant.*level 29/s);
  });
});

for (const runtime of runtimes) {
  describe(`under ${runtime.name}`, () => {
    test('fold gives a smaller model with the same output in LiteRT', () => {
      const fold = 'fold model.tflite --input positions=positions.npy -o small.tflite';
      const report = JSON.parse(runtime.output(`${fold} --json`));
      const saved = read('model.tflite').length - read('small.tflite').length;
      assert.ok(saved > 15000);
      assert.equal(report.bytesSaved, saved);
      assert.deepEqual([report.folded[0].result, report.skipped[0].position], ['rows\x1b[2J', 1]);
      const ran = JSON.parse(inFolder(python, [helper('model.py'), 'small.tflite']));
      assert.deepEqual(ran, { inputs: ['choice'], output: [[12, 13, 14, 15]] });
      assert.match(runtime.output(fold), new RegExp(`u001b.*1 folded, 1 skipped; ${saved} `, 's'));
    });

    test('a failure leaves the old output, and no other file', () => {
      fs.writeFileSync(at('kept'), 'old');
      const before = fs.readdirSync(folder);
      const input = `${'1\n'.repeat(50000)}99\n`;
      assert.equal(runtime.run(`${SUM} - -o kept`, { input }).status, 1);
      runtime.fails('fold model.tflite --input x=positions.npy -o kept', /no input "x"/);
      assert.equal(String(read('kept')), 'old');
      assert.deepEqual(fs.readdirSync(folder), before);
    });

    test('a 10 GB table is read by rows', () => {
      const header = safetensors('huge', [5e6, 512]);
      const file = fs.openSync(at('huge.safetensors'), 'w');
      const last = Float32Array.from({ length: 512 }, (_, i) => i);
      fs.writeSync(file, header);
      fs.writeSync(file, last, 0, last.byteLength, header.length + (5e6 - 1) * last.byteLength);
      fs.closeSync(file);
      const rows = parseLines(runtime.output('lookup huge.safetensors --indices 4999999,7'));
      assert.deepEqual(rows, [[...last], Array(512).fill(0)]);
      const slice = '--indices 9999999,3 --slice-sizes 2,2 --start-index-map 0,1 --offset-dims 1,2';
      assert.equal(runtime.output(`stablehlo huge.safetensors ${slice}`), '[[0,0],[3,4]]\n');
    });

    test('as a filter, it answers each line before the next comes', async () => {
      const child = runtime.start(`${SUM} -`);
      const closed = once(child, 'close');
      const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
      for (const [sent, answer] of [
        ['1 2\n1', '[6]'],
        ['0\n', '[1024]'],
        ['\n', '[0]'],
        ['3\nx\n', '[8]'],
      ]) {
        child.stdin.write(sent);
        assert.equal((await lines.next()).value, answer);
      }
      assert.deepEqual(await closed, [1, null]);
    });

    test('five million ids, or a .npy, come through a pipe', () => {
      runtime.output(`${SUM} - -o sums.npy`, { input: '0 1 2 3 4 5 6 7 8 9\n'.repeat(5e5) });
      const sums = Buffer.from(new Float32Array(5e5).fill(1023).buffer);
      assert.ok(read('sums.npy').subarray(128).equals(sums));
      assert.match(String(read('sums.npy').subarray(0, 128)), /\(500000, 1\)/);
      const piped = runtime.output(`${SUM} -`, { input: read('grid.npy') });
      assert.equal(piped, '[5]\n[4]\n[5]\n[8]\n[3]\n');
    });

    test('it ends when its reader goes', async () => {
      const child = runtime.start('lookup wide.npy --indices many.txt');
      child.stdout.once('data', () => child.stdout.destroy());
      const [ending, errors] = await Promise.all([once(child, 'exit'), child.stderr.toArray()]);
      const told = runtime === wasmtime && errors.length > 0;
      const message =
        'wasm-gather: cannot write standard output: it is closed, or its device failed\n';
      assert.deepEqual([ending, errors.join('')], told ? [[1, null], message] : [[0, null], '']);
    });

    test('a terminal is shown progress, which is erased at the end', () => {
      const command = [...runtime.command, ...`${SUM} - -o sums.npy`.split(' ')];
      const shown = inFolder(python, [helper('plumbing.py'), 'terminal', ...command]);
      assert.match(shown, /\d+ bags/);
      assert.ok(shown.endsWith('\r\x1b[K'));
    });
  });
}

test('under Node, non-blocking pipes lose nothing', () => {
  const args = 'lookup wide.npy --indices -';
  const input = '5\n'.repeat(200);
  const command = [helper('plumbing.py'), 'nonblocking', ...node.command, ...args.split(' ')];
  assert.ok(inFolder(python, command, input) === node.output(args, { input }));
});
