// A Python program that takes turns with this one, by answering each line with a line of JSON.
import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { die } from '../../scripts/lib/shell.mjs';

/**
 * @param {string} python
 * @param {string[]} args the script, and its arguments
 * @param {Record<string, string>} env
 */
export function startPython(python, args, env) {
  const child = spawn(python, args, {
    env: { ...process.env, ...env },
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const next = async () => JSON.parse((await lines.next()).value ?? die(`${args[0]} failed`));
  return {
    /** What it says once it is set up. */
    ready: next(),
    ask(question = '') {
      child.stdin.write(`${question}\n`);
      return next();
    },
    stop: () => child.stdin.end(),
  };
}
