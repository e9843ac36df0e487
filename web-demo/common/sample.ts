// The files that the build puts beside the page: a model2vec folder, and an index.

/** Only the page knows where it is, so Workers are given this. */
export const sampleUrl = (name = ''): string => new URL(`sample/${name}`, document.baseURI).href;
