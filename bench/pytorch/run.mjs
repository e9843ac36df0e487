// Bags in Node beside native PyTorch with FBGEMM, on the same bytes and ids, taking turns on one thread.
//
//   npm run bench -- pytorch [--write] [PYTHON]
//
// Without a Python that has torch, it installs conda-forge's build for the CPU. With --write it also
// puts its table in docs/performance.md.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { init } from 'wasm-gather';
import { scratchFolder } from '../../scripts/lib/scratch.mjs';
import { die } from '../../scripts/lib/shell.mjs';
import { condaTools } from '../../scripts/lib/toolchain.mjs';
import { importInNode } from '../lib/hosts.mjs';
import { ratio, table, time, writePage } from '../lib/markdown.mjs';
import { startPython } from '../lib/python.mjs';

const ROUNDS = 41;
const TURN = { rounds: 1, turnMilliseconds: 30 };

const { values, positionals } = parseArgs({
  options: { write: { type: 'boolean' } },
  allowPositionals: true,
});

/** @type {typeof import('../../workloads/measure.js')} */
const { checkResult, median, race } = await importInNode('workloads/measure.ts');

function installedPython() {
  const bin = condaTools('pytorch', ['pytorch-cpu=2.13', 'numpy']);
  return bin ? join(bin, 'python') : die('Install micromamba, or name a Python that has torch.');
}

const folder = scratchFolder();
/** @param {string} name */
const bufferOf = (name) => new Uint8Array(readFileSync(join(folder, name))).buffer;

const script = join(import.meta.dirname, 'fbgemm.py');
const python = startPython(positionals[0] ?? installedPython(), [script, folder], {
  OMP_NUM_THREADS: '1',
});
const { version, instructions, shape, idsShape } = await python.ready;
const ids = new Int32Array(bufferOf('ids'));
const size = idsShape[0] * idsShape[1];
const sets = Array.from({ length: ids.length / size }, (_, i) =>
  ids.slice(i * size, (i + 1) * size),
);

const rows = [];
for (const dtype of /** @type {const} */ (['float32', 'rowwise8', 'rowwise4'])) {
  const data =
    dtype === 'float32' ? new Float32Array(bufferOf(dtype)) : new Uint8Array(bufferOf(dtype));
  const wg = await init();
  const first = { shape: idsShape, data: sets[0] };
  const plan = wg.prepare('embeddingBag', { dtype, shape, data }, first, { mode: 'sum' });
  checkResult(dtype, plan.run().data, new Float32Array(bufferOf(`${dtype}.sums`)), 1e-4);
  const [own, native] = /** @type {number[][]} */ ([[], []]);
  for (let round = 0; round < ROUNDS; round++) {
    native.push(await python.ask(dtype));
    own.push((await race({ plan: (each) => plan.run(each) }, sets, TURN)).plan);
  }
  rows.push({
    table: dtype,
    plan: time(median(own)),
    PyTorch: time(median(native)),
    'plan ÷ PyTorch': ratio(median(own) / median(native)),
  });
}
python.stop();
console.log(`PyTorch ${version}, using ${instructions}; Node ${process.versions.node}.\n`);
console.log(table(rows));
if (values.write) writePage('docs/performance.md', { pytorch: table(rows) });
