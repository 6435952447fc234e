/** A trace under `counterd view`: CPU, disk and network by process, and what else it recorded. */
import { labelText } from "../core/promql.js";
import { mean } from "../core/track.js";
import { BYTES_PER_SECOND, PLAIN } from "../core/units.js";
import { processName } from "../stretch/group-name.js";
import { createStretch } from "../stretch/layout.js";
import { eachSeries } from "../ui/chart.js";
import { ProcessLooks } from "./process-looks.js";

/**
 * @import {Table} from "../core/track.js"
 * @import {Unit} from "../core/units.js"
 * @import {Widget} from "../ui/card.js"
 * @import {ChartDefinition} from "../ui/chart.js"
 * @import {Line} from "../ui/plot.js"
 */

/** On each of the seven charts of processes, which together use up the looks of ui/looks.js. */
const MOST_LINES = 6;

/** @type {[id: string, title: string, unit: Unit, metric: string, label: string, measure?: string][]} */
const CHARTS = [
  ["cpu", "CPU, in processors", PLAIN, "cpu_seconds", "process", "cpu"],
  ["samples", "CPU samples a second", PLAIN, "cpu_samples", "process", "cpu"],
  ["disk", "Disk", BYTES_PER_SECOND, "disk_bytes", "process", "disk"],
  ["network", "Network", BYTES_PER_SECOND, "network_bytes", "process", "network"],
  ["faults", "Hard faults a second", PLAIN, "hard_faults", "process"],
  ["starts", "Process starts a second", PLAIN, "process_starts", "process"],
  ["dpcs", "DPCs, in processors", PLAIN, "dpc_seconds", "driver"],
  ["collections", ".NET collections a second", PLAIN, "dotnet_collections", "process"],
  ["requests", "HTTP requests a second", PLAIN, "http_requests", "status"],
  [
    "transactions",
    "Transactions a second",
    PLAIN,
    "transaction_duration_seconds_count",
    "transaction",
  ],
];

/**
 * A series begins with its first event, so where the trace was recording, none means zero.
 * @param {Table} table
 * @param {boolean} isUnbroken whether it was recording throughout, unlike between several traces
 * @returns {Table}
 */
function withQuietTimes({ times, columns }, isUnbroken) {
  const quiet = times.map((_, at) =>
    isUnbroken || columns.some(({ values }) => values[at] !== null) ? 0 : null,
  );
  const filled = columns.map(({ labels, values, peaks }) => ({
    labels,
    values: values.map((value, at) => value ?? quiet[at]),
    peaks: peaks?.map((value, at) => value ?? quiet[at]),
  }));
  return { times, columns: filled };
}

const looks = new ProcessLooks();

/** @param {string} chart @param {Line[]} lines */
function dealLooks(chart, lines) {
  const largestFirst = [...lines].sort((a, b) => (mean(b.values) ?? 0) - (mean(a.values) ?? 0));
  const names = largestFirst.map(({ name }) => name);
  looks.deal(chart, names).forEach((look, at) => (largestFirst[at].look = look));
}

/** @type {(row: (typeof CHARTS)[number], isUnbroken: () => boolean) => ChartDefinition} */
function chartOf([id, title, unit, metric, label, by], isUnbroken) {
  const name = `windows_etw_${metric}${metric.endsWith("_count") ? "" : "_total"}`;
  const nameOf = (/** @type {string} */ value) =>
    label === "process" ? processName(value) : labelText([label, value]);
  const draw = eachSeries((labels) => nameOf(labels[label] ?? "All"), MOST_LINES);
  return {
    ...{ id, title, unit, sums: true, onZoom: by ? { by } : undefined },
    emptyText: "The trace has none of these events in this range. counterd trace events lists what it has.",
    query: (resolution) => resolution.withPeaks((at) => `sum by (${label}) (${at.rate(name)})`),
    draw(table) {
      const drawing = draw(withQuietTimes(table, isUnbroken()));
      if (label === "process") dealLooks(id, drawing.lines);
      return drawing;
    },
  };
}

/** @returns {Widget} */
export function createTimeline() {
  let isOneTrace = false;
  const { element, update } = createStretch(CHARTS.map((row) => chartOf(row, () => isOneTrace)));
  element.classList.add("timeline");
  return {
    element,
    update(frame) {
      const { opened } = frame.store;
      isOneTrace = opened?.kind === "trace" && opened.files.length === 1;
      return update(frame);
    },
  };
}
