import jsQR from "jsqr";
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { after, before, test } from "node:test";
import { readQuery } from "../../static/js/link.js";
import { site } from "./harness.js";
import { linkTo, replies } from "./playground.js";

const open = site({ before, after });

async function presenting(t, script = "SET a 1\nSET 키 2\nSET c 3", options = {}) {
  const tab = await open(t, linkTo(script), options);
  await tab.counts(".exchange", script.split("\n").length);
  await tab.press("Present");
  const isAt = (line) => tab.shows(".deck", new RegExp(`line ${line} of`));
  await isAt(0);
  async function step(key, line) {
    await tab.page.keyboard.press(key);
    await isAt(line);
  }
  return { ...tab, isAt, step };
}

test("Space, the arrows and a remote's keys step through the script, and Escape leaves", async (t) => {
  const { page, step, counts } = await presenting(t);
  const steps = [["Space", 1], ["ArrowRight", 2], ["PageDown", 3], ["PageUp", 2], ["ArrowLeft", 1], ["ArrowDown", 2], ["ArrowUp", 1], ["Shift+Space", 0]];
  for (const [key, line] of steps) {
    await step(key, line);
    await counts(".exchange", line);
  }
  await page.keyboard.press("Escape");
  await counts(".deck", 0);
  assert.equal(await page.evaluate(() => document.activeElement.textContent), "Present");
  await page.keyboard.press("PageDown");
  await counts(".exchange", 0);
});

test("Space goes beat by beat, even after a click, and Escape first clears a half-typed line", async (t) => {
  const { page, input, show, step, shows, counts } = await presenting(t, "SET a 1 EX 9\nGET a", { reducedMotion: "no-preference" });
  await step("ArrowRight", 1);
  await show("Timeline");
  await show("Dicts");
  for (const caption of [/^GET hashes/, /checks the deadline/, /^GET answers/]) {
    await step("Space", 2);
    await shows(".figure .sentence", caption);
    await counts(".figure[data-playing]", 0);
  }
  await step("Shift+Space", 2);
  await shows(".figure .sentence", /checks the deadline/);
  await show("Timeline");
  await page.keyboard.press("Space");
  await counts("[role=menu]:not([hidden])", 0);

  await input.fill("GET");
  await input.press("Escape");
  assert.equal(await input.inputValue(), "");
  await counts(".deck", 1);
  await input.press("Escape");
  await counts(".deck", 0);
});

test("a focused control keeps its own keys, but never PageUp and PageDown", async (t) => {
  const { page, input, step, isAt, counts } = await presenting(t);
  await input.pressSequentially("GET a");
  await step("ArrowLeft", 0);
  await step("PageDown", 1);
  assert.equal(await input.inputValue(), "GET a");
  await page.getByRole("tab", { name: "Dicts" }).press("ArrowRight");
  await counts('.figure[data-figure="sampling"]', 1);
  await isAt(1);
  await page.getByRole("button", { name: "Next line →" }).focus();
  await step("Space", 2);
  await page.getByRole("slider").focus();
  await step("PageUp", 1);
});

test("Escape closes the menu of figures or the Rust before it leaves", async (t) => {
  const { page, press, counts, step } = await presenting(t);
  for (const [opener, opened] of [["In production", "[role=menu]:visible"], ["Read the Rust that just ran", ".source:visible"]]) {
    await press(opener);
    await counts(opened, 1);
    await page.keyboard.press("Escape");
    await counts(opened, 0);
  }
  await step("PageDown", 1);
});

test("the type is large, and every example fits the screen", async (t) => {
  const { page, press, show, counts } = await open(t, "index.html#/");
  await press("Present");
  for (const [width, height] of [[1920, 1080], [1280, 720], [1024, 768]]) {
    await page.setViewportSize({ width, height });
    for (const [name, figure] of [["Sampling", "sampling"], ["Eviction", "eviction"], ["LFU counter", "morris"], ["Dicts", "dicts"]]) {
      await show(name);
      await counts(`.figure[data-figure="${figure}"]`, 1);
      const { sizes, overflowing } = await page.evaluate(() => ({
        sizes: [".sentence", ".log"].map((part) => parseFloat(getComputedStyle(document.querySelector(part)).fontSize)),
        overflowing: ["html", ".panel", ".sentence"].filter((part) => document.querySelector(part).scrollHeight > document.querySelector(part).clientHeight + 1),
      }));
      assert.deepEqual(overflowing, [], `${figure} at ${width}`);
      assert.ok(sizes.every((size) => size >= Math.min(height / 36, width / 57)), `${sizes} at ${width}`);
    }
  }
});

test("the QR code decodes to a link to the present moment", async (t) => {
  const { page, press, step, shows, counts } = await presenting(t, undefined, { colorScheme: "dark" });
  await step("ArrowRight", 1);
  await step("ArrowRight", 2);
  await press("QR code");
  await shows("dialog", /Others cannot reach/);
  // From a picture of the screen, as a phone would see it.
  const picture = await page.getByRole("img", { name: "QR code" }).screenshot();
  const [pixels, width, height] = await page.evaluate(async (base64) => {
    const image = await createImageBitmap(new Blob([Uint8Array.from(atob(base64), (char) => char.charCodeAt(0))]));
    const pen = new OffscreenCanvas(image.width, image.height).getContext("2d");
    pen.drawImage(image, 0, 0);
    return [pen.getImageData(0, 0, image.width, image.height).data.join(), image.width, image.height];
  }, picture.toString("base64"));
  const link = jsQR(Uint8ClampedArray.from(pixels.split(",")), width, height, { inversionAttempts: "dontInvert" }).data;
  assert.equal((await readQuery(link.split("?")[1])).script, "SET a 1\nSET 키 2");
  await replies(await open(t, link), "EXISTS a 키 c", "(integer) 2");

  await page.keyboard.press("Escape");
  await counts("dialog", 0);
  await step("ArrowRight", 3);
});

test("a script too long for a QR code says so", async (t) => {
  const noise = Array.from({ length: 60 }, (_, n) => createHash("sha256").update(String(n)).digest("hex")).join("");
  const { press, step, shows, counts } = await presenting(t, `SET a ${noise}`);
  await step("Space", 1);
  await press("QR code");
  await shows("dialog", /too long for a QR code/);
  await counts("dialog svg", 0);
});
