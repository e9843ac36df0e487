// A valid call of every export that has parameters, on an instance that has a handle of each kind.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { init } from 'wasm-gather';
import { root } from '../../scripts/lib/shell.mjs';
import { concat, countingNpy } from '../support/file-writers.mjs';
import { bytes, initializer, model, number, raw } from '../support/onnx-writer.mjs';

export const [FLOAT32, INT64, INT32, INT8, UINT8] = [0, 6, 8, 12, 13];
const read = (path) => readFileSync(join(root, path));
const NPY = countingNpy(4, 2);
const INDEX = await (await init()).buildIndex([
  [1, 2],
  [3, 4],
]);
const FOLDABLE = read('tests/package/app/files/constant-gather.tflite');
const inputInfo = (name, type) =>
  concat(bytes(1, name), bytes(2, bytes(1, number(1, type), bytes(2, bytes(1, number(1, 1))))));
// Its one node gathers rows of a table by the model's input.
const SPLITTABLE = concat(
  model([
    bytes(1, bytes(1, 'table'), bytes(1, 'ids'), bytes(2, 'rows'), bytes(4, 'Gather')),
    initializer('table', 1, [4, 2], raw(new Float32Array(8))),
    bytes(11, inputInfo('ids', 7)),
    bytes(12, bytes(1, 'rows')),
  ]),
  bytes(8, number(2, 17)),
);

/** An argument that is a handle. `remake` gives another of its kind, if the host can release one. */
export class Handle {
  constructor(kind, value, remake) {
    Object.assign(this, { kind, value, remake, optional: false });
    assert.ok(value, `no ${kind} was made`);
  }
}

const optional = (handle) => Object.assign(handle, { optional: true });
const each = (names, args) => Object.fromEntries(names.split(' ').map((name) => [name, args]));

export function hostOf(module) {
  const abi = new WebAssembly.Instance(module).exports;
  abi._initialize();
  const memory = (address) => Buffer.from(abi.memory.buffer, address);
  const handle = (kind, make) => new Handle(kind, make(), make);

  function shaped(make, dtype, shape, data) {
    new BigInt64Array(abi.memory.buffer, abi.shape_buffer(), 8).set(shape.map(BigInt));
    const made = make(dtype, shape.length);
    if (abi.tensor_data(made)) memory(abi.tensor_data(made)).fill(0, 0, abi.tensor_bytes(made));
    if (data) memory(abi.tensor_data(made)).set(data);
    return made;
  }

  const tensor = (dtype, shape, data) =>
    handle('tensor', () => shaped(abi.tensor_new, dtype, shape, data));
  return {
    abi,
    handle,
    tensor,
    outline: (dtype, shape) => handle('tensor', () => shaped(abi.tensor_outline, dtype, shape)),
    text: (text) => tensor(UINT8, [Buffer.byteLength(text)], Buffer.from(text)),
    message: () => memory(abi.error_message()).toString('utf8', 0, 512).split('\0')[0],
    request(data) {
      const address = abi.request_buffer(data.length);
      memory(address).set(data);
    },
    /** Supplies what `source` has, and gives what `job_finish` does. */
    run(job, source = NPY) {
      for (let list = abi.job_next(job); list; list = abi.job_next(job)) {
        const int64 = (i) => Number(memory(list).readBigInt64LE(8 * i));
        for (let i = 0; i < int64(0); i++) {
          const [offset, length, address] = [2, 3, 4].map((field) => int64(4 * i + field));
          if (offset + length > source.length) continue;
          memory(address).set(source.subarray(offset, offset + length));
          abi.job_supply(job, i, 1);
        }
      }
      return abi.job_finish(job, 0);
    },
  };
}

function tensorCalls({ tensor }) {
  const getters =
    'dtype rank shape data bytes quant_form quant_axis block_size scale_count scales zero_points biases';
  return {
    dtype_name: () => [FLOAT32],
    ...each('bytes_needed tensor_new tensor_outline', () => [FLOAT32, 1]),
    tensor_quantize: () => [tensor(INT8, [4, 2]), 3, 1, 2n, 1],
    tensor_reshape: () => [tensor(INT8, [4, 2]), 1],
    ...each('tensor_retain tensor_release', () => [optional(tensor(INT8, [1]))]),
    ...each(getters.replace(/\w+/g, 'tensor_$&'), () => [tensor(INT8, [1])]),
  };
}

function planCalls({ abi, handle, tensor, outline }) {
  const table = () => tensor(FLOAT32, [4, 2]);
  const ids = () => tensor(INT32, [1]);
  const list = (...values) =>
    optional(tensor(INT64, [values.length], new Uint8Array(BigInt64Array.from(values).buffer)));
  const bagInputs = () => [ids(), optional(ids()), optional(tensor(FLOAT32, [1]))];
  const plan = (params = table()) => {
    const [indices, offsets, weights] = bagInputs().map(({ value }) => value);
    return handle('plan', () =>
      abi.plan_embedding_bag(params.value, indices, 0, 1, 0n, offsets, weights),
    );
  };
  const job = () => {
    const args = [plan(outline(FLOAT32, [4, 2])), ...bagInputs()].map(({ value }) => value);
    return handle('job', () => abi.job_lookup(...args));
  };
  const begun = () => {
    const made = job();
    assert.ok(abi.job_next(made.value));
    return made;
  };
  const supplied = () => {
    const made = begun();
    abi.job_supply(made.value, 0, 1);
    return made;
  };
  return {
    plan_gather: () => [table(), ids(), 0, 0, 0],
    plan_gather_nd: () => [table(), ids(), 0, 0],
    plan_gather_elements: () => [table(), tensor(INT32, [1, 2]), 0, 0],
    plan_nnapi_gather: () => [table(), ids(), 0],
    plan_stablehlo_gather: () => [
      ...[table(), ids(), 1],
      ...[list(1n), list(0n), list(0n), list(1n, 2n), list(), list()],
    ],
    plan_embedding_lookup: () => [table(), ids(), 0],
    plan_embedding_bag: () => [table(), ids(), 64, 1, 1n, ...bagInputs().slice(1)],
    ...each('plan_output plan_min_api_level plan_new_result plan_prefers_bypass', () => [plan()]),
    plan_check: () => [plan(), ...bagInputs().slice(0, 2)],
    plan_run: () => [plan(), tensor(FLOAT32, [1, 2]), ...bagInputs()],
    plan_release: () => [optional(plan())],
    job_lookup: () => [plan(outline(FLOAT32, [4, 2])), ...bagInputs()],
    ...each('job_bypass job_next', () => [job()]),
    ...each('job_supply job_defer', () => [begun(), 0, 1]),
    job_reads: () => [begun(), 100n, 1n],
    job_finish: () => [supplied(), optional(tensor(FLOAT32, [1, 2]))],
    job_release: () => [optional(job())],
  };
}

function fileCalls({ abi, handle, tensor, text, request, run }) {
  const opened = (source, name = 0) => {
    const file = abi.file_new(BigInt(source.length), name);
    const job = abi.job_open(file);
    run(job, source);
    abi.job_release(job);
    return file;
  };
  const file = (source = NPY) => handle('file', () => opened(source));
  const descriptor = () => handle('tensor', () => abi.file_find(file().value, 0));
  const query = () => tensor(FLOAT32, [2]);
  const ids = () => optional(tensor(INT32, [1]));
  const search = () =>
    handle('search', () => abi.search_new(descriptor().value, query().value, 0, 0, 1n));
  const found = () => {
    const made = search();
    abi.search_run(made.value, tensor(FLOAT32, [4, 2]).value);
    return made;
  };
  const index = () => handle('job', () => run(abi.job_open_index(file(INDEX).value), INDEX));
  const layout = (added) => {
    const made = handle('save', () => abi.save_new(1));
    if (added) abi.save_add(made.value, text('a').value, query().value, 0, NaN, NaN);
    return made;
  };
  const placed = () => {
    const made = layout(true);
    abi.save_header(made.value, text('npy').value);
    return made;
  };
  // The request comes last, after the calls that make the arguments.
  const asking = (data, ...args) => {
    request(data);
    return args;
  };
  const sharded = Buffer.from('{"weight_map":{"a":"b.safetensors"}}');
  const shardedJob = () => {
    const job = abi.job_table_open(...asking(Buffer.from('a.json'), BigInt(sharded.length), 0));
    run(job, sharded);
    return job;
  };
  const build = () => handle('job', () => abi.job_build_index(descriptor().value, 0, 0, 0, 0));
  return {
    file_new: () => [100n, optional(text('a'))],
    job_open: () => [handle('file', () => abi.file_new(100n, 0))],
    file_part: () => [handle('file', () => opened(sharded, text('a.json').value)), 1],
    ...each('file_format file_size file_metadata file_tensor_count', () => [file()]),
    file_declare: () => [file(), text('{}')],
    file_find: () => [file(), optional(text('array'))],
    file_tensor: () => [file(), 0],
    file_release: () => [optional(file())],
    ...each(
      'tensor_name tensor_name_bytes tensor_unsupported tensor_min tensor_max job_load',
      () => [descriptor()],
    ),
    request_buffer: () => [8],
    job_table_open: () => asking(Buffer.from('array'), BigInt(NPY.length), 5),
    job_table_part: () => [handle('job', shardedJob), 1],
    job_table_lookup: () => asking(Buffer.alloc(8), descriptor()),
    job_table_pool: () => asking(Buffer.alloc(16), descriptor(), 1, 0),
    job_table_search: () => asking(Buffer.alloc(8), descriptor(), 0, 1n),
    search_new: () => [descriptor(), query(), ids(), 0, 1n],
    search_run: () => [search(), tensor(FLOAT32, [4, 2])],
    job_search: () => [search(), descriptor(), 8n],
    ...each('search_progress search_ids search_scores', () => [found()]),
    search_release: () => [optional(search())],
    quantize: () => [tensor(FLOAT32, [4, 2]), INT8, 2n],
    job_build_index: () => [
      descriptor(),
      0,
      ...[text('a'), tensor(INT32, [4]), text('{}')].map(optional),
    ],
    ...each('build_writes build_file_bytes build_progress', () => [build()]),
    job_open_index: () => [file(INDEX)],
    index_describe: () => [index()],
    job_search_index: () => [index(), query(), ids(), 1n, 1, 100n],
    index_round_reads: () => [
      handle('job', () => abi.job_search_index(index().value, query().value, 0, 1n, 1, 100n)),
      4n,
    ],
    save_new: () => [1],
    save_add: () => [layout(), text('a'), query(), 0, 0, 1],
    save_metadata: () => [layout(), text('{}')],
    save_header: () => [layout(true), text('npy')],
    save_places: () => [placed(), 0],
    save_release: () => [optional(layout())],
  };
}

function modelCalls({ abi, tensor, text }) {
  const table = () => {
    assert.equal(abi.split(text(SPLITTABLE).value, 0n, 0), 0);
    return new Handle('table', abi.split_next_table(0));
  };
  const input = () => new Handle('input', abi.split_next_input(table().value, 0));
  const entry = () => {
    assert.equal(abi.fold(text(FOLDABLE).value, 0), 0);
    return [0];
  };
  return {
    fold_pin: () => [text('a\0'), tensor(INT32, [1]), 0],
    fold: () => [text(FOLDABLE), 0],
    ...each('subgraph position kind result reason'.replace(/\w+/g, 'fold_entry_$&'), entry),
    split_choose: () => [text('a\0')],
    split: () => [text(SPLITTABLE), 0n, 0],
    split_next_table: () => [optional(table())],
    ...each('name reason tensor min_max'.replace(/\w+/g, 'split_table_$&'), () => [table()]),
    split_next_input: () => [table(), optional(input())],
    ...each('split_input_ids split_input_name', () => [input()]),
  };
}

/** For each export, a function that makes its arguments. */
export const callsOf = (host) => ({
  ...tensorCalls(host),
  ...planCalls(host),
  ...fileCalls(host),
  ...modelCalls(host),
});
