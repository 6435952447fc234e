// The Health view on the test-only build, whose simulated ETW can be made to fail.
import assert from "node:assert/strict";
import { createServer } from "node:http";
import { join } from "node:path";
import { after, before, describe, it } from "node:test";
import { counterd, listenOnLoopback, root, startSimulated, waitFor } from "../e2e/support/index.js";
import { launchBrowser, withDashboard } from "./browser.js";

describe("Health", () => {
  let browser, server;
  before(async () => {
    const receiver = createServer((request, reply) =>
      request.resume().on("end", () => reply.writeHead(503).end()),
    );
    const url = `http://127.0.0.1:${await listenOnLoopback(receiver)}/write`;
    const config = { remote_write: [{ name: "central", url, flush_interval: "1s" }] };
    [browser, server] = await Promise.all([
      launchBrowser(),
      startSimulated({ script: [["deny"]], config }),
    ]);
  });
  after(() => Promise.all([browser?.close(), server?.stop()]));

  const open = (body, options = {}) =>
    withDashboard(browser, `${server.url}/?view=health&range=1m`, options, body);

  it("gives a source's cause and remedy, and follows its recovery and its loss", () =>
    open(async (dashboard) => {
      await dashboard.shows("#source-health header", /1 denied/);
      const { cause, remedy } = (await server.api("sources")).find(({ name }) => name === "etw");
      const first = await dashboard.page
        .locator("#source-health tbody tr", { hasText: "denied" })
        .innerText();
      assert.ok(first.includes(cause) && first.includes(remedy), first);
      await dashboard.shows(
        "#vitals",
        /History kept\s+[\d.]+ s\s+of at most 15 d\s+Store size\s+[\d.]+ .iB\s+of 2 GiB[^]*Memory\s+[\d.]+ .iB/,
      );
      await dashboard.draws("own-space");
      await dashboard.shows("#own-cpu .legend", /^Share of one processor\s+[\d.]+%$/);
      await dashboard.audit();

      await server.simulate(["allow"]);
      await dashboard.shows("#source-health header", /^(?![^]*denied)/);
      await waitFor(
        "the session",
        async () => (await server.api("traces")).recordings[0]?.sessions[0].state === "running",
      );
      await server.simulate(["lose", "counterd-metrics", 7]);
      await dashboard.shows("#losses tbody", /ETW events lost\s+counterd-metrics\s+7/);
    }));

  it("shows hosted counters and the lag of remote write", () =>
    open(
      async (dashboard) => {
        const manifest = join(root, "provider/examples/queue.man");
        const installed = await counterd([
          "manifest",
          "install",
          manifest,
          "--data-dir",
          server.dataDir,
        ]);
        assert.equal(installed.code, 0, installed.stderr);
        const body = JSON.stringify({
          counter_set: "Job Queue",
          instance: "<b>in",
          set: { "Queue Length": 12 },
        });
        const changed = await server.request("/api/v1/provider/counters", { method: "POST", body });
        assert.equal(changed.status, 200, changed.text);
        await dashboard.shows("#hosted tbody", /\\Job Queue\(<b>in\)\\Queue Length\s+12/);
        // The receiver refuses everything, so the lag and the retries grow.
        await dashboard.shows(
          "#remote-write tbody",
          /^central\s+[\d.]+ (s|min.*?)\s+\S+\s+[1-9]\d*\s+0$/,
        );
      },
      { colorScheme: "dark", viewport: { width: 390, height: 800 } },
    ));
});
