// Figures and tables as the docs hold them.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from '../../scripts/lib/shell.mjs';

/** @param {number} value */
export const time = (value) => String(Number(value.toPrecision(value < 100 ? 2 : 3)));

/** @param {number} value */
export const ratio = (value) => `${value.toFixed(value < 2 ? 2 : 1)}×`;

/** @param {number[]} ratios one for each host */
export const joined = (ratios) => ratios.map(ratio).join(' / ');

/**
 * The first row's keys are the headings. Columns of figures are aligned to the right.
 * @param {Record<string, string>[]} rows
 */
export function table(rows) {
  const columns = Object.keys(rows[0]).map((heading) => {
    const cells = rows.map((row) => row[heading] ?? '');
    const width = Math.max(4, heading.length, ...cells.map((cell) => cell.length));
    const figures = cells.every((cell) => /^[\d.,× /]*$/.test(cell));
    const rule = figures ? ':'.padStart(width, '-') : '-'.repeat(width);
    return [heading, rule, ...cells].map((cell) =>
      figures ? cell.padStart(width) : cell.padEnd(width),
    );
  });
  return columns[0]
    .map((_, i) => `| ${columns.map((column) => column[i]).join(' | ')} |`)
    .join('\n');
}

/**
 * Each text replaces what stands between `<!-- NAME -->` and `<!-- end -->`.
 * @param {string} page from the project's root
 * @param {Record<string, string>} texts by name
 */
export function writePage(page, texts) {
  const marked = /<!-- ([\w-]+) -->.*?<!-- end -->/gs;
  const text = readFileSync(join(root, page), 'utf8').replace(marked, (old, name) =>
    name in texts ? `<!-- ${name} -->\n\n${texts[name]}\n\n<!-- end -->` : old,
  );
  writeFileSync(join(root, page), text);
}
