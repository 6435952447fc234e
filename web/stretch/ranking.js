/** Who did it: process groups ranked for the shown range, beside the range before it. */
import { currentAddress, remember } from "../core/address.js";
import { get } from "../core/api.js";
import { restAfterReading } from "../core/pace.js";
import { fixed, selectionParameters } from "../core/selection.js";
import { formatMoment } from "../core/time.js";
import {
  BYTES,
  BYTES_PER_SECOND,
  formatDuration,
  PLAIN,
  SHARE,
  suffixed,
} from "../core/units.js";
import { Card } from "../ui/card.js";
import { button, el, setChildren, setText } from "../ui/dom.js";
import { link } from "../ui/link.js";
import { DataTable } from "../ui/table.js";
import { groupName } from "./group-name.js";
import { withHandOver } from "./hand-over.js";
import { Signpost } from "./signpost.js";
import { findingsOf, isComparable, isUneven, rowsOf } from "./verdict.js";

/**
 * @import {Widget} from "../ui/card.js"
 * @import {Group} from "./group-name.js"
 * @import {Finding, Measure, Row, Top} from "./verdict.js"
 * @typedef {(value: number | null) => string} Format
 */

/** @type {Record<Measure, {title: string, did: string, lack: string}>} */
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

/** What is said when the first row is no one program. */
const NAMELESS = new Map([
  [undefined, "The largest part went to interrupts, or to processes too brief to be seen."],
  ["_unknown", "The largest part went to processes whose names were not recorded."],
  ["_other", "The largest part went to processes that have no group of their own."],
]);

/** @type {Format} */
function formatProcessors(count) {
  const text = PLAIN.format(count);
  return Number(text) > 1 ? `${text} processors` : `${SHARE.format(count)} of a processor`;
}

/** By the API's unit. @type {Record<string, {amount: Format, rate: Format}>} */
const FORMATS = {
  seconds: { amount: formatDuration, rate: formatProcessors },
  bytes: { amount: BYTES.format, rate: BYTES_PER_SECOND.format },
  samples: { amount: PLAIN.format, rate: suffixed(" samples a second").format },
};

/** What is listed used something, so it never reads as nothing. @type {Format} */
const formatShare = (share) => (share && share > 0 && share < 0.0005 ? "<0.1%" : SHARE.format(share));

/** @param {Group} group */
const groupLink = (group) =>
  link({ process: group.process, service: group.service }, ...groupName(group));

const LIMIT = 50;
const SHORT_LIST = 8;
const AROUND_BURST_SECONDS = 10;

class Ranking {
  card = new Card("ranking", "Who did it");
  /** Whether the range holds all that is stored. */
  isWhole = false;
  /** @type {Top | null} */
  #top = null;
  /** @type {Measure} */
  #measure = "cpu";
  #largest = 0;
  #verdict = el("div", { class: "verdict" });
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
    this.card.body.append(this.#verdict, this.#table.element, this.#note);
  }

  /** @param {Top | null} top */
  show(top) {
    const wanted = currentAddress().get("by");
    const recorded = MEASURE_NAMES.find((name) => top?.measures[name].source) ?? "cpu";
    const measure = MEASURE_NAMES.find((name) => name === wanted) ?? recorded;
    const source = top?.measures[measure].source;
    const rows = top && source ? rowsOf(top, measure) : [];
    this.#top = top;
    this.#measure = measure;
    this.#largest = rows[0]?.value ?? 0;
    this.#choices.forEach(
      (choice, at) => (choice.ariaPressed = String(MEASURE_NAMES[at] === measure)),
    );
    this.#table.show(rows);
    const sentences = (top && source ? findingsOf(top, measure) : []).map((each) => this.#tell(each));
    this.#signpost.show(sentences[0]?.textContent ?? "");
    const nameless = rows[0]?.value ? NAMELESS.get(rows[0].group?.process) : undefined;
    setChildren(this.#verdict, nameless ? [...sentences, el("p", {}, nameless)] : sentences);
    setText(this.#note, top && rows.length > 0 ? this.#caveats(top) : "");
    const why = source && top.measures[measure].recorded_seconds.value > 0
      ? "No process had any in this range."
      : `${MEASURES[measure].lack} in this range.`;
    const advice = `Try another measure${this.isWhole ? "" : ", or a wider range"}.`;
    this.card.say(rows.length > 0 ? "" : `${why} ${advice}`);
  }

  get #unit() {
    return this.#top?.measures[this.#measure].unit ?? "samples";
  }

  /** @param {number | null} value */
  #format(value) {
    return FORMATS[this.#unit].amount(value);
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
    return [bar, groupLink(group), ...exited];
  }

  /** @param {Finding} finding */
  #tell(finding) {
    const subject = el("b", {}, groupLink(finding.group));
    if (finding.kind === "burst") {
      const { start, end, value } = finding.group;
      const around = fixed({ start: start - AROUND_BURST_SECONDS, end: end + AROUND_BURST_SECONDS });
      const rate = FORMATS[this.#unit].rate(value / (end - start));
      const moment = link(selectionParameters(around), formatMoment(end));
      return el("p", {}, subject, ` had the sharpest burst: ${rate} at `, moment, ".");
    }
    const did = finding.kind === "most" ? MEASURES[this.#measure].did : "rose the most";
    const amount = this.#format(finding.value) + (this.#unit === "samples" ? " samples" : "");
    const before =
      finding.before === null ? "" : `, against ${this.#format(finding.before)} in the stretch before`;
    return el("p", {}, subject, ` ${did}: ${amount}${before}.`);
  }

  /** @param {Top} top */
  #caveats({ measures, cpu }) {
    const totals = measures[this.#measure];
    const { value, before } = totals.recorded_seconds;
    const outcome = isComparable(totals) ? "" : ", so the two are not compared";
    return [
      isUneven(totals) &&
        `Readings cover ${formatDuration(value)} of this stretch and ${formatDuration(before)} of the one before${outcome}.`,
      this.#measure === "cpu" &&
        cpu.capacity.value === null &&
        "Shares are of what all processes used, since idle time was not recorded.",
      totals.source === "process_io" && APPROXIMATIONS[this.#measure],
    ]
      .filter(Boolean)
      .join(" ");
  }
}

/** @returns {Widget} */
export function createRanking() {
  const ranking = new Ranking();
  const { card } = ranking;
  const hint = "Drag across a chart, or click a spike, to rank that stretch.";
  card.element.append(el("p", { class: "caption hint" }, hint));
  return withHandOver(card, async ({ stored, whole, live, signal }) => {
    ranking.isWhole = whole;
    const seconds = stored ? stored.end - stored.start : 0;
    ranking.show(
      seconds > 0 ? await get("top", { ...stored, limit: LIMIT, changes: 0 }, signal) : null,
    );
    setText(card.caption, seconds > 0 ? `over ${formatDuration(seconds)}` : "");
    return live ? restAfterReading(stored) : Infinity;
  });
}
