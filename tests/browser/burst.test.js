// From a spike on the live Windows executable's chart to the process that made it, after its exit.
// Runs alone, since the burner must have a core to itself.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
  root,
  startCounterd,
  tempDir,
  tempFile,
  viewCounterd,
  waitFor,
  Wine,
} from "../e2e/support/index.js";
import { launchBrowser, withDashboard } from "./browser.js";

const BURNER_SECONDS = 'sum(windows_process_group_cpu_seconds_total{process="burner"})';

test("a burst is traced to its process, and handed over", async (t) => {
  const wine = await Wine.create();
  const server = await startCounterd({ wine });
  t.after(() => server.kill());
  await waitFor("processes", () => server.value("count(windows_process_group_processes)"));

  const began = Date.now() / 1000;
  const stopFile = join(tempDir(), "stop");
  const burner = wine.start(join(root, "build/windows/tests/e2e/burner.exe"), [
    wine.path(stopFile),
  ]);
  await waitFor("the burst", async () => (await server.value(BURNER_SECONDS)) > 2);
  writeFileSync(stopFile, "");
  await burner.wait();
  await waitFor(
    "its series to end",
    async () => (await server.value(BURNER_SECONDS)) === undefined,
  );
  const ended = Date.now() / 1000 + 1;

  const browser = await launchBrowser();
  t.after(() => browser.close());
  const [from, to] = [Math.floor(began) - 60, Math.ceil(ended) + 10];
  const along = (time) => (time - from) / (to - from);
  await waitFor("the stretch to be past", () => Date.now() / 1000 > ended + 2);

  let bundle, pid;
  const url = `${server.url}/?from=${from}&to=${to}`;
  await withDashboard(browser, url, { expectedError: /status of 401/ }, async (dashboard) => {
    const { page } = dashboard;
    await dashboard.draws("cpu");
    await dashboard.drag("cpu", along(began - 1), along(ended + 1));
    await dashboard.shows(".verdict", /^burner used the most CPU/m);
    await dashboard.shows("#ranking tbody", /burner exited/);
    await dashboard.audit();

    await page.locator(".verdict").getByRole("link", { name: "burner", exact: true }).first().click();
    await dashboard.draws("group-cpu");
    const [{ values }] = await server.query('windows_process_group_processes{process="burner"}[1h]');
    const lastSample = values.at(-1)[0];
    for (const metric of ["cpu_seconds_total", "private_bytes"]) {
      const { search } = dashboard.requests.find((each) => each.search.includes(metric));
      const { result } = await server.api("query_range", new URLSearchParams(search));
      const lastPoint = Math.max(...result.map((series) => series.values.at(-1)[0]));
      const ends = await server.query(`windows_process_group_${metric}{process="burner"}`, lastPoint);
      assert.ok(ends.length > 0, `${metric} is drawn ${lastPoint - lastSample} s after the exit`);
    }
    await dashboard.shows("#group li", /exited[^]*burner\.exe[^]*Started[^]*Exited/);
    [{ pid }] = await server.api("processes", { process: "burner" });
    await dashboard.shows("#group h3", `PID ${pid} exited`);
    await dashboard.audit();

    await page.goBack();
    await dashboard.press("Hand over…");
    await page.getByLabel("Include saved traces").check();
    await dashboard.press("Download");
    await dashboard.enterToken("wrong");
    await dashboard.shows("dialog .token-form .problem", /refused/);
    await dashboard.audit();
    bundle = await dashboard.download(() => dashboard.enterToken(server.token));
  });

  const viewer = await viewCounterd(tempFile(bundle.name, bundle.bytes));
  await withDashboard(browser, `${viewer.url}/?process=burner`, {}, async (dashboard) => {
    await dashboard.shows("#group h3", `PID ${pid} exited`);
    await dashboard.draws("cpu");
  });
  await viewer.stop();
  assert.match(bundle.name, /^counterd-\d{8}T\d{6}Z\.db$/);
});
