/** The overview's charts. */
import { union } from "../core/promql.js";
import { span } from "../core/resolution.js";
import { largest } from "../core/track.js";
import { BITS_PER_SECOND, BYTES, BYTES_PER_SECOND, MISSING, SHARE } from "../core/units.js";
import { readLines } from "./readings.js";

/**
 * @import {Resolution} from "../core/resolution.js"
 * @import {Table, Values} from "../core/track.js"
 * @import {Unit} from "../core/units.js"
 * @import {ChartDefinition} from "../ui/chart.js"
 * @import {Line} from "../ui/plot.js"
 *
 * @typedef {object} Resource
 * @property {string} id also the measure that a zoom on its chart ranks by
 * @property {string} title
 * @property {Unit} unit
 * @property {[line: string, name: string, shape: Line["shape"], look: number][]} lines
 * @property {string} verb what the headline's figure is
 * @property {boolean} [adds] whether that figure is the lines' sum, rather than the first line
 * @property {number} [scale] from the API's unit to `unit`
 * @property {string} [liveAdvice]
 */

/** @type {Resource[]} */
const RESOURCES = [
  {
    id: "cpu",
    title: "CPU",
    unit: SHARE,
    verb: "busy",
    lines: [
      ["cpu_busy", "Total", "area", 0],
      ["cpu_kernel", "Kernel", "area", 1],
    ],
  },
  {
    id: "memory",
    title: "Memory",
    unit: BYTES,
    verb: "in use",
    lines: [
      ["memory_used", "In use", "area", 2],
      ["memory_committed", "Committed", "line", 1],
      ["memory_total", "Physical", "limit", 0],
    ],
  },
  {
    id: "disk",
    title: "Disk",
    unit: BYTES_PER_SECOND,
    verb: "on all disks",
    adds: true,
    liveAdvice: "Health shows whether the disk counters can be read.",
    lines: [
      ["disk_read", "Read", "area", 4],
      ["disk_written", "Written", "area", 5],
    ],
  },
  {
    id: "network",
    title: "Network",
    unit: BITS_PER_SECOND,
    verb: "on all interfaces",
    adds: true,
    scale: 8,
    lines: [
      ["network_received", "Received", "area", 3],
      ["network_sent", "Sent", "area", 1],
    ],
  },
];

/**
 * The first column with these labels, or all gaps.
 * @param {Table} table
 * @param {Record<string, string>} wanted
 * @returns {{values: Values, peaks?: Values}}
 */
function column({ times, columns }, wanted) {
  const pairs = Object.entries(wanted);
  const found = columns.find(({ labels }) =>
    pairs.every(([name, value]) => labels[name] === value),
  );
  return found ?? { values: times.map(() => null) };
}

/**
 * Applies a formula point by point. A gap in any input is a gap in the result.
 * @param {Values[]} inputs
 * @param {(...values: number[]) => number} formula
 * @returns {Values}
 */
function combine(inputs, formula) {
  return inputs[0].map((_, index) => {
    const result = formula(...inputs.map((values) => values[index] ?? NaN));
    return Number.isFinite(result) ? result : null;
  });
}

/** @type {(resource: Resource, table: Table, resolution: Resolution) => Line[]} */
function linesOf({ lines, scale = 1 }, table, { averaged }) {
  return lines.map(([line, name, shape, look]) => {
    const { values, peaks } = column(table, { line });
    const scaled = (/** @type {Values} */ all) => all.map((value) => value && value * scale);
    if (!averaged) return { name, shape, look, values: scaled(values), spansLoneGaps: true };
    const highest = peaks && shape === "area" ? scaled(peaks) : undefined;
    return { name, shape, look, values: scaled(values), peaks: highest };
  });
}

/**
 * The highest line's. Two lines' peaks need not be at one moment, so they are not added.
 * @param {Line[]} lines
 * @param {(values: Values) => number | null} pick
 */
function peakOf(lines, pick) {
  return lines
    .map(({ name, values, peaks }) => ({ name, value: pick(peaks ?? values) }))
    .reduce((highest, each) => ((each.value ?? -1) > (highest.value ?? -1) ? each : highest));
}

/** @param {Resource} resource @returns {ChartDefinition} */
function chartOf(resource) {
  const { id, title, unit, verb, adds, liveAdvice } = resource;
  const names = resource.lines.map(([line]) => line);
  const [samples, averages] = [readLines(names, ["mean"]), readLines(names, ["mean", "max"])];
  return {
    ...{ id, title, unit, liveAdvice, sums: true, onZoom: { by: id } },
    query: ({ averaged }) => (averaged ? averages : samples),
    draw(table, resolution) {
      const lines = linesOf(resource, table, resolution);
      const recorded = lines.filter(({ values }) => largest(values) !== null);
      const counted = adds && recorded.length > 0 ? recorded : lines.slice(0, 1);
      const figures = combine(
        counted.map(({ values }) => values),
        (...parts) => parts.reduce((a, b) => a + b),
      );
      return {
        lines,
        headline(index, average) {
          const atCursor = !average && resolution.averaged;
          const peak = peakOf(counted, (all) => (atCursor ? all[index] : largest(all)));
          const which = adds && peak.value ? ` ${peak.name.toLowerCase()}` : "";
          const detail = `${average ? "on average" : verb} · peak ${unit.format(peak.value)}${which}`;
          return [unit.format(average ? average(figures) : figures[index]), detail];
        },
      };
    },
  };
}

/** @type {ChartDefinition} */
const VOLUMES = {
  id: "volumes",
  title: "Volumes",
  unit: SHARE,
  spacing: 10,
  query: (at) =>
    union({
      size: at.level("windows_logical_disk_size_bytes"),
      free: at.level("windows_logical_disk_free_bytes"),
      ...(at.averaged && {
        least: `min_over_time(windows_logical_disk_free_bytes[${span(at.step)}])`,
      }),
    }),
  draw(table, { averaged }) {
    const names = new Set(table.columns.map(({ labels }) => labels.volume).filter(Boolean));
    const volumes = [...names].sort().map((volume) => {
      const read = (/** @type {string} */ part) => column(table, { part, volume }).values;
      const [free, size] = [read("free"), read("size")];
      const used = (/** @type {Values} */ left) => combine([left, size], (a, all) => 1 - a / all);
      const peaks = averaged ? used(read("least")) : undefined;
      return { name: volume, free, values: used(free), peaks };
    });
    // Recovery and boot partitions have no letter and are nearly full by design.
    const lettered = volumes.filter(({ name }) => /^[A-Z]:/.test(name));
    const candidates = lettered.length > 0 ? lettered : volumes;
    return {
      lines: volumes.map((volume, look) => ({ ...volume, shape: "line", look })),
      headline(index) {
        const [fullest] = candidates
          .filter(({ values }) => values[index] !== null)
          .sort((a, b) => Number(b.values[index]) - Number(a.values[index]));
        if (!fullest) return [MISSING, ""];
        const detail = `of ${fullest.name} used · ${BYTES.format(fullest.free[index])} free`;
        return [SHARE.format(fullest.values[index]), detail];
      },
    };
  },
};

export const CHARTS = [...RESOURCES.map(chartOf), VOLUMES];
