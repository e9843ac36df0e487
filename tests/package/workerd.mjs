// Runs a Worker in workerd, the runtime of Cloudflare Workers.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import workerd from 'workerd';
import { scratchFolder } from '../../scripts/lib/scratch.mjs';

/** Bundles as Wrangler does: with its conditions, and each .wasm file left as a module. */
export async function bundleWorker(entry) {
  const outdir = scratchFolder();
  await build({
    entryPoints: { worker: entry },
    outdir,
    bundle: true,
    format: 'esm',
    conditions: ['workerd', 'worker', 'browser'],
    loader: { '.wasm': 'copy' },
    logLevel: 'silent',
  });
  return outdir;
}

function configuration(folder, variables) {
  const wasm = readdirSync(folder).filter((name) => name.endsWith('.wasm'));
  const modules = wasm.map((name) => `(name = "${name}", wasm = embed "${name}")`);
  const bindings = Object.entries(variables).map(
    ([name, value]) => `(name = "${name}", text = ${JSON.stringify(value)})`,
  );
  return `using Workerd = import "/workerd/workerd.capnp";
    const config :Workerd.Config = (
      services = [
        (name = "main", worker = (
          modules = [(name = "worker.js", esModule = embed "worker.js"), ${modules}],
          bindings = [${bindings}],
          compatibilityDate = "${workerd.compatibilityDate}",
        )),
        (name = "internet", network = (allow = ["127.0.0.1/32"])),
      ],
      # workerd sets no memory limit, and without one V8 lets garbage pile up.
      v8Flags = ["--max-old-space-size=32", "--max-semi-space-size=2"],
      sockets = [(name = "http", address = "127.0.0.1:0", http = (), service = "main")],
    );`;
}

/** Serves a folder's worker.js until the test ends. It can reach only the loopback address. */
export async function startWorker(test, folder, variables = {}) {
  writeFileSync(join(folder, 'config.capnp'), configuration(folder, variables));
  const child = spawn(workerd.default, ['serve', 'config.capnp', '--control-fd=3'], {
    cwd: folder,
    stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
  });
  test.after(() => child.kill('SIGKILL'));
  let log = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (log += text));
  const [message] = await Promise.race([once(child.stdio[3], 'data'), once(child, 'close')]);
  if (!Buffer.isBuffer(message)) throw new Error(`workerd did not start: ${log}`);
  return { origin: `http://127.0.0.1:${JSON.parse(message).port}`, pid: child.pid, log: () => log };
}
