// The headline figures as an SVG chart.
import { quotient } from './report.mjs';

/**
 * Bars of how many times longer the others take, on a logarithmic scale.
 * @param {import('./report.mjs').Outcome[]} rows
 */
export function chart(rows) {
  const [left, top, band, decade] = [80, 64, 38, 220];
  const bottom = top + band * rows.length;
  /** @param {number} factor */
  const x = (factor) => Math.round(left + decade * Math.log10(Math.max(factor, 1)));
  /** @type {{ label: string, colour: string, of: import('./report.mjs').Ratio }[]} */
  const series = [
    { label: 'the call, which allocates too', colour: '#e0913d', of: ['best', 'call'] },
    { label: 'plan.run, which reuses its result', colour: '#3b6fd4', of: ['best', 'plan'] },
  ];
  const shapes = [
    `<text x="${left}" y="22" font-weight="600">Times the speed of the fastest of four ML runtimes, in Chromium</text>`,
    ...series.map(
      ({ label, colour }, i) =>
        `<rect x="${left + 220 * i}" y="34" width="12" height="12" fill="${colour}"/><text x="${left + 220 * i + 18}" y="45">${label}</text>`,
    ),
    ...[1, 3, 10, 30, 100, 300].map(
      (factor) =>
        `<path d="M${x(factor)} ${top - 6}V${bottom}" stroke="#ddd"/><text x="${x(factor)}" y="${bottom + 16}" text-anchor="middle">${factor}×</text>`,
    ),
    ...rows.flatMap(({ name, times }, row) => [
      `<text x="${left - 8}" y="${top + band * row + 19}" text-anchor="end">${name}</text>`,
      ...series.map(({ colour, of }, i) => {
        const factor = quotient(times, of);
        const [y, end] = [top + band * row + 15 * i, x(factor)];
        return `<rect x="${left}" y="${y}" width="${end - left}" height="13" fill="${colour}"/><text x="${end + 5}" y="${y + 11}" font-size="11">${factor.toFixed(1)}×</text>`;
      }),
    ]),
  ];
  const frame = `xmlns="http://www.w3.org/2000/svg" viewBox="0 0 700 ${bottom + 28}" width="700" font-family="sans-serif" font-size="13" fill="#222"`;
  return `<svg ${frame}>\n<title>Speed of wasm-gather</title>\n<rect width="100%" height="100%" fill="#fff"/>\n${shapes.join('\n')}\n</svg>\n`;
}
