/**
 * The stretch of time that the user chose, how it is written in the address, and the range that it
 * means at this moment. "Now" is always the service's clock.
 */
import { formatUtc, parseTime, toMillisecond } from "./time.js";
import { TIME_UNITS } from "./units.js";

/**
 * @import {Range, Store} from "./api.js"
 * @typedef {{kind: "recent", seconds: number} | {kind: "all"} | {kind: "fixed"} & Range} Selection
 */

/** Of a range that ends with the newest sample. */
const SHORTEST_SECONDS = 5;
const FINEST_SECONDS = 0.1;
const LONGEST_SECONDS = 3650 * 86400;
export const DEFAULT_SECONDS = 300;
export const RANGE_PARAMETERS = ["range", "from", "to"];

/**
 * The latest whole second worth asking about. A live service may still be reading the current one.
 * @param {Store} store
 */
export function newestTime(store) {
  if (store.mode === "live") return Math.floor(store.now) - 1;
  const last = store.last_time ?? store.now;
  return isFine(store) ? last : Math.ceil(last);
}

/** @param {Store} store @returns {Selection} */
export function defaultSelection(store) {
  if (store.holds.stretch) return fixed(store.holds.stretch, true);
  return store.mode === "live" ? recent(DEFAULT_SECONDS) : { kind: "all" };
}

/** @param {number} seconds @returns {Selection} */
export function recent(seconds) {
  const bounded = Math.min(Math.max(seconds, SHORTEST_SECONDS), LONGEST_SECONDS);
  return { kind: "recent", seconds: Math.round(bounded) };
}

/**
 * Widened about the middle if too short, and in whole seconds unless `fine`.
 * @param {Range} range
 * @returns {Selection & Range}
 */
export function fixed({ start, end }, fine = false) {
  const [shortest, round] = fine ? [FINEST_SECONDS, toMillisecond] : [1, Math.round];
  const padding = Math.max(0, shortest - (end - start)) / 2;
  const first = Math.max(0, round(start - padding));
  return { kind: "fixed", start: first, end: round(Math.max(end + padding, first + shortest)) };
}

/** Whether the store can have several samples a second. @param {Store} store */
export const isFine = (store) => store.holds.trace;

/** @type {(selection: Selection, store: Store) => Range} */
export function resolve(selection, store) {
  const newest = newestTime(store);
  let wanted = { start: store.first_time ?? newest - DEFAULT_SECONDS, end: newest };
  if (selection.kind === "fixed") wanted = selection;
  else if (selection.kind === "recent") wanted.start = newest - selection.seconds;
  else if (!isFine(store))
    wanted.start = Math.min(Math.floor(wanted.start), newest - SHORTEST_SECONDS);
  const { start, end } = fixed(wanted, isFine(store));
  return { start, end };
}

/**
 * Scales a range about its middle and moves it by a part of its length. One that reaches the
 * newest data follows it from then on, and a live one stays live when scaled.
 * @param {Range} range
 * @param {{scale?: number, shift?: number}} change
 * @param {Store} store
 */
export function adjust({ start, end }, { scale = 1, shift = 0 }, store) {
  const newest = newestTime(store);
  const length = Math.min((end - start) * scale, LONGEST_SECONDS);
  const least = isFine(store) ? 0 : 1;
  const move = Math.sign(shift) * Math.max((end - start) * Math.abs(shift), least);
  const last = (start + end + length) / 2 + move;
  const following = store.mode === "live" && end === newest && shift === 0;
  if (store.mode === "live" && (following || last >= newest)) return recent(length);
  const until = Math.min(last, newest);
  return fixed({ start: until - length, end: until }, isFine(store));
}

/** "15m", in the largest unit that is exact. @param {number} seconds */
export function formatLength(seconds) {
  const [name, size] = TIME_UNITS.find(([, each]) => seconds % each === 0) ?? ["s", 1];
  return `${seconds / size}${name}`;
}

/**
 * @param {string} search the address's query
 * @returns {Selection | null} null when it holds no range that can be read
 */
export function readSelection(search) {
  const parameters = new URLSearchParams(search);
  const start = parseTime(parameters.get("from") ?? "");
  const end = parseTime(parameters.get("to") ?? "");
  if (start !== null && end !== null && start < end) return fixed({ start, end }, true);

  const length = parameters.get("range") ?? "";
  if (length === "all") return { kind: "all" };
  const unit = TIME_UNITS.find(([name]) => length.endsWith(name));
  return unit && /^\d+.$/.test(length) ? recent(parseInt(length, 10) * unit[1]) : null;
}

/** How a selection is written in the address. @param {Selection} selection */
export function selectionParameters(selection) {
  if (selection.kind === "fixed") {
    return { range: null, from: formatUtc(selection.start), to: formatUtc(selection.end) };
  }
  const range = selection.kind === "all" ? "all" : formatLength(selection.seconds);
  return { range, from: null, to: null };
}
