// Building the library and the projects that link it, as their authors would.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { init } from 'wasm-gather';
import { scratchFolder } from '../../scripts/lib/scratch.mjs';
import { root } from '../../scripts/lib/shell.mjs';
import { systemProgram, toolchainEnv } from '../../scripts/lib/toolchain.mjs';
import { checkFiles } from './files.mjs';

const scratch = scratchFolder();

export const output = (program, args = [], env = process.env) =>
  execFileSync(program, args, { cwd: root, env, encoding: 'utf8', stdio: 'pipe' });

export const filesIn = (folder) =>
  readdirSync(folder, { recursive: true }).map((path) => basename(path));

export const COMPILERS = {
  GCC: () => ({ ...toolchainEnv(['cmake']), CC: systemProgram('gcc'), CXX: systemProgram('g++') }),
  clang: () => ({ ...toolchainEnv(['cmake', 'clang']), CC: 'clang', CXX: 'clang++' }),
  Emscripten: () => toolchainEnv(),
  WASI: () => toolchainEnv(['cmake']),
};

/** Configures and builds a project, and gives the folder. */
export function build(compiler, source, settings = []) {
  const env = COMPILERS[compiler]();
  const folder = mkdtempSync(join(scratch, 'build-'));
  const [program, ...first] = compiler === 'Emscripten' ? ['emcmake', 'cmake'] : ['cmake'];
  output(program, [...first, '-S', join(root, source), '-B', folder, '-GNinja', ...settings], env);
  output('cmake', ['--build', folder], env);
  return folder;
}

/** Installs the library, and gives the prefix. */
export function install(compiler, settings = []) {
  const prefix = mkdtempSync(join(scratch, 'prefix-'));
  output(
    'cmake',
    ['--install', build(compiler, '.', settings), '--prefix', prefix],
    COMPILERS[compiler](),
  );
  return prefix;
}

/** The settings with which `find_package` finds that prefix, also when cross-compiling. */
export const finding = (prefix) => [`-DCMAKE_PREFIX_PATH=${prefix}`, '-DCMAKE_FIND_ROOT_PATH=/'];

/** The programs of examples/c-library, with the arguments that the docs give them. */
export const EXAMPLES = [['lookup'], ['search', 'sample/model.safetensors', 'embeddings']];

/** The docs must hold an example's source, and what it has printed. */
export function checkExample(name, printed) {
  const read = (path) => readFileSync(join(root, path), 'utf8');
  const page = read('docs/c-library.md');
  assert.ok(page.includes(`\`\`\`c\n${read(`examples/c-library/${name}.c`)}\`\`\``));
  assert.ok(page.includes(`\`\`\`text\n${printed}\`\`\``), printed);
}

/** What consumer/bags.c prints, with each step rounded to float32. */
function expectedBags() {
  const { fround } = Math;
  const scales = Float32Array.of(0.1, 0.3, 0.7, 1.1, 1.3, 1.7, 1.9);
  const at = (row, column) => fround(((((row * 67 + column) * 37) % 255) - 127) * scales[row]);
  const sums = (weight) =>
    Array.from({ length: 67 }, (_, column) =>
      [6, 0, 1, 5, 2, 4, 3].reduce(
        (sum, row, i) => fround(sum + fround(at(row, column) * weight(i))),
        0,
      ),
    );
  const floats = Float32Array.of(...sums((i) => scales[i]), ...sums(() => 1).map((sum) => sum / 7));
  return `${new Uint32Array(floats.buffer).join('\n')}\n`;
}

const wg = await init();
const DTYPES = String(readFileSync(join(root, 'docs/abi.md')))
  .match(/^\| dtype .*/m)[0]
  .match(/(?<=`)\w+(?=`)/g);

/** A table that the dtype cannot hold is refused, and has no bytes to digest. */
function quantized(table, dtype) {
  try {
    return wg.quantize(table, { dtype });
  } catch (error) {
    assert.match(error.message, /outside the range/);
    return { data: new Uint8Array() };
  }
}

/** A line of consumer/kernels.c, from the package's module, which the other tests hold to references. */
function expectedKernels(code, bytes) {
  const dtype = DTYPES[code];
  let state = 1;
  const noise = Uint8Array.from({ length: bytes }, () => {
    state = Math.imul(state, 1664525) + 1013904223;
    return (state >>> 24) & 0xbf;
  });
  const times = (value, factor) => value * Math.fround(factor);
  const scale = Float32Array.from({ length: 9 }, (_, i) => times(i + 1, 0.1));
  const query = Float32Array.from({ length: 256 }, (_, i) => times(((i * 37) % 101) - 50, 0.3));
  const shape = [9, 256];
  const { data } = wg.empty(dtype, shape).toPlain();
  new Uint8Array(data.buffer).set(noise);
  const table = {
    dtype,
    shape,
    data,
    quant: dtype.includes('int') ? { scale, axis: 0 } : undefined,
  };
  const ids = [[8, 0, 7, 1, 6, 2, 5, 3, 4]];
  const results = [
    wg.embeddingLookup(table, ids),
    ...['mean', 'sum', 'max'].map((mode) =>
      wg.embeddingBag(table, ids, { mode, normalize: mode === 'sum' }),
    ),
    ...['cosine', 'dot', 'l2'].map((metric) => wg.nearest(table, query, { metric }).scores),
    ...'int8 int4 q4_1 q5_0 q8_0 float16 bfloat16 bits'
      .split(' ')
      .map((to) => quantized(table, to)),
  ];
  const digest = ({ buffer, byteOffset, byteLength }) =>
    new Uint8Array(buffer, byteOffset, byteLength).reduce(
      (sum, byte) => (sum * 31 + byte) >>> 0,
      0,
    );
  return [code, bytes, ...results.map((result) => digest(result.data))].join(' ');
}

/** Builds consumer/ and runs its programs. */
export async function checkConsumer(compiler, settings) {
  const folder = build(compiler, 'tests/c-library/consumer', settings);
  const native = compiler !== 'Emscripten';
  const run = (name) =>
    native ? output(join(folder, name)) : output(process.execPath, [join(folder, `${name}.js`)]);
  assert.equal(run('bags_c'), expectedBags());
  assert.equal(run('bags_cpp'), expectedBags());
  const lines = run('kernels').trim().split('\n');
  assert.ok(lines.length >= 28);
  assert.deepEqual(
    lines,
    lines.map((line) => expectedKernels(...line.split(' ').map(Number))),
  );
  assert.deepEqual(
    filesIn(folder).filter((name) => /^wasm-gather.*\.wasm$/.test(name)),
    [],
  );
  if (!native) return;
  const seen = run('threads').trim().split('\n').sort();
  assert.deepEqual(seen, ['10 index 100', '11 index 101', '12 index 102', '13 index 103']);
  await checkFiles(join(folder, 'tables'));
}
