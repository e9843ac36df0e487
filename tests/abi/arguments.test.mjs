// Every parameter of every export, with values that a host should not pass.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { root } from '../../scripts/lib/shell.mjs';
import { callsOf, FLOAT32, Handle, hostOf, INT32, UINT8 } from './calls.mjs';

const INVALID_ARGUMENT = 2;
const read = (path) => readFileSync(join(root, path));
const compile = (name) => new WebAssembly.Module(read(`dist/${name}.wasm`));

/** By export: the names of its parameters, and what it gives, as the docs have them. */
const DOCUMENTED = {};
for (const [, calls, gives] of String(read('docs/abi.md')).matchAll(/^\| (`\w+\(.*?)\| (.*)/gm)) {
  for (const [, name, list] of calls.matchAll(/`(\w+)\((.*?)\)`/g)) {
    DOCUMENTED[name] = { parameters: list.split(', '), gives };
  }
}

const EXTREMES = {
  i32: [-(2 ** 31), -1000, 1000, 2 ** 31 - 1],
  i64: [-(2n ** 63n), -1000n, 2n ** 32n + 1n, 2n ** 63n - 1n],
  f32: [-Infinity, NaN, Infinity],
  f64: [-Infinity, NaN, Infinity],
};

/** The extremes that a parameter may have, by its name, or by that of its export too. */
const ALLOWED = [
  [/ (untyped|allow_growth|only_chosen|min|max|reads)$/, () => true],
  [/ (k|effort|block_size|(max|min|slab|round)_bytes|max_reads)$/, (value) => value > 0],
  [/ size$/, (value) => value > 0 && value < 2 ** 53],
  [/^save_new count$/, (value) => value === 1000],
  [/^request_buffer bytes$/, (value) => value === 1000 || value === 2 ** 31 - 1],
];

/** These read a tensor's dtype and shape alone, or leave its data to a job. */
const TAKES_DESCRIPTOR =
  /^(tensor_|plan_(?!run|stablehlo)|plan_stablehlo_gather (table|indices))|^job_lookup (offsets|weights)|^(search_new table|save_add tensor)|^(job_search|job_load|job_build_index) descriptor/;

/** Makes a valid call, but for what `change` gives for one argument. Says how the call failed. */
function attempt(module, name, position, change) {
  const host = hostOf(module);
  const { abi } = host;
  const given = callsOf(host)[name]();
  const args = given.map((argument) => (argument instanceof Handle ? argument.value : argument));
  if (change) args[position] = change(given[position], host);
  // A failure with another status and message shows whether the call sets its own.
  abi.tensor_new(-1, 0);
  const [before, used] = [host.message(), abi.memory_used()];
  const result = abi[name](...args);
  const ownStatus = DOCUMENTED[name].gives.startsWith('a status');
  const failed = ownStatus ? result !== 0 : host.message() !== before;
  const message = failed ? host.message() : undefined;
  const status = ownStatus ? result : abi.error_status();
  if (failed) {
    assert.notEqual(message, before);
    if (name === 'bytes_needed') assert.ok(result < 0);
    else if (!ownStatus) assert.ok(!result, `it gave ${result} after "${message}"`);
    assert.ok(abi.memory_used() <= used, `it kept memory after "${message}"`);
  }
  // A number that a job accepts must also be harmless while the job runs.
  if (!message && /^job_(search|table_(?!part))/.test(name)) host.run(result);
  return { message, status, given, result };
}

function badHandles({ kind, optional, remake }) {
  const end = ({ abi }) => abi.memory.buffer.byteLength;
  const ofOtherKind = (_, host) => {
    const { abi, tensor } = host;
    const [table, ids] = [tensor(FLOAT32, [1, 1]).value, tensor(INT32, [1]).value];
    if (kind !== 'tensor') return table;
    if (abi.plan_gather) return abi.plan_gather(table, ids, 0, 0, 0);
    return callsOf(host).split_table_name()[0].value;
  };
  const released = (handle, { abi }) => {
    const made = handle.remake();
    abi[`${kind}_release`](made);
    return made;
  };
  return {
    ...(!optional && { none: () => 0 }),
    ...(remake && { released }),
    'of another kind': ofOtherKind,
    'too low for a tag': () => 8,
    unaligned: ({ value }) => value + 1,
    'inside a handle': ({ value }) => value + 8,
    "a tensor's data": (_, { abi, tensor }) => abi.tensor_data(tensor(UINT8, [256]).value) + 128,
    'the end of memory': (_, host) => end(host),
    'past the end of memory': (_, host) => end(host) + 64,
    'the last address': () => -8,
  };
}

function checkHandle(module, name, position, handle) {
  for (const [flaw, change] of Object.entries(badHandles(handle))) {
    const { message, status } = attempt(module, name, position, change);
    assert.match(
      message ?? 'accepted',
      /^\w+ is \d+, which is not the handle of an? /,
      `${position} ${flaw}`,
    );
    assert.equal(status, INVALID_ARGUMENT);
  }
}

function checkDescriptor(module, name, position) {
  const outlineOf = ({ value }, { abi, outline }) => {
    const shape = new BigInt64Array(
      abi.memory.buffer,
      abi.tensor_shape(value),
      abi.tensor_rank(value),
    );
    return outline(abi.tensor_dtype(value), Array.from(shape, Number)).value;
  };
  assert.ok(attempt(module, name, position, outlineOf).message, `${position} takes a descriptor`);
}

function checkNumber(module, name, position, subject, type) {
  const [, allows] = ALLOWED.find(([pattern]) => pattern.test(subject)) ?? [];
  for (const value of EXTREMES[type]) {
    const { message, result } = attempt(module, name, position, () => value);
    // Hosts list the dtypes by asking until there is none.
    if (name === 'dtype_name') assert.equal(result, 0);
    else assert.equal(!message, allows?.(value) ?? false, `${subject} is ${value}: ${message}`);
  }
}

for (const file of ['wasm-gather', 'wasm-gather-core', 'wasm-gather-fold']) {
  describe(file, () => {
    const module = compile(file);
    const { abi } = hostOf(module);
    const names = Object.keys(abi).filter((name) => name in DOCUMENTED && abi[name].length > 0);
    for (const name of names) {
      test(`${name} checks its arguments`, () => {
        const { message, given } = attempt(module, name);
        assert.equal(message, undefined);
        assert.equal(given.length, abi[name].length);
        for (const [position, argument] of given.entries()) {
          const [parameter, type = 'i32'] = DOCUMENTED[name].parameters[position].split(': ');
          const subject = `${name} ${parameter}`;
          if (argument instanceof Handle) checkHandle(module, name, position, argument);
          else checkNumber(module, name, position, subject, type);
          if (argument.kind === 'tensor' && !TAKES_DESCRIPTOR.test(subject))
            checkDescriptor(module, name, position);
        }
      });
    }
  });
}

describe('a handle of the right kind, in the wrong state,', () => {
  function refusal(module, call) {
    const host = hostOf(compile(module));
    const calls = callsOf(host);
    call(host.abi, (name, position = 0) => calls[name]()[position].value, host);
    return host.message();
  }

  const LIBRARY = {
    'file is \\d+, which is not the handle of an open file': (abi, argument) =>
      abi.file_find(argument('job_open'), 0),
    'not the handle of an open index': (abi, argument) =>
      abi.index_describe(abi.job_open_index(argument('job_open_index'))),
    "not the handle of an index's build": (abi, argument) => abi.build_writes(argument('job_next')),
    "not the handle of an index's search": (abi, argument) =>
      abi.index_round_reads(argument('index_describe'), 1n),
    "not the handle of a table's job": (abi, argument) =>
      abi.job_table_part(argument('job_next'), 1),
    'the search has no result yet': (abi, argument) => abi.search_ids(argument('search_run')),
    'among the 0 that save_header has placed': (abi, argument) =>
      abi.save_places(argument('save_header'), 0),
    'the host holds no reference to this tensor': (abi, argument) =>
      abi.tensor_release(abi.plan_output(argument('plan_output'))),
    'name must be a uint8 tensor with data, not int32': (abi, _, { tensor }) =>
      abi.file_new(1n, tensor(INT32, [1]).value),
    'there are ends, but no text': (abi, argument, { tensor }) =>
      abi.job_build_index(argument('job_load'), 0, 0, tensor(INT32, [4]).value, 0),
    'record 0 does not lie inside': (abi, argument, { tensor, text }) =>
      abi.job_build_index(
        argument('job_load'),
        0,
        text('a').value,
        tensor(INT32, [4], [2]).value,
        0,
      ),
    'there is no request': (abi, argument) => abi.job_table_lookup(argument('job_load')),
    '7 bytes, which is not a whole number of int64': (abi, argument) => {
      abi.request_buffer(7);
      abi.job_table_lookup(argument('job_load'));
    },
  };
  const FOLD = {
    'the name does not end with a zero': (abi, _, { text }) => abi.split_choose(text('a').value),
    'does not end with a zero': (abi, _, { text }) =>
      abi.fold_pin(text('').value, text('a').value, 0),
    'there is no gather 0 among 0': (abi) => abi.fold_entry_kind(0),
    'not the handle of a tensor': (abi, argument) =>
      abi.tensor_release(abi.split_table_tensor(argument('split_table_tensor'))),
  };
  for (const [module, cases] of Object.entries({
    'wasm-gather': LIBRARY,
    'wasm-gather-fold': FOLD,
  })) {
    for (const [words, call] of Object.entries(cases)) {
      test(`gives "${words}"`, () => assert.match(refusal(module, call), new RegExp(words)));
    }
  }
});
