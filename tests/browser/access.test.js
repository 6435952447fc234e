// The dashboard behind a reverse proxy's prefix, on a service that wants a token for reading.
import assert from "node:assert/strict";
import { createServer, request } from "node:http";
import { after, before, describe, it } from "node:test";
import { counterd, listenOnLoopback, startCounterd } from "../e2e/support/index.js";
import { launchBrowser, withDashboard } from "./browser.js";

const PREFIX = "/machines/one";
const NO_LOCAL_READ = { access: { local: ["scrape"] } };

/** Serves `target` under PREFIX, and nothing outside it. */
async function startProxy(target) {
  const proxy = createServer((incoming, reply) => {
    if (!incoming.url.startsWith(`${PREFIX}/`)) {
      reply.writeHead(404).end();
      return;
    }
    const address = target + incoming.url.slice(PREFIX.length);
    request(address, { headers: incoming.headers, agent: false }, (answer) =>
      answer.pipe(reply.writeHead(answer.statusCode, answer.headers)),
    )
      .on("error", () => reply.writeHead(502).end())
      .end();
  });
  return `http://127.0.0.1:${await listenOnLoopback(proxy)}${PREFIX}/`;
}

describe("the dashboard behind a proxy, where reading needs a token", () => {
  let browser, server;
  before(async () => {
    browser = await launchBrowser();
    server = await startCounterd({ config: NO_LOCAL_READ });
  });
  after(() => Promise.all([browser?.close(), server?.stop()]));

  it("asks for one, refuses a wrong one, and keeps the right one for the tab alone", async () => {
    const url = await startProxy(server.url);
    await withDashboard(browser, url, { expectedError: /status of 401/ }, async (dashboard) => {
      const { page } = dashboard;
      const enter = (token) => dashboard.enterToken(token);
      await dashboard.shows("#state", "Locked");
      await enter("pâté 東");
      await dashboard.shows(".token-form .problem", /no spaces or accents/);
      await enter("wrong");
      await dashboard.shows(".token-form .problem", /refused/);
      await enter(` ${server.token} `);
      await dashboard.shows("#state", "Live");

      // The native build has no Windows sources, so its charts wait for a push.
      await dashboard.shows("#memory .message", /No samples in this range/);
      await server.push("windows_memory_committed_bytes 1073741824");
      await dashboard.shows("#memory .legend", /Committed\s+1 GiB/);

      await page.reload();
      await dashboard.shows("#state", "Live");
      assert.equal(await page.evaluate(() => window.localStorage.length + document.cookie), "0");
      assert.ok(dashboard.requests.every(({ href }) => !href.includes(server.token)));
      await dashboard.press("Forget token");
      await dashboard.shows("#state", "Locked");
    });
  });

  it("asks in a dialog that fits a phone, and reads on without a token that is revoked", async () => {
    const open = await startCounterd();
    const token = (...words) => counterd(["token", ...words, "--data-dir", open.dataDir]);
    const created = await token("create", "brief", "--rights", "read,control");
    assert.equal(created.code, 0, created.stderr);
    // The native build has no transactions to show.
    const options = { expectedError: /status of (401|422)/, viewport: { width: 340, height: 700 } };
    await withDashboard(browser, `${open.url}/?view=traces`, options, async (dashboard) => {
      const { page } = dashboard;
      await dashboard.press("Show transactions");
      await dashboard.shows("dialog h2", /needs a token/);
      assert.equal(await page.locator("dialog").evaluate((box) => box.scrollWidth - box.clientWidth), 0);
      await dashboard.enterToken(created.stdout.trim());
      await dashboard.shows("footer button", "Forget token");
      assert.equal((await token("revoke", "brief")).code, 0);
      await page.locator("footer button").waitFor({ state: "hidden" });
      await dashboard.shows("#state", "Live");
    });
    await open.stop();
  });
});
