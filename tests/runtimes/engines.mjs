// The browsers that are not Chromium.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { setTimeout } from 'node:timers/promises';
import puppeteer from 'puppeteer-core';
import { which } from '../../scripts/lib/shell.mjs';
import { systemProgram } from '../../scripts/lib/toolchain.mjs';

export const launchFirefox = () =>
  puppeteer.launch({
    browser: 'firefox',
    executablePath: which('firefox') ?? systemProgram('firefox-esr'),
    // With no names resolved, it reaches only the tests' servers.
    extraPrefsFirefox: { 'network.dns.disabled': true },
  });

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** A page of WebKitGTK, with Puppeteer's `goto` and `evaluate`. It has no headless mode. */
export async function webKitPage(test) {
  const program = systemProgram('WebKitWebDriver', 'webkit2gtk-driver');
  systemProgram('xauth');
  const port = await freePort();
  const args = ['--auto-servernum', program, `--port=${port}`];
  // In a process group of its own, so that the display and the browser end with it.
  const driver = spawn(systemProgram('xvfb-run', 'xvfb'), args, {
    detached: true,
    stdio: 'ignore',
  });
  test.after(() => process.kill(-driver.pid));

  const origin = `http://127.0.0.1:${port}`;
  for (let tries = 0; tries < 300 && !(await fetch(`${origin}/status`).catch(() => {})); tries++) {
    await setTimeout(100);
  }

  async function send(path, body) {
    const response = await fetch(origin + path, { method: 'POST', body: JSON.stringify(body) });
    const { value } = await response.json();
    if (!response.ok) throw new Error(`WebKit: ${value.error}: ${value.message}`);
    return value;
  }

  const capabilities = { alwaysMatch: { timeouts: { script: 180_000 } } };
  const session = `/session/${(await send('/session', { capabilities })).sessionId}`;
  const evaluate = (action) =>
    send(`${session}/execute/sync`, { script: `return (${action})()`, args: [] });

  async function goto(url) {
    await send(`${session}/url`, { url });
    // The driver answers before the page's modules have run.
    while ((await evaluate(() => document.readyState)) !== 'complete') await setTimeout(50);
  }

  return { goto, evaluate };
}
