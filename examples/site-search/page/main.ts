// Sends what is typed to the Worker, and shows its answer.
import type { Passage, Reply } from './messages.js';

const input = document.querySelector('input') as HTMLInputElement;
const status = document.querySelector('output') as HTMLOutputElement;
const list = document.querySelector('ol') as HTMLOListElement;

/** Change this to where your site publishes a file. */
const linkTo = (file: string) => `../${file.split('/').map(encodeURIComponent).join('/')}`;

function item({ file, text }: Passage): HTMLLIElement {
  const li = document.createElement('li');
  li.append(
    Object.assign(document.createElement('a'), { href: linkTo(file), textContent: file }),
    Object.assign(document.createElement('p'), { textContent: text }),
  );
  return li;
}

const worker = new Worker(new URL('worker.js', import.meta.url), { type: 'module' });
worker.onmessage = ({ data }: MessageEvent<Reply>) => {
  if (data.query !== input.value) return;
  status.textContent = data.status;
  list.replaceChildren(...data.found.map(item));
};
worker.onerror = () => {
  status.textContent = 'The search failed: worker.js could not run.';
};

const ask = () => worker.postMessage(input.value);
input.addEventListener('input', ask);
ask();
