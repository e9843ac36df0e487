// Turning requests down.

/** A reason that the client may be told. */
export class Refusal extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

/** Runs work that holds a share of `limit` until it ends, or refuses it if too little is left. */
export function budget(limit: number) {
  let held = 0;
  return async <T>(share: number, work: () => Promise<T>): Promise<T> => {
    if (held + share > limit) throw new Refusal(503, 'too many requests; try again');
    held += share;
    return work().finally(() => (held -= share));
  };
}
