// What long work is given: a signal to stop, and a way to say how far it has come.
import { expose, transferHandlers } from 'comlink';
import type { Progress } from 'wasm-gather';

/** It has the names of the library's own options, and so can be passed as those. */
export class Job {
  constructor(
    readonly signal: AbortSignal,
    readonly onProgress: (progress: Progress) => void,
  ) {}
}

// A job crosses to a Worker as a channel, with the signal going one way and progress the other.
transferHandlers.set('job', {
  canHandle: (value): value is Job => value instanceof Job,
  serialize({ signal, onProgress }: Job) {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = ({ data }) => onProgress(data);
    signal.addEventListener('abort', () => {
      port1.postMessage('abort');
      port1.close();
    });
    return [port2, [port2]];
  },
  deserialize(port: MessagePort) {
    const controller = new AbortController();
    port.onmessage = () => controller.abort();
    return new Job(controller.signal, (progress) => port.postMessage(progress));
  },
});

/** Offers a Worker's functions, which may take jobs, to the page. */
export const serve = (service: object): void => expose(service);

/** Lets a Worker's messages in between two steps of a job, and throws if one has cancelled it. */
export async function pause({ signal }: Job): Promise<void> {
  await new Promise((resolve) => setTimeout(resolve));
  signal.throwIfAborted();
}
