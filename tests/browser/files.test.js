// The dashboard on real traces and real PerfMon logs, served by `counterd view`.
import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";
import {
  corpusPath,
  counterd,
  needsCorpus,
  tempFile,
  tracePath,
  viewCounterd,
} from "../e2e/support/index.js";
import { launchBrowser, withDashboard } from "./browser.js";

const FIRST_ROW = "#ranking tbody tr:first-child";

describe("the dashboard on a file", needsCorpus, () => {
  let browser;
  before(async () => (browser = await launchBrowser()));
  after(() => browser?.close());

  async function open(path, body) {
    const server = await viewCounterd(path);
    await withDashboard(browser, server.url, {}, (dashboard) => body(dashboard, server));
    await server.stop();
  }

  it("charts a trace by process, ranks as its summary does, and zooms below a second", () => {
    const path = tracePath("net452-x86.etl");
    return open(path, async (dashboard) => {
      const { top } = JSON.parse((await counterd(["trace", "summary", path, "--json"])).stdout);
      await dashboard.shows("h1", "net452-x86.etl");
      await dashboard.shows(".tabs [aria-current]", "Timeline");
      for (const chart of ["samples", "disk", "network"]) await dashboard.draws(chart);
      await dashboard.shows("#samples .legend", new RegExp(top.cpu[0].process));
      await dashboard.shows(`${FIRST_ROW} bdi >> nth=0`, top.cpu[0].process);
      await dashboard.press("Disk");
      await dashboard.shows(`${FIRST_ROW} bdi >> nth=0`, top.disk[0].process);
      await dashboard.audit();

      const looks = await dashboard.page
        .locator(".chart:not(#dpcs) .legend button")
        .evaluateAll((entries) =>
          entries.map(({ children: [swatch, name] }) => [name.title, swatch.style.cssText]),
        );
      assert.ok(new Map(looks).size < looks.length, "some process is on two charts");
      assert.equal(new Set(looks.map(String)).size, new Map(looks).size, looks.join("\n"));

      await dashboard.drag("samples", 0.5, 0.52);
      await dashboard.shows("#ranking header .caption", /^over 0\.\d+ s$/);
      const [from, to] = ["from", "to"].map((name) => Date.parse(dashboard.address.get(name)));
      assert.ok(to > from && to - from < 1000, dashboard.page.url());
      await dashboard.page.locator("#ranking tbody a").first().click();
      await dashboard.draws("group-samples");
      await dashboard.shows("#group h3 >> nth=0", /^PID \d+/);
    });
  });

  it("keeps a trace's briefest spike in a long view", () =>
    open(tracePath("diskio.etl"), async (dashboard, server) => {
      const { first_time, last_time } = await server.api("status/store");
      const [from, to] = [first_time - 3600, last_time + 3600].map(Math.round);
      await dashboard.page.goto(`${server.url}/?from=${from}&to=${to}`);
      await dashboard.shows("#disk header .caption", /10 s averages/);
      const { search } = dashboard.requests.findLast((each) => /query_range.*disk/.test(each));
      const { result } = await server.api("query_range", new URLSearchParams(search));
      const drawn = Math.max(...result.flatMap(({ values }) => values.map(([, value]) => +value)));
      const spike = "max(max_over_time(sum by (process) (irate(windows_etw_disk_bytes_total[1s]))[2m:10ms]))";
      assert.equal(drawn, await server.value(spike, last_time));
      assert.ok((await dashboard.painted("disk")).top > 0.45);
    }));

  it("keeps a log's spike of one second in a long view", async () => {
    const rows = Array.from({ length: 3600 }, (_, at) => {
      const clock = new Date(at * 1000).toISOString().slice(11, 23);
      return `"03/25/2024 ${clock}","${at === 2001 ? 100 : 1}"\n`;
    });
    const heading = String.raw`"(PDH-CSV 4.0) (UTC)(0)","\\a\Processor(_Total)\% Processor Time"`;
    await open(tempFile("spike.csv", `${heading}\n${rows.join("")}`), async (dashboard) => {
      await dashboard.shows("#log-0 header .caption", /5 s averages/);
      // The mean of its point is a fifth of the spike, and would get an axis of its own size.
      const { top, topAt } = await dashboard.painted("log-0");
      assert.ok(top > 0.95 && Math.abs(topAt - 2001 / 3600) < 0.01, `${top} at ${topAt}`);
    });
  });

  it("shows a log's warnings and machines, has examples for it, and refuses a column too many", async () => {
    const paths = Array.from({ length: 33 }, (_, at) => `\\\\m${at}\\Memory\\Pages`);
    const rows = [0, 1, 2].map((at) => `"03/25/2024 00:00:0${at}.000"${',"1"'.repeat(33)}\n`);
    const file = tempFile("zoneless.csv", `"(PDH-CSV 4.0)","${paths.join('","')}"\n${rows.join("")}`);
    await open(file, async (dashboard, server) => {
      const { page } = dashboard;
      await dashboard.shows("#warnings", /^zoneless\.csv: .*no time zone/);
      await page.goto(`${server.url}/?${new URLSearchParams(paths.slice(0, 32).map((path) => ["column", path]))}`);
      await dashboard.shows("#log-0 .legend", /m0 Pages[^]*m31 Pages/);
      await page.getByRole("checkbox", { name: "Pages m32 · Memory" }).click();
      await dashboard.shows("#columns .problem", /Up to 32/);
      assert.deepEqual(dashboard.address.getAll("column"), paths.slice(0, 32));
      assert.equal(await page.getByRole("checkbox", { checked: true }).count(), 32);

      await dashboard.openView("Explore");
      await page.getByRole("link", { name: "The columns of each object" }).click();
      await dashboard.shows("#graph .legend", /Memory"\}\s+33/);
    });
  });

  it("has examples that a trace answers, and says what its shares are of", () =>
    open(tracePath("net452-x86.etl"), async (dashboard, server) => {
      await dashboard.openView("Explore");
      await dashboard.shows("#examples ul", /windows_etw/);
      const { last_time } = await server.api("status/store");
      for (const query of await dashboard.page.locator("#examples code").allTextContents()) {
        assert.ok((await server.query(query, last_time)).length > 0, query);
      }
    }).then(() =>
      open(tracePath("cswitch.etl"), (dashboard) =>
        dashboard.shows("#ranking", /Shares are of what all processes used/),
      ),
    ));

  it("says so when a trace has nothing to chart", () =>
    open(tracePath("tlg-primitives.etl"), (dashboard) =>
      dashboard.shows("#notice", /counterd trace events/),
    ));

  it("lists thousands of a log's columns, and charts the one that is found and ticked", () =>
    open(corpusPath("perfmon/tokyo-wide.csv"), async (dashboard, server) => {
      const { page } = dashboard;
      const { length } = await server.api("series", { "match[]": "perfmon_value" });
      assert.ok(length > 5000);
      await dashboard.shows("#columns header .caption", new RegExp(`^${length.toLocaleString("en")} columns from \\w`));
      await dashboard.draws("log-0");
      await dashboard.audit();

      await page.getByRole("searchbox").fill("memory\\commit limit");
      await dashboard.shows("#columns tbody", /^\s*Commit Limit\s+Memory\s+10\.7 GiB/);

      await dashboard.press("Untick all");
      await dashboard.shows("main", /Tick a column/);
      await page.getByRole("searchbox").fill("faults MEMORY\\cache");
      await dashboard.shows("#columns header .caption", /^1 of/);
      await page.getByRole("checkbox").check();
      await dashboard.shows("#log-0 h2", "Memory · Cache Faults/sec");
      await page.reload();
      await dashboard.draws("log-0");
      assert.ok(await page.getByRole("checkbox").isChecked());

      const { last_time } = await server.api("status/store");
      const most = await server.value(
        'max_over_time(perfmon_value{object="Memory",counter="Cache Faults/sec"}[1d])',
        last_time,
      );
      const { bytes } = await dashboard.download(() => dashboard.press("CSV"));
      assert.match(bytes.toString(), new RegExp(`Cache Faults/sec",[\\d.]+,[\\d.]+,${most}\r\n$`));
    }));
});
