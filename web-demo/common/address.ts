// Addresses, as people type and paste them.

const HOST_FIRST = /^([\w-]+(\.[\w-]+)+|localhost|\[[\d:a-f]+\])(:\d+)?\//i;
const THIS_MACHINE = /^(localhost|127\.|\[::1\])/i;

/** Text that starts with a host is given a scheme, where a browser would take it for a path. */
export function urlOf(typed: string): URL {
  const text = typed.trim();
  const scheme = THIS_MACHINE.test(text) ? 'http://' : 'https://';
  const whole = HOST_FIRST.test(text) ? scheme + text : text;
  const url = URL.canParse(whole, location.href) && new URL(whole, location.href);
  if (url && /^https?:$/.test(url.protocol)) return url;
  throw new Error(`“${text}” is not a web address, such as https://example.com/model.gguf.`);
}

export interface HubPage {
  hub: string;
  revision: string;
  /** Empty for the model's own page. */
  path: string;
}

/** What an address on the Hugging Face Hub names. */
export function hubPage({ hostname, pathname }: URL): HubPage | undefined {
  if (!/^(www\.)?(huggingface\.co|hf\.co)$/.test(hostname)) return undefined;
  const [, hub, revision = 'main', path = ''] =
    /^\/(.+?)(?:\/(?:blob|resolve|tree)\/([^/]+)(?:\/(.*))?)?\/?$/.exec(pathname) ?? [];
  return hub ? { hub, revision, path } : undefined;
}

/** The page that shows a file on the hub stands for the file. */
export function fileUrl(text: string): string {
  const url = urlOf(text);
  const page = hubPage(url);
  if (!page) return url.href;
  if (page.path) return `https://huggingface.co/${page.hub}/resolve/${page.revision}/${page.path}`;
  throw new Error(
    'That is a model’s page. Give the address of one of its files, from its Files tab.',
  );
}
