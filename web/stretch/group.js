/** One process group, named by the address: the processes in it, and its history. */
import { currentAddress } from "../core/address.js";
import { get } from "../core/api.js";
import { restAfterReading } from "../core/pace.js";
import { selectorFor, union } from "../core/promql.js";
import { formatMoment } from "../core/time.js";
import { BYTES, BYTES_PER_SECOND, formatDuration, PLAIN } from "../core/units.js";
import { Card, group } from "../ui/card.js";
import { Chart, eachSeries } from "../ui/chart.js";
import { el, setChildren, setText } from "../ui/dom.js";
import { link } from "../ui/link.js";
import { groupName } from "./group-name.js";
import { withHandOver } from "./hand-over.js";
import { Signpost } from "./signpost.js";

/**
 * @import {Resolution} from "../core/resolution.js"
 * @import {Unit} from "../core/units.js"
 * @import {Widget} from "../ui/card.js"
 * @import {Group} from "./group-name.js"
 *
 * @typedef {{pid: number, parent_pid: number | null, parent: string | null, user: string | null,
 *   session: number | null, path: string | null, command_line: string | null, start: number | null,
 *   exit: number | null, busy_from: number, busy_until: number, cpu_seconds: number | null,
 *   io_bytes: number | null, peak_private_bytes: number | null}} BusyProcess
 */

const LIMIT = 50;

/** @type {{id: string, title: string, unit: Unit, read: "rate" | "level", metrics: Record<string, string>}[]} */
const HISTORIES = [
  {
    id: "group-cpu",
    title: "Its CPU, in processors",
    unit: PLAIN,
    read: "rate",
    metrics: { Busy: "process_group_cpu_seconds_total", "Busy, by ETW": "etw_cpu_seconds_total" },
  },
  {
    id: "group-samples",
    title: "Its CPU samples a second",
    unit: PLAIN,
    read: "rate",
    metrics: { Samples: "etw_cpu_samples_total" },
  },
  {
    id: "group-memory",
    title: "Its memory",
    unit: BYTES,
    read: "level",
    metrics: {
      Private: "process_group_private_bytes",
      "Working set": "process_group_working_set_bytes",
    },
  },
  {
    id: "group-io",
    title: "Its I/O",
    unit: BYTES_PER_SECOND,
    read: "rate",
    metrics: {
      "All I/O": "process_group_io_bytes_total",
      Disk: "etw_disk_bytes_total",
      Network: "etw_network_bytes_total",
    },
  },
];

/** @returns {Group} */
function chosenGroup() {
  const address = currentAddress();
  return { process: address.get("process") ?? "", service: address.get("service") ?? "" };
}

/** @param {(typeof HISTORIES)[number]} history */
function historyChart({ id, title, unit, read, metrics }) {
  /** @param {Resolution} at */
  function expression(at) {
    const parts = Object.entries(metrics).map(([name, metric]) => {
      const selector = selectorFor({ __name__: `windows_${metric}`, ...chosenGroup() });
      return [name, `sum(${at[read](selector)})`];
    });
    return union(Object.fromEntries(parts));
  }
  const draw = eachSeries(({ part }) => part);
  const query = (/** @type {Resolution} */ at) => at.withPeaks(expression);
  return new Chart({ id, title, unit, draw, sums: "always", query });
}

/** @param {BusyProcess} record */
function describe(record) {
  const { pid, parent, parent_pid, session, start, exit } = record;
  const moment = (/** @type {number | null} */ time) => (time === null ? null : formatMoment(time));
  const use = [
    record.cpu_seconds !== null && `${formatDuration(record.cpu_seconds)} of CPU`,
    record.peak_private_bytes !== null && `${BYTES.format(record.peak_private_bytes)} at most`,
    record.io_bytes && `${BYTES.format(record.io_bytes)} of I/O`,
  ];
  const facts = Object.entries({
    Path: record.path,
    Command: record.command_line,
    User: record.user,
    Session: session === null ? null : String(session),
    Parent: parent_pid ? `${parent ?? "unknown"}, PID ${parent_pid}` : null,
    Started: moment(start),
    Busy: `${moment(record.busy_from)} to ${moment(record.busy_until)}`,
    Exited: moment(exit),
  }).flatMap(([name, text]) =>
    text ? [el("dt", {}, name), el("dd", {}, el("bdi", {}, text))] : [],
  );
  const heading = el(
    "h3",
    {},
    `PID ${pid} `,
    exit === null ? "" : el("span", { class: "tag" }, "exited"),
  );
  const summary = el("span", { class: "caption" }, `While busy: ${use.filter(Boolean).join(" · ")}`);
  summary.hidden = !use.some(Boolean);
  return el("li", {}, el("header", {}, heading, summary), el("dl", {}, ...facts));
}

/** @param {import("../core/api.js").Store} store */
function whyNoRecords({ mode, holds }) {
  if (holds.trace) {
    return "The trace does not tell which process did this. counterd trace events lists its events.";
  }
  return mode === "live"
    ? "None of its processes was busy enough in this range to be recorded. A record can take 20 s."
    : "None of its processes has a record in this range. Only busy ones do, and imported samples have none.";
}

function createRecords() {
  const card = new Card("group", "Process group");
  const title = /** @type {HTMLElement} */ (card.header.firstElementChild);
  const list = el("ul", { tabindex: "0", "aria-label": "Its busy processes" });
  card.header.append(link({ process: null, service: null }, "‹ Ranking"));
  card.body.append(list);
  const signpost = new Signpost(card.element);

  return withHandOver(card, async ({ range, store, live, signal }) => {
    const chosen = chosenGroup();
    setChildren(title, [el("span", {}, ...groupName(chosen))]);
    signpost.show(`The processes of ${title.textContent}`);
    /** @type {BusyProcess[]} */
    const records = await get("processes", { ...range, ...chosen, limit: LIMIT }, signal);
    setChildren(list, records.map(describe));
    list.hidden = records.length === 0;
    setText(card.caption, records.length === LIMIT ? `the busiest ${LIMIT}` : "");
    card.say(records.length > 0 ? "" : whyNoRecords(store));
    // The service may have yet to write what happened in the last moments.
    const recent = store.mode === "live" && store.now - range.end < 120;
    return live || recent ? restAfterReading(range) : Infinity;
  });
}

/** @returns {Widget} */
export const createGroup = () =>
  group("stack group", createRecords(), ...HISTORIES.map(historyChart));
