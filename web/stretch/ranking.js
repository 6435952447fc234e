/** Who did it: process groups ranked for the shown range, beside the range before it. */
import { currentAddress, remember } from "../core/address.js";
import { get } from "../core/api.js";
import { restAfterReading } from "../core/pace.js";
import { BYTES, formatDuration, PLAIN, SHARE } from "../core/units.js";
import { Card } from "../ui/card.js";
import { button, el, setChildren, setText } from "../ui/dom.js";
import { link } from "../ui/link.js";
import { DataTable } from "../ui/table.js";
import { groupName } from "./group-name.js";
import { openDialog } from "./hand-over.js";
import { Signpost } from "./signpost.js";

/**
 * @import {Frame} from "../core/session.js"
 * @import {Widget} from "../ui/card.js"
 * @import {Group} from "./group-name.js"
 *
 * @typedef {keyof typeof MEASURES} Measure
 * @typedef {{value: number | null, before: number | null}} Pair
 * @typedef {Group & {exited: boolean | null}} Ranked
 * @typedef {object} Top the reply of /api/v1/top
 * @property {Record<Measure, Pair & {source: string | null, unit: string}>} measures
 * @property {(Ranked & Record<Measure, Pair>)[]} groups
 * @property {{capacity: Pair, unaccounted: Pair}} cpu
 * @typedef {Pair & {group: Ranked | null}} Row without a group, the CPU that none accounts for
 */

const MEASURES = {
  cpu: { title: "CPU", did: "used the most CPU", lack: "No process was sampled" },
  memory: { title: "Memory growth", did: "grew the most", lack: "No process's memory was sampled" },
  disk: { title: "Disk", did: "read and wrote the most", lack: "No process's I/O was recorded" },
  network: {
    title: "Network",
    did: "sent and received the most",
    lack: "No traffic was recorded by process",
  },
};
const MEASURE_NAMES = /** @type {Measure[]} */ (Object.keys(MEASURES));

/** What a measure holds when ETW was not there to give it. @type {Record<string, string>} */
const APPROXIMATIONS = {
  disk: "Without ETW, this counts all reads and writes, also of the cache and of pipes.",
  network: "Without ETW, this counts I/O other than reads and writes: sockets, but also devices.",
};

/** @type {Record<string, (value: number | null) => string>} */
const FORMATS = {
  seconds: formatDuration,
  bytes: BYTES.format,
};

/** What is listed used something, so it never reads as nothing. @param {number | null} share */
const formatShare = (share) => (share && share > 0 && share < 0.0005 ? "<0.1%" : SHARE.format(share));

const LIMIT = 50;
const SHORT_LIST = 8;

/** @type {(top: Top, measure: Measure, hasPast: boolean) => Row[]} */
function rowsOf({ groups, cpu }, measure, hasPast) {
  /** @type {Row[]} */
  const rows = groups.map((group) => ({ group, ...group[measure] }));
  if (measure === "cpu") rows.push({ group: null, ...cpu.unaccounted });
  return rows
    .map((row) => (hasPast ? row : { ...row, before: null }))
    .filter(({ value, before }) => value || before)
    .sort((a, b) => (b.value ?? 0) - (a.value ?? 0));
}

class Ranking {
  card = new Card("ranking", "Who did it");
  /** @type {Top | null} */
  #top = null;
  /** @type {Measure} */
  #measure = "cpu";
  /** Whether anything is stored before the range. */
  hasPast = false;
  #largest = 0;
  #verdict = el("p", { class: "verdict" });
  #note = el("p", { class: "caption" });
  #signpost = new Signpost(this.card.element);
  #choices = MEASURE_NAMES.map((measure) => {
    const choose = () => {
      remember({ by: measure });
      this.show(this.#top);
    };
    return button({}, choose, MEASURES[measure].title);
  });
  /** @type {DataTable<Row>} */
  #table = new DataTable(
    "Process groups",
    [
      {
        title: "Process",
        value: ({ group }) => group?.process ?? "",
        cell: (row) => this.#name(row),
      },
      { title: "Share", value: ({ value }) => this.#share(value), format: formatShare },
      { title: "Amount", value: ({ value }) => value, format: (value) => this.#format(value) },
      { title: "Before", value: ({ before }) => before, format: (value) => this.#format(value) },
    ],
    { sortBy: 2, limit: SHORT_LIST },
  );

  constructor() {
    const choices = { class: "segments", role: "group", "aria-label": "Rank by" };
    this.card.header.after(el("div", choices, ...this.#choices));
    this.card.element.append(this.#signpost.element);
    this.card.body.append(this.#verdict, this.#table.element, this.#note);
  }

  /** @param {Top | null} top */
  show(top) {
    const wanted = currentAddress().get("by");
    const recorded = MEASURE_NAMES.find((name) => top?.measures[name].source) ?? "cpu";
    const measure = MEASURE_NAMES.find((name) => name === wanted) ?? recorded;
    const source = top?.measures[measure].source;
    const rows = top && source ? rowsOf(top, measure, this.hasPast) : [];
    this.#top = top;
    this.#measure = measure;
    this.#largest = rows[0]?.value ?? 0;
    this.#choices.forEach(
      (choice, at) => (choice.ariaPressed = String(MEASURE_NAMES[at] === measure)),
    );
    this.#table.show(rows);
    setChildren(this.#verdict, this.#conclude(rows));
    this.#signpost.show(this.#conclude(rows));
    setText(this.#note, source === "process_io" ? APPROXIMATIONS[measure] : "");
    const why = source
      ? "No process had any in this range."
      : `${MEASURES[measure].lack} in this range.`;
    this.card.say(rows.length > 0 ? "" : `${why} Try another measure, or a wider range.`);
  }

  /** @param {number | null} value */
  #format(value) {
    return (FORMATS[this.#top?.measures[this.#measure].unit ?? ""] ?? PLAIN.format)(value);
  }

  /** Of the machine's processors, and for other measures of all groups. @param {number | null} value */
  #share(value) {
    const capacity = this.#measure === "cpu" ? this.#top?.cpu.capacity.value : null;
    const whole = capacity ?? this.#top?.measures[this.#measure].value;
    return value === null || !whole ? null : value / whole;
  }

  /** @param {Row} row */
  #name({ group, value }) {
    const bar = el("i", { class: group ? "bar" : "bar hatched" });
    bar.style.width = `${((100 * Math.max(0, value ?? 0)) / this.#largest || 0).toFixed(1)}%`;
    if (!group) {
      const title = "Interrupts, and processes that began and ended between two readings";
      return [bar, el("em", { title }, "No process accounts for it")];
    }
    const exited = group.exited ? [" ", el("span", { class: "tag" }, "exited")] : [];
    return [
      bar,
      link({ process: group.process, service: group.service }, ...groupName(group)),
      ...exited,
    ];
  }

  /** The answer as a sentence. @param {Row[]} rows */
  #conclude(rows) {
    const first = rows.find(({ group }) => group && !group.process.startsWith("_"));
    if (!first?.group || !first.value) return [];
    const before =
      first.before === null ? "" : `, against ${this.#format(first.before)} in the stretch before`;
    const rest = first === rows[0] ? "" : " More than that went to no named process.";
    const samples = this.#top?.measures[this.#measure].unit === "samples" ? " samples" : "";
    const deed = ` ${MEASURES[this.#measure].did}: ${this.#format(first.value)}${samples}${before}.${rest}`;
    return [el("b", {}, ...groupName(first.group)), new Text(deed)];
  }
}

/** @returns {Widget} */
export function createRanking() {
  const ranking = new Ranking();
  /** @type {Frame} */
  let shown;
  function openHandOver() {
    if (shown.stored) openDialog(shown.stored, shown.store.mode === "live");
  }
  const handOver = button({ class: "link" }, openHandOver, "Hand over…");
  const { card } = ranking;
  card.header.append(handOver);

  const { element, update } = card.loadedBy(async ({ stored, store, live, signal }) => {
    ranking.hasPast = Number(stored?.start) > Number(store.first_time);
    const seconds = stored ? stored.end - stored.start : 0;
    ranking.show(
      seconds > 0 ? await get("top", { ...stored, limit: LIMIT, changes: 0 }, signal) : null,
    );
    setText(card.caption, seconds > 0 ? `over ${formatDuration(seconds)}` : "");
    return live ? restAfterReading(stored) : Infinity;
  });
  card.element.append(
    el(
      "p",
      { class: "caption hint" },
      "Drag across a chart, or click a spike, to rank that stretch.",
    ),
  );
  return {
    element,
    update(frame) {
      shown = frame;
      handOver.hidden = !frame.stored;
      return update(frame);
    },
  };
}
