// Downloading a whole file, with progress, and with errors that name it.
import { formatBytes } from './format.js';
import type { Job } from './job.js';

export function request(url: string, what: string, init: RequestInit): Promise<Response> {
  return fetch(url, init).catch(() => {
    throw new Error(`${what} was not sent: its server cannot be reached.`);
  });
}

/** The body of a reply. `what` names it in messages. */
export async function bodyOf(job: Job, reply: Response, what: string): Promise<Blob> {
  if (!reply.ok || !reply.body) throw new Error(`${what} was not sent: HTTP ${reply.status}.`);
  const total = Number(reply.headers.get('content-length'));
  const chunks: BlobPart[] = [];
  let loaded = 0;
  function write(chunk: Uint8Array<ArrayBuffer>) {
    chunks.push(chunk);
    loaded += chunk.length;
    job.onProgress({ loaded, total });
  }
  await reply.body.pipeTo(new WritableStream({ write })).catch(() => {
    throw new Error(`${what} broke off after ${formatBytes(loaded)}: the connection was cut.`);
  });
  return new Blob(chunks);
}
