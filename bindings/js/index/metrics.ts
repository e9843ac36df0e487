/** By their numbers in the ABI. */
export const INDEX_METRICS = ['cosine', 'dot', 'l2'] as const;

export type IndexMetric = (typeof INDEX_METRICS)[number];
