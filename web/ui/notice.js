/** The banner for what affects the whole page: no connection, no data, no new data, or a flawed file. */
import { formatMoment } from "../core/time.js";
import { el, setChildren, setText } from "./dom.js";

/**
 * @import {ApiError} from "../core/api.js"
 * @import {Frame} from "../core/session.js"
 */

/** Longer than a minute, so that a slow sampling interval is not taken for a stall. */
const STALLED_SECONDS = 90;

/** @param {Frame} frame */
function describe({ store, stored }) {
  if (store.first_time === null || store.last_time === null) {
    if (store.opened?.kind === "trace") {
      return "No event in this trace makes a chart. To read them, run counterd trace events on it.";
    }
    return store.mode === "live"
      ? "Nothing is stored yet. Charts appear with the first samples."
      : "This store holds no samples. Check the path that was given to counterd view.";
  }
  const last = formatMoment(store.last_time);
  if (store.mode === "live" && store.now - store.last_time > STALLED_SECONDS) {
    return `Nothing has been stored since ${last}. Check Health and the service's log.`;
  }
  if (stored) return "";
  const first = formatMoment(store.first_time);
  return `This range is outside the stored history, ${first} to ${last}. Choose All to see it.`;
}

export class Notice {
  #line = el("p", { id: "notice", role: "alert" });
  #warnings = el("ul", { id: "warnings", tabindex: "0", "aria-label": "Warnings", hidden: "" });
  element = el("div", {}, this.#line, this.#warnings);

  /** @param {Frame} frame @param {boolean} timed whether the view shows a range */
  update(frame, timed) {
    this.#show(timed ? describe(frame) : "", "");
    const items = (frame.store.opened?.warnings ?? []).map((text) => el("li", {}, el("bdi", {}, text)));
    setChildren(this.#warnings, items);
    this.#warnings.hidden = items.length === 0;
  }

  /** @param {ApiError} error */
  showFailure({ status, message }) {
    const cause = status === 0 ? "The connection to counterd is lost." : message;
    this.#show(
      `${cause} Check that the service is running; this page will reconnect by itself.`,
      "error",
    );
  }

  /** @param {string} text @param {string} className */
  #show(text, className) {
    setText(this.#line, text);
    this.#line.className = className;
  }
}
