// Times and counters' paths, as people type or paste them. It needs no browser.
import assert from "node:assert/strict";
import { test } from "node:test";
import { nameMatches, parsePath } from "../../web/core/counter-path.js";
import { formatDateTime, formatMoment, parseTime } from "../../web/core/time.js";
import { parseTyped } from "../../web/core/typed-time.js";
import { pathOf, searchColumns } from "../../web/log/columns.js";
import { seededRandom } from "../e2e/support/random.js";

process.env.TZ = "Europe/Berlin";

const random = seededRandom();
const newest = parseTime("2026-10-28 09:00");

function read(text, { from = "2026-10-28 08:55", to = "2026-10-28 09:00", monthFirst = true } = {}) {
  const range = { start: parseTime(from), end: parseTime(to) };
  const typed = parseTyped(text, { newest, range, isMonthFirst: () => monthFirst });
  return typed && formatDateTime(typed.time) + (typed.isDay ? " day" : "");
}

test("dates are read in the forms that Windows and this page show", () => {
  for (const text of [
    "27 Oct 03:12:37",
    "October 27, 2026 03:12:37",
    "Oct 27 03:12:37",
    "27 oct 2026, 3:12:37 am",
    "\u200e10/\u200e27/\u200e2026 3:12:37\u202fAM",
    "27/10/2026 03:12:37",
    "27.10.2026 03:12:37",
    "2026/10/27 3:12:37",
    "Yesterday 03:12:37",
    "2026-10-27T02:12:37Z",
  ]) {
    assert.equal(read(text), "2026-10-27 03:12:37", text);
  }
  assert.equal(read("3/4/2026"), "2026-03-04 00:00:00 day");
  assert.equal(read("3/4/2026", { monthFirst: false }), "2026-04-03 00:00:00 day");
  assert.equal(read("29 Oct"), "2025-10-29 00:00:00 day");
  assert.equal(read("today"), "2026-10-28 00:00:00 day");
  assert.equal(read("now"), "2026-10-28 09:00:00");
  assert.equal(read("-1h30m"), "2026-10-28 07:30:00");
  for (const text of ["", "soon", "-1x", "31.2.2026", "13/13/2026", "27 Okt 03:12", "today 25:00"]) {
    assert.equal(read(text), null, text);
  }
});

test("a bare time is on the day that is shown, and never in the future", () => {
  assert.equal(read("03:12"), "2026-10-28 03:12:00");
  assert.equal(read("10:00"), "2026-10-27 10:00:00");
  const night = { from: "2026-10-20 03:11", to: "2026-10-20 03:14" };
  assert.equal(read("03:10", night), "2026-10-20 03:10:00");
  assert.equal(read("5 pm", night), "2026-10-20 17:00:00");
  assert.equal(read("23:55", { from: "2026-10-19 23:50", to: "2026-10-20 00:10" }), "2026-10-19 23:55:00");
});

test("any moment of the last year reads back as the page prints it", () => {
  for (let round = 0; round < 500; round++) {
    const time = newest - random.below(360 * 86400);
    assert.equal(read(formatMoment(time)), formatDateTime(time));
  }
});

test("a name matches a pattern as a regular expression would", () => {
  const word = (...letters) => Array.from({ length: random.below(6) }, () => random.pick(...letters)).join("");
  for (let round = 0; round < 5000; round++) {
    const [pattern, name] = [word("a", "B", "*"), word("A", "b")];
    const expected = new RegExp(`^${pattern.replaceAll("*", ".*")}$`, "i").test(name);
    assert.equal(nameMatches(pattern, name), expected, `${pattern} on ${name}`);
  }
});

test("a path is taken apart, with or without its machine and its first backslash", () => {
  const parts = { object: "Process", instance: "a (x86)", counter: "Faults/sec (all)" };
  for (const start of ["\\\\host\\", "\\", "", ' "\\']) {
    const text = `${start}Process(a (x86))\\Faults/sec (all)${start.includes('"') ? '"' : ""}`;
    assert.deepEqual(parsePath(text), parts, text);
  }
  assert.equal(parsePath("private bytes"), null);
});

test("a log's columns are found by a path with wildcards, or else by words", () => {
  const columns = [
    ["Processor", "_Total", "% C1 Time"],
    ["Processor", "_Total", "% Processor Time"],
    ["Process", "a", "% Processor Time"],
    ["Process", "b", "% Processor Time"],
  ].map(([object, instance_name, counter]) => {
    const labels = { machine: "m", object, instance_name, counter };
    return { path: pathOf(labels), labels };
  });
  const found = (text) => searchColumns(columns, text).map((each) => columns.indexOf(each));
  assert.deepEqual(found("\\Processor(_Total)\\% Processor Time"), [1]);
  assert.deepEqual(found("\\process(*)\\% processor time"), [2, 3]);
  assert.deepEqual(found("total time"), [0, 1]);
  assert.deepEqual(found(""), [0, 1, 2, 3]);
});
