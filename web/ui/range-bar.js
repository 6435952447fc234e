/** The controls that choose the stretch of time: presets, steps, zoom and typed times. */
import { adjust, fixed, formatLength, isFine, newestTime, recent } from "../core/selection.js";
import { formatDateTime, formatZones, parseTimeOfDay } from "../core/time.js";
import { isMonthFirst, parseTyped } from "../core/typed-time.js";
import { button, el, problemLine, setText } from "./dom.js";

/**
 * @import {Selection} from "../core/selection.js"
 * @import {Frame} from "../core/session.js"
 */

/** @type {Selection[]} */
const PRESETS = [...[60, 300, 900, 3600, 21600, 86400, 604800].map(recent), { kind: "all" }];

const MOVES = [
  { symbol: "‹", name: "Earlier", change: { shift: -0.5 } },
  { symbol: "−", name: "Zoom out", change: { scale: 2 } },
  { symbol: "+", name: "Zoom in", change: { scale: 0.5 } },
  { symbol: "›", name: "Later", change: { shift: 0.5 } },
];

/** "03:12" is a whole minute, and gets another on each side. */
const BEFORE_MOMENT_SECONDS = 60;
const AFTER_MOMENT_SECONDS = 120;
const TIME_HINT = "Type a time such as 03:12, yesterday 3:12 pm, -2h or 2026-03-25 03:12:05.";

/** @param {Selection} selection */
function presetName(selection) {
  if (selection.kind === "recent") return formatLength(selection.seconds);
  return selection.kind === "all" ? "All" : "";
}

/** A date alone ends with its day. @param {ReturnType<typeof parseTyped>} typed */
const endOf = (typed) => (typed?.isDay ? Number(parseTimeOfDay("00:00", typed.time + 1, 1)) : typed?.time);

/** @param {string} name */
function timeField(name) {
  return el("input", { "aria-label": name, size: "19", autocomplete: "off", spellcheck: "false" });
}

export class RangeBar {
  /** @type {Frame | null} */
  #frame = null;
  #edited = false;
  /** What the fields were last filled with. */
  #filled = { start: 0, end: 0 };
  #from = timeField("From");
  #to = timeField("To");
  #moment = timeField("Go to a time");
  #zone = el("span", { class: "caption" });
  #problem = problemLine();
  #select;
  #presets;

  /** @param {(selection: Selection) => void} select */
  constructor(select) {
    this.#select = select;
    this.#presets = PRESETS.map((preset) => button({}, () => select(preset), presetName(preset)));
    const moves = MOVES.map(({ symbol, name, change }) =>
      button({ "aria-label": name, title: name }, () => this.#move(change), symbol),
    );
    const show = el("button", {}, "Show");
    const form = el("form", {}, this.#from, el("span", {}, "to"), this.#to, this.#zone, show);
    form.addEventListener("input", () => (this.#edited = true));
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.#submit();
    });
    Object.assign(this.#moment, { placeholder: "Go to 03:12", className: "moment" });
    this.#moment.addEventListener("keydown", ({ key }) => key === "Enter" && this.#goToMoment());
    this.element = el(
      "nav",
      { class: "range-bar", "aria-label": "Time range" },
      el("div", { class: "segments presets" }, ...this.#presets),
      el("div", { class: "segments moves" }, ...moves),
      this.#moment,
      form,
      this.#problem,
    );
  }

  /** @param {Frame} frame */
  update(frame) {
    const changed = frame.signal !== this.#frame?.signal;
    this.#frame = frame;
    for (const preset of this.#presets) {
      preset.setAttribute(
        "aria-pressed",
        String(preset.textContent === presetName(frame.selection)),
      );
    }
    setText(this.#zone, formatZones(frame.range));
    if (changed) {
      this.#edited = false;
      this.#complain(null, "");
    }
    const typing = this.#edited || [this.#from, this.#to].some((field) => field.matches(":focus"));
    if (typing && !changed) return;
    this.#filled = frame.range;
    this.element.classList.toggle("fine", (frame.range.start % 1 || frame.range.end % 1) > 0);
    this.#from.value = formatDateTime(frame.range.start);
    this.#to.value = formatDateTime(frame.range.end);
  }

  /** @param {{scale?: number, shift?: number}} change */
  #move(change) {
    if (this.#frame) this.#select(adjust(this.#frame.range, change, this.#frame.store));
  }

  /** @param {string} text @param {Frame} frame */
  #parse(text, { range, store }) {
    return parseTyped(text, { newest: newestTime(store), range, isMonthFirst });
  }

  #goToMoment() {
    if (!this.#frame) return;
    const newest = newestTime(this.#frame.store);
    const typed = this.#parse(this.#moment.value, this.#frame);
    if (!typed) {
      this.#complain(this.#moment, TIME_HINT);
      return;
    }
    this.#moment.value = "";
    const { time, isDay } = typed;
    const start = isDay ? time : time - BEFORE_MOMENT_SECONDS;
    const wantedEnd = isDay ? Number(endOf(typed)) : time + AFTER_MOMENT_SECONDS;
    const end = Math.min(wantedEnd, Math.max(time, newest));
    this.#select(fixed({ start, end }));
  }

  #submit() {
    if (!this.#frame) return;
    const [from, to] = [this.#from.value, this.#to.value.trim() || "now"];
    const filled = this.#filled;
    // A field that was left alone keeps its moment, even in the hour that the clocks repeat.
    const start =
      from === formatDateTime(filled.start) ? filled.start : this.#parse(from, this.#frame)?.time;
    if (start === undefined) {
      this.#complain(this.#from, TIME_HINT);
      return;
    }
    const end =
      to === formatDateTime(filled.end)
        ? filled.end
        : (parseTimeOfDay(to, start, 1) ?? endOf(this.#parse(to, this.#frame)));
    if (end === undefined) this.#complain(this.#to, TIME_HINT);
    else if (end < start) this.#complain(this.#to, "The range ends before it starts.");
    else this.#select(fixed({ start, end }, isFine(this.#frame.store)));
  }

  /** @param {HTMLInputElement | null} culprit @param {string} text */
  #complain(culprit, text) {
    for (const field of [this.#moment, this.#from, this.#to]) {
      field.setAttribute("aria-invalid", String(field === culprit));
    }
    setText(this.#problem, text);
    culprit?.focus();
  }
}
