/**
 * The address holds everything that is shown: `view`, the range, and whatever parameters that view
 * has. Views change what is shown by changing the address, so links and Back always work.
 */
import { RANGE_PARAMETERS, selectionParameters } from "./selection.js";

/**
 * @import {Selection} from "./selection.js"
 * @typedef {Record<string, string | string[] | null>} Changes null removes a parameter. Naming
 *   `view` first removes all but the range, since the rest belong to the view that is left.
 */

export const RELOAD_EVENT = "counterd-reload";

/** Newer than a frame's, since it has what `remember` noted. */
export const currentAddress = () => new URLSearchParams(location.search);

/** The query that `changes` would lead to. @param {Changes} changes */
export function addressWith(changes, search = location.search) {
  const kept = [...new URLSearchParams(search)].filter(
    ([name]) => !(name in changes) && (!("view" in changes) || RANGE_PARAMETERS.includes(name)),
  );
  const added = Object.entries(changes).flatMap(([name, values]) =>
    [values ?? []].flat().map((value) => [name, value]),
  );
  return `?${String(new URLSearchParams([...kept, ...added])).replaceAll("%3A", ":")}`;
}

/** The parameters that belong to the address's view. @returns {Changes} */
export function viewParameters() {
  const address = currentAddress();
  const own = [...address.keys()].filter((name) => !["view", ...RANGE_PARAMETERS].includes(name));
  return Object.fromEntries(own.map((name) => [name, address.getAll(name)]));
}

/** Loads everything afresh: the next frame has a new signal. */
export function reload() {
  dispatchEvent(new Event(RELOAD_EVENT));
}

/** Changes the address, as a new entry in the tab's history. @param {Changes} changes */
export function go(changes) {
  const search = addressWith(changes);
  if (search !== (location.search || "?")) history.pushState(null, "", search);
  reload();
}

/** Notes what is shown already, such as a search as it is typed. @param {Changes} changes */
export function remember(changes) {
  history.replaceState(null, "", addressWith(changes));
}

/** Shows another stretch of time. @param {Selection} selection */
export function select(selection) {
  go(selectionParameters(selection));
}
