// Builds a preset of CMakePresets.json, after installing the compiler that its `vendor` field names.
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { locked } from './cache.mjs';
import { root, run, which } from './shell.mjs';
import { toolchainEnv, wasiCompiler } from './toolchain.mjs';

/**
 * @typedef {object} Preset
 * @property {string} name
 * @property {{ 'wasm-gather': { compiler: import('./toolchain.mjs').ToolName } }} vendor
 */

/** @type {Preset[]} */
const presets = JSON.parse(readFileSync(join(root, 'CMakePresets.json'), 'utf8')).configurePresets;

/** A machine without zig builds the command with another compiler. */
export function wasiFlags() {
  const { compiler, sysroot } = wasiCompiler();
  return [`-DWG_WASI_CC=${compiler}`, ...(sysroot ? [`-DCMAKE_SYSROOT=${sysroot}`] : [])];
}

/**
 * Brings a preset's build up to date, and returns its folder.
 * @param {string} name
 */
export function cmakeBuild(name) {
  const [preset] = presets.filter((one) => one.name === name);
  const { compiler } = preset.vendor['wasm-gather'];
  const flags = compiler === 'zig' ? wasiFlags() : [];
  const env = toolchainEnv(['cmake', compiler]);
  const folder = join(root, 'build', name);
  // CMake never changes the compiler of a folder that it has configured, nor rereads its preset.
  const tools = ['cmake', 'emcc', 'clang'].map((tool) => which(tool, env.PATH));
  const setting = JSON.stringify({ tools, flags, presets });
  const stamp = join(folder, '.configured');
  locked(folder, () => {
    const fresh = !existsSync(stamp) || readFileSync(stamp, 'utf8') !== setting;
    if (fresh) {
      console.error(`Compiling into ${folder}. A new compiler first builds its own C library.`);
      rmSync(folder, { recursive: true, force: true });
      run('cmake', ['--preset', name, ...flags], { env, quiet: true });
      writeFileSync(stamp, setting);
    }
    run('cmake', ['--build', '--preset', name], { env, progress: true, quiet: !fresh });
  });
  return folder;
}
