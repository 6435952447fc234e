/**
 * Lines over time, drawn by uPlot. All plots share one cursor, which the arrow keys also move.
 * The size comes from the element.
 */
import uPlot from "uplot";
import { el } from "./dom.js";
import { DARK, styleValue } from "./looks.js";
import { axisEnds, axisOptions, FINE_SECONDS, seriesOptions } from "./plot-options.js";
import { selectByTouch } from "./plot-touch.js";

/**
 * @import {Range} from "../core/api.js"
 * @import {Values} from "../core/track.js"
 * @import {Unit} from "../core/units.js"
 *
 * @typedef {object} Line
 * @property {string} name
 * @property {Values} values
 * @property {"area" | "line" | "limit" | "peak"} shape
 * @property {Values} [peaks] the most that each point stands for, drawn pale behind it
 * @property {boolean} [spansLoneGaps] since a reading that comes late leaves its point empty
 * @property {number} look its colour, and past the palette its dashes too
 *
 * @typedef {{time: number, symbol: string, colour: string, text: string}} Mark
 *   `colour` is a custom property
 *
 * @typedef {object} PlotListener
 * @property {(index: number | null) => void} onCursor
 * @property {(range: Range) => void} onZoom
 * @property {(index: number) => void} [onPick] a click, or Enter
 */

/** How far from a spike or a mark the pointer may be, in pixels. */
const REACH = 5;
const FINGER_REACH = 16;
/** More would hide the lines, so that only the symbols are drawn. */
const MOST_RULES = 20;
const NOWHERE = { left: -10, top: -10 };

/** uPlot draws across an undefined value. @param {Line} line */
function drawnValues({ values, spansLoneGaps }) {
  const isLone = (/** @type {number} */ at) => values[at - 1] !== null && values[at + 1] !== null;
  return spansLoneGaps ? values.map((value, at) => value ?? (isLone(at) ? undefined : null)) : values;
}

export class Plot {
  /** @type {uPlot | null} */
  #plot = null;
  /** @type {{range: Range, times: number[], lines: Line[]}} */
  #shown = { range: { start: 0, end: 1 }, times: [], lines: [] };
  /** @type {Mark[]} */
  #marks = [];
  /** As last observed, since measuring the element has the browser lay out the page. */
  #box = { width: 0, height: 0 };
  #resizes = new ResizeObserver(([{ contentRect }]) => {
    this.#box = contentRect;
    const { width, height } = this.#size();
    const plot = this.#plot;
    if (plot && (plot.width !== width || plot.height !== height)) plot.setSize({ width, height });
  });
  #onTheme = () => this.#rebuild();
  #unit;
  #listener;

  /** @param {string} title @param {Unit} unit @param {PlotListener} listener */
  constructor(title, unit, listener) {
    this.#unit = unit;
    this.#listener = listener;
    this.element = el("div", {
      class: "plot",
      tabindex: "0",
      role: "group",
      "aria-label": `${title} chart. The left and right arrow keys move the cursor, P puts it on the peak, and Enter zooms in on it.`,
    });
    this.element.addEventListener("keydown", (event) => this.#onKey(event));
    this.element.addEventListener("blur", () => this.#moveCursor(null));
    this.#resizes.observe(this.element);
    DARK.addEventListener("change", this.#onTheme);
  }

  destroy() {
    this.#resizes.disconnect();
    DARK.removeEventListener("change", this.#onTheme);
    this.draw(this.#shown.range, [], []);
  }

  /** @param {Range} range @param {number[]} times @param {Line[]} lines */
  draw(range, times, lines) {
    const looks = (/** @type {Line[]} */ all) => all.map((one) => one.shape + one.look).join();
    const sameLooks = looks(lines) === looks(this.#shown.lines);
    this.#shown = { range, times, lines };
    if (this.#plot && sameLooks) this.#plot.setData(this.#data());
    else this.#rebuild();
  }

  /** Marks moments with a dotted rule, and a symbol on the time axis. @param {Mark[]} marks */
  mark(marks) {
    const isSame = JSON.stringify(marks) === JSON.stringify(this.#marks);
    this.#marks = marks;
    if (!isSame) this.#plot?.redraw(false);
  }

  #size() {
    // A hidden element measures zero, which leaves uPlot a plotting area of negative size.
    const { width, height } = this.#box.width ? this.#box : this.element.getBoundingClientRect();
    return { width: Math.max(Math.floor(width), 120), height: Math.max(Math.floor(height), 80) };
  }

  /** @returns {uPlot.AlignedData} */
  #data() {
    return [this.#shown.times, ...this.#shown.lines.map(drawnValues)];
  }

  #rebuild() {
    this.#plot?.destroy();
    this.#plot = null;
    if (this.#shown.lines.length === 0) return;
    /** @type {uPlot.Options} */
    const options = {
      ...this.#size(),
      padding: [10, () => (this.#shown.range.end - this.#shown.range.start < FINE_SECONDS ? 36 : 28), 0, 0],
      legend: { show: false },
      cursor: {
        y: false,
        points: { size: 7 },
        drag: { setScale: false, dist: 4 },
        bind: { dblclick: () => null },
        sync: { key: "time", filters: { pub: (type) => type === "mousemove" } },
      },
      scales: {
        x: { range: () => [this.#shown.range.start, this.#shown.range.end] },
        y: { range: (_plot, least, largest) => axisEnds(this.#unit, least ?? 0, largest ?? 0) },
      },
      axes: axisOptions(this.#unit),
      series: [{}, ...this.#shown.lines.map(seriesOptions)],
      hooks: {
        draw: [(plot) => this.#drawMarks(plot)],
        setCursor: [(plot) => this.#onCursor(plot)],
        setSelect: [(plot) => this.#onSelect(plot)],
      },
    };
    this.#plot = new uPlot(options, this.#data(), this.element);
    // uPlot swallows the click that ends a drag.
    this.#plot.over.addEventListener("click", (event) => {
      const isFinger = event instanceof PointerEvent && event.pointerType === "touch";
      this.#pick(isFinger ? FINGER_REACH : REACH);
    });
    selectByTouch(this.#plot);
  }

  /** @param {uPlot} plot */
  #drawMarks(plot) {
    const { ctx, bbox } = plot;
    ctx.save();
    ctx.lineWidth = uPlot.pxRatio;
    ctx.setLineDash([uPlot.pxRatio, 3 * uPlot.pxRatio]);
    ctx.font = `${11 * uPlot.pxRatio}px sans-serif`;
    ctx.textAlign = "center";
    ctx.textBaseline = "middle";
    const bottom = bbox.top + bbox.height;
    for (const { time, symbol, colour } of this.#marks) {
      const x = Math.round(plot.valToPos(time, "x", true)) + 0.5;
      if (x < bbox.left || x > bbox.left + bbox.width + 1) continue;
      ctx.strokeStyle = ctx.fillStyle = styleValue(colour);
      ctx.fillText(symbol, x, bottom);
      if (this.#marks.length > MOST_RULES) continue;
      ctx.beginPath();
      ctx.moveTo(x, bbox.top);
      ctx.lineTo(x, bottom);
      ctx.stroke();
    }
    ctx.restore();
  }

  /**
   * uPlot picks the nearest point however far it is; beyond the data there is none.
   * @param {uPlot} plot
   */
  #onCursor(plot) {
    const { idx, left = -1 } = plot.cursor;
    const { times } = this.#shown;
    const step = times[1] - times[0] || Infinity;
    const near = typeof idx === "number" && Math.abs(plot.posToVal(left, "x") - times[idx]) <= step;
    this.element.classList.toggle("pointing", near);
    const marks = this.#marks.filter(
      ({ time }) => Math.abs(plot.valToPos(time, "x") - left) <= REACH,
    );
    plot.over.title = marks
      .slice(0, 5)
      .map(({ text }) => text)
      .join("\n");
    this.#listener.onCursor(near ? idx : null);
  }

  /** @param {uPlot} plot */
  #onSelect(plot) {
    const { left, width } = plot.select;
    if (width === 0) return;
    plot.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false);
    this.#listener.onZoom({
      start: plot.posToVal(left, "x"),
      end: plot.posToVal(left + width, "x"),
    });
  }

  /** Picks the highest point near the cursor, since a spike is a pixel wide. @param {number} reach */
  #pick(reach) {
    const plot = this.#plot;
    const { idx, left = -1 } = plot?.cursor ?? {};
    if (!plot || typeof idx !== "number") return;
    const [first, last] = [plot.posToIdx(left - reach), plot.posToIdx(left + reach)];
    this.#listener.onPick?.(this.#highest(first, last, idx));
  }

  /** @param {number} first @param {number} last @param {number} best wins a tie */
  #highest(first, last, best) {
    const lines = this.#shown.lines.filter(({ shape }) => shape !== "limit");
    const height = (/** @type {number} */ at) =>
      Math.max(...lines.map(({ values }) => values[at] ?? 0));
    for (let at = first; at <= last; at++) if (height(at) > height(best)) best = at;
    return best;
  }

  /** @param {number | null} time */
  #moveCursor(time) {
    for (const plot of uPlot.sync("time").plots) {
      plot.setCursor(time === null ? NOWHERE : { left: plot.valToPos(time, "x"), top: 1 });
    }
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const plot = this.#plot;
    if (!plot || event.altKey || event.ctrlKey || event.metaKey) return;
    const { times, range } = this.#shown;
    const last = times.length - 1;
    const from = plot.cursor.idx ?? last + 1;
    const stride = event.shiftKey ? 10 : 1;
    /** @type {Record<string, number | undefined>} */
    const targets = { ArrowLeft: from - stride, ArrowRight: from + stride, Home: 0, End: last };
    const target = /^p$/i.test(event.key) ? this.#highest(0, last, last) : targets[event.key];
    if (event.key === "Escape") this.#moveCursor(null);
    if (event.key === "Enter") this.#pick(0);
    if (target === undefined) return;
    event.preventDefault();
    const time = Math.max(times[Math.min(Math.max(target, 0), last)], range.start);
    this.#moveCursor(time);
  }
}
