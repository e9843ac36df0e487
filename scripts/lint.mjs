// Runs the formatters, linters and type checkers. With --write, only formats.
import { execFile, execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { promisify } from 'node:util';
import { includeCircle } from './lib/circles.mjs';
import { die, npmBin, root, run } from './lib/shell.mjs';
import { goEnv, npmInstall, pythonTools, toolchainEnv } from './lib/toolchain.mjs';

/** @param {string[]} patterns */
function files(...patterns) {
  const args = ['ls-files', '--cached', '--others', '--exclude-standard', '--', ...patterns];
  const listed = execFileSync('git', args, { cwd: root, encoding: 'utf8' }).split('\n');
  return listed.filter((file) => file && existsSync(join(root, file)));
}

const env = toolchainEnv(['clang-tools']);
const python = pythonTools('lint');
const ruff = join(python, 'ruff');

function format() {
  npmInstall();
  run('clang-format', ['-i', ...files('*.c', '*.h')], { env });
  run(ruff, ['format', '--quiet']);
  run('gofmt', ['-w', ...files('*.go')], { env: goEnv() });
  run(npmBin('biome'), ['check', '--write']);
}

function lintIncludes() {
  const sources = files('src/*.c', 'src/*.h').map((file) => [
    relative('src', file),
    readFileSync(join(root, file), 'utf8'),
  ]);
  const circle = includeCircle(Object.fromEntries(sources));
  if (circle) die(`These include each other in a circle: ${circle}`);
}

async function lintC() {
  run('clang-format', ['--dry-run', '--Werror', ...files('*.c', '*.h')], { env });
  const config = { env: toolchainEnv(['emscripten']), encoding: /** @type {const} */ ('utf8') };
  const emscripten = execFileSync('em-config', ['CACHE'], config).trim();
  const target = ['--target=wasm32-unknown-emscripten', `--sysroot=${emscripten}/sysroot`];
  const flags = ['-std=c11', '-msimd128', '-Isrc', ...target];
  const waiting = files('*.c');
  const tidyRest = async () => {
    for (let file = waiting.pop(); file; file = waiting.pop()) {
      await promisify(execFile)('clang-tidy', ['--quiet', file, '--', ...flags], {
        cwd: root,
        env,
      }).catch(({ stdout, message }) => failures.push(stdout || message));
    }
  };
  /** @type {string[]} */
  const failures = [];
  await Promise.all(Array.from({ length: availableParallelism() }, tidyRest));
  if (failures.length > 0) die(failures.join(''));
}

function lintJavaScript() {
  run(npmBin('biome'), ['ci', '--error-on-warnings']);
  for (const project of files('tsconfig.json', '*/tsconfig.json')) {
    const folder = join(root, dirname(project));
    if (existsSync(join(folder, 'package-lock.json'))) npmInstall(folder);
    run(npmBin('tsc'), ['--project', project, '--noEmit']);
  }
}

function lintPython() {
  run(ruff, ['format', '--check', '--quiet']);
  run(ruff, ['check', '--quiet']);
  const source = files('*.py', ':!tests');
  if (source.length > 0) run(join(python, 'mypy'), ['--config-file', 'mypy.ini', ...source]);
}

function lintGo() {
  const options = { cwd: root, env: goEnv() };
  const unformatted = String(execFileSync('gofmt', ['-l', ...files('*.go')], options));
  if (unformatted) die(`gofmt would change:\n${unformatted}`);
  for (const module of files('*/go.mod')) run('go', ['-C', dirname(module), 'vet'], options);
}

if (process.argv.includes('--write')) {
  format();
} else {
  // The examples are checked against the package's own declarations.
  run(process.execPath, ['scripts/build.mjs', '--no-command']);
  lintJavaScript();
  lintPython();
  lintGo();
  lintIncludes();
  await lintC();
}
