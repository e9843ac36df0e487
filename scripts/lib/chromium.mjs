// The system's Chromium, driven by Playwright.
import { chromium } from 'playwright-core';
import { which } from './shell.mjs';
import { systemProgram } from './toolchain.mjs';

export function launchChromium() {
  const installed = ['chromium', 'google-chrome', 'chromium-browser'].find((name) => which(name));
  return chromium.launch({
    executablePath: systemProgram(installed ?? 'chromium'),
    // Chromium's sandbox does not start for root, nor in most containers.
    chromiumSandbox: process.getuid?.() !== 0 && !process.env.CI,
    args: ['--disable-gpu', '--disable-quic'],
  });
}
