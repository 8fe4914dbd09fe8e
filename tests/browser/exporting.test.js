// The pictures that the Share dialog makes, as other programs read them.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import sharp from "sharp";
import { dist, site } from "./harness.js";
import { colours, difference } from "./pictures.js";
import { downloaded, linkTo } from "./playground.js";

const open = site({ before, after });
// The console has a name but no stage.
const FIGURES = [...readFileSync(join(dist, "text/en.txt"), "utf8").matchAll(/^(\w+)\.tab =/gm)].map((match) => match[1]).filter((name) => name !== "console");

for (const [colorScheme, ground, dead] of [["light", 0xffffff, 0xbb4400], ["dark", 0x12161d, 0xff9557]]) {
  test(`${colorScheme} pictures have the theme's colours, from a phone and under a strict policy`, async (t) => {
    const headers = { "content-security-policy": "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'" };
    open.shared.server.pages["/lab/strict.html"] = { body: readFileSync(join(dist, "index.html")), headers };
    const address = linkTo("DEBUG SET-ACTIVE-EXPIRE 0\nSET <a>& 1 EX 1\nLAB ADVANCE 2s").replace("index", "strict");
    const tab = await open(t, address, { colorScheme, viewport: { width: 360, height: 740 } });
    await tab.says(/dead/);
    await tab.press("Share / embed");
    const [svg, png, gif] = [await downloaded(tab, "SVG"), await downloaded(tab, "PNG"), await downloaded(tab, "GIF")];
    assert.match(String(svg), /&lt;a&gt;&amp;/);
    assert.doesNotMatch(String(svg), /var\(|light-dark|color-mix|color\(|rgba?\(|foreignObject|style|class=/);
    assert.equal((await sharp(png).metadata()).width, 1400);
    for (const image of [() => sharp(svg, { density: 144 }), () => sharp(png), () => sharp(gif, { page: 0 })]) {
      assert.deepEqual([...(await colours(image(), 0, 0.04))], [ground]);
    }
    for (const image of [() => sharp(svg, { density: 144 }), () => sharp(png)]) {
      assert.ok((await colours(image(), 0.04, 0.15)).has(dead), "the caption");
      assert.ok((await colours(image(), 0.25, 0.9)).has(dead), "the stage");
    }
  });
}

for (const figure of FIGURES) {
  test(`the GIF of ${figure}'s example moves and is under 2 MB, and its PNG is its SVG`, async (t) => {
    const tab = await open(t, `index.html#?figure=${figure}`);
    // Each picture of the race runs the whole race again.
    tab.page.setDefaultTimeout(120_000);
    await tab.counts(`.figure[data-figure=${figure}]:not([aria-busy])`, 1);
    await tab.press("Share / embed");
    const [svg, png, gif] = [await downloaded(tab, "SVG"), await downloaded(tab, "PNG"), await downloaded(tab, "GIF")];
    const { pages } = await sharp(gif).metadata();
    t.diagnostic(`${gif.length} bytes, ${pages} frames`);
    assert.ok(gif.length < 2_000_000 && pages > 10);
    // The canvas knows only these.
    assert.deepEqual([...String(svg).matchAll(/<(\w+)/g)].filter(([, tag]) => !/^(svg|title|g|rect|circle|path|text|tspan)$/.test(tag)), []);
    assert.ok((await difference(svg, png)) < 0.01);
  });
}

test("a GIF is made on a copy, shows progress and can be stopped", async (t) => {
  const tab = await open(t, "index.html#?figure=sampling");
  await tab.counts(".figure:not([aria-busy])", 1);
  const sentence = await tab.page.locator(".figure .sentence").innerText();
  let downloads = 0;
  tab.page.on("download", () => downloads++);
  await tab.press("Share / embed");
  const script = await downloaded(tab, "Save the script");
  await tab.page.evaluate(() => {
    const dialog = document.querySelector("dialog");
    const isEncoding = () => performance.getEntriesByType("resource").some(({ name }) => name.endsWith("gifenc.js"));
    window.stops = 0;
    new MutationObserver(() => {
      const stop = dialog.querySelector("progress + button");
      if (!stop || !isEncoding()) return;
      window.stops++;
      stop.click();
    }).observe(dialog, { childList: true, attributes: true, subtree: true });
  });
  await tab.press("GIF");
  await tab.page.waitForFunction(() => window.stops > 0);
  await downloaded(tab, "Save the script");
  await tab.counts("dialog progress", 0);
  assert.equal(await tab.page.evaluate("stops"), 1, "work that went on would show its progress again");
  assert.equal(await tab.page.locator(".figure .sentence").innerText(), sentence);
  await tab.press("Close");
  await tab.press("Share / embed");
  assert.deepEqual(await downloaded(tab, "Save the script"), script);
  assert.equal(downloads, 3);
});
