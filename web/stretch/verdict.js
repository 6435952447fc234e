/** What a ranking shows, as findings in the order of their interest. It builds no elements. */

/**
 * @import {Range} from "../core/api.js"
 * @import {Group} from "./group-name.js"
 *
 * @typedef {"cpu" | "memory" | "disk" | "network"} Measure
 * @typedef {{value: number | null, before: number | null}} Pair
 * @typedef {Group & {exited: boolean | null}} Ranked
 * @typedef {Group & Range & {value: number}} Burst
 * @typedef {Pair & {source: string | null, unit: string, burst: Burst | null,
 *   recorded_seconds: {value: number, before: number}}} Totals
 * @typedef {object} Top the reply of /api/v1/top
 * @property {Record<Measure, Totals>} measures
 * @property {(Ranked & Record<Measure, Pair>)[]} groups
 * @property {{capacity: Pair, unaccounted: Pair}} cpu
 *
 * @typedef {Pair & {group: Ranked | null}} Row without a group, the CPU that none accounts for
 * @typedef {Pair & {kind: "most" | "rise", group: Group} | {kind: "burst", group: Burst}} Finding
 */

/** The least part of each other's recorded time that two stretches must have. */
const COMPARABLE = 0.75;
/** Under this part, the difference is worth a note. */
const ALIKE = 0.9;
/** A rise is worth telling from this factor, and this part of what all groups used. */
const RISE_FACTOR = 1.5;
const RISE_SHARE = 0.1;
/** Less is an idle machine's stirring. By the API's unit. @type {Record<string, number>} */
const LEAST_RISE = { seconds: 0.25, samples: 250, bytes: 1e6 };
/** In a shorter stretch, jitter would pass for one. */
const LEAST_RISE_SECONDS = 10;

/** @param {Totals} totals */
const likeness = ({ recorded_seconds: { value, before } }) =>
  Math.min(value, before) / Math.max(value, before);

/** After a restart it is not, and everything would seem to have jumped. @param {Totals} totals */
export const isComparable = (totals) => likeness(totals) >= COMPARABLE;
/** @param {Totals} totals */
export const isUneven = (totals) => likeness(totals) > 0 && likeness(totals) < ALIKE;

/** The largest first. @type {(top: Top, measure: Measure) => Row[]} */
export function rowsOf({ measures, groups, cpu }, measure) {
  /** @type {Row[]} */
  const rows = groups.map((group) => ({ group, ...group[measure] }));
  if (measure === "cpu") rows.push({ group: null, ...cpu.unaccounted });
  return rows
    .map((row) => (isComparable(measures[measure]) ? row : { ...row, before: null }))
    .filter(({ value, before }) => value || before)
    .sort((a, b) => (b.value ?? 0) - (a.value ?? 0));
}

/** @type {(rows: (Pair & {group: Group})[], totals: Totals) => (Pair & {group: Group}) | undefined} */
function largestRise(rows, totals) {
  const { value: seconds, before: secondsBefore } = totals.recorded_seconds;
  const expected = (/** @type {Pair} */ { before }) => ((before ?? NaN) * seconds) / secondsBefore;
  const rise = (/** @type {Pair} */ row) => Number(row.value) - expected(row);
  const least = Math.max(RISE_SHARE * Number(totals.value), LEAST_RISE[totals.unit]);
  return rows
    .filter((row) => seconds >= LEAST_RISE_SECONDS && rise(row) >= least)
    .filter((row) => Number(row.value) >= RISE_FACTOR * expected(row))
    .sort((a, b) => rise(b) - rise(a))[0];
}

/**
 * What is unusual comes before what is merely large.
 * @type {(top: Top, measure: Measure) => Finding[]}
 */
export function findingsOf(top, measure) {
  const totals = top.measures[measure];
  const named = rowsOf(top, measure).flatMap(({ group, value, before }) =>
    group && value && !group.process.startsWith("_") ? [{ group, value, before }] : [],
  );
  // Growth is a change already.
  const riser = measure === "memory" ? undefined : largestRise(named, totals);
  /** @type {Finding[]} */
  const findings = [];
  if (riser) findings.push({ ...riser, kind: riser === named[0] ? "most" : "rise" });
  if (totals.burst) findings.push({ kind: "burst", group: totals.burst });
  if (named[0] && named[0] !== riser) findings.push({ ...named[0], kind: "most" });
  return findings;
}
