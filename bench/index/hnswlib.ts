// hnswlib-wasm on a graph that is already built.
// Chromium's own IndexedDB never finishes storing a graph of this size.
import 'fake-indexeddb/auto';
// @ts-expect-error its declarations do not resolve under NodeNext
import { IDBFS_STORE_NAME, loadHnswlib, syncFileSystem } from 'hnswlib-wasm/dist/hnswlib.js';
import { K } from './recall.mjs';

const FOLDER = '/hnswlib-index';
const REGULAR_FILE = 0o100644;

const result = <T>(request: IDBRequest<T>) =>
  new Promise<T>((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

/** The package reads files only from the IndexedDB database in which it saves them. */
async function putFile(name: string, contents: Uint8Array): Promise<void> {
  const database = await result(indexedDB.open(FOLDER));
  const files = database.transaction(IDBFS_STORE_NAME, 'readwrite').objectStore(IDBFS_STORE_NAME);
  const file = { contents, mode: REGULAR_FILE, timestamp: new Date() };
  await result(files.put(file, `${FOLDER}/${name}`));
  await syncFileSystem('read');
}

/** `ef` trades time for recall. */
export async function openGraph(bytes: Uint8Array, [rows, width]: readonly number[]) {
  const graph = new (await loadHnswlib()).HierarchicalNSW('ip', width, '');
  await putFile('graph', bytes);
  await graph.readIndex('graph', rows);
  return (query: Float32Array, ef: number): number[] => {
    graph.setEfSearch(ef);
    return graph.searchKnn(query, K, undefined).neighbors;
  };
}
