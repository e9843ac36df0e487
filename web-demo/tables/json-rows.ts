// Vectors as an embeddings API or a script gives them: a JSON array of rows, or a row on each line.
import type { WasmGather } from 'wasm-gather';
import { linesOf, readText } from '../common/text.js';

export const JSON_EXTENSIONS = ['.json', '.jsonl'];

export const isJson = ({ name }: File): boolean => /\.(jsonl?|ndjson)$/i.test(name);

function parseLine(line: string, index: number): unknown {
  try {
    return JSON.parse(line);
  } catch {
    throw new Error(`line ${index + 1} is not JSON`);
  }
}

function parseRows(text: string): unknown[] {
  if (/^\s*\[\s*\[/.test(text)) return JSON.parse(text);
  if (!/^\s*\[/.test(text))
    throw new Error('JSON must be a list of rows, or a list of numbers on each line');
  return linesOf(text).flatMap((line, i) => (line.trim() ? [parseLine(line, i)] : []));
}

/** A .safetensors of the same name, which the rest of the page can read like any other. */
export async function convertRows(wg: WasmGather, file: File): Promise<File> {
  const rows = parseRows(await readText(file)) as number[][];
  return new File([wg.save({ rows })], file.name);
}
