// Frames and main-thread tasks in Chromium, in the thread's own CPU time, from a trace.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { caseOf, compiled } from "../../tests/browser/course.js";
import { dist, eventually, launch, learner, serve } from "../../tests/browser/harness.js";
import { against, atLeast, atMost, figure, row, table } from "./report.js";

const PLAY_MS = 1500;
const SLOWDOWN = 4;
const PATIENCE_MS = 60_000;

/** @param {(open: (address: string) => Promise<import("playwright-core").Page>) => Promise<void>} use */
export async function inChromium(use) {
  const [server, browser] = [await serve(), await launch()];
  try {
    await use(async (address) => {
      const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
      page.setDefaultTimeout(PATIENCE_MS);
      await page.goto(server.url + address);
      await page.locator("#loading").waitFor({ state: "hidden" });
      return page;
    });
  } finally {
    await browser.close();
    server.close();
  }
}

/** @param {import("playwright-core").Page} page @param {() => Promise<unknown>} act */
export async function traced(page, act) {
  const browser = page.context().browser();
  await browser.startTracing(page, { categories: ["devtools.timeline", "disabled-by-default-devtools.timeline"] });
  await act();
  const { traceEvents } = JSON.parse(String(await browser.stopTracing()));
  const main = traceEvents.find(({ name }) => /FunctionCall|PrePaint/.test(name)) ?? {};
  const named = (wanted) => traceEvents.filter(({ name, pid, tid }) => name === wanted && pid === main.pid && tid === main.tid);
  const tasks = named("RunTask").map(({ tdur = 0 }) => tdur / 1000);
  const paints = named("PrePaint").map(({ ts }) => ts);
  const framesMs = paints.map(() => 0);
  for (const { ts, tdur = 0 } of named("RunTask")) {
    // A task belongs to the frame that it leads up to, or paints.
    const frame = paints.findIndex((paint) => paint >= ts);
    if (frame >= 0) framesMs[frame] += tdur / 1000;
  }
  return {
    framesMs,
    longestMs: tasks.reduce((longest, ms) => Math.max(longest, ms), 0),
    frameMs: tasks.reduce((sum, ms) => sum + ms, 0) / named("PrePaint").length,
  };
}

/** @param {import("playwright-core").Page} page */
export async function rest(page) {
  await page.waitForTimeout(500);
  await page.locator("progress").first().waitFor({ state: "hidden" });
}

/** @param {import("playwright-core").Page} page */
async function play(page) {
  const clock = learner(page.getByRole("group", { name: "Time", exact: true }));
  await clock.press("Play");
  const measured = await traced(page, () => page.waitForTimeout(PLAY_MS));
  await clock.press("Pause");
  return measured;
}

/** A full cache whose keys are read, expire and are evicted. @param {number} keys */
const busyCache = (keys) => [
  "CONFIG SET maxmemory-policy allkeys-lru",
  `LAB FILL ${keys} TTL 1s..10h`,
  "LAB ADVANCE 10s",
  `LAB FIT ${keys}`,
  `LAB TRAFFIC web RATE 1000 KEYS ${2 * keys} OP cache-aside TTL 1h`,
  "LAB ADVANCE 5s",
];

/** @param {import("playwright-core").Page} page */
const figureNames = (page) => page.locator("[role=tab], [role=menuitemradio] b").allTextContents();

/** The first press of each figure's example in the playground, from its first beat to its last. */
export const motion = () =>
  inChromium(async (open) => {
    const page = await open("index.html#/");
    const throttle = await page.context().newCDPSession(page);
    table(`CPU slowed ${SLOWDOWN} times`, "Frames", "Median, ms", "Longest, ms", "Within 16.7 ms", "Target");
    for (const name of await figureNames(page)) {
      await learner(page).show(name);
      await rest(page);
      await throttle.send("Emulation.setCPUThrottlingRate", { rate: SLOWDOWN });
      const { framesMs } = await traced(page, async () => {
        await page.locator("[part=action]").dispatchEvent("click");
        await page.waitForTimeout(PLAY_MS);
        await page.locator(".figure[data-playing]").waitFor({ state: "detached" });
      });
      await throttle.send("Emulation.setCPUThrottlingRate", { rate: 1 });
      const sorted = framesMs.toSorted((one, other) => one - other);
      const smooth = (100 * sorted.filter((ms) => ms <= 1000 / 60).length) / sorted.length;
      row(name, String(sorted.length), figure(sorted[sorted.length >> 1]), figure(sorted[sorted.length - 1]), ...against(atLeast(95, "%"), smooth));
      if (await page.getByRole("button", { name: "Undo" }).isEnabled()) await learner(page).press("Undo");
    }
  });

export const frames = () =>
  inChromium(async (open) => {
    const costs = new Map();
    for (const keys of [100_000, 1_000_000]) {
      const page = await open(`index.html#/playground?v=1&script=${encodeURIComponent(busyCache(keys).join("\n"))}`);
      await rest(page);
      for (const name of await figureNames(page)) {
        await learner(page).show(name);
        await rest(page);
        costs.set(name, [...(costs.get(name) ?? []), (await play(page)).frameMs]);
      }
      await page.close();
    }
    table("CPU milliseconds a frame", "100,000 keys", "A million keys", "Ratio", "Target");
    for (const [name, [small, big]] of costs) row(name, figure(small), figure(big), ...against(atMost(2, "×"), big / small));
  });

/** Answers every question, asks to be shown every task, and tries the first fix. */
async function workThrough(page, lesson) {
  await rest(page);
  let done = 0;
  for (const { word, text, items } of lesson.blocks) {
    const press = (name) => page.locator(`.course button[name="${word} ${text}/${name}"]`).click();
    if (word === "predict" || word === "ask") await press(items.find((item) => item.word === "right")?.text.split(" ")[0] ?? caseOf(lesson).text);
    if (word === "app") break;
    if (word !== "task") continue;
    await press("show");
    done++;
    await eventually(async () => {
      await learner(page).finish();
      assert.ok((await page.locator(".task.done").count()) >= done, text);
    });
  }
}

/** Halfway back, and to the end again. */
async function rewind(page) {
  const scrubber = page.locator(".transport input[type=range]:visible");
  for (const share of (await scrubber.count()) ? [0.5, 1] : []) {
    await scrubber.fill(String(Math.floor(share * Number(await scrubber.getAttribute("max")))));
    await rest(page);
  }
}

const PARTS = [
  ["Longest task while the page first draws", 50],
  ["Longest task in the set-up and the solutions", 50],
  ["Longest task while rewinding", 50],
  ["Longest task while playing", 50],
  ["A frame of play", 1000 / 60],
];

export const lessons = () =>
  inChromium(async (open) => {
    const ids = readdirSync(join(dist, "lessons/en")).map((file) => file.replace(".json", ""));
    const results = PARTS.map(() => []);
    for (const id of ids.filter((id) => new RegExp(process.env.LESSON ?? "").test(id))) {
      const lesson = compiled(id);
      if (!lesson.blocks?.some(({ word }) => word === "task" || word === "app")) continue;
      const page = await open("index.html#/learn");
      const opening = await traced(page, async () => {
        await page.evaluate((id) => (location.hash = `#/learn/${id}`), id);
        await page.locator(".transport:visible").waitFor();
      });
      const working = await traced(page, () => workThrough(page, lesson));
      const playing = await play(page);
      const rewinding = await traced(page, () => rewind(page));
      const costs = [opening.longestMs, working.longestMs, rewinding.longestMs, playing.longestMs, playing.frameMs];
      costs.forEach((ms, part) => results[part].push({ id, ms }));
      console.error(id, costs.map(figure).join(" "));
      await page.close();
    }
    table(`CPU milliseconds, ${results[0].length} lessons and incidents`, "Median", "Worst", "Target", "Past the target");
    PARTS.forEach(([label, limit], part) => {
      const sorted = results[part].sort((one, other) => other.ms - one.ms);
      const past = sorted.filter(({ ms }) => ms > limit).map(({ id }) => `\`${id}\``);
      row(label, figure(sorted[sorted.length >> 1].ms), ...against(atMost(limit), sorted[0].ms), past.length > 5 ? `${past.length} of them` : past.join(", "));
    });
  });
