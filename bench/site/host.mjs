// nginx with gzip and TLS, behind a relay that can slow its connections.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { scratchFolder } from '../../scripts/lib/scratch.mjs';
import { die, run } from '../../scripts/lib/shell.mjs';
import { systemProgram } from '../../scripts/lib/toolchain.mjs';

/** @typedef {{ roundTripMs: number, megabits: number }} Link */

const folder = scratchFolder();
const [socket, log, config] = ['socket', 'log', 'nginx.conf'].map((name) => join(folder, name));
const certificate = 'req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout key -out cert';
run(systemProgram('openssl'), certificate.split(' '), { cwd: folder, quiet: true });

/**
 * One direction of a link, which all connections share. TCP's handshake and slow start are not imitated.
 * @param {Link} link
 * @returns {(from: import('node:net').Socket, to: import('node:net').Socket) => void}
 */
function direction({ roundTripMs, megabits }) {
  let freeAt = 0;
  return (from, to) => {
    let sent = Promise.resolve();
    from.on('data', (chunk) => {
      freeAt = Math.max(freeAt, performance.now()) + (chunk.length * 8) / (megabits * 1000);
      const wait = freeAt - performance.now() + roundTripMs / 2;
      const arrival = roundTripMs > 0 ? sleep(wait) : undefined;
      sent = sent.then(() => arrival).then(() => void to.write(chunk));
    });
    from.on('close', () => sent.then(() => to.end())).on('error', () => {});
  };
}

/**
 * @param {string} site
 * @param {string} protocol
 * @param {Link} link
 */
export async function host(site, protocol, link) {
  rmSync(log, { force: true });
  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map(
    (kind) => `${kind}_temp_path .;`,
  );
  writeFileSync(
    config,
    `daemon off; master_process off; pid pid; events {}
    http {
      ${temporary.join(' ')}
      types { text/html html; text/javascript js; application/json json; }
      default_type application/octet-stream;
      gzip on; gzip_comp_level 6; gzip_types text/javascript application/json;
      log_format bytes $bytes_sent; access_log log bytes;
      server {
        listen unix:${socket} ssl ${protocol === 'HTTP/2' ? 'http2' : ''};
        ssl_certificate cert; ssl_certificate_key key; ssl_protocols TLSv1.3;
        root "${site}";
      }
    }`,
  );
  const nginx = spawn(systemProgram('nginx'), ['-p', folder, '-c', config, '-e', 'stderr']);
  const stop = () => nginx.kill();
  process.on('exit', stop);
  for (; !existsSync(socket); await sleep(20)) {
    if (nginx.exitCode !== null) die(`nginx failed: ${nginx.stderr.read()}`);
  }
  const [up, down] = [direction(link), direction(link)];
  const relay = createServer({ noDelay: true }, (client) => {
    const server = connect(socket);
    up(client, server);
    down(server, client);
  });
  await once(relay.listen(0, '127.0.0.1'), 'listening');
  return {
    origin: `https://127.0.0.1:${Object(relay.address()).port}`,
    /** Gives what nginx has sent since the last call, with the headers. */
    traffic() {
      const sizes = readFileSync(log, 'utf8').match(/\d+/g) ?? [];
      truncateSync(log);
      return { requests: sizes.length, bytes: sizes.reduce((sum, size) => sum + Number(size), 0) };
    },
    async close() {
      relay.close();
      process.off('exit', stop);
      stop();
      await once(nginx, 'exit');
    },
  };
}
