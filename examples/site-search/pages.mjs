// Finds a site's pages, and reads their passages. Markdown and text first become HTML.
import { isUtf8 } from 'node:buffer';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { decodeBuffer } from 'encoding-sniffer';
import { Marked } from 'marked';
import { gfmHeadingId } from 'marked-gfm-heading-id';
import { globSync } from 'tinyglobby';
import { parse as parseYaml } from 'yaml';
import { passagesOf } from './passages.mjs';

/** @typedef {import('./passages.mjs').Passage & { file: string }} SitePassage */

const HTML = /\.html?$/i;
const NOT_PAGES = [
  '**/node_modules',
  '**/404.html',
  '**/{robots,llms,llms-full,*.license}.txt',
  // Sphinx writes these.
  '**/_sources',
  '**/genindex*.html',
];
const FRONT_MATTER = /^(---|\+\+\+) *\n(.*?\n)??\1 *(?:\n|$)/s;

const markdown = new Marked(gfmHeadingId());

/**
 * Gives paths from `site`, without hidden files, and without the source that lies beside an HTML page.
 * @param {string} site
 * @param {string[]} excluded
 */
function findPages(site, excluded) {
  const options = { cwd: site, ignore: [...NOT_PAGES, ...excluded], caseSensitiveMatch: false };
  const files = new Set(globSync('**/*.{html,htm,md,markdown,txt}', options).sort());
  return [...files].filter((file) => HTML.test(file) || !files.has(file.replace(/\w+$/, 'html')));
}

/**
 * Follows a byte order mark, or else the charset that HTML declares, or else takes UTF-8.
 * @param {string} path
 */
function readText(path) {
  const bytes = readFileSync(path);
  const text = decodeBuffer(bytes, {
    defaultEncoding: 'utf-8',
    maxBytes: HTML.test(path) ? 1024 : 3,
  });
  if (text.includes('\0') || (text.includes('\ufffd') && !isUtf8(bytes))) {
    throw new Error('its encoding is not known; save it as UTF-8');
  }
  return text.replace(/\r\n?/g, '\n');
}

/** @param {string} path */
function readPage(path) {
  const text = readText(path);
  if (HTML.test(path)) return passagesOf(text);
  if (/\.txt$/i.test(path)) {
    return passagesOf(
      text
        .replaceAll('&', '&amp;')
        .replaceAll('<', '&lt;')
        .replace(/\n\s*\n/g, '<p>'),
    );
  }
  const [frontMatter = '', fence, fields = ''] = FRONT_MATTER.exec(text) ?? [];
  const { title, draft } = (fence === '---' && parseYaml(fields, { logLevel: 'error' })) || {};
  if (draft === true) return [];
  const html = markdown.parse(text.slice(frontMatter.length), { async: false });
  return passagesOf(html, title?.toString());
}

/**
 * @param {string} site
 * @param {string[]} [excluded] globs of files and folders
 * @returns {SitePassage[]}
 */
export function readSite(site, excluded = []) {
  return findPages(site, excluded).flatMap((file) => {
    try {
      return readPage(join(site, file)).map((passage) => ({ file, ...passage }));
    } catch (cause) {
      throw new Error(`cannot index ${file}: ${Object(cause).message} (or use --exclude)`, {
        cause,
      });
    }
  });
}
