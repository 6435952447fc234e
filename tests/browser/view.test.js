// The dashboard on a recording whose figures are known, served by `counterd view`.
import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";
import { gzipSync } from "node:zlib";
import { tempFile, viewCounterd, waitFor } from "../e2e/support/index.js";
import { launchBrowser, withDashboard } from "./browser.js";
import { HOSTILE, START, viewRecording } from "./recording.js";

const BURST = "?from=2024-03-05T03:02:10Z&to=2024-03-05T03:02:50Z";
const BUDGET_BYTES = 150_000;
const FIRST_ROW = "#ranking tbody tr:has(a) >> nth=0";

describe("the dashboard on stored data", () => {
  let browser, server;
  before(async () => {
    browser = await launchBrowser();
    server = await viewRecording(1);
  });
  after(() => Promise.all([browser?.close(), server?.stop()]));

  const open = (search, body, options = {}) =>
    withDashboard(
      browser,
      `${server.url}/${search}`,
      { audit: false, ...options },
      async (dashboard) => {
        await dashboard.shows("#state", "Stored data");
        await body(dashboard);
      },
    );

  it("opens on the stored range, with the right figures and a gap where samples stop", () =>
    open("", async (dashboard) => {
      // A minute at 75% in eight at 25%.
      await dashboard.shows("#cpu .legend", /Total\s+31.[23]%\s+Kernel\s+12.5%/);
      await dashboard.shows("#memory .headline", /6.5 GiB\s*on average · peak 10 GiB/);
      await dashboard.shows("#disk .legend", /Read\s+1 MiB\/s\s+Written\s+2 MiB\/s/);
      await dashboard.shows("#network .legend", /Received\s+2 Mbit\/s\s+Sent\s+1 Mbit\/s/);
      await dashboard.shows("#volumes .headline", /^60%.*40 GiB free/);
      assert.equal(await dashboard.page.getByLabel("From").inputValue(), "2024-03-05 03:00:00");

      for (const chart of ["cpu", "memory", "disk", "network", "volumes"]) {
        const { columns } = await dashboard.painted(chart);
        const between = (from, to) => columns.filter((x) => x > from && x < to).length;
        assert.ok(between(0.1, 0.6) > 100 && between(0.82, 1) > 40, `${chart} has its lines`);
        assert.equal(between(0.65, 0.79), 0, `${chart} has nothing in the gap`);
      }
      const { top } = await dashboard.painted("cpu");
      assert.ok(Math.abs(top - 0.75) < 0.03, `the burst is drawn at ${top}`);
    }));

  it("asks for its charts after three files and one round trip, and for the rest after them", () =>
    withDashboard(browser, `${server.url}/version`, { audit: false, expectedError: /404/ }, async (dashboard) => {
      const { page, requests } = dashboard;
      const paths = () => requests.map(({ pathname }) => pathname).filter((path) => !/favicon|version/.test(path));
      let answer;
      const held = new Promise((resolve) => (answer = resolve));
      await page.route(/status\/store/, (route) => held.then(() => route.continue()));
      await page.goto(`${server.url}/${BURST}`);
      await waitFor("the spacing to be asked before the status has come", () =>
        paths().includes("/api/v1/query"),
      );
      const first = ["/", "/api/v1/query", "/api/v1/status/store", "/main.css", "/main.js"];
      assert.deepEqual([...new Set(paths())].sort(), first);

      answer();
      await dashboard.shows(FIRST_ROW, /^burst/);
      const [charts, ranking] = ["overview", "top"].map((route) => paths().indexOf(`/api/v1/${route}`));
      assert.ok(charts > 0 && charts < ranking, paths().join(" "));
    }));

  it("stays within its size budget, under a strict content security policy", async (t) => {
    const files = await Promise.all(["/", "/main.css", "/main.js"].map((path) => server.request(path)));
    assert.deepEqual(files.map(({ status }) => status), [200, 200, 200]);
    const bytes = files.reduce((sum, file) => sum + gzipSync(file.bytes).length, 0);
    t.diagnostic(`${bytes} bytes gzipped`);
    assert.ok(bytes < BUDGET_BYTES, `${bytes} bytes`);
    const policy = files[0].headers["content-security-policy"];
    assert.match(policy, /default-src 'self'/);
    assert.doesNotMatch(policy, /unsafe/);
  });

  it("does not point to Health, which it lacks, for a chart without samples", async () => {
    const samples = [0, 1, 2].map((at) => `windows_memory_committed_bytes 1 ${START + at}\n`);
    const bare = await viewCounterd(tempFile("bare.om", `${samples.join("")}# EOF\n`));
    await withDashboard(browser, bare.url, { audit: false }, (dashboard) =>
      dashboard.shows("#disk .message", "No samples in this range. None were recorded."),
    );
    await bare.stop();
  });

  it("zooms to a stretch that a finger is dragged across", () =>
    open(
      "",
      async (dashboard) => {
        await dashboard.settles();
        const { x, y, width } = await dashboard.page.locator("#cpu .u-over").boundingBox();
        const devtools = await dashboard.page.context().newCDPSession(dashboard.page);
        const touch = (type, ...fractions) =>
          devtools.send("Input.dispatchTouchEvent", {
            type,
            touchPoints: fractions.map((fraction) => ({ x: x + width * fraction, y: y + 20 })),
          });
        await touch("touchStart", 0.2);
        for (const fraction of [0.3, 0.4, 0.5]) await touch("touchMove", fraction);
        await touch("touchEnd");
        await waitFor("the zoom", () => dashboard.address.has("from"));
        const second = (name) => Date.parse(dashboard.address.get(name)) / 1000 - START;
        assert.ok(Math.hypot(second("from") - 120, second("to") - 300) < 6, dashboard.page.url());
      },
      { viewport: { width: 390, height: 800 }, hasTouch: true, isMobile: true },
    ));

  it("keeps the answer in sight on a phone, where the ranking is below the charts", () =>
    open(
      BURST,
      async (dashboard) => {
        const { page } = dashboard;
        await dashboard.settles();
        await dashboard.shows(".signpost", /^burst used the most CPU/);
        await dashboard.audit();
        await page.locator(".signpost").click();
        await page.locator(".signpost").waitFor({ state: "hidden" });
        await dashboard.shows("#ranking a:focus", "burst");
        const { y } = await page.locator(FIRST_ROW).boundingBox();
        assert.ok(y > 0 && y < 600, `the first row is at ${y}`);

        await page.evaluate(() => window.scrollTo(0, 0));
        await page.locator(".signpost").waitFor();
        await page.setViewportSize({ width: 1280, height: 700 });
        await page.locator(".signpost").waitFor({ state: "hidden" });
      },
      { viewport: { width: 390, height: 700 } },
    ));

  it("ranks a process that has exited, and shows the CPU that none accounts for", () =>
    open("", async (dashboard) => {
      await dashboard.shows(FIRST_ROW, /^burst exited\s+5%\s+1 min\s+–$/);
      // Half a core for ten minutes, less the sixteenth that the other group used.
      await dashboard.shows("#ranking tbody tr:first-child", /^No process.*\s+21.9%\s+4 min 23 s/);
      await dashboard.press("Network");
      await dashboard.shows("#ranking .message", /No traffic was recorded/);
      await dashboard.page.reload();
      await dashboard.shows("#ranking [aria-pressed=true]", "Network");
    }));

  it("keeps a spike of one second visible in a week, and reaches it in two clicks", async () => {
    const spiked = await viewRecording(1, {
      'windows_net_bytes_received_total{nic="b"}': (second) => (second < 333 ? 0 : 99_750_000),
      'windows_logical_disk_size_bytes{volume="D:"}': () => 100,
      'windows_logical_disk_free_bytes{volume="D:"}': (second) => (second === 333 ? 5 : 90),
    });
    await withDashboard(
      browser,
      `${spiked.url}/?from=2024-03-01&to=2024-03-08`,
      {},
      async (dashboard) => {
        const { page } = dashboard;
        const clickHighest = async (caption) => {
          await page.mouse.move(0, 0);
          await dashboard.shows("#network .caption", caption);
          await dashboard.shows("#network .headline", /peak 800 Mbit\/s received/);
          const { top, topAt } = await dashboard.painted("network");
          assert.ok(top > 0.9, `the spike is drawn at ${top}`);
          await dashboard.pointAt("network", topAt + 0.003);
          await page.mouse.down();
          await page.mouse.up();
        };
        await dashboard.draws("volumes");
        assert.ok((await dashboard.painted("volumes")).top > 0.9, "the volume's peak is drawn");
        await clickHighest(/15 min averages/);
        await clickHighest(/5 s averages/);
        await page.mouse.move(0, 0);
        await dashboard.shows("#network .caption", /every 1 s/);
        await dashboard.shows("#network .headline", /peak 800 Mbit\/s received/);
        assert.equal(dashboard.address.get("by"), "network");
      },
    );
    await spiked.stop();
  });

  it("keeps a spike visible in the charts of a process group and of a role", async () => {
    const spiked = await viewRecording(1, {
      'windows_process_group_cpu_seconds_total{process="once",mode="user"}': (second) => +(second >= 333),
      'windows_process_group_private_bytes{process="once"}': (second) => (second === 333 ? 2 ** 30 : 1),
      'windows_iis_requests_total{site="a"}': (second) => (second < 333 ? 0 : 1000),
    });
    const url = `${spiked.url}/?from=2024-03-01&to=2024-03-08&process=once`;
    await withDashboard(browser, url, { audit: false, readsAxes: true }, async (dashboard) => {
      const showsPeak = async (chart, axisTop) => {
        await dashboard.shows(`#${chart} .caption`, /15 min averages/);
        assert.ok((await dashboard.axisLabels(chart)).includes(axisTop), `${chart} reaches ${axisTop}`);
        assert.ok((await dashboard.painted(chart)).top > 0.9, `${chart} has its peak`);
      };
      await showsPeak("group-cpu", "1");
      await showsPeak("group-memory", "1 GiB");
      await dashboard.openView("Counters");
      await showsPeak("role-0", "1000/s");
    });
    await spiked.stop();
  });

  it("keeps hostile names as text", () =>
    open("", async (dashboard) => {
      await dashboard.shows("h1", HOSTILE);
      await dashboard.shows("#volumes .legend bdi", HOSTILE);
      await dashboard.page.getByRole("link", { name: `${HOSTILE} ${HOSTILE}` }).click();
      await dashboard.shows("#group h2", `${HOSTILE} ${HOSTILE}`);
      await dashboard.shows("#group-memory .legend", /Working set\s+2 GiB/);
      assert.equal(await dashboard.page.title(), `${HOSTILE} · counterd`);
      assert.equal(await dashboard.page.locator("img").count(), 0);
    }));

  it("shares one cursor, moved by mouse or keyboard", () =>
    open("", async (dashboard) => {
      await dashboard.draws("cpu");
      await dashboard.draws("memory");
      await dashboard.pointAt("cpu", 0.25);
      await dashboard.shows("#cpu strong", "75%");
      await dashboard.shows("#memory strong", "10 GiB");
      await dashboard.pointAt("cpu", 0.7);
      await dashboard.shows("#memory strong", "–");
      await dashboard.page.mouse.move(0, 0);
      await dashboard.shows("#memory strong", "6.5 GiB");

      await dashboard.page.locator("#cpu .plot").focus();
      for (const key of ["Home", "Shift+ArrowRight", "ArrowRight"]) {
        await dashboard.page.keyboard.press(key);
      }
      await dashboard.shows("#memory .caption", /03:00:11/);
    }));

  it("zooms to a dragged stretch, which Back undoes", () =>
    open("", async (dashboard) => {
      await dashboard.draws("cpu");
      await dashboard.drag("cpu", 130 / 600, 170 / 600);
      await dashboard.shows(FIRST_ROW, /^burst\s+50%/);
      await dashboard.shows("#cpu .headline", /^75%/);
      const second = (name) => Date.parse(dashboard.address.get(name)) / 1000 - START;
      assert.ok(Math.abs(second("from") - 130) <= 2, dashboard.page.url());
      assert.ok(Math.abs(second("to") - 170) <= 2, dashboard.page.url());

      await dashboard.shows("#changes tbody", /memory available bytes/);

      await dashboard.page.goBack();
      await dashboard.shows("#ranking header .caption", "over 10 min");
    }));

  it("takes typed times in the browser's zone, and keeps them in the address in UTC", () =>
    open(
      "",
      async (dashboard) => {
        await dashboard.typeRange("at dawn", "12:02:50");
        await dashboard.shows(".range-bar .problem", /Type a time such as/);
        await dashboard.typeRange("12:02:10", "2024-03-05 12:02:50");
        await dashboard.shows("#cpu strong", "75%");
        await dashboard.shows(".range-bar .caption", "UTC+09:00");
        assert.equal(new URL(dashboard.page.url()).search, BURST);

        await dashboard.page.getByLabel("Go to a time").fill("12:02");
        await dashboard.page.keyboard.press("Enter");
        await dashboard.shows(".verdict", /^burst used the most CPU: 1 min/m);
        assert.equal(dashboard.address.get("from"), "2024-03-05T03:01:00Z");

        await dashboard.page.getByLabel("Go to a time").fill("2024-03-04");
        await dashboard.page.keyboard.press("Enter");
        const day = ["from", "to"].map((name) => dashboard.address.get(name));
        assert.deepEqual(day, ["2024-03-03T15:00:00Z", "2024-03-04T15:00:00Z"]);

        await dashboard.shows("#notice", /outside the stored history/);
        await dashboard.typeRange("3.3.2024", "3.3.2024");
        assert.equal(dashboard.address.get("to"), "2024-03-03T15:00:00Z");
      },
      { timezoneId: "Asia/Tokyo" },
    ));

  it("keeps a range in the hour that the clocks repeat, and names both offsets", () =>
    open(
      "?from=2026-10-25T00:45:00Z&to=2026-10-25T01:40:00Z",
      async (dashboard) => {
        await dashboard.shows(".range-bar .caption", "UTC+02:00 to UTC+01:00");
        await dashboard.page.getByLabel("From", { exact: true }).fill("2026-10-25 02:50");
        await dashboard.press("Show");
        const ends = ["from", "to"].map((name) => dashboard.address.get(name));
        assert.deepEqual(ends, ["2026-10-25T00:50:00Z", "2026-10-25T01:40:00Z"]);
      },
      { timezoneId: "Europe/Berlin" },
    ));

  it("returns to each view as it was left, and resets the one whose tab is pressed again", () =>
    open("?view=explore&query=vector(7)&show=table", async (dashboard) => {
      await dashboard.openView("Overview");
      await dashboard.press("Disk");
      await dashboard.openView("Explore");
      await dashboard.shows("#result tbody", /7$/);
      await dashboard.openView("Overview");
      await dashboard.shows("#ranking [aria-pressed=true]", "Disk");
      await dashboard.openView("Overview");
      await dashboard.shows("#ranking [aria-pressed=true]", "CPU");
    }));

  it("explains a range with no data, and a query that the service refuses", () =>
    open(
      "?from=2020-01-01&to=2020-01-02",
      async (dashboard) => {
        await dashboard.shows("#notice", /outside the stored history/);
        await dashboard.shows("#cpu .message", /No samples in this range/);
        const json = { status: "error", reason: "over_limit", error: "too many samples" };
        await dashboard.page.route(/query_range.*windows_logical/, (route) =>
          route.fulfill({ status: 422, json }),
        );
        await dashboard.press("All");
        await dashboard.shows("#volumes .message", /shorter range.*too many samples/);
        await dashboard.draws("memory");
      },
      { expectedError: /422/, audit: true },
    ));

  it("fits a phone, and follows a change to the dark theme", () =>
    open(
      BURST,
      async (dashboard) => {
        const { page } = dashboard;
        await dashboard.shows(FIRST_ROW, /^burst/);
        await dashboard.draws("volumes");
        assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 340);

        const picture = () => page.locator("#cpu canvas").evaluate((canvas) => canvas.toDataURL());
        await dashboard.draws("cpu");
        const light = await picture();
        await page.emulateMedia({ colorScheme: "dark" });
        await waitFor("new colours", async () => (await picture()) !== light);
        await dashboard.draws("cpu");
      },
      { viewport: { width: 340, height: 700 }, audit: true },
    ));

  it("draws unbroken lines from samples 15 seconds apart", async () => {
    const sparse = await viewRecording(15);
    await withDashboard(browser, sparse.url, { audit: false }, async (dashboard) => {
      await dashboard.shows("#cpu .caption", /every 15 s/);
      await dashboard.shows("#cpu .headline", /^3[01].*peak 75%/);
      const { columns } = await dashboard.painted("cpu");
      const early = columns.filter((x) => x > 0.05 && x < 0.55).sort((a, b) => a - b);
      const widestHole = Math.max(...early.slice(1).map((x, index) => x - early[index]));
      assert.ok(early.length > 100 && widestHole < 0.01, `the widest hole is ${widestHole}`);
    });
    await sparse.stop();
  });
});
