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
