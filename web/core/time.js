/** Unix seconds to and from text, in the browser's time zone unless the text names another. */

export const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");
const CLOCK = /^(\d{1,2})(?::(\d\d)(?::(\d\d(?:\.\d+)?))?)?\s*(?:([AP])\.?M\.?)?$/i;
const DATE_TIME = /^(\d{4}-\d\d-\d\d)(?:[T\s]+([\d:.]+(?:\s*[AP]\.?M\.?)?)\s*(Z|[+-]\d\d:\d\d)?)?$/;

/** @param {number} number */
const pad = (number) => String(number).padStart(2, "0");
/** @param {number} time */
const dateOf = (time) => new Date(Math.round(time * 1000));

/** To the millisecond, which is as fine as stored times are. @param {number} seconds */
export const toMillisecond = (seconds) => Math.round(seconds * 1000) / 1000;

/** "03:12:05" @param {number} time */
export function formatClock(time) {
  const date = dateOf(time);
  return [date.getHours(), date.getMinutes(), date.getSeconds()].map(pad).join(":");
}

/** ".25" for a time between whole seconds, and else nothing. @param {number} time */
export function formatFraction(time) {
  return String(dateOf(time).getMilliseconds() / 1000).slice(1);
}

/** "25 Mar" @param {number} time */
export function formatDay(time) {
  const date = dateOf(time);
  return `${date.getDate()} ${MONTHS[date.getMonth()]}`;
}

/** "25 Mar 03:12:05" @param {number} time */
export function formatMoment(time) {
  return `${formatDay(time)} ${formatClock(time)}`;
}

/** "2026-03-25 03:12:05", which parseTime reads back. @param {number} time */
export function formatDateTime(time) {
  const date = dateOf(time);
  const day = [date.getFullYear(), date.getMonth() + 1, date.getDate()].map(pad).join("-");
  return `${day} ${formatClock(time)}${formatFraction(time)}`;
}

/** "2026-03-25T02:12:05Z" @param {number} time */
export function formatUtc(time) {
  return dateOf(time).toISOString().replace(".000", "");
}

/** "UTC+01:00", the offset in force at `time`. @param {number} time */
export function formatZone(time) {
  const minutes = -dateOf(time).getTimezoneOffset();
  if (minutes === 0) return "UTC";
  const size = Math.abs(minutes);
  return `UTC${minutes < 0 ? "−" : "+"}${pad(Math.floor(size / 60))}:${pad(size % 60)}`;
}

/** Both offsets, where the clocks change within it. @param {{start: number, end: number}} range */
export const formatZones = ({ start, end }) =>
  [...new Set([start, end].map(formatZone))].join(" to ");

/**
 * Reads "03:12[:05]", "3:12 pm" or "3pm".
 * @param {string} text
 * @returns {[number, number, number] | null} hours, minutes and seconds
 */
function parseClock(text) {
  const match = CLOCK.exec(text);
  const half = match?.[4]?.toUpperCase();
  if (!match || !(half || match[2])) return null;
  const [hour, minutes, seconds] = match.slice(1, 4).map((part) => Number(part ?? 0));
  if (half && (hour < 1 || hour > 12)) return null;
  const hours = half ? (hour % 12) + (half === "P" ? 12 : 0) : hour;
  return hours < 24 && minutes < 60 && seconds < 60 ? [hours, minutes, seconds] : null;
}

/**
 * Reads "2026-03-25", "2026-03-25 03:12[:05]", RFC 3339 or Unix seconds.
 * @param {string} text
 * @returns {number | null}
 */
export function parseTime(text) {
  const trimmed = text.trim().toUpperCase();
  if (/^\d{9,10}$/.test(trimmed)) return Number(trimmed);
  const match = DATE_TIME.exec(trimmed);
  const clock = match && parseClock(match[2] ?? "0:00");
  if (!match || !clock) return null;
  const [, day, , zone = ""] = match;
  // Date rolls 31 February over into March.
  if (new Date(day).getUTCDate() !== Number(day.slice(-2))) return null;
  const minute = Date.parse(`${day}T${pad(clock[0])}:${pad(clock[1])}${zone}`) / 1000;
  return minute >= 0 ? toMillisecond(minute + clock[2]) : null;
}

/**
 * Reads a bare time of day as its nearest occurrence on one side of `reference`.
 * @param {string} text
 * @param {number} reference
 * @param {-1 | 1} direction -1 for the last one up to `reference`, 1 for the next one from it
 * @returns {number | null}
 */
export function parseTimeOfDay(text, reference, direction) {
  const clock = parseClock(text.trim());
  if (!clock) return null;
  const date = dateOf(reference);
  date.setHours(...clock, Math.round((clock[2] % 1) * 1000));
  if ((date.getTime() / 1000 - reference) * direction < 0) date.setDate(date.getDate() + direction);
  return date.getTime() / 1000;
}
