/** Queries to start from, for the kinds of data that are being served. */
import { Card } from "../ui/card.js";
import { el, setChildren } from "../ui/dom.js";
import { link } from "../ui/link.js";

/** @type {[kind: "machine" | "trace" | "log", title: string, query: string, unit: string][]} */
const EXAMPLES = [
  ["machine", "Each processor's busy time", '1 - rate(windows_cpu_time_total{mode="idle"}[15s])', "share"],
  ["machine", "The five largest process groups", "topk(5, windows_process_group_working_set_bytes)", "bytes"],
  ["machine", "Bytes received", "sum by (nic) (rate(windows_net_bytes_received_total[15s]))", "bytes_per_second"],
  ["machine", "Free space in an hour", "predict_linear(windows_logical_disk_free_bytes[1h], 3600)", "bytes"],
  ["trace", "Each metric's series, as they begin", 'count by (__name__) ({__name__=~"windows_etw_.+"})', "number"],
  ["trace", "Disk reads and writes", "sum by (direction) (rate(windows_etw_disk_bytes_total[1s]))", "bytes_per_second"],
  ["trace", "CPU samples so far", "sum by (process) (windows_etw_cpu_samples_total)", "number"],
  ["log", "The columns of each object", "count by (object) (perfmon_value)", "number"],
  ["log", "The five largest percentages", 'topk(5, perfmon_value{counter=~"%.*"})', "number"],
];

/** @returns {import("../ui/card.js").Widget} */
export function createExamples() {
  const card = new Card("examples", "Try one");
  const list = card.body.appendChild(el("ul"));
  card.say(
    "Names complete as you type, or with Ctrl+Space. Tab takes one, and Enter runs the query.",
  );
  return {
    element: card.element,
    update({ store }) {
      const items = EXAMPLES.filter(([kind]) => store.holds[kind]).map(([, title, query, unit]) =>
        el("li", {}, link({ query, unit }, title), el("code", {}, query)),
      );
      setChildren(list, items);
    },
  };
}
