// The cache of installed tools, which commands that run at once share.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { promisify } from 'node:util';

/** Gives a function that runs a command, which installs a tool and ends its install with `last`. */
function installer(t) {
  const XDG_CACHE_HOME = mkdtempSync(join(tmpdir(), 'wasm-gather-'));
  t.after(() => rmSync(XDG_CACHE_HOME, { recursive: true }));
  return (last) => {
    const script = `
      import { mkdirSync } from 'node:fs';
      import { cached } from '${new URL('../../scripts/lib/cache.mjs', import.meta.url)}';
      process.stdout.write(cached('tool', 'recipe', (folder) => {
        mkdirSync(folder + '/by-' + process.pid, { recursive: true });
        ${last};
      }));`;
    const env = { ...process.env, XDG_CACHE_HOME };
    return promisify(execFile)(process.execPath, ['--input-type=module', '-e', script], { env });
  };
}

test('of several first commands one installs, and the others use what it installed', async (t) => {
  const install = installer(t);
  const pause = 'Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 700)';
  const results = await Promise.all([pause, pause, pause].map(install));
  assert.equal(results.filter(({ stderr }) => stderr.includes('Installing tool')).length, 1);
  assert.equal(new Set(results.map(({ stdout }) => stdout)).size, 1);
});

test('an install that is killed leaves neither its lock nor its files', async (t) => {
  const install = installer(t);
  await assert.rejects(install("process.kill(process.pid, 'SIGKILL')"), { signal: 'SIGKILL' });
  const second = install('');
  assert.deepEqual(readdirSync((await second).stdout).sort(), [
    '.complete',
    `by-${second.child.pid}`,
  ]);
});
