/** Reads a time as people type it, or copy it from this page or from Event Viewer. */
import { formatDateTime, MONTHS, parseTime, parseTimeOfDay } from "./time.js";
import { TIME_UNITS } from "./units.js";

/**
 * @import {Range} from "./api.js"
 * @typedef {{newest: number, range: Range, isMonthFirst: () => boolean}} Context
 * @typedef {(parts: string[], context: Context) => (string | number)[][]} Readings
 *   the dates that the parts may mean, as year, month and day, the likeliest first
 */

/** @param {number} time */
const dateOf = (time) => formatDateTime(time).slice(0, 10).split("-");

/** Without a year, the latest such day. @param {string} day @param {string} name of its month
 * @param {string | undefined} year @param {Context} context */
function named(day, name, year, { newest }) {
  const month = 1 + MONTHS.findIndex((each) => each.toLowerCase() === name);
  const [thisYear, ...today] = dateOf(newest).map(Number);
  const isAhead = (month - today[0] || Number(day) - today[1]) > 0;
  return [[year ?? thisYear - Number(isAhead), month, day]];
}

/** Each is followed by an optional time of day. @type {[RegExp, Readings][]} */
const DATES = [
  [/^today\b/, (_, { newest }) => [dateOf(newest)]],
  [/^yesterday\b/, (_, { newest }) => [dateOf(Number(parseTimeOfDay("0:00", newest, -1)) - 1)]],
  [/^(\d\d?)\.(\d\d?)\.(\d{4})\b/, ([day, month, year]) => [[year, month, day]]],
  [/^(\d{4})\/(\d\d?)\/(\d\d?)\b/, (parts) => [parts]],
  [
    /^(\d\d?)\/(\d\d?)\/(\d{4})\b/,
    ([first, second, year], { isMonthFirst }) => {
      const [monthFirst, dayFirst] = [[year, first, second], [year, second, first]];
      return isMonthFirst() ? [monthFirst, dayFirst] : [dayFirst, monthFirst];
    },
  ],
  [/^(\d\d?) ([a-z]{3})[a-z]*(?: (\d{4}))?\b/, ([day, name, year], context) => named(day, name, year, context)],
  [/^([a-z]{3})[a-z]* (\d\d?)(?: (\d{4}))?\b/, ([name, day, year], context) => named(day, name, year, context)],
];

/** Whether the browser's language writes 3/25 rather than 25/3. */
export function isMonthFirst() {
  const kinds = new Intl.DateTimeFormat().formatToParts(0).map(({ type }) => type);
  return kinds.indexOf("month") < kinds.indexOf("day");
}

/** "now" or "-1h30m" @param {string} text @param {number} newest */
function parseAgo(text, newest) {
  if (text === "now") return newest;
  if (!/^(now)?-(\d+[dhms])+$/.test(text)) return null;
  const parts = TIME_UNITS.flatMap(([name, size]) =>
    [...text.matchAll(new RegExp(`(\\d+)${name}`, "g"))].map(([, count]) => Number(count) * size),
  );
  return Math.max(0, parts.reduce((time, part) => time - part, newest));
}

/** The latest within the shown range, or else on its last day, and never in the future.
 * @param {string} text @param {Context} context */
function parseBare(text, { newest, range }) {
  const end = Math.min(range.end, newest);
  const earlier = parseTimeOfDay(text, end, -1);
  const later = parseTimeOfDay(text, end, 1);
  if (earlier === null || later === null || earlier >= range.start) return earlier;
  return later <= newest && String(dateOf(later)) === String(dateOf(end)) ? later : earlier;
}

/**
 * @param {string} typed
 * @param {Context} context
 * @returns {{time: number, isDay: boolean} | null} `isDay` for a date alone, whose time is its start
 */
export function parseTyped(typed, context) {
  // Windows puts direction marks into the dates that it shows.
  const text = typed.replace(/[\u200e\u200f]/g, "").replace(/[\s,]+/g, " ").trim().toLowerCase();
  for (const [pattern, readings] of DATES) {
    const match = pattern.exec(text);
    if (!match) continue;
    const clock = text.slice(match[0].length);
    const time = readings(match.slice(1), context)
      .map((date) => parseTime(date.map((part) => String(part).padStart(2, "0")).join("-") + clock))
      .find((each) => each !== null);
    return time === undefined ? null : { time, isDay: clock === "" };
  }
  const time = parseTime(text) ?? parseAgo(text, context.newest) ?? parseBare(text, context);
  return time === null ? null : { time, isDay: /^\d{4}-\d\d-\d\d$/.test(text) };
}
