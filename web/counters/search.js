/** Finds counters in the machine's catalog. It builds no elements. */
import { nameMatches, parsePath } from "../core/counter-path.js";

/**
 * @typedef {{name: string, local_name: string, help: string}} Named
 * @typedef {Named & {type: string, formula: string}} Counter
 * @typedef {Named & {instances: number | null, counters: Counter[]}} PerformanceObject
 * @typedef {{object: PerformanceObject, counter: Counter, instance?: string}} Match
 */

/** @param {Named} named */
const namesOf = ({ name, local_name }) => `${name} ${local_name}`.toLowerCase();

/** @type {(pattern: string, named: Named) => boolean} */
const isCalled = (pattern, { name, local_name }) =>
  nameMatches(pattern, name) || nameMatches(pattern, local_name);

/**
 * The counters that have every word: first in their own names, then with their object's, then in
 * their help. A pasted path gives what it names, or else counts as its object's and counter's words.
 * @param {PerformanceObject[]} objects
 * @param {string} text
 * @returns {Match[]}
 */
export function search(objects, text) {
  const path = parsePath(text);
  const meant = objects.flatMap((object) =>
    path && isCalled(path.object, object)
      ? object.counters
          .filter((counter) => isCalled(path.counter, counter))
          .map((counter) => ({ object, counter, instance: path.instance }))
      : [],
  );
  if (meant.length > 0) return meant;
  const bare = path ? `${path.object} ${path.counter}` : text;
  const words = bare
    .toLowerCase()
    .split(/[\s\\*]+/)
    .filter(Boolean);
  /** @type {Match[][]} */
  const ranks = [[], [], []];
  for (const object of objects) {
    for (const counter of object.counters) {
      const own = namesOf(counter);
      const both = `${own} ${namesOf(object)}`;
      const places = [own, both, `${both} ${counter.help.toLowerCase()}`];
      const rank = places.findIndex((place) => words.every((word) => place.includes(word)));
      ranks[rank]?.push({ object, counter });
    }
  }
  return ranks.flat();
}

/** @param {Match} match @param {string} instance a name or a pattern */
export function pathOf({ object, counter }, instance) {
  return `\\${object.name}${object.instances === null ? "" : `(${instance || "*"})`}\\${counter.name}`;
}

/** What counterd.json needs in order to record it. @param {string} path */
export const configurationFor = (path) => `"counters": {\n  "paths": [${JSON.stringify(path)}]\n}`;
