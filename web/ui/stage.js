/** The tabs, and under them the view that the address names. */
import { currentAddress, viewParameters } from "../core/address.js";
import { el } from "./dom.js";
import { notePainting, once } from "./later.js";
import { link } from "./link.js";

/**
 * @import {Changes} from "../core/address.js"
 * @import {Frame} from "../core/session.js"
 * @import {View} from "../views.js"
 */

export class Stage {
  tabs = el("nav", { class: "tabs", "aria-label": "Views" });
  element = el("main");
  #entries;
  #shownId = "";
  /** The address's `view` in the last frame. @type {string | null} */
  #namedView = null;
  /** By view, what its tab returns to. @type {Map<string, Changes>} */
  #left = new Map();

  /** @param {View[]} views */
  constructor(views) {
    this.#entries = views.map((view) => {
      const id = view.title.toLowerCase();
      return { id, view, tab: link(() => this.#wayTo(id), view.title), widget: once(view.create) };
    });
  }

  /** Another view is as it was left, and the shown one starts afresh. @param {string} id */
  #wayTo(id) {
    // A view may have noted more in the address since the last frame.
    if (currentAddress().get("view") === this.#namedView) this.#left.set(this.#shownId, viewParameters());
    return { view: id, ...(id === this.#shownId ? {} : this.#left.get(id)) };
  }

  /** Lays out the view that an address is likely to open, while the first frame is awaited. */
  prepare() {
    if (!currentAddress().has("view")) this.element.append(this.#entries[0].widget().element);
  }

  /** @param {Frame} frame @returns {View} the one that is shown */
  show(frame) {
    const offered = this.#entries.filter(({ view }) => view.offered?.(frame.store) ?? true);
    const shown = offered.find(({ id }) => id === frame.address.get("view")) ?? offered[0];
    this.#shownId = shown.id;
    this.#namedView = frame.address.get("view");
    this.#left.set(shown.id, viewParameters());
    for (const entry of this.#entries) {
      entry.tab.hidden = !offered.includes(entry);
      entry.tab.ariaCurrent = entry === shown ? "page" : null;
    }
    const widget = shown.widget();
    if (this.element.firstChild !== widget.element) this.element.replaceChildren(widget.element);
    const loading = widget.update(frame);
    if (!this.tabs.hasChildNodes()) {
      this.tabs.append(...this.#entries.map(({ tab }) => tab));
      notePainting(loading);
    }
    return shown.view;
  }
}
