/** Performance counters' paths, as people paste them into a search. */

/** @typedef {{object: string, instance?: string, counter: string}} CounterPath */

const PATH = /^(?:\\\\[^\\]+)?\\?([^\\(]+)(?:\((.*)\))?\\(.+)$/;

/** The machine is dropped, and the first backslash may be missing.
 * @param {string} text @returns {CounterPath | null} */
export function parsePath(text) {
  const [, object, instance, counter] = PATH.exec(text.trim().replace(/^"(.*)"$/, "$1")) ?? [];
  return counter ? { object, instance, counter } : null;
}

/** In any case, where `*` stands for any text. @param {string} pattern @param {string} name */
export function nameMatches(pattern, name) {
  const [first, ...pieces] = pattern.toLowerCase().split("*");
  const text = name.toLowerCase();
  const last = pieces.pop();
  if (last === undefined) return text === first;
  let at = text.startsWith(first) ? first.length : Infinity;
  for (const piece of pieces) {
    const found = text.indexOf(piece, at);
    at = found < 0 ? Infinity : Math.max(at, found + piece.length);
  }
  return at <= text.length - last.length && text.endsWith(last);
}
