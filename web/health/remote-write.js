/** Each receiver of remote write, with how far behind it is. */
import { queryInstant } from "../core/api.js";
import { subjectOf, union } from "../core/promql.js";
import { formatDuration, PLAIN } from "../core/units.js";
import { Card } from "../ui/card.js";
import { loss } from "../ui/state.js";
import { DataTable } from "../ui/table.js";

/**
 * @import {Column} from "../ui/table.js"
 * @typedef {{name: string, figures: Record<string, number>}} Receiver
 */

const REST_SECONDS = 4;
const REMOTE_WRITE = union({
  lag: "counterd_remote_write_lag_seconds",
  rate: "rate(counterd_remote_write_sent_samples_total[1m])",
  retries: "counterd_remote_write_retries_total",
  refused: "counterd_remote_write_refused_samples_total",
});

/** @type {(title: string, part: string, format: (value: number | null) => string) => Column<Receiver>} */
const column = (title, part, format) => ({
  title,
  value: ({ figures }) => figures[part] ?? null,
  format,
});

export function createRemoteWrite() {
  const card = new Card("remote-write", "Remote write");
  const table = new DataTable("Receivers", [
    { title: "Receiver", value: (/** @type {Receiver} */ { name }) => name },
    column("Lag", "lag", formatDuration),
    column("Samples/s", "rate", PLAIN.format),
    column("Retries", "retries", PLAIN.format),
    {
      ...column("Refused", "refused", PLAIN.format),
      cell: ({ figures }) => [loss(figures.refused ?? null)],
    },
  ]);
  card.body.append(table.element);
  return card.loadedBy(async ({ store, signal }) => {
    /** @type {Map<string, Receiver>} */
    const receivers = new Map();
    for (const { metric, value } of await queryInstant(REMOTE_WRITE, store.now, signal)) {
      const name = subjectOf(metric);
      const figures = { ...receivers.get(name)?.figures, [metric.part]: Number(value[1]) };
      receivers.set(name, { name, figures });
    }
    table.show([...receivers.values()].filter(({ figures }) => "lag" in figures));
    card.say(
      table.element.hidden
        ? "Nothing is being sent. To send the history to a server, set remote_write in the configuration."
        : "",
    );
    return REST_SECONDS;
  });
}
