/** Any PromQL, as a chart or a table. The address holds `query`, `show` and `unit`. */
import { go } from "../core/address.js";
import { ApiError, get } from "../core/api.js";
import { restAfterReading } from "../core/pace.js";
import { selectorFor } from "../core/promql.js";
import { Resolution } from "../core/resolution.js";
import { formatMoment, formatUtc } from "../core/time.js";
import {
  BYTES,
  BYTES_PER_SECOND,
  formatCount,
  PLAIN,
  SECONDS,
  SMALL_SHARE,
} from "../core/units.js";
import { Card } from "../ui/card.js";
import { Chart, eachSeries } from "../ui/chart.js";
import { dropDown, Switch } from "../ui/choice.js";
import { button, el, setText } from "../ui/dom.js";
import { saveCsv } from "../ui/download.js";
import { VaryingTable } from "../ui/table.js";
import { Vocabulary } from "./completion.js";
import { Editor } from "./editor.js";
import { createExamples } from "./examples.js";
import { columnsFor, rowsOf } from "./results.js";

/**
 * @import {Labels} from "../core/api.js"
 * @import {Table} from "../core/track.js"
 * @import {Frame} from "../core/session.js"
 * @import {Unit} from "../core/units.js"
 */

/** @type {Record<string, [string, Unit]>} */
const UNITS = {
  number: ["Number", PLAIN],
  bytes: ["Bytes", BYTES],
  bytes_per_second: ["Bytes a second", BYTES_PER_SECOND],
  seconds: ["Seconds", SECONDS],
  share: ["Percent", SMALL_SHARE],
};

/** Only where one metric's name leaves no doubt. @param {string} query */
function guessUnit(query) {
  if (/^\w+_bytes\s*(\{[^}]*\})?$/.test(query)) return "bytes";
  if (/^i?rate\(\w+_bytes\w*_total\s*(\{[^}]*\})?\[\w+\]\)$/.test(query)) return "bytes_per_second";
  return /^\w+_seconds\s*(\{[^}]*\})?$/.test(query) ? "seconds" : "number";
}

/** Names lines without a metric's name that all share. @param {Table} table @param {string} query */
function namer({ columns }, query) {
  const isShared = new Set(columns.map(({ labels }) => labels.__name__)).size === 1;
  return (/** @type {Labels} */ labels) => {
    const { __name__: metric, ...rest } = labels;
    if (Object.keys(rest).length === 0) return metric ?? query;
    return selectorFor(isShared ? rest : labels);
  };
}

class Explore {
  #editor = new Editor(() => this.#run());
  #show = new Switch("Show as", "show", { chart: "Chart", table: "Table" });
  #unit = dropDown(
    "Unit",
    Object.fromEntries(Object.entries(UNITS).map(([id, [title]]) => [id, title])),
  );
  #download = button({}, () => this.#save(), "Download CSV");
  #tools = el("div", { class: "toolbar" }, this.#show.element, this.#unit, this.#download);
  #examples = createExamples();
  #card = new Card("result", "Result");
  /** @type {VaryingTable<import("./results.js").Row>} */
  #results = new VaryingTable("Result");
  #loader = this.#card.loadedBy((frame) => this.#load(frame));
  /** @type {{widget: Chart, key: string} | null} */
  #chart = null;
  /** @type {AbortSignal | null} */
  #signal = null;
  /** The signal under which the query has proved to be one that can be drawn. @type {AbortSignal | null} */
  #drawable = null;
  #query = "";
  #step = 1;

  constructor() {
    const run = button({ class: "primary" }, () => this.#run(), "Run");
    const line = el("div", { class: "query" }, this.#editor.element, run);
    const form = el("div", { class: "card stack" }, line, this.#editor.problem, this.#tools);
    this.#card.body.append(this.#results.element);
    this.#unit.addEventListener("change", () => go({ unit: this.#unit.value }));
    this.element = el("div", { class: "explore stack" }, form, this.#examples.element, this.#card.element);
  }

  /** @param {Frame} frame */
  update(frame) {
    if (frame.signal !== this.#signal) this.#follow(frame);
    this.#step = new Resolution(frame.range, frame.spacing).step;
    if (this.#drawable === frame.signal) this.#chart?.widget.update(frame);
    else if (this.#query) this.#loader.update(frame);
  }

  #run() {
    const query = this.#editor.input.value.trim();
    this.#editor.setValue(query);
    go(query === this.#query ? {} : { query: query || null, unit: null });
  }

  /** @param {Frame} frame */
  #follow(frame) {
    const query = frame.address.get("query") ?? "";
    // A draft outlasts a change of range.
    if (query !== this.#query) this.#editor.setValue(query);
    this.#query = query;
    this.#signal = frame.signal;
    this.#editor.vocabulary = new Vocabulary(frame);
    this.#editor.showProblem(query, "");
    const unit = frame.address.get("unit") ?? "";
    this.#unit.value = Object.hasOwn(UNITS, unit) ? unit : guessUnit(query);
    this.#examples.update(frame);
    this.#examples.element.hidden = query !== "";
    if (!query) this.#present(null);
  }

  /** @param {"chart" | "table" | null} what */
  #present(what) {
    this.#tools.hidden = what === null;
    this.#unit.hidden = what !== "chart";
    this.#card.element.hidden = what !== "table";
    const key = what === "chart" ? `${this.#unit.value} ${this.#query}` : "";
    if (key === this.#chart?.key) return;
    this.#chart?.widget.destroy();
    this.#chart?.widget.element.remove();
    this.#chart = key ? { key, widget: this.#createChart() } : null;
    if (this.#chart) this.element.append(this.#chart.widget.element);
  }

  #createChart() {
    const query = this.#query;
    const step = () => this.#step;
    return new Chart({
      id: "graph",
      title: "Result",
      unit: UNITS[this.#unit.value][1],
      // The expression is evaluated at each step, so no point is an average.
      get spacing() {
        return step();
      },
      emptyText: "Nothing matches in this range, or no value is finite. Check the names, or try a wider range or the table.",
      query: () => query,
      draw: (table) => eachSeries(namer(table, query))(table),
    });
  }

  /** Evaluates the query at the range's end, which also finds its errors and its type.
   * @param {Frame} frame */
  async #load(frame) {
    const query = this.#query;
    const wantsChart = this.#show.follow(frame.address) === "chart";
    const time = frame.stored?.end ?? frame.range.end;
    const answer = await get("query", { query, time }, frame.signal).catch((error) => error);
    if (frame.signal.aborted) return 0;
    if (answer instanceof ApiError) {
      const isWrong = [400, 422].includes(answer.status);
      this.#results.show([], []);
      this.#present(isWrong ? null : "table");
      if (!isWrong) throw answer;
      this.#editor.showProblem(query, answer.message);
      return Infinity;
    }
    if (wantsChart && ["vector", "scalar"].includes(answer.resultType)) {
      this.#drawable = frame.signal;
      this.#present("chart");
      this.#chart?.widget.update(frame);
      return Infinity;
    }
    const rows = rowsOf(answer);
    this.#results.show(columnsFor(rows, answer.resultType === "matrix"), rows);
    this.#present("table");
    setText(this.#card.caption, `${formatCount(rows.length, "row")} · ${formatMoment(time)}`);
    const undrawn = wantsChart
      ? "Only a table can show this. To draw a range, put it in rate() or the like."
      : "";
    this.#card.say(
      rows.length
        ? undrawn
        : "Nothing matches at the end of this range. Check the names, or try the chart.",
    );
    return frame.live ? restAfterReading(frame.stored) : Infinity;
  }

  #save() {
    const drawn = this.#chart?.widget.table();
    if (!drawn) return saveCsv("counterd-query.csv", this.#results.cells());
    const { times, columns } = drawn;
    const rows = times.map((time, at) => [
      formatUtc(time),
      ...columns.map(({ values }) => values[at]),
    ]);
    saveCsv("counterd-query.csv", [
      ["Time", ...columns.map(({ labels }) => selectorFor(labels))],
      ...rows,
    ]);
  }
}

export const createExplore = () => new Explore();
