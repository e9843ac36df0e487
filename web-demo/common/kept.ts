import { useEffect, useState } from 'preact/hooks';

/** Runs `use` where the browser allows storage and has room in it. */
function withStorage<T>(use: (storage: Storage) => T): T | undefined {
  try {
    return use(sessionStorage);
  } catch {
    return undefined;
  }
}

/** Text that outlasts a reload of this tab. */
export function useKept(key: string, initial: string): [string, (text: string) => void] {
  const [text, setText] = useState(() => withStorage((kept) => kept.getItem(key)) ?? initial);
  useEffect(() => withStorage((kept) => kept.setItem(key, text)), [key, text]);
  return [text, setText];
}
