/** Links within the dashboard. They open in place, or in a new tab as any link does. */
import { addressWith, go } from "../core/address.js";
import { el } from "./dom.js";

/** @import {Changes} from "../core/address.js" */

/** @param {Changes | (() => Changes)} target @param {(Node | string)[]} children */
export function link(target, ...children) {
  const changes = typeof target === "function" ? target : () => target;
  const element = el("a", { href: addressWith(changes()) }, ...children);
  // The rest of the address may have changed since the link was made.
  for (const type of ["pointerenter", "focus"]) {
    element.addEventListener(type, () => element.setAttribute("href", addressWith(changes())));
  }
  element.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    go(changes());
  });
  return element;
}
