// What `nearest` gives, as the views list and compare it.
import type { Nearest, NearestOptions } from 'wasm-gather';

export type Metric = NonNullable<NearestOptions['metric']>;

export interface Hit {
  id: number;
  score: number;
}

export const hitsOf = ({ ids, scores }: Nearest): Hit[] =>
  Array.from(ids.data, (id, rank) => ({ id, score: scores.data[rank] }));
