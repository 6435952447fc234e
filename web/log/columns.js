/** The columns of a PerfMon log: their paths, their figures for a range, and which to show first. */
import { get, queryInstant } from "../core/api.js";
import { nameMatches, parsePath } from "../core/counter-path.js";
import { span } from "../core/resolution.js";
import { BYTES, BYTES_PER_SECOND, PERCENT, PLAIN, SECONDS } from "../core/units.js";

/**
 * @import {Labels, Range} from "../core/api.js"
 * @import {Unit} from "../core/units.js"
 * @typedef {{path: string, labels: Labels, avg: number | null, min: number | null, max: number | null}} LogColumn
 */

const METRIC = "perfmon_value";
const MOST_SUGGESTED = 4;
const INSTANCES_SUGGESTED = 5;

/** What people look at first, where the log is in English and has it. */
const FAVOURITES = [
  /\\Processor( Information)?\(_Total\)\\% Processor Time$/i,
  /\\Process( V2)?\((?!_Total\)|Idle[):]).*\)\\% Processor Time$/i,
  /\\Memory\\Available M?Bytes$/i,
  /\\(Physical|Logical)Disk\(.*\)\\Disk Bytes\/sec$/i,
  /\\Network Interface\(.*\)\\Bytes Total\/sec$/i,
  /\\Process( V2)?\((?!_Total\)).*\)\\(Private Bytes|Working Set)$/i,
];

/** The unit that an English name implies. @type {[RegExp, Unit][]} */
const UNITS = [
  [/^%/, PERCENT],
  [/\bBytes\b.*\/sec$/i, BYTES_PER_SECOND],
  [/\bBytes\b|^Commit Limit$|^Working Set( Peak| - Private)?$/i, BYTES],
  [/^Avg\. Disk sec\//i, SECONDS],
];

/** @param {Labels} labels */
export const unitOf = ({ counter }) => UNITS.find(([name]) => name.test(counter))?.[1] ?? PLAIN;

/** @param {Labels} labels */
export function pathOf({ machine, object, instance_name, counter }) {
  return `${machine ? `\\\\${machine}` : ""}\\${object}${instance_name ? `(${instance_name})` : ""}\\${counter}`;
}

/** @type {(signal: AbortSignal) => Promise<LogColumn[]>} */
export async function fetchColumns(signal) {
  /** @type {Labels[]} */
  const series = await get("series", { "match[]": METRIC }, signal);
  const order = new Intl.Collator("en", { numeric: true }).compare;
  return series
    .map((labels) => ({ path: pathOf(labels), labels, avg: null, min: null, max: null }))
    .sort((a, b) => order(a.path, b.path));
}

/** @type {(columns: LogColumn[], range: Range, signal: AbortSignal) => Promise<LogColumn[]>} */
export async function withFigures(columns, { start, end }, signal) {
  const read = async (/** @type {string} */ fold) => {
    const query = `${fold}_over_time(${METRIC}[${span(end - start + 0.001)}])`;
    const samples = await queryInstant(query, end, signal);
    const figures = new Map(samples.map(({ metric, value }) => [pathOf(metric), Number(value[1])]));
    return (/** @type {string} */ path) => figures.get(path) ?? null;
  };
  const [avg, min, max] = await Promise.all(["avg", "min", "max"].map(read));
  return columns.map(({ path, labels }) => ({
    path,
    labels,
    avg: avg(path),
    min: min(path),
    max: max(path),
  }));
}

/** Those that a path names, or else that have every word. @param {LogColumn[]} columns @param {string} text */
export function searchColumns(columns, text) {
  const wanted = parsePath(text);
  const meant = columns.filter(
    ({ labels: { object, instance_name = "", counter } }) =>
      wanted &&
      nameMatches(wanted.object, object) &&
      nameMatches(wanted.instance ?? "*", instance_name) &&
      nameMatches(wanted.counter, counter),
  );
  if (meant.length > 0) return meant;
  const words = text.toLowerCase().split(/[\s*]+/);
  return columns.filter(({ path }) => {
    const lower = path.toLowerCase();
    return words.every((word) => lower.includes(word));
  });
}

/** Columns that can share a chart, being one counter of several instances. @param {LogColumn[]} columns */
export function byCounter(columns) {
  /** @type {Map<string, LogColumn[]>} */
  const groups = new Map();
  for (const column of columns) {
    const key = `${column.labels.object} · ${column.labels.counter}`;
    if (!groups.get(key)?.push(column)) groups.set(key, [column]);
  }
  return groups;
}

/** The paths to chart first: the favourites, or else counters that vary. @param {LogColumn[]} columns */
export function suggest(columns) {
  const groupsOf = (/** @type {LogColumn[]} */ some) => [...byCounter(some).values()];
  const choices = [
    FAVOURITES.flatMap((pattern) =>
      groupsOf(columns.filter(({ path }) => pattern.test(path))).slice(0, 1),
    ),
    groupsOf(columns.filter(({ min, max }) => min !== max)),
    groupsOf(columns),
  ];
  return (choices.find((groups) => groups.length > 0) ?? [])
    .slice(0, MOST_SUGGESTED)
    .flatMap((group) =>
      group.sort((a, b) => (b.avg ?? 0) - (a.avg ?? 0)).slice(0, INSTANCES_SUGGESTED),
    )
    .map(({ path }) => path);
}
