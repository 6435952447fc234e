/** A card that keeps one query drawn: a headline figure, a plot and a legend. */
import { go } from "../core/address.js";
import { restAfterReading } from "../core/pace.js";
import { selectorFor } from "../core/promql.js";
import { Resolution } from "../core/resolution.js";
import { fixed, selectionParameters } from "../core/selection.js";
import { formatFraction, formatMoment } from "../core/time.js";
import { foldPeaks, mean, Track } from "../core/track.js";
import { formatDuration } from "../core/units.js";
import { Card } from "./card.js";
import { el, setText } from "./dom.js";
import { Legend } from "./legend.js";
import { Plot } from "./plot.js";

/**
 * @import {Labels, Range} from "../core/api.js"
 * @import {Changes} from "../core/address.js"
 * @import {Frame} from "../core/session.js"
 * @import {Reader, Table, Values} from "../core/track.js"
 * @import {Unit} from "../core/units.js"
 * @import {Line} from "./plot.js"
 *
 * @typedef {object} Drawing
 * @property {Line[]} lines
 * @property {(index: number, average: typeof mean | null) => [figure: string, detail: string]} [headline]
 *   of one point or, given `average`, of the whole range
 * @property {string} [note] added to the caption
 *
 * @typedef {object} ChartDefinition
 * @property {string} id
 * @property {string} title
 * @property {Unit} unit
 * @property {number} [spacing] seconds between samples, where its source is a slow one
 * @property {(resolution: Resolution) => string | Reader} query
 * @property {(table: Table, resolution: Resolution) => Drawing} draw called with at least one column
 * @property {boolean | "always"} [sums] whether a past range, or any, shows its averages rather than
 *   its last point
 * @property {boolean} [isSampled] whether a point is a moment's value. Otherwise it covers the step
 *   before it, so that one at the range's start is no part of an average
 * @property {Changes} [onZoom] what else a zoom on this chart puts in the address
 * @property {string} [emptyText] what to say when there are no samples
 * @property {string} [liveAdvice] what to do about that, on a running service
 */

/** @type {Drawing} */
const NOTHING = { lines: [] };
/** How far behind the present a slow reading can be. */
const LATE_POINTS = 2;
const MOST_LINES = 12;

/**
 * A `draw` for any query: a line for each of the series with the largest values.
 * @param {(labels: Labels) => string} nameOf
 * @returns {(table: Table) => Drawing}
 */
export function eachSeries(nameOf = selectorFor, most = MOST_LINES) {
  return ({ columns }) => {
    const lines = columns
      .map(({ labels, values, peaks }) => {
        const size = Math.hypot(...(peaks ?? values).map((value) => value ?? 0));
        return { name: nameOf(labels), values, peaks, size };
      })
      .sort((a, b) => b.size - a.size)
      .slice(0, most)
      .sort((a, b) => a.name.localeCompare(b.name));
    const shape = lines.length === 1 ? "area" : "line";
    return {
      lines: lines.map((line, look) => ({ ...line, shape, look })),
      note: columns.length > most ? `the largest ${most} of ${columns.length}` : undefined,
    };
  };
}

export class Chart {
  #figure = el("strong");
  #detail = el("span");
  #headline = el("p", { class: "headline" }, this.#figure, this.#detail);
  #legend = new Legend(() => this.#draw());
  /** @type {{track: Track, signal: AbortSignal} | null} */
  #loaded = null;
  #range = { start: 0, end: 1 };
  /** @type {number[]} */
  #times = [];
  #drawing = NOTHING;
  #resolutionNote = "";
  /** @type {number | null} */
  #cursor = null;
  #live = false;
  #resolution = new Resolution(this.#range, 1);
  #definition;
  #card;

  /** @param {ChartDefinition} definition */
  constructor(definition) {
    this.#definition = definition;
    this.plot = new Plot(definition.title, definition.unit, {
      onZoom: (range) => this.#zoom(range),
      onPick: (index) => this.#zoomTo(index),
      onCursor: (index) => {
        this.#cursor = index;
        this.#showValues();
      },
    });
    this.#card = new Card(definition.id, definition.title);
    this.#card.element.classList.add("chart");
    this.#card.header.after(this.#headline);
    this.#card.body.append(this.plot.element);
    this.#card.element.append(this.#legend.element);
    const { element, update } = this.#card.loadedBy((frame) => this.#load(frame));
    this.element = element;
    this.update = update;
  }

  /** The points that are drawn, for a table or a file. */
  table() {
    return this.#loaded?.track.table() ?? { times: [], columns: [] };
  }

  /** A page that makes charts as it goes must call this for each that it drops. */
  destroy() {
    this.plot.destroy();
  }

  /** @param {Frame} frame */
  async #load({ range, whole, stored, spacing, signal, live }) {
    const definition = this.#definition;
    const resolution = new Resolution(range, Math.max(spacing, definition.spacing ?? 0));
    const query = definition.query(resolution);
    let track = this.#loaded?.signal === signal ? this.#loaded.track : null;
    if (!stored || track?.query !== query || track.step !== resolution.step) {
      track = new Track(query, resolution.step);
      this.#loaded = { track, signal };
    }
    if (stored) await track.cover(stored, signal);
    if (signal.aborted) return 0;

    const table = foldPeaks(track.table());
    this.#range = range;
    this.#live = live;
    this.#resolution = resolution;
    this.#times = table.times;
    this.#drawing = table.columns.length > 0 ? definition.draw(table, resolution) : NOTHING;
    const step = formatDuration(resolution.step);
    this.#resolutionNote = resolution.averaged ? `${step} averages` : `every ${step}`;
    this.#draw();

    const empty = this.#drawing.lines.length === 0;
    const otherwise = whole ? "None were recorded." : "Try a wider one.";
    const advice = live ? (definition.liveAdvice ?? "Health shows what is being read.") : otherwise;
    this.#card.say(empty ? (definition.emptyText ?? `No samples in this range. ${advice}`) : "");
    this.element.classList.toggle("empty", empty);
    if (!live) return Infinity;
    // An empty track with long steps asks for its whole range again.
    return empty && resolution.step > 1 ? restAfterReading(stored) : 0;
  }

  /** @param {Range} range */
  #zoom(range) {
    const selection = fixed(range, this.#resolution.spacing < 1);
    go({ ...selectionParameters(selection), ...this.#definition.onZoom });
  }

  /** Closes in on what a point stands for, with a little of what surrounds it. @param {number} index */
  #zoomTo(index) {
    const { step, spacing } = this.#resolution;
    const middle = this.#times[index] - step / 2;
    const reach = Math.max(
      1.5 * step,
      Math.min(10 * spacing, (this.#range.end - this.#range.start) / 4),
    );
    this.#zoom({ start: middle - reach, end: middle + reach });
  }

  #draw() {
    const lines = this.#drawing.lines.filter((line) => this.#legend.shows(line));
    /** @type {Line[]} */
    const peaks = lines.flatMap((line) =>
      line.peaks ? [{ ...line, shape: "peak", values: line.peaks }] : [],
    );
    this.plot.draw(this.#range, this.#times, [...peaks, ...lines]);
    this.#showValues();
  }

  /** Without a cursor: the present when live, even if that is a gap, and else the last reading. */
  #restingIndex() {
    let index = this.#times.length - 1;
    const isGap = () => this.#drawing.lines.every((line) => line.values[index] === null);
    const earliest = this.#live ? Math.max(0, index - LATE_POINTS) : 0;
    while (index > earliest && isGap()) index--;
    return index;
  }

  #showValues() {
    const { lines, headline, note } = this.#drawing;
    const index = Math.min(this.#cursor ?? this.#restingIndex(), this.#times.length - 1);
    const { sums, isSampled } = this.#definition;
    const showsPresent = this.#live && !this.#resolution.averaged && sums !== "always";
    const summed = Boolean(sums) && this.#cursor === null && !showsPresent;
    const outside = !isSampled && this.#times.length > 1 && this.#times[0] <= this.#range.start;
    const average = (/** @type {Values} */ values) => mean(values.slice(Number(outside)));
    const [figure, detail] = headline?.(index, summed ? average : null) ?? ["", ""];
    this.#headline.hidden = !headline && lines.length > 0;
    setText(this.#figure, figure);
    setText(this.#detail, detail);
    const time = this.#times[index];
    const moment = () =>
      formatMoment(time) + (this.#resolution.step < 1 ? formatFraction(time) : "");
    // The figures are of that moment or of the whole range, which a headline says itself.
    const when = () => (summed ? !headline && "mean of the samples" : moment());
    const caption = () => [note, when(), this.#resolutionNote].filter(Boolean);
    setText(this.#card.caption, lines.length > 0 ? caption().join(" · ") : "");
    const { format } = this.#definition.unit;
    this.#legend.show(lines, ({ values }) => format(summed ? average(values) : values[index]));
  }
}
