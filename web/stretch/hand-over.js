/** Downloads the shown range as one file that `counterd view` opens. */
import { fetchFile } from "../core/api.js";
import { formatDateTime, formatUtc, formatZones } from "../core/time.js";
import { actionButton } from "../ui/authorize.js";
import { button, el, problemLine, showDialog } from "../ui/dom.js";
import { save } from "../ui/download.js";

/**
 * @import {Range} from "../core/api.js"
 * @import {Frame} from "../core/session.js"
 * @import {Card, Widget} from "../ui/card.js"
 */

const WARNING =
  "Traces hold command lines, and those can hold passwords. This needs the control right.";

/** @param {Range} range @param {boolean} offersTraces */
function openDialog(range, offersTraces) {
  const name = `counterd-${formatUtc(Math.floor(range.start)).replace(/[-:]/g, "")}.db`;
  const traces = el("input", { type: "checkbox" });
  const before = el("input", { type: "checkbox", checked: "" });
  const problem = problemLine();
  const cancelled = new AbortController();
  const download = actionButton(
    "Download",
    { what: "The download", problem, primary: true },
    async () => {
      const extras = { before: String(before.checked), traces: String(traces.checked) };
      save(name, await fetchFile("bundle", { ...range, ...extras }, cancelled.signal));
      dialog.close();
    },
  );
  const times = `${formatDateTime(range.start)} to ${formatDateTime(range.end)} ${formatZones(range)}`;
  const choice = el(
    "div",
    offersTraces ? {} : { hidden: "" },
    el("label", {}, traces, " Include saved traces and command lines"),
    el("p", { class: "warning" }, WARNING),
  );
  const content = el(
    "div",
    { class: "card stack hand-over" },
    el("h2", {}, "Hand over this stretch"),
    el(
      "p",
      {},
      `One file with the samples, events and busy processes of ${times}. It names users and paths.`,
    ),
    el("p", {}, "Open it with ", el("code", {}, `counterd view ${name}`)),
    el("label", {}, before, " Include the stretch before it and 5 minutes more, to compare with"),
    choice,
    el(
      "div",
      { class: "toolbar" },
      download,
      button({}, () => dialog.close(), "Cancel"),
    ),
    problem,
  );
  const dialog = showDialog("Hand over this stretch", content);
  dialog.addEventListener("close", () => cancelled.abort());
}

/**
 * As `card.loadedBy`, with a button for the dialog in the card's header.
 * @type {(card: Card, load: (frame: Frame) => Promise<number>) => Widget}
 */
export function withHandOver(card, load) {
  /** @type {Frame} */
  let shown;
  const open = () => shown.stored && openDialog(shown.stored, shown.store.mode === "live");
  const handOver = card.header.appendChild(button({ class: "link" }, open, "Hand over…"));
  const { element, update } = card.loadedBy(load);
  return {
    element,
    update(frame) {
      shown = frame;
      handOver.hidden = !frame.stored;
      return update(frame);
    },
  };
}
