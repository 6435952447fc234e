/** What happened in the shown range that is not a number, as a list and as marks on the charts. */
import { fetchEvents } from "../core/api.js";
import { fixed, selectionParameters } from "../core/selection.js";
import { formatMoment, parseTime } from "../core/time.js";
import { Card } from "../ui/card.js";
import { el, setChildren, setText } from "../ui/dom.js";
import { link } from "../ui/link.js";

/**
 * @import {ServiceEvent} from "../core/api.js"
 * @import {Widget} from "../ui/card.js"
 * @import {Mark} from "../ui/plot.js"
 */

const LIMIT = 1000;
const MOST_LISTED = 100;
const REST_SECONDS = 5;
const CONTEXT_SECONDS = 60;

/** The kinds that are marked, with the first on top where they meet. Each has a shape of its own, so
 * that colour is not needed. */
const MARKS = [
  { kinds: /^alert_firing$/, symbol: "▲", colour: "--bad" },
  { kinds: /^alert_resolved$/, symbol: "▽", colour: "--good" },
  { kinds: /^trace_saved$/, symbol: "◆", colour: "--accent" },
  { kinds: /^(etw_loss|journal_damage|store_damage)$/, symbol: "✕", colour: "--warn" },
  { kinds: /^(start|stop|unclean_stop|pause|clock_step)$/, symbol: "■", colour: "--quiet" },
];

/** The service writes times in UTC. @param {ServiceEvent} event */
const localMessage = ({ message }) =>
  message.replace(/\d{4}-\d\d-\d\dT[\d:.]+Z/g, (text) => {
    const time = parseTime(text);
    return time === null ? text : formatMoment(time);
  });

/** In the order of drawing. @param {ServiceEvent[]} events @returns {Mark[]} */
function marksOf(events) {
  return [...MARKS].reverse().flatMap(({ kinds, symbol, colour }) =>
    events
      .filter(({ kind }) => kinds.test(kind))
      .map((event) => {
        const text = `${formatMoment(event.time)} ${localMessage(event)}`;
        return { time: event.time, symbol, colour, text };
      }),
  );
}

/** @param {ServiceEvent} event @param {boolean} hasTraces whether there is a view of them */
function item(event, hasTraces) {
  const { time, kind } = event;
  const [mark] = marksOf([event]);
  const symbol = el("i", { "aria-hidden": "true" }, mark?.symbol ?? "");
  if (mark) symbol.style.color = `var(${mark.colour})`;
  const around = fixed({ start: time - CONTEXT_SECONDS, end: time + CONTEXT_SECONDS });
  const moment = link(selectionParameters(around), formatMoment(time));
  const text = el("bdi", {}, localMessage(event));
  const leadsOn = hasTraces && kind === "trace_saved";
  return el("li", {}, symbol, moment, leadsOn ? link({ view: "traces" }, text) : text);
}

/** @param {(marks: Mark[]) => void} mark @returns {Widget} */
export function createEvents(mark) {
  const card = new Card("events", "Events");
  const list = el("ul");
  card.body.append(list);

  return card.loadedBy(async ({ range, store, live, signal }) => {
    const events = await fetchEvents(range, LIMIT, signal);
    events.sort((a, b) => b.time - a.time || b.id - a.id);
    const items = events.slice(0, MOST_LISTED).map((event) => item(event, store.mode === "live"));
    setChildren(list, items);
    const marked = events.length === LIMIT ? `, and ${LIMIT} are marked` : "";
    setText(card.caption, events.length > MOST_LISTED ? `the newest ${MOST_LISTED}${marked}` : "");
    card.say(events.length > 0 ? "" : "No events in this range.");
    mark(marksOf(events));
    return live ? REST_SECONDS : Infinity;
  });
}
