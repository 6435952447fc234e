/** Hardware profiling: its session, and what the processor's counters say of each process. */
import { reload } from "../core/address.js";
import { get, post, queryInstant } from "../core/api.js";
import { growth } from "../core/promql.js";
import { formatMoment } from "../core/time.js";
import { MISSING, PLAIN, SMALL_SHARE } from "../core/units.js";
import { processName } from "../stretch/group-name.js";
import { actionButton } from "../ui/authorize.js";
import { Card } from "../ui/card.js";
import { dropDown, Switch } from "../ui/choice.js";
import { el, problemLine, setChildren } from "../ui/dom.js";
import { explain, pill } from "../ui/state.js";
import { VaryingTable } from "../ui/table.js";
import { DURATIONS } from "./start-form.js";

/**
 * @import {Sample} from "../core/api.js"
 * @import {Column} from "../ui/table.js"
 * @typedef {{name: string, events: Record<string, number | undefined>}} Row
 * @typedef {{owner: string, mode: string, started: number, ends: number | null,
 *   counters: {event: string}[]}} Session
 * @typedef {{state: string, cause?: string, remedy?: string, can_start: boolean,
 *   session: Session | null, warnings: string[]}} Status
 */

const REST_SECONDS = 2;
const MOST_LISTED = 12;

/** Events by process: counted, or else estimated from samples. @param {string} window */
const eventsOver = (window) =>
  `sum by (process, service, event) (${growth("windows_pmu_events_total", window)}) > 0 or ` +
  `sum by (process, service, event) (${growth("windows_pmu_samples_total", window)}) ` +
  `* on (event) group_left () last_over_time(windows_pmu_sample_interval_events[${window}])`;

/** @type {(title: string, part: string, whole: string, format: (value: number | null) => string) => Column<Row>} */
const ratio = (title, part, whole, format) => ({
  title,
  value: ({ events: { [part]: above, [whole]: below } }) =>
    above !== undefined && below ? above / below : null,
  format,
});

/** Only those that the session's counters can fill are shown. @type {Column<Row>[]} */
const COLUMNS = [
  { title: "Process", value: ({ name }) => name },
  {
    title: "Cycles",
    value: ({ events }) => events.cycles ?? null,
    format: PLAIN.format,
    optional: true,
  },
  ratio(
    "Instructions per cycle",
    "instructions",
    "cycles",
    (value) => value?.toFixed(2) ?? MISSING,
  ),
  ratio("Cache misses", "cache_misses", "cache_references", SMALL_SHARE.format),
  ratio("L1 data misses", "l1d_misses", "l1d_accesses", SMALL_SHARE.format),
  ratio("Branch misses", "branch_misses", "branches", SMALL_SHARE.format),
  ratio("Cache misses per 1,000 instructions", "cache_misses", "instructions", (value) =>
    PLAIN.format(value && value * 1000),
  ),
];

/** The busiest first. @param {Sample[]} samples */
function rowsOf(samples) {
  /** @type {Map<string, Row>} */
  const rows = new Map();
  for (const { metric, value } of samples) {
    const name = processName(metric.process) + (metric.service ? ` (${metric.service})` : "");
    rows.set(name, {
      name,
      events: { ...rows.get(name)?.events, [metric.event]: Number(value[1]) },
    });
  }
  const size = (/** @type {Row} */ { events }) => Math.max(...Object.values(events).map(Number));
  return [...rows.values()].sort((a, b) => size(b) - size(a));
}

/** The owners that are no token of anyone's choosing. */
const OWNERS = new Map([
  ["first-start", "the administrator"],
  ["configuration", "the configuration"],
  ["trigger", "an alert"],
  ["anonymous", "a client without a token"],
]);

/** @param {string} owner */
const ownerName = (owner) => OWNERS.get(owner) ?? `the token “${owner}”`;

/** @param {Session} session */
function describe({ owner, mode, started, ends, counters }) {
  const events = counters.map(({ event }) => event).join(", ");
  const until = ends ? ` until ${formatMoment(ends)}` : "";
  return `${mode === "sample" ? "Sampling" : "Counting"} ${events} for ${ownerName(owner)}, since ${formatMoment(started)}${until}.`;
}

export function createHardware() {
  const card = new Card("hardware", "Hardware profiling");
  const problem = problemLine();
  const notes = el("div");
  const preset = dropDown("What to count", {
    ipc: "Instructions per cycle",
    cache: "Cache misses",
    branch: "Branch misses",
  });
  const mode = dropDown("How to count", { count: "Counted", sample: "Sampled" });
  const duration = dropDown("How long to count", DURATIONS);
  /** @type {Session | null} */
  let session = null;
  const start = actionButton(
    "Start profiling",
    { what: "Starting to profile", problem, primary: true },
    () =>
      post("pmu/start", {
        preset: preset.value,
        mode: mode.value,
        duration: duration.value || undefined,
      }).then(reload),
  );
  // Forced only for the owner that the card names, so that another's new session is spared.
  const stop = actionButton(
    "Stop profiling",
    { what: "Stopping the session", problem },
    async () => {
      const named = session?.owner;
      /** @type {Status} */
      const now = await get("pmu", {});
      await post("pmu/stop", { force: String(now.session?.owner === named) });
      reload();
    },
  );
  const form = el("div", { class: "toolbar", hidden: "" }, preset, mode, duration, start);
  const over = new Switch("Over the last", "over", {
    "1m": "Last minute",
    "5m": "5 min",
    "1h": "Hour",
  });
  /** @type {VaryingTable<Row>} */
  const results = new VaryingTable("Hardware events by process", MOST_LISTED);
  stop.hidden = true;
  card.body.append(
    notes,
    el("div", { class: "toolbar controls" }, form, stop, over.element),
    problem,
    results.element,
  );

  return card.loadedBy(async ({ address, store, signal }) => {
    /** @type {[Status, Sample[]]} */
    const [status, samples] = await Promise.all([
      get("pmu", {}, signal),
      queryInstant(eventsOver(over.follow(address)), store.now, signal),
    ]);
    session = status.session;
    setChildren(card.caption, [
      pill(status.state, status.state === "ok" ? "running" : status.state),
    ]);
    setChildren(notes, [status, ...status.warnings.map((cause) => ({ cause }))].flatMap(explain));
    form.hidden = !status.can_start;
    stop.hidden = !session;
    over.element.hidden = !session && !status.can_start && samples.length === 0;
    const rows = rowsOf(samples);
    const filled = COLUMNS.filter(({ value }) => rows.some((row) => value(row) !== null));
    results.show(filled, rows);
    const idle = status.can_start
      ? "The processor's own counters tell whether a program is computing or waiting for memory."
      : "The processor's counters cannot be used now.";
    card.say(session ? describe(session) : idle);
    return REST_SECONDS;
  });
}
