// The builds of the one CMake project, each in its own folder under build/.
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { locked } from './cache.mjs';
import { root, run, which } from './shell.mjs';
import { toolchainEnv, wasiCompiler } from './toolchain.mjs';

/**
 * @typedef {object} Build
 * @property {import('./toolchain.mjs').ToolName[]} tools what it needs besides CMake
 * @property {() => string[]} configure the command that configures it
 */

/**
 * @param {string[]} flags
 * @returns {Build}
 */
const withEmscripten = (...flags) => ({
  tools: ['emscripten'],
  configure: () => ['emcmake', 'cmake', ...flags],
});

function configureWasi() {
  const { compiler, sysroot } = wasiCompiler();
  const system = sysroot ? [`-DCMAKE_SYSROOT=${sysroot}`] : [];
  const toolchain = join(root, 'cmake', 'wasi.cmake');
  return [
    'cmake',
    '--toolchain',
    toolchain,
    '-DWG_MODULES=ON',
    `-DWG_WASI_CC=${compiler}`,
    ...system,
  ];
}

/** @satisfies {Record<string, Build>} */
const BUILDS = {
  library: withEmscripten('-DWG_MODULES=ON'),
  scalar: withEmscripten('-DWG_MODULES=ON', '-DWG_SIMD=OFF'),
  sanitize: withEmscripten('-DWG_SANITIZE=ON'),
  cli: { tools: ['zig'], configure: configureWasi },
  fuzz: {
    tools: ['clang'],
    configure: () => ['cmake', '-DWG_FUZZ=ON', '-DCMAKE_C_COMPILER=clang'],
  },
};

/**
 * Brings a build up to date, and returns its folder.
 * @param {keyof typeof BUILDS} name
 */
export function cmakeBuild(name) {
  const { tools, configure } = BUILDS[name];
  const [program, ...args] = configure();
  const env = toolchainEnv(['cmake', ...tools]);
  const folder = join(root, 'build', name);
  // CMake never changes the compiler of a folder that it has configured.
  const setting = [...[program, 'clang'].map((tool) => which(tool, env.PATH)), ...args].join(' ');
  const stamp = join(folder, '.configured');
  locked(folder, () => {
    const fresh = !existsSync(stamp) || readFileSync(stamp, 'utf8') !== setting;
    if (fresh) {
      console.error(`Compiling into ${folder}. A new compiler first builds its own C library.`);
      rmSync(folder, { recursive: true, force: true });
      run(program, [...args, '-S', root, '-B', folder, '-G', 'Ninja'], { env, quiet: true });
      writeFileSync(stamp, setting);
    }
    run('cmake', ['--build', folder], { env, progress: true, quiet: !fresh });
  });
  return folder;
}
