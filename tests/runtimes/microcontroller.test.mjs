// The C library on Cortex-M cores, under QEMU. The diagnostics are the figures of
// docs/microcontrollers.md.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { root } from '../../scripts/lib/shell.mjs';
import { bytesOf } from '../reference/tensors.mjs';
import { runCases } from './microcontroller/cases.mjs';
import { configure } from './microcontroller/firmware.mjs';
import { REFERENCES } from './microcontroller/references.mjs';

const PROJECT = 'tests/runtimes/microcontroller';
const MAX_FLASH = 32_000;
const MAX_RAM = 1100;
const MAX_STACK = { gather: 1200, lookup: 1200, bag: 2000, search: 4000 };
const HEAP_OR_THREADS = /alloc|sbrk|^_?free|__aeabi_read_tp|emutls/;

/** Holds each operation to its limits. Those in `small` must also fit the flash. */
function checkFootprints(t, firmware, small) {
  for (const [operation, maxStack] of Object.entries(MAX_STACK)) {
    const { flash, ram } = firmware.size(operation);
    const stack = Number(firmware.run(operation));
    const figures = `${operation}: ${flash} bytes of flash, ${ram} of RAM and ${stack} of stack`;
    t.diagnostic(figures);
    assert.ok(flash <= MAX_FLASH || !small.includes(operation), figures);
    assert.ok(ram <= MAX_RAM && stack > 0 && stack <= maxStack, figures);
    const symbols = firmware.symbols(operation);
    assert.ok(symbols.includes('wg_set_message'));
    assert.deepEqual(
      symbols.filter((name) => HEAP_OR_THREADS.test(name)),
      [],
    );
  }
}

/** Leaves out what is not defined: a NaN's sign and payload, and which zero is the larger. */
function canonical(hex, { operation, mode, expected }) {
  if (operation === 'search' || !(expected[0] instanceof Float32Array)) return hex;
  return hex.replace(/[0-9a-f]{8}/g, (word) => {
    const value = Buffer.from(word, 'hex').readFloatLE();
    return Number.isNaN(value) || (value === 0 && mode === 'max') ? `(${value})` : word;
  });
}

function checkResults(firmware, cases) {
  const lines = runCases(firmware, cases);
  assert.equal(lines.length, cases.length);
  const wrong = cases.filter((one, i) => {
    const expected = Buffer.concat(one.expected.map(bytesOf)).toString('hex');
    return canonical(lines[i], one) !== canonical(expected, one);
  });
  assert.deepEqual(
    wrong.map(({ operation, mode, metric, name }) => [operation, mode ?? metric, name].join(' ')),
    [],
  );
}

test('the example prints what the docs say', () => {
  const printed = configure('examples/microcontroller', 'M4 with an FPU').run('firmware');
  const page = readFileSync(join(root, 'docs/microcontrollers.md'), 'utf8');
  assert.ok(page.includes(`\`\`\`text\n${printed}\`\`\``), printed);
});

for (const [core, type] of [
  ['M4 with an FPU', 'MinSizeRel'],
  ['M4', 'Debug'],
  ['M0+', 'Release'],
]) {
  test(`a Cortex-${core}, as ${type}`, async (t) => {
    const firmware = configure(PROJECT, core, [`-DCMAKE_BUILD_TYPE=${type}`]);
    await t.test('a gather is small, and nothing uses a heap', (t) =>
      checkFootprints(t, firmware, ['gather']),
    );
    await t.test('results are exact, from flash and at the least alignment', (t) => {
      t.diagnostic(`${REFERENCES.length} cases`);
      checkResults(firmware, REFERENCES);
    });
    await t.test('the example of the C library links', () =>
      assert.ok(firmware.symbols('desktop_example').includes('wg_run')),
    );
  });
}

for (const core of ['M4 with an FPU', 'M0+']) {
  test(`a Cortex-${core}, with no build type and WG_DTYPES=int8`, async (t) => {
    const firmware = configure(PROJECT, core, ['-DWG_DTYPES=int8']);
    const built = (tensor) => !tensor || ['int8', 'float32'].includes(tensor.dtype);
    const works = ({ operation, metric, table, queries }) =>
      operation === 'gather' ||
      metric === 'hamming' ||
      (operation === 'lookup' && /^u?int/.test(table.dtype) && !table.quant) ||
      (built(table) && built(queries));

    await t.test('a lookup is small too', (t) =>
      checkFootprints(t, firmware, ['gather', 'lookup']),
    );
    await t.test('int8 and float32 are exact, and so is copying any dtype', () =>
      checkResults(firmware, REFERENCES.filter(works)),
    );
    await t.test('decoding another dtype is an error that names the option', () => {
      const floats = { dtype: 'float32', shape: [1, 32], data: new Float32Array(32).fill(1e9) };
      const halves = { dtype: 'float16', shape: [1, 32], data: new Uint16Array(32) };
      const cases = [
        ...REFERENCES.filter((one) => !works(one)),
        { operation: 'quantize', table: floats, dtype: 'q4_0' },
        { operation: 'quantize', table: halves, dtype: 'int8' },
      ];
      const lines = runCases(firmware, cases);
      cases.forEach(({ table, queries, dtype }, i) => {
        const missing = [table, queries].find((tensor) => !built(tensor))?.dtype ?? dtype;
        assert.match(lines[i], new RegExp(`add ${missing} to the CMake option WG_DTYPES$`));
      });
    });
  });
}

test('a misspelt dtype fails to configure', () => {
  assert.throws(
    () => configure(PROJECT, 'M4', ['-DWG_DTYPES=int8;q4_O']),
    /WG_DTYPES has "q4_O".*q4_0/s,
  );
});
