/** The other series that changed most against the range before. Each opens in Explore. */
import { get } from "../core/api.js";
import { restAfterReading } from "../core/pace.js";
import { labelText, selectorFor } from "../core/promql.js";
import { BYTES, PLAIN } from "../core/units.js";
import { Card } from "../ui/card.js";
import { el } from "../ui/dom.js";
import { link } from "../ui/link.js";
import { DataTable } from "../ui/table.js";

/**
 * @import {Labels} from "../core/api.js"
 * @import {Widget} from "../ui/card.js"
 * @import {Column} from "../ui/table.js"
 * @typedef {{metric: Labels, kind: "rate" | "level", value: number, before: number}} Change
 */

const LIMIT = 15;
const SHORT_LIST = 5;
/** The service reads every series for this, so a live page asks seldom. */
const LEAST_REST_SECONDS = 30;

/** @param {Change} change */
function name({ metric, kind }) {
  const { __name__: metricName, ...labels } = metric;
  const query = kind === "rate" ? `irate(${selectorFor(metric)}[1m])` : selectorFor(metric);
  const words = metricName.replace(/^windows_|_total$/g, "").replaceAll("_", " ");
  const which = el("bdi", { class: "caption" }, Object.entries(labels).map(labelText).join(" · "));
  return [link({ view: "explore", query }, el("bdi", { title: metricName }, words)), " ", which];
}

/** @type {(title: string, field: "value" | "before") => Column<Change>} */
const figure = (title, field) => ({
  title,
  value: (change) => change[field],
  format: PLAIN.format,
  cell(change) {
    const { format } = /_bytes(_|$)/.test(change.metric.__name__) ? BYTES : PLAIN;
    return [format(change[field]) + (change.kind === "rate" ? "/s" : "")];
  },
});

/** @returns {Widget} */
export function createChanges() {
  const card = new Card("changes", "What else changed");
  /** @type {Column<Change>[]} */
  const columns = [
    { title: "Series", value: ({ metric }) => metric.__name__, cell: name },
    figure("Average", "value"),
    figure("Before", "before"),
  ];
  const table = new DataTable("Series that changed", columns, { limit: SHORT_LIST });
  card.body.append(table.element);

  return card.loadedBy(async ({ stored, store, live, signal }) => {
    const comparable =
      stored && stored.start < stored.end && stored.start > Number(store.first_time);
    /** @type {Change[] | null} */
    const changes = comparable
      ? (await get("top", { ...stored, limit: 1, changes: LIMIT }, signal)).changes
      : [];
    table.show(changes ?? []);
    if (!comparable) card.say("Nothing is stored before this range to compare it with. Zoom in.");
    else if (!changes) card.say("This range is too long to compare every series. Zoom in.");
    else card.say(changes.length > 0 ? "" : "Nothing that both stretches recorded differs much.");
    return live ? Math.max(LEAST_REST_SECONDS, restAfterReading(stored)) : Infinity;
  });
}
