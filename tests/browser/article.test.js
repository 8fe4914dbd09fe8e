// The example article: each thing that its prose says of a figure is checked against that figure, in two browsers.
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { after, before, test } from "node:test";
import { firefox, noFirefox } from "./firefox.js";
import { dist, eventually } from "./harness.js";
import { blog, figure, policy } from "./host.js";

const { open, shared } = blog({ before, after });
const IDS = ["console", "tables", "many", "few", "eviction", "counter"];

/** `reader` can `reach` a figure, `press` its buttons, `type` in it, read its `text`, and `run` a function in the page. */
async function readAlong({ reach, press, type, text, run }) {
  const sees = (id, selector, pattern) => eventually(async () => (await text(id, selector)).match(pattern) ?? assert.fail(`${id}: ${await text(id, selector)} is not ${pattern}`));
  /** Goes from beat to beat, and from the last back to the first. */
  const hears = (id, pattern) => eventually(async () => {
    const caption = await text(id, ".sentence");
    if (!pattern.test(caption)) await run((id) => document.getElementById(id).shadowRoot.querySelector(".stepper > button:last-child")?.click(), id);
    return caption.match(pattern) ?? assert.fail(`${id}: ${caption} is not ${pattern}`);
  });
  const within = (found, low, high) => assert.ok(Number(found[1]) >= low && Number(found[1]) <= high, `${found[0]} is not within ${low} to ${high}`);
  const drawn = (id, pattern) => eventually(async () => assert.match(await run((id) => [...document.getElementById(id).shadowRoot.querySelectorAll("[part=stage] text")].map((label) => label.textContent).join(" | "), id), pattern));

  await reach("console");
  await press("console", "Wait 11 s");
  await press("console", "DBSIZE");
  await sees("console", ".log", /DBSIZE\s*\(integer\) 2/);
  await reach("tables");
  await sees("tables", ".sentence", /otp:7 is dead/);
  await press("tables", "GET otp:7");
  await hears("tables", /deletes both entries/);
  await sees("console", ".log", /GET otp:7\s*\(nil\)/);
  await type("console", "DBSIZE");
  await sees("console", ".log", /\(integer\) 1/);

  await reach("many");
  await hears("many", /^This cycle deleted 45 keys.*no dead key is left/);
  await drawn("many", /70 keys/);
  await press("many", "↻");
  await hears("many", /of 2\d are dead\. That is over 10%.*go again/);
  await drawn("many", /115 keys.*of 25 ms/);

  await reach("few");
  within(await hears("few", /missed (\d+)/), 395, 400);
  await hears("few", /^(None of the|\d of) 2\d .* stops\b/);
  // 200 keys a second is a tenth of the table in ten seconds.
  await press("few", "Wait 10 s");
  within(await hears("few", /Now (\d+) keys are dead/), 340, 380);
  await press("few", "Wait 2 min");
  await hears("few", /Now no key is dead/);

  await reach("eviction");
  await press("eviction", "More");
  within(await sees("eviction", ".victims", /true rank (\d+)/), 2, 15);
  within(await sees("eviction", ".victims", /(\d+) min of TTL unused/), 50, 60);
  await press("eviction", "↻");
  await hears("eviction", /samples just 5/);
  await hears("eviction", /^cart:\d+ is evicted.*was idler/);

  await reach("counter");
  await drawn("counter", /1 in 51.*\| 10 \| counter \| 100 \| real uses/);
  await press("counter", "Read 100,000 times");
  const climbed = await hears("counter", /^Those 100,000 uses took the counter from 10 to (\d+)/);
  within(climbed, 140, 160);
  await press("counter", "Idle for 1 min");
  await hears("counter", new RegExp(`decayed to ${climbed[1] - 1}\\. The key still stores ${climbed[1]}`));
}

/** The article as another site would publish it: on its own origin, with the figures from ours. */
async function republish() {
  const html = (await readFile(`${dist}/article.html`, "utf8")).replace(/<meta http-equiv.*/, "").replace('src="embed.js"', `src="${shared.server.url}embed.js"`);
  shared.host.pages["/lab/article.html"] = { body: html, headers: { "content-security-policy": policy(shared.server.origin) } };
  return `${shared.host.url}article.html`;
}

test("the article's figures do what its prose says", async (t) => {
  const { page } = await open(t, await republish(), { reducedMotion: "reduce" });
  await readAlong({
    reach: (id) => figure(page, id).ready(),
    press: (id, name) => figure(page, id).element.locator(".card").getByText(name, { exact: true }).and(page.locator("button")).click(),
    run: (act, id) => page.evaluate(act, id),
    type: (id, line) => figure(page, id).type(line),
    text: (id, selector) => figure(page, id).element.locator(selector).innerText(),
  });
});

test("the article fits a phone in both themes, within its own policy", async (t) => {
  const prepare = (page) => page.addInitScript("violations = []; addEventListener('securitypolicyviolation', (event) => violations.push(event.effectiveDirective))");
  const { page } = await open(t, "article.html", { viewport: { width: 360, height: 740 }, prepare });
  for (const id of IDS) await figure(page, id).ready();
  const grounds = new Set();
  for (const colorScheme of ["light", "dark"]) {
    await page.emulateMedia({ colorScheme });
    const colours = await page.locator("body, .card").evaluateAll((parts) => parts.map((part) => getComputedStyle(part).backgroundColor));
    assert.deepEqual(colours, Array(IDS.length + 1).fill(colours[0]));
    grounds.add(colours[0]);
  }
  assert.equal(grounds.size, 2);
  assert.deepEqual(await page.locator("html, .card").evaluateAll((parts) => parts.filter((part) => part.scrollWidth > part.clientWidth).map((part) => part.innerText)), []);
  assert.deepEqual(await page.evaluate("violations"), []);
});

test("without JavaScript the article still shows its scripts", async (t) => {
  const { page } = await open(t, "article.html", { javaScriptEnabled: false });
  assert.ok(await page.getByText("SET otp:7 481516 EX 10").isVisible());
  assert.equal(await page.getByRole("button").count(), 0);
});

test("the article works in Firefox", { skip: noFirefox }, async (t) => {
  const browser = await firefox(t, shared.host.origin);
  await browser.go(await republish());
  const isReady = (id) => (document.getElementById(id).scrollIntoView(), document.getElementById(id).hasAttribute("ready"));
  const button = (id, name) => [...document.getElementById(id).shadowRoot.querySelectorAll("button")].find((button) => button.textContent === name);
  await readAlong({
    reach: (id) => eventually(async () => assert.ok(await browser.run(isReady, id), `${id} is not ready`)),
    run: browser.run,
    press: (id, name) => browser.click(button, id, name),
    type: (id, line) => browser.type(`${line}\uE007`, (id) => document.getElementById(id).shadowRoot.querySelector(".console input"), id),
    text: (id, selector) => browser.run((id, selector) => document.getElementById(id).shadowRoot.querySelector(selector).innerText, id, selector),
  });
});
