// Searches for what is typed, and shows the hits.
import type { SitePassage } from '../pages.mjs';
import { openSearch, type Search } from './search.js';

/** A search costs requests, so it waits for a pause in the typing. */
const PAUSE_MS = 300;

const main = document.querySelector('main') as HTMLElement;
const form = main.querySelector('form') as HTMLFormElement;
const input = main.querySelector('input') as HTMLInputElement;
const status = main.querySelector('output') as HTMLOutputElement;
const list = main.querySelector('ol') as HTMLOListElement;

/** Change this if your site publishes a file under another name. */
const linkTo = (file: string) => `../${file.split('/').map(encodeURIComponent).join('/')}`;

function element(tag: string, textContent: string, properties = {}): HTMLElement {
  return Object.assign(document.createElement(tag), { textContent }, properties);
}

function item({ file, anchor, title, heading, text }: SitePassage): HTMLElement {
  const name = heading || title || file;
  const li = document.createElement('li');
  li.append(
    element('a', name, { href: linkTo(file) + anchor }),
    element('small', title && title !== name ? title : file),
    element('p', text),
  );
  return li;
}

let opening: Promise<Search> | undefined;
let latest = new AbortController();
let timer = 0;

/** Takes down the last answer, and stops the one that is on its way. */
function clear(): void {
  clearTimeout(timer);
  latest.abort();
  latest = new AbortController();
  list.replaceChildren();
}

async function answer(): Promise<void> {
  clear();
  const { signal } = latest;
  const query = input.value.trim();
  try {
    status.value = 'Loading the model and the index…';
    opening ??= openSearch(main.dataset.model as string, 'index.safetensors');
    const search = await opening;
    signal.throwIfAborted();
    status.value = 'Searching…';
    const hits = query ? await search(query, signal) : [];
    signal.throwIfAborted();
    list.replaceChildren(...hits.map(item));
    if (hits.length > 0) status.value = `The nearest in meaning to “${query}”:`;
    else
      status.value = query ? 'None of these words is known.' : 'Describe what you are looking for.';
  } catch (error) {
    if (signal.aborted) return;
    // The next query opens the files again, since the site may have been published anew.
    opening = undefined;
    status.value = `The search failed: ${Object(error).message}`;
  }
}

/** The query goes into the address, so that going back from a hit finds the results again. */
function submit(): void {
  history.replaceState(null, '', `?${new URLSearchParams({ q: input.value })}`);
  answer();
}

input.addEventListener('input', () => {
  clear();
  status.value = 'Searching…';
  timer = window.setTimeout(submit, PAUSE_MS);
});
form.addEventListener('submit', (event) => {
  event.preventDefault();
  submit();
});
input.value ||= new URLSearchParams(location.search).get('q') ?? '';
if (!input.value) input.focus();
answer();
