// Text that outlasts a reload of this tab, where the browser allows storage and has room in it.
import { useEffect, useState } from 'preact/hooks';

export function recall(key: string): string | undefined {
  try {
    return sessionStorage.getItem(key) ?? undefined;
  } catch {
    return undefined;
  }
}

/** Gives whether the text was kept. An older one never stands in for it. */
export function keep(key: string, text: string): boolean {
  try {
    sessionStorage.removeItem(key);
    sessionStorage.setItem(key, text);
    return true;
  } catch {
    return false;
  }
}

export function useKept(key: string, initial: string): [string, (text: string) => void] {
  const [text, setText] = useState(() => recall(key) ?? initial);
  useEffect(() => void keep(key, text), [key, text]);
  return [text, setText];
}

/** The first choice is the default. */
export function useKeptChoice<T extends string>(
  key: string,
  choices: readonly T[],
): [T, (choice: T) => void] {
  const [text, setText] = useKept(key, choices[0]);
  return [choices.find((choice) => choice === text) ?? choices[0], setText];
}
