/** Takes a token, and says where to find it. */
import { el, problemLine, setText } from "./dom.js";

/** What a header can carry; fetch throws on anything else. */
const TOKEN = /^[!-~]+$/;

export class TokenForm {
  #field = el("input", { "aria-label": "Token", type: "password", autocomplete: "off" });
  #problem = problemLine();
  actions = el("div", {}, this.#field, el("button", { class: "primary" }, "Unlock"));

  /** @param {string} title @param {string} right @param {(token: string) => void} onToken */
  constructor(title, right, onToken) {
    this.#field.required = true;
    this.element = el(
      "form",
      { class: "card token-form", hidden: "" },
      el("h2", {}, title),
      el(
        "p",
        {},
        "On the machine itself, an administrator can copy it from the data directory, usually ",
        el("code", {}, "%ProgramData%\\counterd\\token"),
        ".",
      ),
      el(
        "p",
        { class: "caption" },
        `From anywhere else, use one that has the ${right} right, from `,
        el("code", {}, "counterd token create"),
        ". Under counterd view, use the one that it printed. It is kept until this tab closes.",
      ),
      this.actions,
      this.#problem,
    );
    this.element.addEventListener("submit", (event) => {
      event.preventDefault();
      const token = this.#field.value.trim();
      if (!TOKEN.test(token)) {
        this.ask("A token has no spaces or accents. Copy it again.");
        return;
      }
      this.#field.value = "";
      onToken(token);
    });
  }

  /** @param {string} problem with the last token, or empty */
  ask(problem) {
    setText(this.#problem, problem);
    this.element.hidden = false;
    this.#field.focus();
  }

  close() {
    this.element.hidden = true;
  }
}
