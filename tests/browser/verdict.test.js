// What is concluded from a ranking. It needs no browser.
import assert from "node:assert/strict";
import { test } from "node:test";
import { findingsOf, rowsOf } from "../../web/stretch/verdict.js";

/** `used` has each process's amounts, in the stretch and before it. */
function ranking(used, { burst, seconds = 60, secondsBefore = 60, measure = "cpu" } = {}) {
  const groups = Object.entries(used).map(([process, [value, before]]) => ({
    ...{ process, service: "" },
    [measure]: { value, before },
  }));
  const totals = {
    value: Object.values(used).reduce((sum, [value]) => sum + value, 0),
    unit: "seconds",
    recorded_seconds: { value: seconds, before: secondsBefore },
    burst: burst ? { process: burst, service: "" } : null,
  };
  return { groups, measures: { [measure]: totals }, cpu: { unaccounted: {} } };
}

const CASES = [
  ["steady use", { a: [30, 30], b: [5, 4] }, {}, "most a"],
  ["a rise below the largest", { a: [30, 30], b: [10, 1] }, {}, "rise b, most a"],
  ["a rise that is small beside the whole", { a: [30, 30], b: [2, 0] }, {}, "most a"],
  ["a large user that wavers", { a: [50, 50], b: [40, 28] }, {}, "most a"],
  ["the largest, which also rose", { a: [30, 0], b: [10, 1] }, { burst: "a" }, "most a, burst a"],
  ["a burst beside steady use", { a: [30, 30], b: [1, 0] }, { burst: "b" }, "burst b, most a"],
  ["a burst beside a new largest", { a: [30, 0], b: [1, 0] }, { burst: "b" }, "most a, burst b"],
  ["a burst of the steady largest", { a: [35, 30] }, { burst: "a" }, "burst a, most a"],
  ["an idle machine", { a: [0.3, 0.3], b: [0.1, 0] }, {}, "most a"],
  ["a few seconds", { a: [3, 3], b: [2, 1] }, { seconds: 3, secondsBefore: 3 }, "most a"],
  ["all three", { a: [30, 30], b: [9, 0], c: [1, 0] }, { burst: "c" }, "rise b, burst c, most a"],
  ["a stretch before that was hardly recorded", { a: [30, 2], b: [20, 1] }, { secondsBefore: 4 }, "most a"],
  ["growth, which is a change already", { a: [30, 30], b: [10, 1] }, { measure: "memory" }, "most a"],
  ["only what has no name", { _unknown: [30, 0] }, {}, ""],
];

for (const [what, used, options, expected] of CASES) {
  test(what, () => {
    const findings = findingsOf(ranking(used, options), options.measure ?? "cpu");
    assert.equal(findings.map(({ kind, group }) => `${kind} ${group.process}`).join(", "), expected);
  });
}

test("a stretch before that is partly recorded is not compared", () => {
  const before = (secondsBefore) => rowsOf(ranking({ a: [3, 2] }, { secondsBefore }), "cpu")[0].before;
  assert.deepEqual([60, 45, 44, 0, 81].map(before), [2, 2, null, null, null]);
});
