// The dashboard on the Windows executable, sampling under Wine.
import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";
import { sleep, startCounterd, waitFor, Wine } from "../e2e/support/index.js";
import { launchBrowser, withDashboard } from "./browser.js";

const isCpuChart = ({ pathname }) => pathname.endsWith("/v1/overview");

function setHidden(page, hidden) {
  return page.evaluate((value) => {
    Object.defineProperty(document, "hidden", { value, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
  }, hidden);
}

describe("the dashboard on the live Windows executable", () => {
  let browser, wine, server;
  before(async () => {
    wine = await Wine.create();
    server = await startCounterd({ wine });
    browser = await launchBrowser();
  });
  after(() => Promise.all([browser?.close(), server?.kill()]));

  const open = (body, options = {}) =>
    withDashboard(browser, `${server.url}/?range=15m`, { audit: false, ...options }, body);

  it("draws every chart, and names the machine, its processes and what is off", () =>
    open(async (dashboard) => {
      await dashboard.shows("#state", "Live");
      for (const chart of ["cpu", "memory", "network", "volumes"]) await dashboard.draws(chart);
      await dashboard.shows("#cpu strong", /^[\d.]+%$/);
      const [host] = await server.query("windows_os_hostname");
      await dashboard.shows("h1", host.metric.hostname);
      await dashboard.shows("#ranking .verdict", /used the most CPU/);
      const start = await waitFor("the start event", async () =>
        (await server.api("events", { kind: "start" })).at(0),
      );
      await dashboard.page.locator("#events").getByText(start.message, { exact: true }).waitFor();
      await dashboard.shows("#attention", /The flight recorder is off/);
      await dashboard.audit();
    }));

  it("says that Wine has no counters, and does not advise a repair", () =>
    open(async (dashboard) => {
      await dashboard.openView("Counters");
      await dashboard.shows("#browser .message", /^Wine has no performance counters(?!.*lodctr)/);
    }));

  it("fetches only the tail while live, and nothing while hidden", () =>
    open(async (dashboard) => {
      await dashboard.draws("cpu");
      await waitFor("three updates that each read again only the last two points", () => {
        const spans = dashboard.requests
          .filter(isCpuChart)
          .slice(-4)
          .map(({ searchParams }) => ["start", "end", "step"].map((name) => +searchParams.get(name)));
        const continues = ([start, , step], at) => start >= spans[at][1] - step && start > spans[at][0];
        return spans.length === 4 && spans.slice(1).every(continues);
      });

      await setHidden(dashboard.page, true);
      await waitFor("the requests to stop", async () => {
        dashboard.requests.length = 0;
        await sleep(3000);
        return dashboard.requests.length === 0;
      });
      await setHidden(dashboard.page, false);
      await waitFor("the requests to resume", () => dashboard.requests.some(isCpuChart));
    }));

  it("changes range by the service's clock, whatever the browser's says", () =>
    open(async (dashboard) => {
      await dashboard.page.clock.setFixedTime(new Date("2001-01-01"));
      await dashboard.press("1h");
      await dashboard.page.reload();
      assert.equal(dashboard.address.get("range"), "1h");
      await dashboard.shows("#cpu .caption", /5 s averages/);
      await dashboard.draws("cpu");
      await dashboard.press("Earlier");
      await dashboard.shows("#state", "History");
      await dashboard.press("Go live");
      await dashboard.shows("#state", "Live");
      assert.equal(dashboard.address.get("range"), "1h");
    }));

  it("reports a lost connection, and recovers after a restart", () =>
    open(
      async (dashboard) => {
        await dashboard.draws("cpu");
        await server.kill();
        await wine.release(server.port);
        await dashboard.shows("#state", "Disconnected");
        await dashboard.shows("#notice", /connection to counterd is lost/);
        server = await startCounterd({ wine, dataDir: server.dataDir, port: server.port });
        await dashboard.shows("#state", "Live");
        await dashboard.shows("#cpu strong", /^[\d.]+%$/);
        assert.equal(await dashboard.page.locator("#notice").textContent(), "");
      },
      { expectedError: /net::ERR_/ },
    ));
});
