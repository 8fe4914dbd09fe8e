// A figure's first press as a strip of frames, wide and narrow, for a person to look at. After scripts/build:
//   CHROMIUM=$(which chromium) node scripts/strips.js [figure] [lines to type in place of the press] [set-up lines]
import { mkdir } from "node:fs/promises";
import sharp from "sharp";
import { launch, serve } from "../tests/browser/harness.js";

const [only, typed, setUp] = process.argv.slice(2);
const GAP = 12;
/** Long enough for any beat's motion, and short of any beat's end. */
const MOTION_MS = 1550;
const MOST_FRAMES = 12;

/**
 * Each beat at rest, as the reader has it while reading its caption.
 * @param {import("playwright-core").Page} page
 */
async function framesOf(page) {
  const element = page.locator("keyspace-lab");
  const caption = () => element.locator("[part=caption]").innerText();
  const frames = [await element.screenshot()];
  await element.locator(typed ? ".authors button" : "[part=action]").dispatchEvent("click");
  for (let isPlaying = true; isPlaying && frames.length < MOST_FRAMES; ) {
    const said = await caption();
    await page.clock.runFor(MOTION_MS);
    if ((await caption()) !== said) continue;
    frames.push(await element.screenshot());
    isPlaying = (await element.getAttribute("playing")) !== null;
    while ((await element.getAttribute("playing")) !== null && (await caption()) === said) await page.clock.runFor(100);
  }
  return frames;
}

/**
 * @param {Buffer[]} frames
 * @param {number} columns
 * @param {string} path
 */
async function save(frames, columns, path) {
  const { width, height } = await sharp(frames[0]).metadata();
  const places = frames.map((input, nth) => ({ input, left: (nth % columns) * (width + GAP), top: Math.floor(nth / columns) * (height + GAP) }));
  const size = { width: Math.min(columns, frames.length) * (width + GAP), height: Math.ceil(frames.length / columns) * (height + GAP) };
  await sharp({ create: { ...size, channels: 3, background: "#fff" } }).composite(places).toFile(path);
  console.log(`${path}: ${frames.length} frames, each ${width} × ${height}`);
}

const [server, browser] = await Promise.all([serve(), launch(), mkdir("screenshots", { recursive: true })]);
for (const figure of only?.split(",") ?? ["dicts", "sampling", "eviction", "morris", "flow"]) {
  const inside = `${setUp === undefined ? "" : `<pre>${setUp}</pre>`}${typed ? `<button data-run="${typed}">Run</button>` : ""}`;
  const body = `<!doctype html><meta charset="utf-8"><script type="module" src="/lab/embed.js"></script><keyspace-lab figure="${figure}">${inside}</keyspace-lab>`;
  server.pages["/post.html"] = { body };
  for (const [width, columns] of [[716, 2], [344, 4]]) {
    const page = await browser.newPage({ viewport: { width, height: 800 }, locale: process.env.LOCALE });
    page.on("pageerror", console.error);
    await page.clock.install();
    await page.goto(`${server.origin}/post.html`);
    await page.locator("keyspace-lab[ready] .figure:not([aria-busy])").waitFor();
    await page.locator("keyspace-lab button", { hasText: "Stop" }).waitFor({ state: "detached" });
    await page.clock.pauseAt(Date.now() + 60_000);
    await save(await framesOf(page), columns, `screenshots/${figure}-strip-${width > 400 ? "wide" : "narrow"}.png`);
    await page.close();
  }
}
await browser.close();
server.close();
