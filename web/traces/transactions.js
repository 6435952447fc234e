/** The slowest or the latest trees of transactions, and one of them as a waterfall. They are read
 * once, so that nothing moves while it is studied. */
import { go, reload, remember } from "../core/address.js";
import { get } from "../core/api.js";
import { formatClock } from "../core/time.js";
import { currentToken } from "../core/token.js";
import { formatCount, SECONDS } from "../core/units.js";
import { actionButton } from "../ui/authorize.js";
import { Card } from "../ui/card.js";
import { Switch } from "../ui/choice.js";
import { button, el, problemLine, setText } from "../ui/dom.js";

/**
 * @typedef {object} Transaction
 * @property {string} provider
 * @property {string} transaction
 * @property {string} [detail]
 * @property {number} [instance_id]
 * @property {string} [activity_id]
 * @property {string} [process]
 * @property {number} process_id
 * @property {string} state
 * @property {string} start
 * @property {number} offset_seconds
 * @property {number | null} [duration_seconds]
 * @property {number | null} [result]
 * @property {number} [omitted]
 * @property {Transaction[]} children
 */

const MOST_TREES = 50;
const MOST_INDENTS = 10;

/** @param {Transaction} tree */
const keyOf = (tree) => `${tree.process_id}-${tree.activity_id ?? tree.instance_id}`;
/** @param {Transaction} each */
const nameOf = ({ transaction, detail }) => (detail ? `${transaction} ${detail}` : transaction);
/** @param {Transaction} each */
const durationOf = (each) =>
  each.state === "ended" ? SECONDS.format(each.duration_seconds ?? null) : each.state;

/** @type {(each: Transaction, depth?: number) => {each: Transaction, depth: number}[]} */
const flatten = (each, depth = 0) => [
  { each, depth },
  ...[...each.children]
    .sort((a, b) => a.offset_seconds - b.offset_seconds)
    .flatMap((child) => flatten(child, depth + 1)),
];

/** @param {Transaction} tree */
function waterfall(tree) {
  const all = flatten(tree);
  // A child may end after its parent.
  const span =
    Math.max(...all.map(({ each }) => each.offset_seconds + (each.duration_seconds ?? 0))) || 1;
  const rows = all.map(({ each, depth }) => {
    const { offset_seconds: offset, result, state } = each;
    const name = el("th", { scope: "row" }, el("bdi", {}, nameOf(each)));
    name.style.paddingLeft = `${8 + 12 * Math.min(depth, MOST_INDENTS)}px`;
    if (result)
      name.append(
        " ",
        el(
          "span",
          { class: "tag" },
          `result ${result > 0xffff ? `0x${result.toString(16)}` : result}`,
        ),
      );
    const label = `from ${SECONDS.format(offset)}`;
    const bar = el("i", {
      class: state === "ended" ? (result ? "failed" : "") : "unended",
      role: "img",
      "aria-label": label,
      title: label,
    });
    bar.style.marginLeft = `min(${(100 * Math.max(offset, 0)) / span}%, 100% - 2px)`;
    if (state === "ended") bar.style.width = `${(100 * (each.duration_seconds ?? 0)) / span}%`;
    return el(
      "tr",
      {},
      name,
      el("td", { class: "number" }, durationOf(each)),
      el("td", { class: "span" }, bar),
    );
  });
  const axis = el(
    "div",
    {},
    ...[0, span / 2, span].map((time) => el("span", {}, time ? SECONDS.format(time) : "0")),
  );
  const head = el(
    "tr",
    { class: "caption" },
    el("th", {}, "Transaction"),
    el("th", { class: "number" }, "Took"),
    el("th", { class: "span" }, axis),
  );
  const omitted = tree.omitted
    ? ` · ${formatCount(tree.omitted, "branch", "branches")} left out`
    : "";
  return [
    el(
      "p",
      { class: "caption" },
      `${tree.provider} · ${tree.process ?? "process"} ${tree.process_id}${omitted}`,
    ),
    el("table", { "aria-label": "Waterfall" }, el("thead", {}, head), el("tbody", {}, ...rows)),
  ];
}

export function createTransactions() {
  const card = new Card("transactions", "Transactions");
  const order = new Switch("Which trees", "trees", { slowest: "Slowest", recent: "Latest" });
  const problem = problemLine();
  const unlock = actionButton(
    "Show transactions",
    { what: "Reading transactions", problem },
    async () => {
      await get("transactions", { limit: 1 });
      go({ trees: "slowest" });
    },
  );
  const tools = el(
    "div",
    { class: "toolbar", hidden: "" },
    order.element,
    button({}, reload, "Refresh"),
  );
  const list = el("div", { class: "trees" });
  const chosen = el("div", { id: "waterfall", class: "table" });
  card.body.append(unlock, problem, tools, el("div", { class: "split" }, list, chosen));

  /** @param {Transaction[]} trees @param {string | null} wanted */
  function show(trees, wanted) {
    const choose = (/** @type {number} */ index) => {
      buttons.forEach((each, at) => (each.ariaPressed = String(at === index)));
      chosen.replaceChildren(...(trees[index] ? waterfall(trees[index]) : []));
    };
    const buttons = trees.map((tree, index) => {
      const time = el("span", { class: "caption" }, formatClock(Date.parse(tree.start) / 1000));
      const press = () => {
        remember({ tree: keyOf(tree) });
        choose(index);
      };
      return button(
        {},
        press,
        time,
        " ",
        el("bdi", {}, nameOf(tree)),
        " ",
        el("b", {}, durationOf(tree)),
      );
    });
    list.replaceChildren(...buttons);
    choose(
      Math.max(
        trees.findIndex((tree) => keyOf(tree) === wanted),
        0,
      ),
    );
  }

  return card.loadedBy(async ({ address, signal }) => {
    const which = order.follow(address);
    unlock.hidden = currentToken() !== null || address.has("trees");
    tools.hidden = !unlock.hidden;
    if (!unlock.hidden) {
      show([], null);
      card.say("Where a piece of work spent its time. Reading these needs the control right.");
      return Infinity;
    }
    const all = await get("transactions", { limit: MOST_TREES }, signal);
    show(all[which], address.get("tree"));
    setText(card.caption, `${formatCount(all[which].length, "tree")} · ${all.open} open`);
    card.say(
      all[which].length
        ? ""
        : "None yet. They come from the providers that the configuration names in etw.transaction_providers, and from counterd itself with etw.metrics.transactions.",
    );
    return all[which].length ? Infinity : 5;
  });
}
