// Vectors in JSON: a list of rows, a row on each line, or the reply of an embeddings API.
import type { WasmGather } from 'wasm-gather';
import { linesOf, readText } from '../common/text.js';

export const JSON_EXTENSIONS = ['.json', '.jsonl'];

export const isJson = ({ name }: File): boolean => /\.(jsonl?|ndjson)$/i.test(name);

/** Each line is a value if the first is, and otherwise the whole text is one. */
function parseValues(text: string): unknown[] {
  const values: unknown[] = [];
  for (const [index, line] of linesOf(text).entries()) {
    try {
      if (line.trim()) values.push(JSON.parse(line));
    } catch {
      if (values.length === 0) break;
      throw new Error(`line ${index + 1} is not JSON`);
    }
  }
  return values.length > 0 ? values : [JSON.parse(text)];
}

function rowsIn(value: unknown): number[][] {
  const { data, embeddings, embedding } = Object(value);
  const list = data ?? embeddings ?? embedding ?? value;
  if (!Array.isArray(list))
    throw new Error('its rows must be lists of numbers, alone or under “embedding”');
  return typeof list[0] === 'object' ? list.flatMap(rowsIn) : [list];
}

/** A .safetensors of the same name, which the rest of the page can read like any other. */
export async function convertRows(wg: WasmGather, file: File): Promise<File> {
  const rows = parseValues(await readText(file)).flatMap(rowsIn);
  return new File([wg.save({ rows })], file.name);
}
