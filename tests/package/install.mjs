// The package as a user gets it: packed, and installed in a project outside the checkout.
import { execFile } from 'node:child_process';
import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { scratchFolder } from '../../scripts/lib/scratch.mjs';
import { root } from '../../scripts/lib/shell.mjs';

/** Without the settings that `npm test` hands down, a nested npm is as a user's. */
const userEnv = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^(npm_|NODE_TEST_)/.test(name)),
);

/** What a program prints. If it fails, so does this, with all that it said. */
export async function output(cwd, program, args, env = {}) {
  try {
    return (await promisify(execFile)(program, args, { cwd, env: { ...userEnv, ...env } })).stdout;
  } catch (error) {
    throw new Error(`${error.message}\n${error.stdout}`);
  }
}

/** Packs dist/ as it is. */
export async function pack() {
  const folder = scratchFolder();
  const args = ['pack', '--json', '--ignore-scripts', '--pack-destination', folder];
  const [{ filename, files }] = JSON.parse(await output(root, 'npm', args));
  return { tarball: join(folder, filename), files: files.map(({ path }) => path) };
}

/** A new project that has installed `spec`, and holds tests/package/app and the files it reads. */
export async function projectWith(spec, npmFlags = ['--offline']) {
  const project = scratchFolder();
  writeFileSync(join(project, 'package.json'), '{ "private": true, "type": "module" }');
  await output(project, 'npm', ['install', '--no-audit', '--no-fund', ...npmFlags, spec]);
  cpSync(join(root, 'tests/package/app'), project, { recursive: true });
  cpSync(join(root, 'tests/fixtures/files'), join(project, 'files'), { recursive: true });
  cpSync(join(root, 'sample'), join(project, 'files/sample'), { recursive: true });
  return project;
}

/** Gives a project a copy of a package that has been installed for `from`. */
export function addPackage(project, name, from = root) {
  const path = join('node_modules', name);
  cpSync(join(from, path), join(project, path), { recursive: true });
}
