// Builds tests/c under AddressSanitizer and UBSan, and runs each program.
import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { cmakeBuild } from '../../scripts/lib/cmake.mjs';

const built = join(cmakeBuild('sanitize'), 'tests', 'c');
const sources = readdirSync(new URL('.', import.meta.url)).filter((name) => /_test\.c$/.test(name));

for (const source of sources) {
  test(`${source} passes under the sanitizers`, () => {
    execFileSync(process.execPath, [join(built, source.replace(/c$/, 'cjs'))], { stdio: 'pipe' });
  });
}
