// Lookups in a remote table, over a loopback link with a delay, in Chromium and Node.
//
//   npm run bench -- remote
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { launchChromium } from '../../scripts/lib/chromium.mjs';
import { scratchFolder } from '../../scripts/lib/scratch.mjs';
import { root } from '../../scripts/lib/shell.mjs';
import { table } from '../lib/markdown.mjs';
import { ROWS, WIDTH } from './scenarios.mjs';
import { DELAY_MS, SLOW_BYTES_PER_MS, startServer } from './server.mjs';

/** @typedef {Record<string, import('./scenarios.mjs').Figures>} Results */
/** @typedef {[host: string, counted: Results, timed: Results]} Measured */

/** @param {string} origin @returns {Promise<Measured>} */
async function inChromium(origin) {
  const browser = await launchChromium();
  try {
    const page = await browser.newPage({ ignoreHTTPSErrors: true });
    /** Each call loads the page anew. @param {'lookups' | 'visit'} name @param {boolean} lockstep @returns {Promise<any>} */
    const inPage = async (name, lockstep) => {
      await page.goto(origin);
      return page.evaluate(`(async () => {
        const wg = await (await import('/index.js')).init();
        return (await import('/scenarios.mjs')).${name}(wg, location.origin, ${lockstep});
      })()`);
    };
    /** @param {boolean} lockstep @returns {Promise<Results>} */
    const all = async (lockstep) => ({
      ...(await inPage('lookups', lockstep)),
      'open and 10 rows, with `cache`': await inPage('visit', lockstep),
      'the same after a reload': await inPage('visit', lockstep),
    });
    return [`Chromium ${browser.version()}`, await all(true), await all(false)];
  } finally {
    await browser.close();
  }
}

/** @param {string} origin @param {string} cert @returns {Promise<Measured>} */
async function inNode(origin, cert) {
  const script = join(root, 'bench/remote/in-node.mjs');
  const env = { ...process.env, NODE_EXTRA_CA_CERTS: cert };
  const { stdout } = await promisify(execFile)(process.execPath, [script, origin], { env });
  return [
    `Node ${process.versions.node}`,
    .../** @type {[Results, Results]} */ (JSON.parse(stdout)),
  ];
}

/** @param {Measured} measured */
function print([host, counted, timed]) {
  console.log(`\n${host}, over HTTP/${Object.values(counted)[0].protocol}:\n`);
  const figure = (/** @type {number=} */ value) => value?.toLocaleString('en') ?? '';
  const rows = Object.entries(timed).map(([work, { requests, bytes, ms }]) => ({
    work,
    requests: figure(requests),
    'round trips': figure(counted[work]?.roundTrips),
    bytes: figure(bytes),
    ms: figure(Math.round(ms)),
  }));
  console.log(table(rows));
}

const { origin, cert } = await startServer(scratchFolder());
console.log(
  `A float32 [${ROWS}, ${WIDTH}] table on a loopback server that answers after ${DELAY_MS} ms. ` +
    `During the load, the link carries ${SLOW_BYTES_PER_MS / 1000} MB/s.`,
);
print(await inChromium(origin));
print(await inNode(origin, cert));
process.exit();
