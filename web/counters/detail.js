/** The chosen counter: its help, its values now, and how to record it. */
import { go } from "../core/address.js";
import { formatCount } from "../core/units.js";
import { Card } from "../ui/card.js";
import { button, el, setText } from "../ui/dom.js";
import { Preview } from "./preview.js";
import { configurationFor, pathOf } from "./search.js";

/**
 * @import {Frame} from "../core/session.js"
 * @import {Match} from "./search.js"
 */

const COPIED_MS = 2000;
const INVITATION =
  "Choose a counter to see what it means, watch it live, and get the lines that record it.";

/** Without HTTPS, a remote page has no clipboard; the text is then left selected.
 * @param {string} label @param {HTMLElement} source */
function copyButton(label, source) {
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(source.textContent ?? "");
      setText(element, "Copied");
    } catch {
      getSelection()?.selectAllChildren(source);
      setText(element, "Press Ctrl+C");
    }
    setTimeout(() => setText(element, label), COPIED_MS);
  };
  const element = button({ "aria-live": "polite" }, copy, label);
  return element;
}

/** @param {(Node | string)[]} children */
const row = (...children) => el("div", { class: "row" }, ...children);

export class Detail {
  #card = new Card("counter", "Counter");
  element = this.#card.element;
  #path = el("code", { id: "path" });
  #help = el("p", { id: "help" });
  #instance = el("input", { placeholder: "*", spellcheck: "false" });
  #count = el("span", { class: "caption" });
  #instances = el(
    "div",
    { class: "toolbar" },
    el("label", {}, "Instance ", this.#instance),
    this.#count,
  );
  #lines = el("pre", { id: "lines" });
  #preview = new Preview();
  #content = el(
    "div",
    { class: "stack", hidden: "" },
    row(this.#path, copyButton("Copy path", this.#path)),
    this.#help,
    this.#instances,
    this.#preview.element,
    el("h3", {}, "Record it"),
    row(this.#lines, copyButton("Copy lines", this.#lines)),
    el(
      "p",
      { class: "caption" },
      "Add these to counterd.json or, if it has that list already, add the path to it. Then run sc.exe control counterd paramchange. Its metric's name will begin with windows_performancecounter_.",
    ),
  );

  constructor() {
    this.#instance.addEventListener("change", () =>
      go({ instance: this.#instance.value.trim() || null }),
    );
    this.#card.body.append(this.#content);
    this.element.hidden = true;
  }

  /** @param {Match | null} match @param {Frame} frame */
  show(match, { address, signal }) {
    this.element.hidden = false;
    this.#content.hidden = !match;
    setText(
      this.#card.caption,
      match ? [match.counter.type, match.counter.formula].filter(Boolean).join(" · ") : "",
    );
    if (!match) {
      const lacks = address.has("counter") ? "This machine does not have that counter now. " : "";
      return this.#card.say(lacks + INVITATION);
    }
    const { object, counter } = match;
    this.#instance.value = address.get("instance") ?? "";
    const path = pathOf(match, this.#instance.value);
    if (path !== this.#path.textContent) this.#path.scrollIntoView({ block: "nearest" });
    this.#card.say("");
    setText(this.#path, path);
    setText(this.#help, counter.help || "Windows has no help for this counter.");
    setText(
      this.#count,
      `${formatCount(object.instances ?? 0, "instance")}; * stands for any text`,
    );
    this.#instances.hidden = object.instances === null;
    setText(this.#lines, configurationFor(path));
    this.#preview.show(path, counter, signal);
  }

  update() {
    this.#preview.resume();
  }
}
