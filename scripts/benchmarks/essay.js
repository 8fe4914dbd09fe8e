// The essay: how soon it can be read on a slow phone, and whether any of its figures holds the page up.
import { once } from "node:events";
import { createServer } from "node:http";
import { siteListener } from "../../bin/server.js";
import { dist, launch, learner } from "../../tests/browser/harness.js";
import { inChromium, rest, traced } from "./browser.js";
import { against, atMost, figure, median, row, table } from "./report.js";

const VISITS = 5;
const PRESSES = 3;
const SLOW_NETWORK = { offline: false, latency: 150, downloadThroughput: 1_600_000 / 8, uploadThroughput: 750_000 / 8 };

/** Runs in the page, before anything else. */
function watchLoading() {
  const seen = (globalThis.seen = { shift: 0 });
  new PerformanceObserver((list) => list.getEntries().forEach(({ value }) => (seen.shift += value))).observe({ type: "layout-shift", buffered: true });
  new MutationObserver(() => (seen.figureMs ??= document.querySelector("keyspace-lab[ready]") && performance.now())).observe(document, { subtree: true, attributeFilter: ["ready"] });
}

/** A first visit, from a reader who goes to the first figure as soon as there is text. @type {(browser: import("playwright-core").Browser, address: string, locale: string) => Promise<number[]>} */
async function visit(browser, address, locale) {
  const page = await browser.newPage({ viewport: { width: 360, height: 740 }, locale });
  const session = await page.context().newCDPSession(page);
  await session.send("Network.emulateNetworkConditions", SLOW_NETWORK);
  await session.send("Emulation.setCPUThrottlingRate", { rate: 4 });
  await page.addInitScript(watchLoading);
  await page.goto(address, { waitUntil: "commit" });
  await page.waitForFunction(() => performance.getEntriesByName("first-contentful-paint").length);
  await page.evaluate(() => document.querySelector("keyspace-lab").scrollIntoView({ block: "center" }));
  await page.waitForFunction(() => globalThis.seen.figureMs);
  await page.waitForTimeout(500);
  const results = await page.evaluate(() => [performance.getEntriesByName("first-contentful-paint")[0].startTime / 1000, globalThis.seen.figureMs / 1000, globalThis.seen.shift]);
  await page.close();
  return results;
}

async function loading() {
  const [server, browser] = [createServer(siteListener(dist)), await launch()];
  await once(server.listen(0, "127.0.0.1"), "listening");
  const visits = { en: [], ko: [] };
  for (let count = 0; count < VISITS; count++) {
    for (const [locale, results] of Object.entries(visits)) results.push(await visit(browser, `http://127.0.0.1:${server.address().port}/`, locale));
  }
  await browser.close();
  server.close();
  table("The essay on a slow phone", "English", "Korean", "Target");
  [["Text", atMost(1, " s")], ["First figure usable", atMost(5, " s")], ["Layout shift", atMost(0)]].forEach(([label, goal], at) => {
    row(label, ...against(goal, ...Object.values(visits).map((results) => median(results.map((result) => result[at])))));
  });
}

const figures = () =>
  inChromium(async (open) => {
    const page = await open("index.html");
    const results = [];
    for (const element of await page.locator("keyspace-lab").all()) {
      const { longestMs } = await traced(page, async () => {
        await element.scrollIntoViewIfNeeded();
        await element.and(page.locator("[ready]")).waitFor();
        for (let press = 0; press < PRESSES; press++) {
          await learner(element).finish();
          await element.locator("[part=action]").evaluateAll((buttons) => buttons[0]?.click());
          await rest(page);
        }
      });
      results.push({ id: await element.getAttribute("id"), ms: longestMs });
      console.error(results.at(-1).id, figure(longestMs));
    }
    const times = results.map(({ ms }) => ms);
    const past = results.filter(({ ms }) => ms > 50).map(({ id }) => `\`${id}\``);
    table(`CPU milliseconds, ${results.length} figures`, "Median", "Worst", "Target", "Past the target");
    row("Longest task while it loads and is pressed three times", figure(median(times)), ...against(atMost(50), Math.max(...times)), past.join(", "));
  });

export async function essay() {
  await loading();
  await figures();
}
