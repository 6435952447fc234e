/** An instant query's result as a table, with a column for each label. */
import { formatDateTime, formatUtc } from "../core/time.js";

/**
 * @import {Labels, Sample, Series} from "../core/api.js"
 * @import {Column} from "../ui/table.js"
 * @typedef {{labels: Labels, time: number, text: string}} Row
 */

/** @param {{resultType: string, result: any}} answer @returns {Row[]} */
export function rowsOf({ resultType, result }) {
  /** @type {(Sample | Series)[]} */
  const all = ["vector", "matrix"].includes(resultType) ? result : [{ metric: {}, value: result }];
  return all.flatMap((each) =>
    ("values" in each ? each.values : [each.value]).map(([time, text]) => ({
      labels: each.metric,
      time,
      text,
    })),
  );
}

/** One that is the same in every row gives way on a narrow screen. @type {(name: string, rows: Row[]) => Column<Row>} */
const labelColumn = (name, rows) => ({
  optional:
    (rows.length > 1 || name === "__name__") &&
    rows.every(({ labels }) => labels[name] === rows[0].labels[name]),
  title: name === "__name__" ? "Metric" : name,
  value: ({ labels }) => (Object.hasOwn(labels, name) ? labels[name] : null),
});

/** @type {Column<Row>} */
const TIME = {
  title: "Time",
  value: ({ time }) => formatUtc(time),
  cell: ({ time }) => [formatDateTime(time)],
};

/** Exact, as the service spells it. @type {Column<Row>} */
const VALUE = {
  title: "Value",
  value: ({ text }) => (text && Number.isFinite(Number(text)) ? Number(text) : text),
  format: String,
  cell: ({ text }) => [text],
};

/** @param {Row[]} rows @param {boolean} withTimes */
export function columnsFor(rows, withTimes) {
  const names = [...new Set(rows.flatMap(({ labels }) => Object.keys(labels)))].sort(
    (a, b) => Number(b === "__name__") - Number(a === "__name__") || a.localeCompare(b),
  );
  const labels = names.map((name) => labelColumn(name, rows));
  return [...labels, ...(withTimes || !names.length ? [TIME] : []), VALUE];
}
