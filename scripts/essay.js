// Measures the essay's figures into their `height` attributes, and takes the pictures that links to it show.
// Run it after scripts/build when a figure has changed, and then build again:
//   CHROMIUM=$(which chromium) node scripts/essay.js
import { readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import sharp from "sharp";
import { launch, learner, serve } from "../tests/browser/harness.js";
import { drawnHeights } from "../tests/browser/essay.js";

const folder = join(import.meta.dirname, "../static/essay");
const PREVIEW = `
  body { display: grid; place-content: center; height: 630px; }
  .essay { display: grid; grid-template-columns: 430px 620px; align-items: center; gap: 40px; max-width: none; padding: 0; }
  .essay > :not(h1, #deadline) { display: none; }
  .essay h1 { font-size: 84px; line-height: 1.1; }
  #deadline { --lab-font-size: 16.5px; margin: 0; }`;

const [server, browser] = await Promise.all([serve(), launch()]);

/** @param {number} width */
async function heightsAt(width) {
  const page = await browser.newPage({ viewport: { width, height: 800 } });
  await page.goto(`${server.url}article.html`);
  await page.locator("keyspace-lab").evaluateAll((figures) => figures.forEach((figure) => figure.removeAttribute("height")));
  return drawnHeights(page).finally(() => page.close());
}
const [narrow, wide] = [await heightsAt(360), await heightsAt(1200)];
const source = await readFile(join(folder, "en.md"), "utf8");
await writeFile(join(folder, "en.md"), source.replace(/(<keyspace-lab id="(\w+)".* height=")[^"]*/g, (_, start, id) => `${start}${narrow[id]} ${wide[id]}`));

for (const lang of (await readdir(folder)).flatMap((name) => name.match(/^\w+(?=\.md$)/) ?? [])) {
  const page = await browser.newPage({ viewport: { width: 1200, height: 630 }, reducedMotion: "reduce", bypassCSP: true });
  await page.goto(`${server.url}article${lang === "en" ? "" : `.${lang}`}.html`);
  await page.addStyleTag({ content: PREVIEW });
  const figure = page.locator("#deadline");
  await figure.locator(".authors button").dispatchEvent("click");
  await figure.locator(".sentence .dead").waitFor();
  await learner(figure).finish();
  await sharp(await page.screenshot()).png({ palette: true }).toFile(join(folder, `${lang}.png`));
}
await browser.close();
server.close();
