// One workload, every contender. Each contest gets a fresh page or process.
import { init, type Tensor } from 'wasm-gather';
import { FURTHER, HEADLINE, idSets, type Workload } from '../../workloads/gathers.js';
import { type Run, race } from '../../workloads/measure.js';
import { ownContenders } from '../../workloads/own-contenders.js';
import { DECODING, QUANTISED_BAGS } from '../../workloads/quantised.js';
import { setUpPeer } from '../peers/job.js';

const TIMING = { rounds: 11, turnMilliseconds: 11 };

export const WORKLOADS = {
  headline: HEADLINE,
  further: FURTHER,
  decoding: DECODING,
  bags: QUANTISED_BAGS,
};

/** A module that exports its memory and `copy(to, from, bytes)`, which is one `memory.copy`. */
const COPIER = Uint8Array.from(
  [
    [0, 97, 115, 109, 1, 0, 0, 0],
    [1, 7, 1, 0x60, 3, 0x7f, 0x7f, 0x7f, 0], // types
    [3, 2, 1, 0], // functions
    [5, 3, 1, 0, 0], // memories
    [7, 9, 2, 1, 0x6d, 2, 0, 1, 0x63, 0, 0], // exports m and c
    [10, 14, 1, 12, 0, 0x20, 0, 0x20, 1, 0x20, 2, 0xfc, 10, 0, 0, 0x0b], // code
  ].flat(),
);

/**
 * `limit` copies the result's size from one place, which stays cached. `streamed` does so from a
 * new place in the table each time, and so waits for memory as a gather must.
 */
async function limits(table: Tensor, bytes: number): Promise<Record<string, Run>> {
  const { instance } = await WebAssembly.instantiate(COPIER);
  const { m, c: copy } = instance.exports as {
    m: WebAssembly.Memory;
    c(to: number, from: number, bytes: number): void;
  };
  const places = Math.max(1, Math.floor(table.data.byteLength / bytes));
  m.grow(Math.ceil(((places + 1) * bytes) / 65536));
  const result = new Uint8Array(m.buffer).fill(1).subarray(0, bytes);
  let place = 0;
  const from =
    (next: () => number): Run =>
    () => {
      copy(0, bytes * (1 + next()), bytes);
      return result;
    };
  // A large prime step visits every place, in an order that no prefetcher follows.
  return { limit: from(() => 0), streamed: from(() => (place = (place + 1_000_003) % places)) };
}

const named = (name: string): Workload =>
  Object.values(WORKLOADS)
    .flat()
    .find((each) => each.name === name) as Workload;

/** The median microseconds a call of each contender. The runtimes join the headline workloads. */
export async function contest(
  name: string,
  assets: string,
  withoutSimd: BufferSource,
): Promise<Record<string, number>> {
  const workload = named(name);
  const table = workload.table();
  const sets = idSets(workload);
  const wg = await init();
  const { check, resultBytes, loop, allocatingLoop, ...own } = ownContenders(wg, workload, table);

  const contenders: Record<string, Run> = { loop, allocatingLoop };
  const enter = async (runs: Record<string, Run>): Promise<void> => {
    for (const [contender, run] of Object.entries(runs)) {
      await check(contender, run, sets[0]);
      contenders[contender] = run;
    }
  };
  if (HEADLINE.includes(workload) || FURTHER.includes(workload)) {
    await enter(own);
    Object.assign(contenders, await limits(table, resultBytes));
  } else {
    await enter({ plan: own.plan, call: own.call });
  }
  if (HEADLINE.includes(workload)) {
    // jax-js runs before onnxruntime-web loads, whose global Worker would turn its threads on.
    for (const [peerName, peer] of Object.entries(await import('../peers/all.js'))) {
      await enter({ [peerName]: await setUpPeer(peer, workload, table, assets) });
    }
    const { onnxruntimeReusing } = await import('../peers/onnxruntime.js');
    contenders.onnxruntimeReusing = await setUpPeer(onnxruntimeReusing, workload, table, assets);
  }
  const times = await race(contenders, sets, TIMING);

  // This race comes last, since an engine calls wasm more slowly from code that has seen two instances.
  const other = await init({ module: await WebAssembly.compile(withoutSimd) });
  const scalar = ownContenders(other, workload, table).plan;
  await check('the build without SIMD', scalar, sets[0]);
  const pair = await race({ plan: own.plan, scalar }, sets, { ...TIMING, rounds: 5 });
  return { ...times, scalar: (times.plan * pair.scalar) / pair.plan };
}
