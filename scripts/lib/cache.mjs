// The folder that holds installed tools, which every clone and every running command shares.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { closeSync, existsSync, mkdirSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';

const cache = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'wasm-gather');

/** @param {string | Buffer} text */
export const digest = (text) => createHash('sha256').update(text).digest('hex').slice(0, 12);

/**
 * Does some work on a folder while no other command does. The kernel holds the lock, so a command
 * that is killed leaves none behind.
 * @param {string} folder
 * @param {() => void} work
 */
export function locked(folder, work) {
  const path = join(cache, 'locks', digest(folder));
  mkdirSync(dirname(path), { recursive: true });
  const file = openSync(path, 'w');
  /** @param {string[]} flags */
  const flock = (...flags) => spawnSync('flock', [...flags, '0'], { stdio: [file] }).status;
  try {
    if (flock('-n') === 1) {
      console.error(`Waiting for another command that is working on ${folder}`);
      flock();
    }
    work();
  } finally {
    closeSync(file);
  }
}

/**
 * A folder in the cache, filled once for each recipe. One that was left half-filled is made anew.
 * @param {string} name
 * @param {string | Buffer} recipe
 * @param {(folder: string) => void} fill
 */
export function cached(name, recipe, fill) {
  const folder = join(cache, `${name}-${digest(recipe)}`);
  const stamp = join(folder, '.complete');
  if (existsSync(stamp)) return folder;
  locked(folder, () => {
    if (existsSync(stamp)) return;
    console.error(`Installing ${name} into ${folder}`);
    rmSync(folder, { recursive: true, force: true });
    fill(folder);
    writeFileSync(stamp, '');
  });
  return folder;
}
