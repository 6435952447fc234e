/** What uPlot is told of a plot's lines and axes. */
import uPlot from "uplot";
import { formatClock, formatDay, formatFraction } from "../core/time.js";
import { colourProperty, dashesOf, styleValue } from "./looks.js";

/**
 * @import {Values} from "../core/track.js"
 * @import {Unit} from "../core/units.js"
 * @import {Line} from "./plot.js"
 */

const FONT = '11px "Segoe UI", system-ui, sans-serif';
/** A shorter range can have fractions in its labels, which take more room. */
export const FINE_SECONDS = 20;
const TICK_SECONDS = [
  ...[0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30],
  ...[1, 2, 5, 10, 15, 30].map((minutes) => minutes * 60),
  ...[1, 2, 3, 6, 12].map((hours) => hours * 3600),
  ...[1, 2, 4, 7, 14, 30, 90, 180, 365, 1825, 3650].map((days) => days * 86400),
];

/**
 * A point between two gaps has no line to show it.
 * @param {uPlot} plot
 * @param {number} seriesIndex
 */
function lonePoints(plot, seriesIndex) {
  const values = /** @type {Values} */ (plot.data[seriesIndex]);
  const has = (/** @type {number} */ index) => typeof values[index] === "number";
  return [...values.keys()].filter((index) => has(index) && !has(index - 1) && !has(index + 1));
}

/** @param {Line} line @returns {uPlot.Series} */
export function seriesOptions(line) {
  const colour = styleValue(colourProperty(line));
  /** @param {uPlot} plot */
  const fade = ({ ctx, bbox }) => {
    const gradient = ctx.createLinearGradient(0, bbox.top || 0, 0, bbox.top + bbox.height || 1);
    gradient.addColorStop(0, `${colour}55`);
    gradient.addColorStop(1, `${colour}14`);
    return gradient;
  };
  const points = { show: false, filter: lonePoints, size: 5, fill: colour };
  if (line.shape === "peak") {
    return { stroke: `${colour}b0`, width: 1, points: { ...points, fill: styleValue("--card") } };
  }
  return {
    stroke: colour,
    // One pixel is much quicker to paint. It does for an area, unless that must stand out from peaks.
    width: line.shape === "line" || line.peaks ? 1.5 : 1,
    dash: dashesOf(line).map((length) => length * uPlot.pxRatio),
    fill: line.shape === "area" ? fade : undefined,
    points,
  };
}

/** @param {number} time @param {number} increment seconds between ticks */
function tickLabel(time, increment) {
  const clock = formatClock(time);
  if (increment < 1) return clock + (formatFraction(time) || ".0");
  if (increment < 60) return clock;
  return increment >= 86400 || clock === "00:00:00" ? formatDay(time) : clock.slice(0, 5);
}

/** @type {(unit: Unit, least: number, largest: number) => [number, number]} */
export function axisEnds(unit, least, largest) {
  const top = unit.axisTop(Math.max(largest, -least));
  return [least < -top / 1000 ? -top : 0, top];
}

/** @param {Unit} unit @returns {uPlot.Axis[]} */
export function axisOptions(unit) {
  const common = { font: FONT, stroke: styleValue("--quiet"), ticks: { show: false } };
  const grid = { stroke: styleValue("--grid"), width: 1 };
  return [
    {
      ...common,
      grid,
      size: 24,
      gap: 8,
      space: (_plot, _axis, start, end) => (end - start < FINE_SECONDS ? 84 : 64),
      incrs: TICK_SECONDS,
      values: (_plot, times, _axis, _space, increment) =>
        times.map((time) => tickLabel(time, increment)),
    },
    {
      ...common,
      grid,
      size: 70,
      splits: (_plot, _axis, bottom, top) =>
        [0, 1, 2, 3, 4].map((each) => bottom + (each * (top - bottom)) / 4),
      values: (_plot, values) => values.map((value) => (value === 0 ? "0" : unit.format(value))),
    },
  ];
}
