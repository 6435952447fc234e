/** Where a card is below the charts, its answer stays at the foot of the window and leads there. */
import { button, el, setText } from "../ui/dom.js";

export class Signpost {
  #answer = el("bdi");
  #button;

  /** @param {HTMLElement} target a card */
  constructor(target) {
    const visit = () => {
      target.scrollIntoView({ block: "start" });
      (target.querySelector("tbody") ?? target).querySelector("a")?.focus({ preventScroll: true });
    };
    const arrow = el("i", { "aria-hidden": "true" }, "↓");
    this.#button = button({ class: "signpost", hidden: "" }, visit, this.#answer, arrow);
    target.append(this.#button);
    // All above the window counts as seen, so that a jump past the target is noticed too.
    new IntersectionObserver(
      (entries) => entries.forEach(({ isIntersecting }) => (this.#button.hidden = isIntersecting)),
      { rootMargin: "100000px 0px -120px" },
    ).observe(target);
  }

  /** @param {string} answer empty if there is none */
  show(answer) {
    setText(this.#answer, answer);
  }
}
