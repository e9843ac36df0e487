// src/tensor/text.c has only some of printf's conversions, and the compiler accepts them all.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { root } from '../../scripts/lib/shell.mjs';

const SUPPORTED = /%(s|\.\*s|d|zu|lld|llu|%)/g;
const TOKEN = /\/\/.*|\/\*[\s\S]*?\*\/|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\w+|[()]/g;
/** These reach the C library's printf, or, as `__asm__ volatile`, the assembler. */
const NOT_TEXT_C = /^(cli_print|v?(f|sn?)?printf|volatile)$/;

/**
 * The string literals with any other conversion. A format may come through macros and variables, so
 * every literal counts as one, unless it is an argument of one of those.
 */
function unsupportedFormats(source) {
  const tokens = source.match(TOKEN) ?? [];
  const callees = [];
  return tokens.filter((token, i) => {
    if (token === '(') callees.push(tokens[i - 1]);
    if (token === ')') callees.pop();
    const printable = NOT_TEXT_C.test(callees.at(-1));
    return token[0] === '"' && !printable && token.replace(SUPPORTED, '').includes('%');
  });
}

test('the check finds what text.c cannot print, and nothing else', () => {
  const source = `
    #define RANGE "%g"
    WG_REQUIRE(n % 2 || c == '"', WG_BAD_FILE, "\\"%.*s\\" is %lld%%" "%u", n); // "%x"
    cli_print(out, "%.3f %s", (double)n, describe("%5d"));
    wg_text_print(&text, n ? "%zu" : "%" "f");`;
  assert.deepEqual(unsupportedFormats(source), ['"%g"', '"%u"', '"%5d"', '"%"']);
});

test('every format in src has only conversions that text.c can print', () => {
  const folder = join(root, 'src');
  const files = readdirSync(folder, { recursive: true }).filter((name) =>
    /\.(c|h|def)$/.test(name),
  );
  assert.ok(files.includes('tensor/error.c'));
  const found = files.flatMap((name) =>
    unsupportedFormats(readFileSync(join(folder, name), 'utf8')).map((text) => `${name}: ${text}`),
  );
  assert.deepEqual(found, []);
});
