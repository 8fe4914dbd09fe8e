// Records docs/playground.gif, which opens the README, by using the built site. After scripts/build:
//   CHROMIUM=$(which chromium) node scripts/animation.js
import assert from "node:assert/strict";
import { join } from "node:path";
import sharp from "sharp";
import { launch, learner, serve } from "../tests/browser/harness.js";

const MOST_BYTES = 600_000;
/** How long a frame stays, in milliseconds. */
const [KEYSTROKE, GLANCE, READ] = [90, 900, 2200];

const [server, browser] = [await serve(), await launch()];
const page = await browser.newPage({ viewport: { width: 1360, height: 850 }, reducedMotion: "reduce", colorScheme: "light" });
const user = learner(page);
/** @type {Buffer[]} */
const frames = [];
/** @type {number[]} */
const delay = [];

/** @param {number} ms */
async function hold(ms) {
  await user.counts("progress", 0);
  // The page works and draws on later frames than the one that took the input.
  await page.waitForTimeout(250);
  frames.push(await page.screenshot());
  delay.push(ms);
}

/** @param {string} line */
async function type(line) {
  for (const character of line) {
    await user.input.pressSequentially(character);
    await hold(KEYSTROKE);
  }
  await user.input.press("Enter");
  await hold(READ);
}

/**
 * @param {string} tab
 * @param {string[]} buttons
 */
async function tour(tab, ...buttons) {
  await user.show(tab);
  await hold(READ);
  for (const [index, button] of buttons.entries()) {
    await user.press(button);
    await hold(index === buttons.length - 1 ? READ : GLANCE);
  }
}

await page.goto(`${server.url}index.html#/`);
await tour("Dicts");
await type("GET otp:7");
// Having typed, the visitor has a run of their own, which the other tabs would show in place of their examples.
await user.press("Undo");
await tour("Sampling", "Next round", "Next round", "Next round");
await tour("Eviction", "Write a key", "Write a key", "Write a key");
await tour("LFU counter", "Read once", "× 100", "× 100,000");
await browser.close();
server.close();

const file = join(import.meta.dirname, "../docs/playground.gif");
const { size } = await sharp(frames, { join: { animated: true } }).gif({ delay, colours: 128, dither: 0, reuse: false }).toFile(file);
console.log(`${frames.length} frames, ${size} bytes`);
assert.ok(size <= MOST_BYTES, `the animation is over ${MOST_BYTES} bytes`);
