// Finds or installs the tools that building and testing need, each when it is first asked for.
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { cached, digest, locked } from './cache.mjs';
import { die, root, run, which } from './shell.mjs';

/**
 * @typedef {object} Tool
 * @property {string[]} conda packages of conda-forge
 * @property {string[]} [bare] more of them, to install without what they depend on
 * @property {Record<string, string[]>} debian the packages that provide each program
 */

/** @satisfies {Record<string, Tool>} */
const TOOLS = {
  cmake: { conda: ['cmake=4', 'ninja=1'], debian: { cmake: ['cmake'], ninja: ['ninja-build'] } },
  // conda-forge's Emscripten depends on a gigabyte of tools for native code, and on a binaryen
  // that is too old for it to link with optimisation. So what it does use is listed here.
  emscripten: {
    conda: ['clang-21=21.1.8', 'lld=21.1.8', 'llvm-tools=21.1.8', 'binaryen=121', 'python=3.12'],
    bare: ['emscripten=4.0.9', 'clang=21.1.8', 'clangxx=21.1.8'],
    debian: { emcc: ['emscripten'] },
  },
  // Without conda, wasiCompiler() finds another compiler.
  zig: { conda: ['zig=0.15.2'], debian: {} },
  clang: {
    conda: ['clangxx=21.1.8', 'compiler-rt=21.1.8'],
    debian: { clang: ['clang', 'libclang-rt-dev'] },
  },
  'clang-tools': {
    // clang-tidy needs the compiler's own headers.
    conda: ['clang-tools=21', 'clang-21=21.1.8'],
    debian: { 'clang-format': ['clang-format'], 'clang-tidy': ['clang-tidy'] },
  },
  // Debian's Go may be older than go.mod asks for, and then fetches a newer one itself.
  go: { conda: ['go-nocgo=1.26'], debian: { go: ['golang-go'] } },
  python: { conda: ['python=3.12'], debian: { python3: ['python3', 'python3-venv'] } },
};

/** @typedef {keyof typeof TOOLS} ToolName */

const SYSTEM_PACKAGES = '/var/lib/dpkg';

/** With one, the tools are the pinned ones. Without, they are the machine's. */
export const condaClient = () => ['micromamba', 'mamba', 'conda'].find((program) => which(program));

/**
 * The `bin` folder of a conda-forge environment, or nothing on a machine with no conda client.
 * @param {string} name
 * @param {string[]} packages
 * @param {string[]} [bare] packages to install without what they depend on
 */
export function condaTools(name, packages, bare = []) {
  const client = condaClient();
  if (!client) return undefined;
  const prefix = cached(name, [...packages, ...bare].join(), (folder) => {
    const flags = ['--yes', '--prefix', folder, '--override-channels', '--channel', 'conda-forge'];
    run(client, ['create', ...flags, ...packages], { progress: true });
    if (bare.length === 0) return;
    run(client, ['install', ...flags, '--no-deps', ...bare], { progress: true });
  });
  return join(prefix, 'bin');
}

/**
 * @param {string[]} packages
 * @param {string} [advice]
 */
function aptInstall(packages, advice = '') {
  const sudo = process.getuid?.() === 0 ? [] : ['sudo', '--non-interactive'];
  const allowed = which('apt-get') && (sudo.length === 0 || (process.env.CI && which('sudo')));
  if (!allowed) die(`Install these, as Debian names them: ${packages.join(' ')}. ${advice}`);
  console.error(`Installing ${packages.join(' ')}`);
  const [program, ...apt] = [...sudo, 'env', 'DEBIAN_FRONTEND=noninteractive', 'apt-get'];
  // A program that is not ours may be installing.
  apt.push('--option', 'DPkg::Lock::Timeout=600');
  run(program, [...apt, 'update'], { quiet: true });
  run(program, [...apt, 'install', '--yes', '--no-install-recommends', ...packages], {
    progress: true,
  });
}

/**
 * Installs Debian packages where that needs no password; elsewhere says what to install.
 * @param {string[]} packages
 * @param {string} [advice] another way to get the same tools
 */
export function debianInstall(packages, advice) {
  locked(SYSTEM_PACKAGES, () => aptInstall(packages, advice));
}

/**
 * The path of a program, installed from a Debian package if it is not on PATH.
 * @param {string} program
 * @param {string} [debianPackage]
 */
export function systemProgram(program, debianPackage = program) {
  // A program is on PATH before its installation has ended, so even looking takes the lock.
  locked(SYSTEM_PACKAGES, () => {
    if (!which(program)) aptInstall([debianPackage]);
  });
  return which(program) ?? die(`${debianPackage} did not provide ${program}`);
}

/**
 * An environment in which the named tools run. Where two have a program, the first one's is used.
 * @param {ToolName[]} names
 * @returns {NodeJS.ProcessEnv}
 */
export function toolchainEnv(names = ['cmake', 'emscripten']) {
  /** @type {Tool[]} */
  const tools = names.map((name) => TOOLS[name]);
  const bins = tools.map(({ conda, bare }, i) => condaTools(names[i], conda, bare));
  if (bins.every(Boolean)) {
    const PATH = [...bins, process.env.PATH].join(delimiter);
    return { ...process.env, PATH, EM_NODE_JS: process.execPath };
  }
  const missing = tools
    .flatMap(({ debian }) => Object.entries(debian))
    .flatMap(([program, packages]) => (which(program) ? [] : packages));
  if (missing.length > 0) {
    debianInstall(missing, 'Or install micromamba, and this command fetches them itself.');
  }
  // Debian's Emscripten keeps its packages where only Debian's Node looks.
  return { NODE_PATH: '/usr/share/nodejs', ...process.env };
}

/**
 * Whether a clang can link a WASI program.
 * @param {string} clang
 * @param {string[]} flags
 */
function linksWasi(clang, flags) {
  const input = '#include <wasi/api.h>\nint main(void) { return 0; }';
  const folder = mkdtempSync(join(tmpdir(), 'wasm-gather-'));
  const args = [...flags, '-x', 'c', '-', '-o', join(folder, 'probe.wasm')];
  const { status } = spawnSync(clang, args, { input });
  rmSync(folder, { recursive: true });
  return status === 0;
}

/**
 * A C compiler that has wasi-libc: zig, wasi-sdk's clang, or else the system's clang.
 * @returns {{ compiler: string, sysroot?: string }}
 */
export function wasiCompiler() {
  const { PATH = '', WASI_SDK_PATH } = toolchainEnv(['zig']);
  const zig = which('zig', PATH);
  if (zig) return { compiler: zig };

  const folders = [
    ...(WASI_SDK_PATH ? [join(WASI_SDK_PATH, 'bin')] : []),
    ...PATH.split(delimiter),
  ];
  const sdk = folders.find((folder) => existsSync(join(folder, '..', 'share', 'wasi-sysroot')));
  if (sdk) return { compiler: join(sdk, 'clang') };

  const compiler = systemProgram('clang');
  const sysroot = '/usr';
  if (!linksWasi(compiler, ['--target=wasm32-wasi', `--sysroot=${sysroot}`])) {
    const [major] = execFileSync(compiler, ['-dumpversion'], { encoding: 'utf8' }).split('.');
    const packages = [
      'wasi-libc',
      `lld-${major}`,
      `llvm-${major}`,
      `libclang-rt-${major}-dev-wasm32`,
    ];
    debianInstall(packages, 'Or put zig or wasi-sdk on PATH.');
  }
  return { compiler, sysroot };
}

/**
 * The `bin` folder of a Python environment that holds scripts/requirements/NAME.txt.
 * @param {string} name
 */
export function pythonTools(name) {
  const requirements = join(root, 'scripts', 'requirements', `${name}.txt`);
  const env = toolchainEnv(['python']);
  const recipe = `${which('python3', env.PATH)}\n${readFileSync(requirements)}`;
  const prefix = cached(`python-${name}`, recipe, (folder) => {
    run('python3', ['-m', 'venv', folder], { env });
    run(join(folder, 'bin', 'pip'), ['install', '--requirement', requirements], { progress: true });
  });
  return join(prefix, 'bin');
}

/** An environment for Go, which then needs no C compiler and no git. */
export const goEnv = () => ({
  ...toolchainEnv(['go']),
  CGO_ENABLED: '0',
  GOFLAGS: '-buildvcs=false',
});

/**
 * Installs a folder's npm packages, unless they already match its lock file.
 * @param {string} [folder]
 */
export function npmInstall(folder = root) {
  const wanted = digest(readFileSync(join(folder, 'package-lock.json')));
  const stamp = join(folder, 'node_modules', '.lock-digest');
  locked(folder, () => {
    if (existsSync(stamp) && readFileSync(stamp, 'utf8') === wanted) return;
    console.error(`Installing npm packages into ${join(folder, 'node_modules')}`);
    const flags = ['--include=dev', '--ignore-scripts', '--no-audit', '--no-fund'];
    run('npm', ['ci', ...flags], { cwd: folder, progress: true });
    writeFileSync(stamp, wanted);
  });
}
