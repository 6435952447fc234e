/** The ETW sessions and the saved traces, with what can be done to each. */
import { reload } from "../core/address.js";
import { get, post } from "../core/api.js";
import { formatDateTime, formatMoment, formatZone } from "../core/time.js";
import { BYTES, formatCount, PLAIN } from "../core/units.js";
import { actionButton } from "../ui/authorize.js";
import { Card } from "../ui/card.js";
import { el, problemLine, setChildren, setText } from "../ui/dom.js";
import { saveTrace } from "../ui/download.js";
import { explain, loss, pill } from "../ui/state.js";
import { DataTable } from "../ui/table.js";
import { createStartForm } from "./start-form.js";

/**
 * @import {Frame} from "../core/session.js"
 * @import {Column} from "../ui/table.js"
 * @import {Profile} from "./start-form.js"
 * @typedef {{name: string, mode: string, state: string, memory_bytes: number, events_lost: string,
 *   buffers_lost: string, restarts: string}} Session
 * @typedef {{name: string, started: number | null, ends: number | null, sessions: Session[]}} Recording
 * @typedef {{name: string, size_bytes: number, merged: boolean, time: number | null}} TraceFile
 * @typedef {{supported: boolean, recordings: Recording[], files: TraceFile[],
 *   profiles?: Profile[], warnings: string[]}} Traces
 * @typedef {Session & {recording: Recording}} Row
 */

const REST_SECONDS = 2;
const RECORDER_ENDS =
  "It runs until the service stops. To keep it on, set etw.recorder.enabled in the configuration.";
/** @type {Record<string, string | undefined>} */
const MODES = {
  real_time: "to metrics",
  memory: "in memory",
  file: "to a file",
  circular: "to a circular file",
};

/** @param {string} title @param {"events_lost" | "buffers_lost" | "restarts"} key @returns {Column<Row>} */
const countColumn = (title, key) => ({
  title,
  value: (row) => Number(row[key]),
  format: PLAIN.format,
  cell: (row) => [loss(Number(row[key]))],
  optional: key !== "events_lost",
});

/** @param {Row} row */
function describe({ name, mode, state, recording: { started, ends } }) {
  const times = [
    started && `since ${formatMoment(started)}`,
    ends && `until ${formatMoment(ends)}`,
  ];
  const about = [MODES[mode] ?? mode, ...times].filter(Boolean).join(", ");
  return [
    el("bdi", {}, name),
    " ",
    pill(state === "running" ? "ok" : "failed", state),
    ...explain({ cause: about }),
  ];
}

export class Recordings {
  #card = new Card("sessions", "Sessions");
  #filesCard = new Card("saved", "Saved traces");
  #problem = problemLine();
  #filesProblem = problemLine();
  #outcome = el("div", { class: "outcome", role: "status" });
  #warnings = el("div");
  /** Kept from one reading to the next, so that each keeps its focus and its work.
   * @type {Map<string, HTMLElement>} */
  #buttons = new Map();
  #form = createStartForm(this.#problem, (name, parameters, file) =>
    this.#order(name, "start", parameters, file),
  );
  #recorder = el(
    "div",
    { class: "toolbar recorder", hidden: "" },
    el(
      "span",
      {},
      "The flight recorder is off, so the last minutes cannot be saved after something happens.",
    ),
    actionButton("Turn it on", { what: "Starting the recorder", problem: this.#problem }, () =>
      this.#order("recorder", "start"),
    ),
  );
  /** @type {DataTable<Row>} */
  #sessions = new DataTable("Sessions", [
    { title: "Session", value: ({ name }) => name, cell: describe },
    { title: "Buffers", value: (row) => row.memory_bytes, format: BYTES.format },
    countColumn("Events lost", "events_lost"),
    countColumn("Buffers lost", "buffers_lost"),
    countColumn("Restarts", "restarts"),
    { title: "Actions", value: () => null, cell: (row) => this.#actionsFor(row) },
  ]);
  /** @type {DataTable<TraceFile>} */
  #files = new DataTable(
    "Saved traces",
    [
      { title: "File", value: ({ name }) => name },
      {
        title: "Saved",
        value: ({ time }) => time,
        format: (time) => formatDateTime(Math.floor(time ?? 0)),
        optional: true,
      },
      { title: "Size", value: (file) => file.size_bytes, format: BYTES.format },
      { title: "Actions", value: () => null, cell: ({ name }) => [this.#downloadButton(name)] },
    ],
    { sortBy: 1, limit: 8 },
  );
  element = el("div", { class: "stack" }, this.#card.element, this.#filesCard.element);
  update = this.#card.loadedBy((frame) => this.#load(frame)).update;

  constructor() {
    this.#form.element.hidden = true;
    this.#card.body.append(
      this.#sessions.element,
      this.#warnings,
      this.#recorder,
      this.#form.element,
      this.#problem,
      this.#outcome,
    );
    this.#filesCard.body.append(this.#files.element, this.#filesProblem);
  }

  /** @param {Frame} frame */
  async #load({ store, signal }) {
    /** @type {Traces} */
    const { supported, recordings, files, profiles, warnings } = await get("traces", {}, signal);
    const rows = recordings.flatMap((recording) =>
      recording.sessions.map((session) => ({ ...session, recording })),
    );
    setText(this.#card.caption, `Times are in ${formatZone(store.now)}`);
    this.#sessions.show(rows);
    this.#files.show(files);
    for (const [key, element] of this.#buttons) if (!element.isConnected) this.#buttons.delete(key);
    setChildren(
      this.#warnings,
      warnings.flatMap((cause) => explain({ cause })),
    );
    if (profiles) this.#form.offer(profiles);
    this.#form.element.hidden = !supported;
    this.#recorder.hidden = !supported || recordings.some(({ name }) => name === "recorder");
    if (!supported)
      this.#card.say(
        "Tracing needs Windows itself. A trace from elsewhere opens with counterd view FILE.",
      );
    else this.#card.say(rows.length ? "" : "No session is running. Start one below.");
    const size = BYTES.format(files.reduce((total, file) => total + file.size_bytes, 0));
    setText(
      this.#filesCard.caption,
      files.length ? `${formatCount(files.length, "file")} · ${size}` : "",
    );
    this.#filesCard.say(
      files.length
        ? "Traces hold command lines, file names and addresses. Share them with care."
        : "None yet. A snapshot, or the end of a recording, saves one.",
    );
    return REST_SECONDS;
  }

  /** @param {string} name @param {string} verb @param {import("../core/api.js").Parameters} [parameters] @param {Blob} [body] */
  async #order(name, verb, parameters, body) {
    if (parameters?.discard && !confirm(`Stop ${name}, and lose what it has recorded?`)) return;
    this.#outcome.replaceChildren();
    /** @type {Traces} */
    const { files, warnings } = await post(
      `traces/${encodeURIComponent(name)}/${verb}`,
      parameters,
      body,
    );
    const done = files.length
      ? `Saved ${files.map((file) => file.name).join(", ")}.`
      : `${verb === "start" ? "Started" : "Stopped"} ${name}.`;
    this.#outcome.replaceChildren(
      el("p", {}, done),
      ...explain({ cause: name === "recorder" && verb === "start" ? RECORDER_ENDS : null }),
      ...warnings.flatMap((cause) => explain({ cause })),
    );
    reload();
  }

  /** @param {string} label @param {string} subject @param {Parameters<typeof actionButton>[1]} options @param {() => Promise<void>} action */
  #button(label, subject, options, action) {
    const key = `${label} ${subject}`;
    const element = this.#buttons.get(key) ?? actionButton(label, options, action);
    element.ariaLabel = key;
    this.#buttons.set(key, element);
    return element;
  }

  /** A recording's buttons stand beside its first session. @param {Row} row */
  #actionsFor({ name: session, mode, recording: { name, sessions } }) {
    if (mode === "real_time" || session !== sessions[0].name) return [];
    /** @type {(label: string, what: string, verb: string, discard?: string) => HTMLElement} */
    const order = (label, what, verb, discard) =>
      this.#button(label, name, { what, problem: this.#problem }, () =>
        this.#order(name, verb, { discard }),
      );
    return [
      ...(mode === "memory" ? [order("Snapshot", "Saving a snapshot", "snapshot")] : []),
      order("Stop and save", "Stopping a recording", "stop"),
      order("Discard", "Discarding a recording", "stop", "true"),
    ];
  }

  /** @param {string} name */
  #downloadButton(name) {
    return this.#button(
      "Download",
      name,
      { what: "Downloading a trace", problem: this.#filesProblem },
      () => saveTrace(name),
    );
  }
}
