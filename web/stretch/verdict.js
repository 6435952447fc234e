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
const COMPARABLE = 0.9;
/** A rise is worth telling from this factor, and this part of what all groups used. */
const RISE_FACTOR = 1.5;
const RISE_SHARE = 0.1;

/** After a restart it is not, and everything would seem to have jumped. @param {Totals} totals */
export const isComparable = ({ recorded_seconds: { value, before } }) =>
  before > 0 && Math.min(value, before) >= COMPARABLE * Math.max(value, before);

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
  return rows
    .filter((row) => rise(row) >= RISE_SHARE * Number(totals.value))
    .filter((row) => Number(row.value) >= RISE_FACTOR * expected(row))
    .sort((a, b) => rise(b) - rise(a))[0];
}

/**
 * What is unusual comes before what is merely large. A group is named once.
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
  const isNew = (/** @type {Group} */ { process, service }) =>
    findings.every(({ group }) => group.process !== process || group.service !== service);
  if (named[0] && isNew(named[0].group)) findings.push({ ...named[0], kind: "most" });
  if (totals.burst && isNew(totals.burst)) {
    findings.splice(riser ? 1 : 0, 0, { kind: "burst", group: totals.burst });
  }
  return findings;
}
