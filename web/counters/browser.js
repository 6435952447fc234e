/** The list of objects, of one object's counters, or of those that match the search. */
import { currentAddress, remember } from "../core/address.js";
import { get } from "../core/api.js";
import { formatCount } from "../core/units.js";
import { Card } from "../ui/card.js";
import { el, setChildren, setText } from "../ui/dom.js";
import { link } from "../ui/link.js";
import { explain } from "../ui/state.js";
import { search } from "./search.js";

/**
 * @import {Frame} from "../core/session.js"
 * @import {Trouble} from "../ui/state.js"
 * @import {Match, Named, PerformanceObject} from "./search.js"
 */

const MOST_LISTED = 300;
/** Reading the catalog loads every provider, so it is kept. */
const KEEP_MS = 300_000;
const KEEP_PARTIAL_MS = 30_000;

/** @type {(changes: Record<string, string | null>, name: string, note: string) => HTMLElement} */
const entry = (changes, name, note) =>
  link(changes, el("bdi", {}, name), " ", el("bdi", { class: "caption" }, note));

/** A counter without a name has a number, and comes last. @type {(a: Named, b: Named) => number} */
const byName = (a, b) =>
  Number(/^\d+$/.test(a.name)) - Number(/^\d+$/.test(b.name)) || a.name.localeCompare(b.name);

export class Browser {
  #card = new Card("browser", "Counters");
  #input = el("input", {
    type: "search",
    placeholder: "Search names and help",
    "aria-label": "Search counters",
  });
  #heading = el("div", { class: "heading" });
  #list = el("ul");
  #problems = el("div");
  /** @type {PerformanceObject[]} */
  #objects = [];
  #whyEmpty = "";
  #staleMs = 0;
  /** @type {AbortSignal | null} */
  #signal = null;
  #onChoice;

  /** @param {(match: Match | null, frame: Frame) => void} onChoice called for each address, if there are counters */
  constructor(onChoice) {
    this.#onChoice = onChoice;
    this.#input.addEventListener("input", () => {
      remember({ search: this.#input.value || null });
      this.#render();
      this.#list.scrollTop = 0;
    });
    this.#input.addEventListener("keydown", (event) => {
      const first = this.#list.querySelector("a");
      if (event.key === "Enter") first?.click();
      if (event.key !== "ArrowDown") return;
      event.preventDefault();
      first?.focus();
    });
    this.#list.addEventListener("keydown", (event) => this.#onKey(event));
    this.#card.header.after(this.#input);
    this.#card.body.append(this.#heading, this.#list, this.#problems);
    const { element, update } = this.#card.loadedBy((frame) => this.#load(frame));
    this.element = element;
    this.update = update;
  }

  /** @param {Frame} frame */
  async #load(frame) {
    if (frame.signal !== this.#signal)
      this.#input.value = currentAddress().get("search") ?? "";
    this.#signal = frame.signal;
    if (performance.now() >= this.#staleMs) {
      if (this.#objects.length > 0) this.#present(frame);
      /** @type {{objects: PerformanceObject[], problems: Trouble[]} & Trouble} */
      const { objects, problems, cause, remedy } = await get("counters/catalog", {}, frame.signal);
      this.#whyEmpty = cause ? `${cause} ${remedy}` : "No object could be read.";
      this.#objects = objects.sort(byName);
      for (const { counters } of objects) counters.sort(byName);
      this.#staleMs = performance.now() + (problems.length ? KEEP_PARTIAL_MS : KEEP_MS);
      const summary = el(
        "summary",
        {},
        `${formatCount(problems.length, "object")} could not be read`,
      );
      setChildren(
        this.#problems,
        problems.length ? [el("details", {}, summary, ...problems.flatMap(explain))] : [],
      );
    }
    this.#present(frame);
    return Infinity;
  }

  /** @param {Frame} frame */
  #present(frame) {
    this.#render();
    const current = /** @type {HTMLElement | null} */ (this.#list.querySelector("[aria-current]"));
    const top = (current?.offsetTop ?? 0) - this.#list.offsetTop;
    const { scrollTop, clientHeight } = this.#list;
    if (top < scrollTop || top >= scrollTop + clientHeight) this.#list.scrollTop = top;
    this.#input.hidden = this.#objects.length === 0;
    if (this.#objects.length === 0) return;
    const { object, counter } = this.#chosen();
    this.#onChoice(object && counter ? { object, counter } : null, frame);
  }

  /** The arrow keys go through the list, so that Tab can pass it in one step. @param {KeyboardEvent} event */
  #onKey(event) {
    const links = [...this.#list.querySelectorAll("a")];
    const at = links.findIndex((each) => each === event.target);
    /** @type {Record<string, HTMLElement | undefined>} */
    const targets = {
      ArrowUp: links[at - 1] ?? this.#input,
      ArrowDown: links[at + 1],
      Home: links[0],
      End: links.at(-1),
    };
    if (!Object.hasOwn(targets, event.key)) return;
    event.preventDefault();
    targets[event.key]?.focus();
  }

  #chosen() {
    const address = currentAddress();
    const object = this.#objects.find(({ name }) => name === address.get("object"));
    return {
      object,
      counter: object?.counters.find(({ name }) => name === address.get("counter")),
    };
  }

  #render() {
    const text = this.#input.value.trim();
    const chosen = this.#chosen();
    const opened = text ? undefined : chosen.object;
    const matches = search(opened ? [opened] : this.#objects, text);
    const counterEntry = (/** @type {Match} */ { object, counter, instance }) => {
      const kept = object === chosen.object && !instance ? {} : { instance: instance ?? null };
      const changes = { object: object.name, counter: counter.name, ...kept };
      const element = entry(
        /** @type {Record<string, string | null>} */ (changes),
        counter.name,
        opened ? "" : object.name,
      );
      if (counter === chosen.counter) element.ariaCurrent = "true";
      return element;
    };
    const objectEntry = (/** @type {PerformanceObject} */ { name, counters }) =>
      entry({ object: name, counter: null, instance: null }, name, String(counters.length));
    const listed = text ? matches.slice(0, MOST_LISTED) : matches;
    const entries = text || opened ? listed.map(counterEntry) : this.#objects.map(objectEntry);

    const hadFocus = this.#card.body.contains(document.activeElement);
    this.#list.replaceChildren(...entries.map((each) => el("li", {}, each)));
    const back = link({ object: null, counter: null, instance: null }, "‹ All objects");
    setChildren(
      this.#heading,
      opened ? [back, el("h3", {}, opened.name), ...explain({ cause: opened.help })] : [],
    );
    const stop = entries.find((each) => each.ariaCurrent) ?? entries[0];
    for (const each of entries) if (each !== stop) each.tabIndex = -1;
    if (hadFocus) stop?.focus();

    const part = listed.length < matches.length ? `the first ${listed.length} of ` : "";
    setText(this.#card.caption, part + formatCount(matches.length, "counter"));
    const unmatched = text ? "No counter has all of those words. Try fewer." : "It has none.";
    const none = this.#objects.length > 0 ? unmatched : this.#whyEmpty;
    this.#card.say(entries.length ? "" : none);
  }
}
