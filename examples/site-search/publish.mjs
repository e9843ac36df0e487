// Replaces the search's folder whole, or not at all.
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';

const OUR_FILES =
  /^(index\.(html|safetensors)|search-\w+\.js|model-\w{12}(.(config\.json|tokenizer\.packed\.json|model\.safetensors))?|\.DS_Store)$/;

/**
 * Throws if replacing the folder would lose a file of the site's author.
 * @param {string} folder
 */
export function checkReplaceable(folder) {
  const names = existsSync(folder)
    ? readdirSync(folder, { recursive: true, encoding: 'utf8' })
    : [];
  const isSearch = names.includes('index.safetensors');
  const foreign = names.find((name) => !isSearch || !OUR_FILES.test(name));
  if (!foreign) return;
  throw new Error(
    `this script did not make ${join(folder, foreign)}; move it, or name another folder with --out`,
  );
}

/**
 * @param {string} folder
 * @param {Record<string, string | Uint8Array>} files by their paths in it
 */
export function publish(folder, files) {
  checkReplaceable(folder);
  const scratch = mkdtempSync(join(dirname(folder), '.search-'));
  const [draft, old] = [join(scratch, 'new'), join(scratch, 'old')];
  try {
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(join(draft, name)), { recursive: true });
      writeFileSync(join(draft, name), content);
    }
    if (existsSync(folder)) renameSync(folder, old);
    renameSync(draft, folder);
  } finally {
    if (!existsSync(folder) && existsSync(old)) renameSync(old, folder);
    rmSync(scratch, { recursive: true });
  }
}
