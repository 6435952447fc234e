/** What the service dropped or lost in the shown range. */
import { queryInstant } from "../core/api.js";
import { restAfterReading } from "../core/pace.js";
import { growth, subjectOf, union } from "../core/promql.js";
import { formatDuration, PLAIN } from "../core/units.js";
import { Card } from "../ui/card.js";
import { setText } from "../ui/dom.js";
import { DataTable } from "../ui/table.js";

/** @import {Sample} from "../core/api.js" */

/** Every second of so many series must fit the limit on a query's samples. */
const LONGEST_SECONDS = 86400;
const LOSSES = {
  "Samples dropped": "counterd_dropped_samples_total",
  "Ticks missed": "counterd_missed_ticks_total",
  "Events dropped": "counterd_dropped_events_total",
  "Writes to the store failed": "counterd_store_commit_failures_total",
  "ETW events lost": "counterd_etw_events_lost_total",
  "ETW buffers lost": "counterd_etw_buffers_lost_total",
  "ETW events dropped": "counterd_etw_pipeline_dropped_total",
  "Samples refused by a receiver": "counterd_remote_write_refused_samples_total",
  "Seconds never sent": "counterd_remote_write_skipped_seconds_total",
};

export function createLosses() {
  const card = new Card("losses", "Dropped and lost");
  /** @type {DataTable<Sample>} */
  const table = new DataTable("Dropped and lost", [
    { title: "What", value: ({ metric }) => metric.part },
    { title: "Where or why", value: ({ metric }) => subjectOf(metric) || null },
    { title: "About", value: ({ value }) => Math.round(Number(value[1])), format: PLAIN.format },
  ]);
  card.body.append(table.element);
  return card.loadedBy(async ({ range, stored, live, signal }) => {
    const seconds = Math.ceil(Math.min(range.end - range.start, LONGEST_SECONDS));
    const parts = Object.entries(LOSSES).map(([title, name]) => [
      title,
      `${growth(name, `${seconds}s`)} > 0`,
    ]);
    const samples = await queryInstant(union(Object.fromEntries(parts)), range.end, signal);
    table.show(samples);
    setText(card.caption, `${formatDuration(seconds)} to ${live ? "now" : "the range's end"}`);
    card.say(
      samples.length ? "" : stored ? "Nothing was dropped or lost." : "No samples in this range.",
    );
    return live ? restAfterReading(stored) : Infinity;
  });
}
