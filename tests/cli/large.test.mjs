// Every verb through the bin, on inputs of 100 MB. Node crashes only once wasm memory has grown.
import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { beforeEach, test } from 'node:test';
import { at, node, read, script, wasmtime } from './runtimes.mjs';

// Or a verb that wrote nothing would pass on what the one before it wrote.
beforeEach(() => rmSync(at('out.npy'), { force: true }));

for (const { args, expected } of script('large.py')) {
  test(args, () => {
    node.output(`${args} -o out.npy`);
    assert.ok(read('out.npy').equals(read(expected)), 'differs from the file that NumPy saves');
  });
}

test('quantize, also in a third of that memory under wasmtime', () => {
  wasmtime.output('quantize large.npy --dtype float16 -o out.npy');
  assert.ok(read('out.npy').equals(read('halves.npy')));
});

test('nearest', () => {
  const { ids, scores } = JSON.parse(node.output('nearest large.npy --row 65535 --metric l2 -k 1'));
  assert.deepEqual([ids, scores], [[65535], [0]]);
});

test('inspect', () => {
  const { tensors } = JSON.parse(node.output('inspect large.tflite --json'));
  assert.deepEqual(tensors[0].shape, [65536, 384]);
});

test('fold', () => {
  const fold = 'fold large.tflite --input positions=positions.npy -o small.tflite --json';
  assert.ok(JSON.parse(node.output(fold)).bytesSaved > 100e6);
  const rows = node.output('lookup small.tflite --indices 0,1');
  assert.equal(rows, node.output('lookup large.npy --indices positions.npy'));
});

test('split', () => {
  node.output('split large.tflite -o small.tflite --tables tables.safetensors');
  assert.ok(read('small.tflite').length < 1000);
  node.output('lookup tables.safetensors --indices ids.npy -o out.npy');
  assert.ok(read('out.npy').equals(read('shuffled.npy')));
});
