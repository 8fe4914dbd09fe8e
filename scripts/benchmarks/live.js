// The live port under redis-benchmark, with a page following.
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { eventually, launch, learner } from "../../tests/browser/harness.js";
import { HOST, startLive } from "../../tests/node/live.js";
import { against, atLeast, figure, row, table } from "./report.js";

const REQUESTS = 150_000;

/**
 * @param {import("playwright-core").Browser} browser
 * @param {number} connections
 */
async function measure(browser, connections) {
  /** @type {(() => void)[]} */
  const endings = [];
  const run = await startLive({ after: (/** @type {() => void} */ end) => endings.push(end) });
  const page = await browser.newPage();
  try {
    await page.goto(run.page);
    await learner(page).shows(".stage-bar", /Live/);
    const options = ["-h", HOST, "-p", run.redisPort, "-c", connections, "-n", REQUESTS, "-r", 10_000, "--csv", "SET", "key:__rand_int__", "v", "EX", 60];
    const { stdout } = await promisify(execFile)("redis-benchmark", options.map(String));
    const endedMs = performance.now();
    await run.talk("ECHO caught-up");
    await eventually(() => page.getByText("ECHO caught-up").first().waitFor(), 120_000);
    return { perSecond: Number(stdout.trim().split("\n")[1].split('"')[3]), behindMs: performance.now() - endedMs };
  } finally {
    await page.close();
    endings.forEach((end) => end());
  }
}

export async function live() {
  const browser = await launch();
  table("The live port, with a page following", "SETs a second", "Target", "The page is level after");
  for (const connections of [50, 2000]) {
    const { perSecond, behindMs } = await measure(browser, connections);
    row(`${connections} connections`, ...against(atLeast(20_000), perSecond), `${figure(behindMs / 1000)} s`);
  }
  await browser.close();
}
