// A file's text.
import { formatBytes } from './format.js';

const MAX_BYTES = 200e6;

export const linesOf = (text: string): string[] => text.split(/\r\n?|\n/);

/** Unlike `file.text()`, a FileReader follows the byte order mark of UTF-16. */
export async function readText(file: File): Promise<string> {
  if (file.size > MAX_BYTES) throw new Error(`it is over this page’s ${formatBytes(MAX_BYTES)}`);
  const reader = new FileReader();
  await new Promise((resolve) => {
    reader.onloadend = resolve;
    reader.readAsText(file);
  });
  if (reader.error) throw reader.error;
  const text = reader.result as string;
  const bad = text.search(/[\0\uFFFD]/);
  if (bad < 0) return text;
  throw new Error(`line ${linesOf(text.slice(0, bad)).length} is not UTF-8, or has a “\uFFFD”`);
}
