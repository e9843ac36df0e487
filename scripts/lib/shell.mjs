// Running other programs, from the project's root.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('../..', import.meta.url));

/**
 * Ends the script with a message.
 * @param {string} message
 * @returns {never}
 */
export function die(message) {
  console.error(message);
  process.exit(1);
}

/**
 * Runs a program, and ends the script if it fails. A quiet program is heard only then. One that
 * only reports progress prints to standard error, apart from the script's own output.
 * @param {string} program
 * @param {string[]} args
 * @param {{ env?: NodeJS.ProcessEnv, cwd?: string, quiet?: boolean, progress?: boolean }} [options]
 */
export function run(program, args, { env, cwd = root, quiet, progress } = {}) {
  /** @type {import('node:child_process').StdioOptions} */
  const stdio = quiet ? 'pipe' : ['inherit', progress ? 2 : 1, 2];
  const done = spawnSync(program, args, { cwd, env, stdio, encoding: 'utf8', maxBuffer: 2 ** 28 });
  if (done.status === 0) return;
  const output = `${done.stdout ?? ''}${done.stderr ?? ''}`;
  die(
    `${output}${program} failed: ${done.error?.message ?? done.signal ?? `status ${done.status}`}`,
  );
}

/**
 * The path of a program, if it is on the search path.
 * @param {string} program
 * @returns {string | undefined}
 */
export function which(program, path = process.env.PATH ?? '') {
  return path
    .split(delimiter)
    .map((folder) => join(folder, program))
    .find(existsSync);
}

/**
 * The path of a program that npm installed for the project.
 * @param {string} program
 */
export const npmBin = (program) => join(root, 'node_modules', '.bin', program);
