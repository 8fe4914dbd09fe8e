// Records docs/playground.gif, which opens the README, by using the built site. After scripts/build:
//   CHROMIUM=$(which chromium) node scripts/animation.js
import assert from "node:assert/strict";
import { join } from "node:path";
import sharp from "sharp";
import { launch, learner, serve } from "../tests/browser/harness.js";

const MOST_BYTES = 1_500_000;
const FRAME_MS = 100;
const READ_MS = 2200;

const [server, browser] = [await serve(), await launch()];
const page = await browser.newPage({ viewport: { width: 1060, height: 600 }, colorScheme: "light" });
const user = learner(page);
/** @type {Buffer[]} */
const frames = [];
/** @type {number[]} */
const delay = [];

/**
 * Films the next moment. A picture that has not changed only stays for longer.
 * @param {number} ms
 */
async function film(ms) {
  await page.clock.runFor(ms);
  const frame = await page.screenshot();
  if (!frames.at(-1)?.equals(frame)) {
    frames.push(frame);
    delay.push(0);
  }
  delay[delay.length - 1] += ms;
}

/** @param {string} tab */
async function firstPress(tab) {
  await user.show(tab);
  await film(READ_MS);
  await page.locator("[part=action]").click();
  await page.mouse.move(0, 0);
  do await film(FRAME_MS);
  while (await page.locator(".figure[data-playing]").count());
  await film(READ_MS);
  // The run is now the visitor's own, which the other tabs would show in place of their examples.
  await user.press("Undo");
  await page.clock.runFor(FRAME_MS);
}

await page.clock.install();
await page.goto(`${server.url}index.html#/`);
await page.locator(".figure:not([aria-busy])").waitFor();
await page.clock.pauseAt(Date.now() + 60_000);
for (const tab of ["Sampling", "Eviction", "Dicts", "LFU counter"]) await firstPress(tab);
await browser.close();
server.close();

const file = join(import.meta.dirname, "../docs/playground.gif");
const { size } = await sharp(frames, { join: { animated: true }, limitInputPixels: false }).gif({ delay, colours: 64, dither: 0, effort: 3 }).toFile(file);
console.log(`${frames.length} frames, ${size} bytes`);
assert.ok(size <= MOST_BYTES, `the animation is over ${MOST_BYTES} bytes`);
