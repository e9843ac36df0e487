// The documentation as web pages: the README, and all that can be reached from it by links.
import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { Marked } from 'marked';
import { gfmHeadingId } from 'marked-gfm-heading-id';
import { root } from './shell.mjs';

/** @param {string} path */
const isImage = (path) => /\.(png|svg)$/.test(path);

/** @param {string} path */
const isFolder = (path) => statSync(join(root, path)).isDirectory();

/**
 * A folder is shown by its README, if it has one.
 * @param {string} path
 */
function shownFor(path) {
  const readme = posix.join(path, 'README.md');
  return existsSync(join(root, readme)) ? readme : path;
}

/** @param {string} path */
function pageOf(path) {
  if (isImage(path)) return path;
  if (isFolder(path)) return posix.join(path, 'index.html');
  return `${path.replace(/README\.md$/, 'index').replace(/\.md$/, '')}.html`;
}

/**
 * A folder becomes a list of its files, and a file of code a block.
 * @param {string} path
 */
function markdownOf(path) {
  if (isFolder(path)) {
    const files = readdirSync(join(root, path)).filter(
      (name) => !/^\.|^build$|^node_modules$|^__/.test(name),
    );
    return [`# ${path}`, ...files.map((name) => `- [${name}](${name})`)].join('\n');
  }
  const text = readFileSync(join(root, path), 'utf8');
  return path.endsWith('.md') ? text : `# ${path}\n\n~~~~~~\n${text}~~~~~~`;
}

/**
 * @param {string} page
 * @param {string} body
 */
function framed(page, body) {
  const up = '../'.repeat(page.split('/').length);
  const title = /<h1.*?>(.*)<\/h1>/.exec(body)?.[1].replace(/<.*?>/g, '');
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title>
<link rel="icon" href="${up}icon.svg">
<link rel="stylesheet" href="${up}style.css">
<nav class="tabs"><a href="${up}index.html">Demo</a><a href="${up}manual/index.html">Documentation</a></nav>
<main class="manual">
${body}</main>
</html>
`;
}

/** @param {string} site the pages go into its folder `manual` */
export function addManual(site) {
  const paths = new Set(['README.md']);
  for (const path of paths) {
    const page = pageOf(path);
    const target = join(site, 'manual', page);
    mkdirSync(dirname(target), { recursive: true });
    if (isImage(path)) {
      cpSync(join(root, path), target);
      continue;
    }
    const folder = posix.dirname(page);
    const marked = new Marked(gfmHeadingId(), {
      walkTokens(token) {
        if ((token.type !== 'link' && token.type !== 'image') || /^(#|\w+:)/.test(token.href))
          return;
        const [relative, anchor] = token.href.split(/(?=#)/);
        const linked = shownFor(posix.join(folder, relative, '.'));
        paths.add(linked);
        token.href = posix.relative(folder, pageOf(linked)) + (anchor ?? '');
      },
    });
    writeFileSync(target, framed(page, marked.parse(markdownOf(path), { async: false })));
  }
}
