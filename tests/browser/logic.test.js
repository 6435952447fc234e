// The dashboard's modules that need no browser.
import assert from "node:assert/strict";
import { test } from "node:test";
import { addressWith } from "../../web/core/address.js";
import { toCsv } from "../../web/core/csv.js";
import { selectorFor } from "../../web/core/promql.js";
import { Resolution, slices } from "../../web/core/resolution.js";
import { adjust, fixed, readSelection, selectionParameters } from "../../web/core/selection.js";
import { formatDateTime, parseTime, parseTimeOfDay } from "../../web/core/time.js";
import { Track } from "../../web/core/track.js";
import { BITS_PER_SECOND, BYTES, formatDuration, SHARE } from "../../web/core/units.js";
import { ProcessLooks } from "../../web/timeline/process-looks.js";

process.env.TZ = "Europe/Berlin";

const writeSelection = (selection, search) => addressWith(selectionParameters(selection), search);
const utc = (text) => Date.parse(`${text}Z`) / 1000;

test("numbers print in the unit that suits them", () => {
  const cases = [
    [BYTES.format, 0, "0 B"],
    [BYTES.format, 1023, "1023 B"],
    [BYTES.format, 1024 ** 2 - 1, "1 MiB"],
    [BYTES.format, 1.5 * 1024 ** 3, "1.5 GiB"],
    [BYTES.format, null, "–"],
    [BITS_PER_SECOND.format, 12_345_678, "12.3 Mbit/s"],
    [SHARE.format, 0.12345, "12.3%"],
    [formatDuration, 0.25, "0.25 s"],
    [formatDuration, 59.7, "1 min"],
    [formatDuration, 90_061, "1 d 1 h"],
  ];
  for (const [format, value, text] of cases) assert.equal(format(value), text);
});

test("a value axis holds the largest value and wastes at most half its height", () => {
  for (const { axisTop } of [BYTES, BITS_PER_SECOND]) {
    for (let value = 1000; value < 1e15; value *= 1.07) {
      assert.ok(axisTop(value) >= value && axisTop(value) <= 2 * value, `${value}`);
    }
  }
});

test("typed times are local unless they name a zone, and impossible ones are refused", () => {
  const moment = utc("2024-07-01T01:12:00");
  for (const text of [
    " 2024-07-01 3:12 ",
    "2024-07-01 3:12 am",
    "2024-07-01t01:12:00.0z",
    "2024-06-30T21:12-04:00",
    `${moment}`,
  ]) {
    assert.equal(parseTime(text), moment, text);
  }
  for (const time of [moment, moment + 0.025]) assert.equal(parseTime(formatDateTime(time)), time);
  for (const text of ["", "soon", "2024-02-31", "2024-13-01", "2024-07-01 25:00", "1960-01-01"]) {
    assert.equal(parseTime(text), null, text);
  }
});

test("a bare time of day crosses midnight and a change of clocks", () => {
  const sunday = utc("2024-03-31T08:00:00");
  assert.equal(parseTimeOfDay("23:30", sunday, -1), utc("2024-03-30T22:30:00"));
  assert.equal(parseTimeOfDay("09:00", sunday, -1), utc("2024-03-31T07:00:00"));
  assert.equal(parseTimeOfDay("09:00", sunday, 1), utc("2024-04-01T07:00:00"));
});

test("a time of day may be on the twelve-hour clock", () => {
  const evening = utc("2024-07-01T20:00:00");
  for (const [text, meant] of [
    ["3:12 pm", "15:12"],
    ["3:12:05PM", "15:12:05"],
    ["3 p.m.", "15:00"],
    ["12:30 am", "00:30"],
    ["12:30 pm", "12:30"],
  ]) {
    assert.equal(parseTimeOfDay(text, evening, -1), parseTime(`2024-07-01 ${meant}`), text);
  }
  for (const text of ["3", "13:12 pm", "0:12 am", "3:12 m"]) {
    assert.equal(parseTimeOfDay(text, evening, -1), null, text);
  }
});

test("a selection survives the address, beside other parameters", () => {
  const stretch = fixed({ start: 1_700_000_000, end: 1_700_000_060 });
  for (const selection of [{ kind: "all" }, { kind: "recent", seconds: 5400 }, stretch]) {
    const search = writeSelection(selection, "?other=1&range=5m&from=2020-01-01&to=2020-01-02");
    assert.deepEqual(readSelection(search), selection);
    assert.match(search, /^\?other=1&/);
  }
  for (const search of [
    "",
    "?range=m",
    "?range=-5m",
    "?range=5x",
    "?from=2024-01-02&to=2024-01-01",
  ]) {
    assert.equal(readSelection(search), null, search);
  }
});

test("zooming keeps a live range live, and moving later ends at the present", () => {
  const store = { mode: "live", now: 1001.5, holds: {} };
  assert.deepEqual(adjust({ start: 900, end: 1000 }, { scale: 0.5 }, store), {
    kind: "recent",
    seconds: 50,
  });
  assert.deepEqual(
    adjust({ start: 800, end: 900 }, { scale: 0.5 }, store),
    fixed({ start: 825, end: 875 }),
  );
  assert.deepEqual(adjust({ start: 880, end: 980 }, { shift: 0.5 }, store), {
    kind: "recent",
    seconds: 100,
  });
});

test("a range of one second moves both ways", () => {
  const store = { mode: "live", now: 1001.5, holds: {} };
  const moved = (shift) => adjust({ start: 800, end: 801 }, { shift }, store).start;
  assert.deepEqual([-0.5, 0.5].map(moved), [799, 801]);
});

test("any range takes a bounded number of points and requests", () => {
  for (let end = 10; end < 3e11; end *= 3) {
    const { step } = new Resolution({ start: 0, end }, 1);
    assert.ok(end / step <= 900);
    const pieces = slices({ start: 0, end }, 86400, step);
    assert.ok(pieces.length <= 60);
    assert.deepEqual(
      [...pieces.map((piece) => piece.start), end],
      [0, ...pieces.map((piece) => piece.end)],
    );
  }
});

test("a track that follows a moving range equals one loaded at once", async (t) => {
  const valueAt = (time) => (time % 7 === 0 ? "NaN" : String(time));
  let pointsServed = 0;
  t.mock.method(globalThis, "fetch", async (address) => {
    const parameters = new URLSearchParams(address.split("?")[1]);
    const [start, end, step] = ["start", "end", "step"].map((name) => Number(parameters.get(name)));
    const values = [];
    for (let time = start; time <= end; time += step) values.push([time, valueAt(time)]);
    pointsServed += values.length;
    return new Response(JSON.stringify({ data: { result: [{ metric: {}, values }] } }));
  });
  const { signal } = new AbortController();

  for (const step of [1, 5, 900]) {
    const following = new Track("x", step);
    // Steps ahead, a long pause, and a clock that goes back.
    for (const [steps, mostPoints] of [
      [1000, 301],
      [1001, 3],
      [1001, 0],
      [1010, 11],
      [2000, 301],
      [1500, 301],
    ]) {
      const range = { start: (steps - 300) * step, end: steps * step };
      pointsServed = 0;
      await following.cover(range, signal);
      assert.ok(pointsServed <= mostPoints, `${pointsServed} points at ${steps}`);
      const times = Array.from({ length: 301 }, (_, index) => range.start + index * step);
      const values = times.map((time) => (time % 7 === 0 ? null : time));
      assert.deepEqual(following.table(), { times, columns: [{ labels: {}, values }] });
    }
  }
});

test("a track takes shorter slices where the service refuses, but not without end", async (t) => {
  let [longest, reason] = [30_000, "over_limit"];
  const fetch = t.mock.method(globalThis, "fetch", async (address) => {
    const parameters = new URLSearchParams(address.split("?")[1]);
    const [start, end] = ["start", "end"].map((name) => Number(parameters.get(name)));
    if (end - start > longest) return Response.json({ error: "refused", reason }, { status: 422 });
    const values = Array.from({ length: (end - start) / 900 + 1 }, (_, at) => [start + 900 * at, "1"]);
    return Response.json({ data: { result: [{ metric: {}, values }] } });
  });
  const week = [{ start: 900, end: 7 * 86400 }, new AbortController().signal];
  const track = new Track("x", 900);
  await track.cover(...week);
  assert.deepEqual(track.table().columns[0].values, Array(7 * 96).fill(1));

  longest = 0;
  fetch.mock.resetCalls();
  await assert.rejects(new Track("x", 900).cover(...week), /refused/);
  assert.equal(fetch.mock.callCount(), 3);

  reason = "no_answer";
  fetch.mock.resetCalls();
  await assert.rejects(new Track("x", 900).cover(...week), /refused/);
  assert.equal(fetch.mock.callCount(), 1);
});

test("a process has one look on all charts, and gives it up when it is on none", () => {
  const looks = new ProcessLooks();
  assert.deepEqual(looks.deal("cpu", ["a", "b"]), [0, 1]);
  assert.deepEqual(looks.deal("disk", ["c", "a"]), [2, 0]);
  assert.deepEqual(looks.deal("cpu", ["d", "e", "c"]), [1, 3, 2]);
  assert.deepEqual(looks.deal("disk", ["a", "b"]), [0, 4]);
});

test("another view keeps the range and nothing else", () => {
  const search = "?range=1h&view=explore&query=up";
  assert.equal(addressWith({ view: "health" }, search), "?range=1h&view=health");
  assert.equal(addressWith({ query: ["a&", "b"] }, "?query=up"), "?query=a%26&query=b");
});

test("no CSV cell becomes a formula, and numbers stay numbers", () => {
  const cases = [
    ["=1+1", `"'=1+1"`],
    [" @SUM(A1)", `"' @SUM(A1)"`],
    ["-1+cmd", `"'-1+cmd"`],
    ["a;=1", `"a;'=1"`],
    ['say "é", twice', '"say ""é"", twice"'],
    [-1.5, "-1.5"],
    ["-1e+21", "-1e+21"],
    [null, ""],
  ];
  for (const [cell, text] of cases) assert.equal(toCsv([[cell, 1]]), `\ufeff${text},1\r\n`);
});

test("a name stays a string in a selector", () => {
  assert.equal(selectorFor({ __name__: "up" }), "up");
  assert.equal(selectorFor({ __name__: "up", a: '"}\\' }), String.raw`up{a="\"}\\"}`);
  assert.equal(selectorFor({ __name__: "a b", "c d": "" }), '{__name__="a b", "c d"=""}');
});
