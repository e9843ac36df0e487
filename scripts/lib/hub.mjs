// Files of a model on the Hugging Face Hub, downloaded once into the cache.
import { existsSync, mkdirSync, renameSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { cached } from './cache.mjs';

/**
 * @param {string} model
 * @param {string} name
 */
export async function hubFile(model, name) {
  const path = join(cached('model', model, mkdirSync), name);
  if (existsSync(path)) return path;
  const url = `https://huggingface.co/${model}/resolve/main/${name}`;
  const response = await fetch(url);
  if (!response.ok || !response.body) throw new Error(`${url} gave status ${response.status}`);
  const draft = `${path}.${process.pid}`;
  mkdirSync(dirname(path), { recursive: true });
  await writeFile(draft, response.body);
  renameSync(draft, path);
  return path;
}
