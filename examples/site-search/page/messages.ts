/** Passage `i` of passages.json has row `i` of index.safetensors. */
export interface Passage {
  file: string;
  text: string;
}

/** What the Worker answers to a query. */
export interface Reply {
  query: string;
  status: string;
  found: Passage[];
}
