// Finds circles among C includes. Biome finds those among imports.

/**
 * The names along one circle, ending where they began, or nothing.
 * @param {[from: string, to: string][]} arrows
 * @returns {string[] | undefined}
 */
function findCircle(arrows) {
  const cleared = new Set();
  /** @type {(name: string, path: string[]) => string[] | undefined} */
  const follow = (name, path) => {
    if (path.includes(name)) return [...path.slice(path.indexOf(name)), name];
    if (cleared.has(name)) return undefined;
    for (const [from, to] of arrows) {
      const circle = from === name && to !== name && follow(to, [...path, name]);
      if (circle) return circle;
    }
    cleared.add(name);
    return undefined;
  };
  return arrows.map(([from]) => follow(from, [])).find(Boolean);
}

/** A header and its source file count as one. */
const moduleOf = (/** @type {string} */ path) => path.replace(/\.[ch]$/, '');
const layerOf = (/** @type {string} */ path) => path.split('/')[0];

/**
 * A circle of modules, or else of top folders, as `a -> b -> a`.
 * @param {Record<string, string>} sources the text of each file, by its path under the include root
 */
export function includeCircle(sources) {
  const includes = Object.entries(sources).flatMap(([path, text]) =>
    [...text.matchAll(/^#\s*include "(.+)"/gm)].map((match) => [path, match[1]]),
  );
  return [moduleOf, layerOf]
    .map((nameOf) => findCircle(includes.map(([from, to]) => [nameOf(from), nameOf(to)])))
    .find(Boolean)
    ?.join(' -> ');
}
