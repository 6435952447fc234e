// The Counters view: on counterd.exe under Wine, where a test DLL serves blocks recorded on Windows.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, before, describe, it } from "node:test";
import { search } from "../../web/counters/search.js";
import {
  corpusPath,
  counterd,
  needsCorpus,
  startCounterd,
  tempFile,
  viewCounterd,
  waitFor,
  Wine,
} from "../e2e/support/index.js";
import { installProviders } from "../e2e/support/providers.js";
import { launchBrowser, withDashboard } from "./browser.js";
import { HOSTILE, START } from "./recording.js";

const recorded = (name) => readFileSync(corpusPath("perfdata", "vista", `${name}.bin`));

describe("Counters", () => {
  let browser;
  before(async () => (browser = await launchBrowser()));
  after(() => browser?.close());

  it("ranks names before help, in either language, and takes a pasted path", () => {
    const named = (name, local_name, help) => ({ name, local_name, help });
    const counters = [
      named("Faults/sec", "Fehler/s", "Pages that were missing."),
      named("Pages", "Seiten", ""),
    ];
    const found = (text) =>
      search([{ ...named("Process", "Prozess", ""), counters }], text).map(
        ({ counter }) => counter.name,
      );
    assert.deepEqual(found("PAGES"), ["Pages", "Faults/sec"]);
    assert.deepEqual(found("prozess seiten"), ["Pages"]);
    assert.deepEqual(found("\\\\host\\Process(a (x86))\\Faults/sec"), ["Faults/sec"]);
    assert.deepEqual(found("Prozess(a)\\Pages"), ["Pages"]);
    assert.deepEqual(found("\\Process\\page"), ["Pages", "Faults/sec"]);
    assert.deepEqual(found("pages nonesuch"), []);
  });

  it(
    "finds a counter, previews it, and gives lines that the service accepts",
    needsCorpus,
    async () => {
      const wine = await Wine.create();
      const { Base } = await installProviders(wine, { Base: [4, 230, 234] });
      const processes = recorded("process-00");
      processes.write("<i>=1+1", processes.indexOf("svchost", 0, "utf16le"), "utf16le");
      Base.serve(4, recorded("memory-00"));
      Base.serve(230, processes);
      Base.serve(234, recorded("physicaldisk-00"));
      const server = await startCounterd({ wine });
      const options = {
        expectedError: /status of 401/,
        permissions: ["clipboard-read", "clipboard-write"],
      };
      await withDashboard(browser, `${server.url}/?view=counters`, options, async (dashboard) => {
        const { page } = dashboard;
        await dashboard.shows("#browser ul", /Memory[^]*PhysicalDisk[^]*Process/);
        await page.getByLabel("Search counters").fill("\\Process(_Total)\\Working Set*");
        await page.keyboard.press("Enter");
        await dashboard.shows("#path", "\\Process(_Total)\\Working Set");
        for (const key of ["ArrowDown", "End", "Enter"]) await page.keyboard.press(key);
        await dashboard.shows("#path", "\\Process(_Total)\\Working Set Peak");
        assert.equal(await page.locator("#browser li a:not([tabindex])").count(), 1);

        await page.goto(`${server.url}/?view=counters`);
        await dashboard.shows("#browser ul", /Memory[^]*PhysicalDisk[^]*Process/);
        await page.getByLabel("Search counters").fill("process id");
        await page.getByRole("link", { name: "ID Process Process", exact: true }).click();
        await dashboard.shows("#path", "\\Process(*)\\ID Process");
        assert.deepEqual(dashboard.consoleErrors, []);

        await dashboard.press("Start the preview");
        await dashboard.enterToken(server.token);
        await dashboard.draws("preview");
        await page.getByLabel("Instance").fill("<i>*");
        await page.keyboard.press("Enter");
        await dashboard.shows("#preview tbody", /^<i>=1\+1\s+\d+\s+\d+$/);

        await page.reload();
        await dashboard.shows("#preview tbody th", "<i>=1+1");
        assert.equal(await page.getByLabel("Search counters").inputValue(), "process id");
        await dashboard.press("Copy lines");
        const lines = await waitFor("the lines on the clipboard", () =>
          page.evaluate(() => window.navigator.clipboard.readText()),
        );
        assert.deepEqual(JSON.parse(`{${lines}}`).counters.paths, ["\\Process(<i>*)\\ID Process"]);
        const checked = await counterd([
          "config",
          "check",
          tempFile("counterd.json", `{${lines}}`),
        ]);
        assert.equal(checked.code, 0, checked.stderr);
      });
      await server.kill();
    },
  );

  it("draws the charts that a role's pack describes", async () => {
    const site = `{site=${JSON.stringify(HOSTILE)}}`;
    const lines = Array.from(
      { length: 30 },
      (_, at) => `windows_iis_requests_total${site} ${70 * at} ${START + 10 * at}\n`,
    );
    const server = await viewCounterd(
      tempFile("iis.om", `# TYPE windows_iis_requests counter\n${lines.join("")}# EOF\n`),
    );
    const options = { colorScheme: "dark", viewport: { width: 390, height: 800 } };
    await withDashboard(browser, `${server.url}/?view=counters`, options, async (dashboard) => {
      await dashboard.shows("#roles .segments", /IIS/);
      await dashboard.shows("#role-0 .legend bdi", HOSTILE);
      await dashboard.shows("#role-0 .legend b", "7/s");
    });
    await server.stop();
  });

  it("says so where there are no counters", async () => {
    const server = await startCounterd();
    await withDashboard(
      browser,
      `${server.url}/?view=counters`,
      { expectedError: /status of 422/ },
      async (dashboard) => {
        await dashboard.shows("#browser .message", /Windows/);
        await dashboard.shows("#roles .message", /No role/);
      },
    );
    await server.stop();
  });
});
