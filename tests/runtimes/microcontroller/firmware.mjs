// Building firmware with Debian's arm-none-eabi-gcc, and running it under QEMU.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFolder } from '../../../scripts/lib/scratch.mjs';
import { root } from '../../../scripts/lib/shell.mjs';
import { debianInstall, systemProgram, toolchainEnv } from '../../../scripts/lib/toolchain.mjs';

const scratch = scratchFolder();
const env = toolchainEnv(['cmake']);
const output = (program, args) =>
  execFileSync(program, args, { env, encoding: 'utf8', stdio: 'pipe' });

const qemu = systemProgram('qemu-system-arm');
const gcc = systemProgram('arm-none-eabi-gcc', 'gcc-arm-none-eabi');
// The compiler's package only recommends the C library.
if (!existsSync(output(gcc, ['-print-file-name=nano.specs']).trim())) {
  debianInstall(['libnewlib-arm-none-eabi']);
}

const STM32F405 = ['-machine', 'netduinoplus2'];
// Its Cortex-M0 has the instructions of the M0+, and faults on any unaligned access. It is given
// the memory that the example's linker script expects.
const NRF51 = [
  ...['-machine', 'microbit'],
  ...['-global', `nrf51-soc.flash-size=${2 ** 20}`, '-global', `nrf51-soc.sram-size=${2 ** 17}`],
];

export const CORES = {
  'M4 with an FPU': {
    flags: '-mcpu=cortex-m4 -mfloat-abi=hard -mfpu=fpv4-sp-d16',
    board: STM32F405,
  },
  M4: { flags: '-mcpu=cortex-m4', board: STM32F405 },
  'M0+': { flags: '-mcpu=cortex-m0plus', board: NRF51 },
};

/** Configures a project with the example's toolchain file. */
export function configure(source, core, settings = []) {
  const { flags, board } = CORES[core];
  const folder = mkdtempSync(join(scratch, 'build-'));
  const toolchain = join(root, 'examples/microcontroller/cortex-m4.cmake');
  const where = ['-S', join(root, source), '-B', folder, '-GNinja', '--toolchain', toolchain];
  output('cmake', [...where, `-DCPU_FLAGS=${flags}`, ...settings]);

  const build = (program) => {
    output('cmake', ['--build', folder, '--target', program]);
    return join(folder, program);
  };
  return {
    folder,
    build,
    symbols: (program) =>
      output('arm-none-eabi-nm', ['--format=just-symbols', build(program)]).split('\n'),
    size(program) {
      const [text, data, bss] = output('arm-none-eabi-size', [build(program)])
        .match(/\d+/g)
        .map(Number);
      return { flash: text + data, ram: data + bss };
    },
    /** Gives what the program prints. */
    run(program) {
      const args = [...board, '-display', 'none', '-semihosting', '-kernel', build(program)];
      const limits = { maxBuffer: 2 ** 26, timeout: 600_000 };
      const { status, stderr } = spawnSync(qemu, args, { encoding: 'utf8', ...limits });
      assert.equal(status, 0, `${program} ended with: ${stderr.slice(-200)}`);
      return stderr;
    },
  };
}
