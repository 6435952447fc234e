/** Builds PromQL in which any name stays a string, and names series for people. */

/** @import {Labels} from "./api.js" */

/** A selector for exactly these labels, `__name__` among them. @param {Labels} labels */
export function selectorFor(labels) {
  const quoted = (/** @type {string} */ name) =>
    /^[a-z_]\w*$/i.test(name) ? name : JSON.stringify(name);
  const { __name__: metric = "", ...rest } = labels;
  const bare = /^[a-z_:][\w:]*$/i.test(metric);
  const pairs = Object.entries(bare ? rest : labels).map(
    ([name, value]) => `${quoted(name)}=${JSON.stringify(value)}`,
  );
  return bare && pairs.length === 0 ? metric : `${bare ? metric : ""}{${pairs.join(", ")}}`;
}

/**
 * One expression whose results have a label `part` that tells them apart.
 * @param {Record<string, string>} parts expressions by name
 */
export function union(parts) {
  const replacement = (/** @type {string} */ name) => JSON.stringify(name.replaceAll("$", "$$$$"));
  return Object.entries(parts)
    .map(([name, query]) => `label_replace(${query}, "part", ${replacement(name)}, "", "")`)
    .join(" or ");
}

/** A value that is only a number says too little alone. @param {[string, string]} label */
export const labelText = ([name, value]) => (/^[\d,]+$/.test(value) ? `${name} ${value}` : value);

/** What a series of a `union` is about: its own labels' values. @param {Labels} labels */
export const subjectOf = (labels) =>
  Object.keys(labels)
    .filter((name) => name !== "__name__" && name !== "part")
    .map((name) => labels[name])
    .join(" ");

/** The label that tells a line's peaks from its means. No metric is likely to have it. */
export const PEAK_LABEL = "counterd_peak";

/** One expression for both. @param {string} means @param {string} peaks with the same labels */
export const meansAndPeaks = (means, peaks) =>
  `${means} or label_replace(${peaks}, "${PEAK_LABEL}", "1", "", "")`;

/**
 * How much counters rose in a window. One that began there counts from zero, whereas `increase`
 * would miss all before its first sample.
 * @param {string} metric
 * @param {string} window such as "5m"
 */
export function growth(metric, window) {
  const begun = `last_over_time(${metric}[${window}]) unless ${metric} offset ${window}`;
  return `((${begun}) * 1 or increase(${metric}[${window}]))`;
}
