// A file as it was when it was opened. Later reads of a URL are held to that.
import type { OpenOptions, TableDeclaration, TensorFile, WasmGather } from 'wasm-gather';
import { bodyOf, request } from '../common/fetching.js';
import type { Job } from '../common/job.js';
import { nameOf, type Source } from '../common/source.js';

/** What a reply says of its file. CORS may hide any of it. */
type Version = [tag: string | null, size: string | null | undefined];

export interface Origin {
  source: Source;
  version?: Version;
}

/** A tensor of a file, and how to read it. */
export interface TableOrigin extends Origin {
  name: string;
  declaration: TableDeclaration;
}

const versionOf = ({ status, headers }: Response): Version => [
  headers.get('etag') ?? headers.get('last-modified'),
  status === 206 ? headers.get('content-range')?.split('/')[1] : headers.get('content-length'),
];

function checkUnchanged({ source, version }: Origin, now: Version | undefined): void {
  if (version?.some((part, i) => part && now?.[i] && part !== now[i]))
    throw new Error(`${nameOf(source)} has changed since it was opened. Open it again.`);
}

export async function openOrigin(wg: WasmGather, origin: Origin, options?: OpenOptions) {
  let version: Version | undefined;
  async function notingVersion(url: string, init: RequestInit): Promise<Response> {
    const reply = await fetch(url, init);
    if (reply.ok) version ??= versionOf(reply);
    return reply;
  }
  const file = await wg.open(origin.source, { ...options, fetch: notingVersion });
  checkUnchanged(origin, version);
  return { file, version };
}

export const isDeclared = (declaration: TableDeclaration): boolean =>
  Object.values(declaration).some((value) => value !== undefined);

export async function openTable(wg: WasmGather, table: TableOrigin): Promise<TensorFile> {
  const { name, declaration } = table;
  const tables = isDeclared(declaration) ? { [name]: declaration } : undefined;
  return (await openOrigin(wg, table, { tables })).file;
}

export async function readWhole(job: Job, origin: Origin): Promise<Blob> {
  const { source } = origin;
  if (typeof source !== 'string') return source;
  // A range is never compressed, and so has the ETag that was seen on opening.
  const headers = { range: 'bytes=0-' };
  const reply = await request(source, nameOf(source), { headers, cache: 'no-store' });
  if (reply.ok) checkUnchanged(origin, versionOf(reply));
  return bodyOf(job, reply, nameOf(source));
}

/** `model.onnx`, `a/b` and `gguf` give `model.a_b.gguf`. */
export function derivedName(source: Source, ...parts: string[]): string {
  const stem = nameOf(source).replace(/^.*\/|\.[^.]*$/g, '');
  const safe = parts.filter(Boolean).map((part) => part.replace(/[^\p{L}\p{N}._-]+/gu, '_'));
  return [stem, ...safe].join('.');
}
