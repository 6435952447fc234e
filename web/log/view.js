/** A PerfMon log under `counterd view`: a searchable list of its columns, and charts of the chosen. */
import { currentAddress, go, remember } from "../core/address.js";
import { ApiError } from "../core/api.js";
import { selectorFor } from "../core/promql.js";
import { formatCount, PLAIN } from "../core/units.js";
import { Card } from "../ui/card.js";
import { Chart, eachSeries } from "../ui/chart.js";
import { button, el, problemLine, setText } from "../ui/dom.js";
import { saveCsv } from "../ui/download.js";
import { DataTable } from "../ui/table.js";
import { byCounter, fetchColumns, searchColumns, suggest, unitOf, withFigures } from "./columns.js";

/**
 * @import {Range} from "../core/api.js"
 * @import {Frame} from "../core/session.js"
 * @import {Column} from "../ui/table.js"
 * @import {LogColumn} from "./columns.js"
 */

/** Their paths must fit in an address. */
const MOST_CHOSEN = 32;
const SHORT_LIST = 50;

/** @type {(title: string, field: "avg" | "min" | "max") => Column<LogColumn>} */
const figure = (title, field) => ({
  title,
  optional: field === "min",
  value: (column) => column[field],
  format: PLAIN.format,
  cell: (column) => [unitOf(column.labels).format(column[field])],
});

/** @param {string} title @param {LogColumn[]} columns @param {number} index */
function chartOf(title, columns, index) {
  const machines = new Set(columns.map(({ labels }) => labels.machine));
  const selectors = columns.map(({ labels }) =>
    selectorFor({ machine: "", instance_name: "", ...labels }),
  );
  const draw = eachSeries(
    ({ machine = "", instance_name, counter }) =>
      `${machines.size > 1 ? machine : ""} ${instance_name ?? counter}`.trim(),
    MOST_CHOSEN,
  );
  return new Chart({
    ...{ id: `log-${index}`, title, unit: unitOf(columns[0].labels), sums: true, isSampled: true },
    query: (at) => selectors.map((selector) => at.levelWithPeaks(selector)).join(" or "),
    draw,
  });
}

class LogView {
  #card = new Card("columns", "Columns");
  #search = el("input", { type: "search", "aria-label": "Search the columns" });
  #full = problemLine();
  #chartsElement = el("div", { class: "stack" });
  #noCharts = el("p", { class: "card" }, "Tick a column to chart it.");
  /** @type {Chart[]} */
  #charts = [];
  /** @type {LogColumn[]} */
  #columns = [];
  /** @type {string[] | null} */
  #suggested = null;
  /** @type {string[]} */
  #chosen = [];
  /** @type {string[]} */
  #machines = [];
  #figuresFor = "";
  #problem = "";
  /** @type {DataTable<LogColumn>} */
  #table = new DataTable(
    "Columns",
    [
      { title: "Counter", value: ({ path }) => path, cell: (column) => [this.#choice(column)] },
      ...[figure("Average", "avg"), figure("Least", "min"), figure("Most", "max")],
    ],
    { limit: SHORT_LIST, onRender: () => this.#tick() },
  );
  #loader = this.#card.loadedBy((frame) => this.#load(frame));
  element = el("div", { class: "stretch log" }, this.#chartsElement, this.#card.element);

  constructor() {
    this.#search.placeholder = "Search";
    this.#search.addEventListener("input", () => {
      remember({ search: this.#search.value || null });
      this.#list();
    });
    const untick = () => {
      setText(this.#full, "");
      go({ column: "" });
    };
    const clear = button({}, untick, "Untick all");
    const csv = button({}, () => saveCsv("columns.csv", this.#table.cells()), "CSV");
    this.#card.header.after(el("div", { class: "toolbar" }, this.#search, clear, csv), this.#full);
    this.#card.body.append(this.#table.element);
    // One listener, since the table keeps a cell whose markup has not changed.
    this.#table.element.addEventListener("change", ({ target }) => {
      const { value, checked } = /** @type {HTMLInputElement} */ (target);
      const others = this.#chosen.filter((path) => path !== value);
      const isFull = checked && others.length >= MOST_CHOSEN;
      setText(this.#full, isFull ? `Up to ${MOST_CHOSEN} columns can be charted. Untick one first.` : "");
      if (isFull) return this.#tick();
      this.#chosen = checked ? [...others, value] : others;
      go({ column: this.#chosen.length > 0 ? this.#chosen : "" });
    });
  }

  /** @param {Frame} frame */
  update(frame) {
    this.#loader.update(frame);
  }

  /** @param {Frame} frame */
  async #load(frame) {
    const { address, range, signal } = frame;
    if (this.#columns.length === 0) {
      this.#columns = await fetchColumns(signal);
      this.#machines = [...new Set(this.#columns.flatMap(({ labels }) => labels.machine ?? []))];
    }
    await this.#readFigures(range, signal);
    if (signal.aborted) return 0;
    this.#suggested ??= suggest(this.#columns);
    this.#chosen = address.has("column")
      ? address.getAll("column").filter(Boolean)
      : this.#suggested;
    this.#search.value = currentAddress().get("search") ?? "";
    this.#list();
    this.#chart(frame);
    return Infinity;
  }

  /** A log can be too long for figures of every column, and is still worth listing. @param {Range} range @param {AbortSignal} signal */
  async #readFigures(range, signal) {
    const key = JSON.stringify(range);
    if (key === this.#figuresFor) return;
    try {
      this.#columns = await withFigures(this.#columns, range, signal);
      this.#problem = "";
    } catch (error) {
      if (!(error instanceof ApiError) || error.status === 0) throw error;
      this.#columns = this.#columns.map((column) => ({
        ...column,
        avg: null,
        min: null,
        max: null,
      }));
      this.#problem = `Zoom in to get figures. The service said: ${error.message}`;
    }
    this.#figuresFor = key;
  }

  /** @param {LogColumn} column */
  #choice({ path, labels: { machine, object, instance_name, counter } }) {
    const box = el("input", { type: "checkbox", value: path });
    const where = this.#machines.length > 1 && machine ? `${machine} · ` : "";
    const which = instance_name ? ` (${instance_name})` : "";
    const owner = el("bdi", { class: "caption" }, where + object + which);
    return el("label", { title: path }, box, el("span", {}, el("bdi", {}, counter), " ", owner));
  }

  /** Ticks are no part of the markup, so that a box keeps the focus when it is ticked. */
  #tick() {
    for (const box of this.#table.element.querySelectorAll("input")) {
      box.checked = this.#chosen.includes(box.value);
    }
  }

  #list() {
    const found = searchColumns(this.#columns, this.#search.value);
    this.#table.show(found);
    const source = this.#machines.length === 1 ? ` from ${this.#machines[0]}` : "";
    const all = formatCount(this.#columns.length, "column") + source;
    setText(
      this.#card.caption,
      found.length < this.#columns.length ? `${found.length} of ${all}` : all,
    );
    this.#card.say(
      found.length > 0 ? this.#problem : "No column has all of these words. Try fewer.",
    );
  }

  /** @param {Frame} frame */
  #chart(frame) {
    for (const chart of this.#charts) chart.destroy();
    const columns = this.#chosen.flatMap(
      (path) => this.#columns.find((each) => each.path === path) ?? [],
    );
    this.#charts = [...byCounter(columns)].map(([title, group], at) => chartOf(title, group, at));
    const elements = this.#charts.map(({ element }) => element);
    this.#chartsElement.replaceChildren(...(elements.length > 0 ? elements : [this.#noCharts]));
    for (const chart of this.#charts) chart.update(frame);
  }
}

export const createLog = () => new LogView();
