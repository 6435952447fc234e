/** The service's main figures: its history, its size and its cost. */
import { queryInstant } from "../core/api.js";
import { union } from "../core/promql.js";
import { formatMoment } from "../core/time.js";
import { BYTES, formatDuration, MISSING } from "../core/units.js";
import { Card } from "../ui/card.js";
import { el, setChildren } from "../ui/dom.js";

/** @import {Widget} from "../ui/card.js" */

const REST_SECONDS = 4;
const DAY_SECONDS = 86400;
const VITALS = union({
  cpu: "sum(rate(counterd_cpu_seconds_total[1m]))",
  memory: "counterd_resident_memory_bytes",
  started: "counterd_start_time_seconds",
  live: "counterd_live_series",
});

/** @param {string[]} texts a title, a figure and its detail */
function figure([title, value, detail]) {
  const shown = el("dd", {}, el("strong", {}, value), el("span", { class: "caption" }, detail));
  return el("div", {}, el("dt", {}, title), shown);
}

/** @returns {Widget} */
export function createVitals() {
  const card = new Card("vitals", "This service");
  const list = el("dl");
  card.body.append(list);
  return card.loadedBy(async ({ store, signal }) => {
    const samples = await queryInstant(VITALS, store.now, signal);
    const [cpu, memory, started, live] = ["cpu", "memory", "started", "live"].map((part) => {
      const sample = samples.find(({ metric }) => metric.part === part);
      return sample ? Number(sample.value[1]) : null;
    });
    const { first_time: first, last_time: last, size_bytes: size, retention } = store;
    const kept = first === null || last === null ? null : last - first;
    const daily = kept && kept >= DAY_SECONDS ? (size * DAY_SECONDS) / kept : null;
    const fits = daily && retention ? (DAY_SECONDS * retention.size_bytes) / daily : Infinity;
    const reach = retention && Math.min(retention.age_seconds, fits);
    const bound = `of ${reach === fits ? "about" : "at most"} ${formatDuration(reach)}`;
    const growth = daily ? `, ${BYTES.format(daily)} a day` : "";
    const since = (/** @type {number | null} */ time) =>
      time ? `since ${formatMoment(time)}` : "";
    const figures = [
      ["History kept", formatDuration(kept), bound],
      ["Store size", BYTES.format(size), `of ${BYTES.format(retention?.size_bytes ?? null)}${growth}`],
      [
        "Live series",
        live?.toLocaleString("en") ?? MISSING,
        `${store.series.toLocaleString("en")} in the history`,
      ],
      [
        "CPU",
        cpu === null ? MISSING : `${(cpu * 100).toFixed(2)}%`,
        "of one processor, last minute",
      ],
      ["Memory", BYTES.format(memory), "resident, without counter workers"],
      ["Running for", formatDuration(started && store.now - started), since(started)],
    ];
    setChildren(list, figures.map(figure));
    card.say("");
    return REST_SECONDS;
  });
}
