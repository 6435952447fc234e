/** A state, and why it is so. */
import { PLAIN } from "../core/units.js";
import { el } from "./dom.js";

/** @typedef {{cause?: string | null, remedy?: string | null}} Trouble */

const COLOURED = ["ok", "degraded", "failed", "denied"];

/** @param {string} state such as a source's @param {string} [text] */
export const pill = (state, text = state) =>
  el("span", { class: `pill ${COLOURED.includes(state) ? state : ""}` }, text);

/** A count of what was lost, which stands out unless it is none. @param {number | null} count */
export const loss = (count) => el("span", { class: count ? "loss" : "" }, PLAIN.format(count));

/** Paragraphs for the cause and the remedy, where they are given. @param {Trouble} trouble */
export function explain({ cause, remedy }) {
  return [
    ...(cause ? [el("p", { class: "caption" }, cause)] : []),
    ...(remedy ? [el("p", { class: "caption" }, el("b", {}, "What to do: "), remedy)] : []),
  ];
}
