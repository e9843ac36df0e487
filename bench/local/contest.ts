// Tables that are not resident, each beside the least that its work could take.
import { closeSync, openSync, readSync, writeFileSync } from 'node:fs';
import { init, type Tensor, type WasmGather } from 'wasm-gather';
import { integerTable } from '../../workloads/data.js';
import { randomIdSets } from '../../workloads/gathers.js';
import { checkResult, type Run, race, type Timed } from '../../workloads/measure.js';
import { QUERIES, QUERY_SETS } from '../../workloads/search/own-contenders.js';
import { rowsOf, vectors } from '../../workloads/search/vectors.js';

const TIMING = { rounds: 11, turnMilliseconds: 20 };
const ROWS = 100_000;
const PLAIN_ROWS = 1_000_000;

export interface Outcome {
  work: string;
  beside: string;
  /** Both are in microseconds. */
  own: number;
  baseline: number;
}

/** The baseline is the time of `reference`, whose result `own` must give, plus that of any `read`. */
async function compare(
  work: string,
  beside: string,
  contenders: { own: Run; reference: Run; read?: Timed },
  sets: Int32Array[],
): Promise<Outcome> {
  checkResult(work, await contenders.own(sets[0]), await contenders.reference(sets[0]), 0);
  const { own, reference, read = 0 } = await race(contenders, sets, TIMING);
  return { work, beside, own, baseline: reference + read };
}

async function atPath(wg: WasmGather, table: Tensor, path: string): Promise<Outcome[]> {
  const bytes = wg.save(table, { format: 'safetensors' });
  writeFileSync(path, bytes);
  const descriptor = openSync(path, 'r');
  const file = await wg.open(path);
  const resident = wg.tensor(table);
  const outcomes = [];

  // A bare read of quantised rows would have to find their scales too.
  if (!table.quant) {
    const rowBytes = table.data.byteLength / ROWS;
    const start = bytes.length - table.data.byteLength;
    const lookups = {
      own: async (ids: Int32Array) => (await file.embeddingLookup(undefined, ids)).data,
      reference: (ids: Int32Array) => wg.embeddingLookup(resident, ids).data,
      read(ids: Int32Array) {
        for (let i = 0; i < ids.length; i++)
          readSync(descriptor, bytes, i * rowBytes, rowBytes, start + ids[i] * rowBytes);
      },
    };
    const beside = 'bare reads and a resident lookup';
    outcomes.push(
      await compare(
        `512 rows of ${table.dtype} at a path`,
        beside,
        lookups,
        randomIdSets(512, 512, ROWS),
      ),
    );
  }

  const queries = rowsOf(QUERIES);
  const searches = {
    own: async ([i]: Int32Array) => (await file.nearest(undefined, queries[i])).ids.data,
    reference: ([i]: Int32Array) => wg.nearest(resident, queries[i]).ids.data,
    read: () => readSync(descriptor, bytes, 0, bytes.length, 0),
  };
  const beside = 'a bare read and a resident search';
  outcomes.push(
    await compare(`\`file.nearest\` on ${table.dtype} at a path`, beside, searches, QUERY_SETS),
  );

  resident.dispose();
  await file.close();
  closeSync(descriptor);
  return outcomes;
}

function scalesInArray(wg: WasmGather): Promise<Outcome> {
  const typed = integerTable('int8', [PLAIN_ROWS, 64]);
  const scale = Array.from(typed.quant?.scale as Float32Array);
  const untyped = { ...typed, quant: { axis: 0, scale: scale as never } };
  return compare(
    'one plain row, with scales in an Array',
    'the same with a Float32Array',
    {
      own: (ids) => wg.embeddingLookup(untyped, ids).data,
      reference: (ids) => wg.embeddingLookup(typed, ids).data,
    },
    randomIdSets(4096, 1, PLAIN_ROWS),
  );
}

/** It writes each table to `path` in turn. */
export async function contest(path: string): Promise<Outcome[]> {
  const wg = await init();
  const source = vectors(ROWS);
  return [
    ...(await atPath(wg, source, path)),
    ...(await atPath(wg, wg.quantize(source, { dtype: 'int8' }), path)),
    await scalesInArray(wg),
  ];
}
