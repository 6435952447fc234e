/** The charts that packs describe, for the roles that have data in the range. */
import { get } from "../core/api.js";
import { labelText, selectorFor, union } from "../core/promql.js";
import { BYTES, BYTES_PER_SECOND, PLAIN, SECONDS, SMALL_SHARE, suffixed } from "../core/units.js";
import { Card, group } from "../ui/card.js";
import { Chart, eachSeries } from "../ui/chart.js";
import { Switch } from "../ui/choice.js";
import { el } from "../ui/dom.js";

/**
 * @import {Frame} from "../core/session.js"
 * @import {Resolution} from "../core/resolution.js"
 * @import {Unit} from "../core/units.js"
 * @import {Widget} from "../ui/card.js"
 * @typedef {{name: string, metric: string, kind: string, by?: string[], per?: string}} RoleLine
 * @typedef {{title: string, unit: string, lines: RoleLine[]}} RoleChart
 * @typedef {{pack: string, title: string, charts: RoleChart[]}} Role
 */

const REST_SECONDS = 30;
const PACK_SECONDS = 10;

/** @type {Record<string, Unit | undefined>} */
const UNITS = {
  per_second: suffixed("/s"),
  bytes: BYTES,
  bytes_per_second: BYTES_PER_SECOND,
  seconds: SECONDS,
  share: SMALL_SHARE,
  celsius: suffixed(" °C"),
};

/** @param {RoleLine} line @param {Resolution} resolution */
function queryFor({ metric, kind, by = [], per }, resolution) {
  const total = (/** @type {string} */ name) => {
    const selector = selectorFor({ __name__: name });
    const each = kind === "rate" ? resolution.rate(selector) : resolution.level(selector);
    return `sum by (${by.join(", ")}) (${each})`;
  };
  return per ? `${total(metric)} / (${total(per)} != 0)` : total(metric);
}

/** @param {RoleChart} chart @param {number} index @param {number} spacing */
function createChart({ title, unit, lines }, index, spacing) {
  return new Chart({
    id: `role-${index}`,
    title,
    unit: UNITS[unit] ?? PLAIN,
    spacing,
    query: (resolution) =>
      resolution.withPeaks((at) =>
        union(Object.fromEntries(lines.map((line) => [line.name, queryFor(line, at)]))),
      ),
    draw: eachSeries(({ part, ...labels }) => {
      const values = Object.entries(labels).map(labelText);
      return [...values, ...(lines.length > 1 || values.length === 0 ? [part] : [])].join(" · ");
    }),
  });
}

/** @returns {Widget} */
export function createRoles() {
  const card = new Card("roles", "Roles");
  const choice = el("div");
  const grid = el("div");
  card.body.append(choice);
  /** @type {Chart[]} */
  let charts = [];
  let shown = "";
  /** That for which the charts are known to be the right ones. @type {AbortSignal | null} */
  let current = null;

  const loader = card.loadedBy(async (frame) => {
    const { range, address, live, signal } = frame;
    /** @type {[Role[], {name: string, interval_seconds: number}[]]} */
    const [roles, sources] = await Promise.all([
      get("charts", { ...range }, signal),
      get("sources", {}, signal),
    ]);
    const role = roles.find(({ pack }) => pack === address.get("role")) ?? roles.at(0);
    const titles = Object.fromEntries(roles.map(({ pack, title }) => [pack, title]));
    const spacing =
      sources.find(({ name }) => name === role?.pack)?.interval_seconds ?? PACK_SECONDS;
    const wanted = JSON.stringify([titles, role, spacing]);
    if (wanted !== shown) {
      shown = wanted;
      const hadFocus = choice.contains(document.activeElement);
      const roleSwitch = new Switch("Role", "role", titles);
      choice.replaceChildren(...(role ? [roleSwitch.element] : []));
      if (role) roleSwitch.follow(address);
      if (hadFocus)
        /** @type {HTMLElement | null} */ (choice.querySelector('[aria-pressed="true"]'))?.focus();
      for (const chart of charts) chart.destroy();
      charts = role?.charts.map((chart, index) => createChart(chart, index, spacing)) ?? [];
      grid.replaceChildren(group("charts", ...charts).element);
    }
    current = signal;
    for (const chart of charts) chart.update(frame);
    card.say(
      role
        ? ""
        : "No role, such as IIS or SQL Server, has data in this range. Its charts appear here by themselves once it does.",
    );
    return live ? REST_SECONDS : Infinity;
  });

  return {
    element: el("div", { class: "stack" }, card.element, grid),
    update(/** @type {Frame} */ frame) {
      loader.update(frame);
      if (current === frame.signal) for (const chart of charts) chart.update(frame);
    },
  };
}
