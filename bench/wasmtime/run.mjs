// npm run bench -- wasmtime: the headline workloads under wasmtime, beside NumPy on one thread; and
// the example host on files of real word embeddings.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { init } from 'wasm-gather';
import { hubFile } from '../../scripts/lib/hub.mjs';
import { root, run } from '../../scripts/lib/shell.mjs';
import { pythonTools } from '../../scripts/lib/toolchain.mjs';
import { importInNode } from '../lib/hosts.mjs';

const folder = join(root, 'build', 'bench-wasmtime');
mkdirSync(folder, { recursive: true });
/** @type {typeof import('../../workloads/gathers.js')} */
const { HEADLINE, idSets } = await importInNode('workloads/gathers.ts');

/**
 * Writes a table's arrays for Python, and gives the rest of it.
 * @param {string} name
 * @param {import('wasm-gather').Tensor} table
 */
function writeTable(name, { data, quant, ...table }) {
  const file = join(folder, name);
  writeFileSync(`${file}.data`, data);
  if (quant) writeFileSync(`${file}.scales`, /** @type {Float32Array} */ (quant.scale));
  return { name, ...table, file, quant: quant && { ...quant, scale: undefined } };
}

const gathers = HEADLINE.map((workload) => {
  const table = writeTable(workload.name, workload.table());
  writeFileSync(`${table.file}.ids`, Int32Array.from(idSets(workload).flatMap((ids) => [...ids])));
  return { ...workload, ...table };
});

const wg = await init();
const model = await wg.open(
  await hubFile('sentence-transformers/all-MiniLM-L6-v2', 'model.safetensors'),
);
/** @param {number} rows The model's 30,522 start again if there are more. */
const words = (rows) =>
  model.embeddingLookup(
    'embeddings.word_embeddings.weight',
    Int32Array.from({ length: rows }, (_, i) => i % 30_522),
  );
/** @type {[number, 'float32' | 'int8' | 'int4'][]} */
const FILES = [
  [30_522, 'float32'],
  [30_522, 'int8'],
  [30_522, 'int4'],
  [72_000, 'int8'],
];
const files = [];
for (const [rows, dtype] of FILES) {
  const floats = await words(rows);
  const table = dtype === 'float32' ? floats : wg.quantize(floats, { dtype });
  const written = writeTable(`${rows} rows of ${dtype}`, table);
  writeFileSync(`${written.file}.safetensors`, wg.save(table));
  files.push(written);
}
await model.close();

// NumPy picks its own code for this processor.
const { OPENBLAS_CORETYPE, ...inherited } = process.env;
const env = {
  ...inherited,
  OPENBLAS_NUM_THREADS: '1',
  OMP_NUM_THREADS: '1',
  PYTHONPATH: join(root, 'examples', 'wasmtime-host'),
};
const manifest = join(folder, 'workloads.json');
for (const [script, workloads] of Object.entries({ 'race.py': gathers, 'files.py': files })) {
  writeFileSync(manifest, JSON.stringify(workloads));
  const args = [`bench/wasmtime/${script}`, 'dist/wasm-gather.wasm', manifest];
  run(join(pythonTools('test'), 'python'), args, { env });
}
rmSync(folder, { recursive: true });
