// From a spike of one second to its process, on a synthetic machine where another is always busier.
import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";
import { tempFile, viewCounterd, waitFor } from "../e2e/support/index.js";
import { launchBrowser, withDashboard } from "./browser.js";
import { HOSTILE, START, viewRecording } from "./recording.js";

const SPIKE_SECOND = 333;
const MINUTE = "?from=2024-03-05T03:05:00Z&to=2024-03-05T03:06:00Z";
const once = (second) => (second < SPIKE_SECOND ? 0 : 0.75);

describe("a spike beside steady use", () => {
  let browser, server;
  before(async () => {
    browser = await launchBrowser();
    server = await viewRecording(1, {
      'windows_cpu_time_total{core="0,1",mode="idle"}': (second) => second - once(second),
      'windows_cpu_time_total{core="0,1",mode="user"}': once,
      'windows_process_group_cpu_seconds_total{process="burst",mode="user"}': (second) => second / 4,
      'windows_process_group_cpu_seconds_total{process="once",mode="user"}': once,
      'windows_os_hostname{hostname="seldom"}': (second) => (second % 280 === 0 ? 1 : null),
      [`windows_os_hostname{hostname=${JSON.stringify(HOSTILE)}}`]: () => null,
    });
  });
  after(() => Promise.all([browser?.close(), server?.stop()]));

  const open = (search, body, options = {}) => withDashboard(browser, `${server.url}/${search}`, options, body);
  const secondOf = (dashboard, name) => Date.parse(dashboard.address.get(name)) / 1000 - START;

  it("is named in a week's view, whose first link leads to its second and its process", () =>
    open("?from=2024-03-01&to=2024-03-08", async (dashboard) => {
      const told = "once had the sharpest burst: 75% of a processor at 5 Mar 03:05:33.";
      await dashboard.shows(".verdict p:first-child", told);
      await dashboard.shows(".verdict p:nth-child(2)", /^burst used the most CPU/);
      await dashboard.page.getByRole("link", { name: "5 Mar 03:05:33" }).click();
      await dashboard.shows("#ranking header .caption", "over 21 s");
      await dashboard.shows(".verdict p:first-child", /^once rose the most: 0.75 s, against 0 s/);
      await dashboard.page.locator(".verdict").getByRole("link", { name: "once" }).first().click();
      await dashboard.shows("#group h2", "once");
    }));

  it("is reached by keyboard, and ranked for its one second", () =>
    open(MINUTE, async (dashboard) => {
      await dashboard.draws("cpu");
      await dashboard.page.locator("#cpu .plot").focus();
      for (const key of ["p", "Enter"]) await dashboard.page.keyboard.press(key);
      await waitFor("the zoom", () => secondOf(dashboard, "from") > 300);
      assert.ok(secondOf(dashboard, "from") < SPIKE_SECOND && secondOf(dashboard, "to") < 350);
      await dashboard.shows("#ranking header .caption", "over 20 s");
      await dashboard.typeRange("03:05:32", "03:05:33");
      await dashboard.shows("#ranking header .caption", "over 1 s");
      await dashboard.page.locator("#cpu .plot").blur();
      await dashboard.shows("#cpu strong", "62.5%");
      await dashboard.shows(".verdict", /once used the most CPU: 0.75 s/);
    }));

  it("does not compare with a stretch that began before the recording", () =>
    open("?from=2024-03-05T03:00:10Z&to=2024-03-05T03:01:10Z", async (dashboard) => {
      await dashboard.shows(".verdict p:first-child", "burst used the most CPU: 15 s.");
      await dashboard.shows("#ranking", /1 min of this stretch and 10 s of the one before/);
    }));

  it("is handed over from a group, and opens as it was shown", async () => {
    const files = [];
    await open(`${MINUTE}&process=once`, async (dashboard) => {
      for (const isWanted of [true, false]) {
        await dashboard.press("Hand over…");
        await dashboard.page.getByLabel("Include the stretch before").setChecked(isWanted);
        const { name, bytes } = await dashboard.download(() => dashboard.press("Download"));
        files.push(tempFile(name, bytes));
      }
    });
    const [whole, bare] = await Promise.all(files.map((file) => viewCounterd(file)));
    await withDashboard(browser, whole.url, { audit: false }, async (dashboard) => {
      await dashboard.shows("h1", "seldom");
      await dashboard.shows("#ranking header .caption", "over 1 min");
      await dashboard.shows(".verdict", /burst used the most CPU: 15 s, against 15 s/);
    });
    await withDashboard(browser, bare.url, { audit: false }, async (dashboard) => {
      await dashboard.draws("network");
      await dashboard.page.locator("#network .plot").focus();
      await dashboard.page.keyboard.press("Home");
      // A rate needs the sample before.
      await dashboard.shows("#network strong", "–");
    });
    await Promise.all([whole.stop(), bare.stop()]);
  });
});
