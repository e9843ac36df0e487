// Builds web-demo/ into build/demo, and serves that on this machine.
//
//   npm run demo [-- --port N | --build-only]
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { die, root } from './lib/shell.mjs';
import { buildSite } from './lib/site.mjs';

const USAGE = 'usage: npm run demo [-- --port N | --build-only]';
const DEFAULT_PORT = 8642;
const site = join(root, 'build', 'demo');

function readFlags() {
  try {
    return parseArgs({ options: { port: { type: 'string' }, 'build-only': { type: 'boolean' } } })
      .values;
  } catch (error) {
    return die(`${Object(error).message}\n${USAGE}`);
  }
}

/** @param {number | undefined} port by default the usual one, or any other if that is taken */
async function serveSite(port) {
  const { serve } = await import('./lib/serve.mjs');
  const { origin } = await serve(site, { port: port ?? DEFAULT_PORT }).catch((error) =>
    port === undefined ? serve(site) : die(`cannot serve on port ${port}: ${error.message}`),
  );
  console.log(`The demo is at ${origin}/ until you press Ctrl-C.`);
}

const flags = readFlags();
if (!/^\d+$/.test(flags.port ?? '0')) die(`--port takes a number, not "${flags.port}"\n${USAGE}`);
await buildSite(site);
if (flags['build-only']) console.log(`The demo's static files are in ${site}`);
else await serveSite(flags.port === undefined ? undefined : Number(flags.port));
