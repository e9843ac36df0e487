// A process of its own, so that the client does not share a thread with the server.
import { lookups } from './scenarios.mjs';

const { init } = await import(new URL('../../dist/index.node.js', import.meta.url).href);
const [wg, origin] = [await init(), process.argv[2]];
console.log(JSON.stringify([await lookups(wg, origin, true), await lookups(wg, origin, false)]));
