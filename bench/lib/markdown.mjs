// Figures and tables as the docs hold them.

/** @param {number} value */
export const time = (value) => String(Number(value.toPrecision(value < 100 ? 2 : 3)));

/** @param {number} value */
export const ratio = (value) => `${value.toFixed(value < 2 ? 2 : 1)}×`;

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
