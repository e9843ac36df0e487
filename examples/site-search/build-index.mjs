// Indexes the pages under SITE with the static embedding model in the folder MODEL, and writes a page
// that searches them into SITE/search.
import { readFileSync, statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { build } from 'esbuild';
import { init } from 'wasm-gather';
import { loadStaticEmbedding } from 'wasm-gather/static-embedding';
import { unpacking } from './packed-tokenizer.mjs';
import { readSite } from './pages.mjs';
import { textToEncode } from './passages.mjs';
import { checkReplaceable, publish } from './publish.mjs';
import { shrinkModel } from './shrink-model.mjs';

const USAGE =
  'usage: node build-index.mjs SITE MODEL [--exclude GLOB]... [--dimensions N] [--effort X] [--out NAME]';
const PAGE = fileURLToPath(new URL('page', import.meta.url));

function readArguments() {
  const { positionals, values } = parseArgs({
    allowPositionals: true,
    options: {
      exclude: { type: 'string', multiple: true, default: [] },
      dimensions: { type: 'string', default: '256' },
      effort: { type: 'string', default: '1' },
      out: { type: 'string', default: 'search' },
      help: { type: 'boolean' },
    },
  });
  const { exclude, out } = values;
  const [dimensions, effort] = [Number(values.dimensions), Number(values.effort)];
  if (values.help || positionals.length !== 2) throw new Error(USAGE);
  const [site, model] = positionals.map((path) => resolve(path));
  if (!statSync(site, { throwIfNoEntry: false })?.isDirectory())
    throw new Error(`${site} is not a folder`);
  if (!(dimensions >= 1 && Number.isInteger(dimensions)))
    throw new Error('--dimensions must be a count');
  if (!(effort > 0)) throw new Error('--effort must be a number above 0');
  if (!/^[^./\\][^/\\]*$/.test(out)) throw new Error('--out must be a name, such as find');
  return { site, model, exclude, dimensions, effort, out: join(site, out) };
}

/**
 * Each file that a browser caches is named after its content, so none can be out of date.
 * @param {string} modelName
 */
async function pageFiles(modelName) {
  const { outputFiles } = await build({
    entryPoints: [join(PAGE, 'main.ts')],
    entryNames: 'search-[hash]',
    outdir: '.',
    write: false,
    bundle: true,
    minify: true,
    format: 'esm',
  });
  const script = basename(outputFiles[0].path);
  const html = readFileSync(join(PAGE, 'index.html'), 'utf8');
  return {
    'index.html': html.replaceAll('%SCRIPT%', script).replaceAll('%MODEL%', modelName),
    [script]: outputFiles[0].contents,
  };
}

/** @param {string} message */
function report(message) {
  // A file's name may hold a terminal's control characters.
  console.error(message.replace(/(?!\n)\p{Cc}/gu, encodeURIComponent));
}

async function main() {
  const { site, model, exclude, dimensions, effort, out } = readArguments();
  checkReplaceable(out);
  const wg = await init();
  const { name, files } = await shrinkModel(wg, model, dimensions);

  report(`Reading ${site}`);
  const passages = readSite(site, exclude);
  const pages = new Set(passages.map(({ file }) => file)).size;
  if (pages === 0) throw new Error(`${site} has no text to index in HTML, Markdown or .txt files`);

  report(`Indexing ${passages.length} passages of ${pages} pages`);
  // The passages are encoded by the very model that will encode the queries.
  const fetch = unpacking(async (url) => new Response(files[basename(url)]));
  const encoder = await loadStaticEmbedding(wg, 'memory://model/', { fetch });
  const index = await wg.buildIndex(encoder.encode(passages.map(textToEncode)), {
    records: passages.map((passage) => JSON.stringify(passage)),
    metadata: { model: name, effort: String(effort) },
  });

  publish(out, {
    ...(await pageFiles(name)),
    ...Object.fromEntries(Object.entries(files).map(([file, bytes]) => [`${name}/${file}`, bytes])),
    'index.safetensors': index,
  });
  report(`Wrote ${out}`);
}

await main().catch((error) => {
  report(error.message);
  process.exitCode = 1;
});
