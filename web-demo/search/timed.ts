export interface Timed<T> {
  value: T;
  milliseconds: number;
}

export function timed<T>(step: () => T): Timed<T> {
  const start = performance.now();
  return { value: step(), milliseconds: performance.now() - start };
}

export async function timedAsync<T>(step: () => Promise<T>): Promise<Timed<T>> {
  const start = performance.now();
  return { value: await step(), milliseconds: performance.now() - start };
}
