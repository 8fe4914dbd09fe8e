// The example article: each thing that its prose says of a figure is checked against that figure, in two browsers.
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { after, before, test } from "node:test";
import { firefox, noFirefox } from "./firefox.js";
import { dist, eventually } from "./harness.js";
import { blog, figure, policy } from "./host.js";

const { open, shared } = blog({ before, after });
const IDS = ["console", "tables", "many", "few", "eviction", "counter"];

/** `reader` can `reach` a figure, `press` its buttons, `type` in it and read its `text`. */
async function readAlong({ reach, press, type, text }) {
  const sees = (id, selector, pattern) => eventually(async () => (await text(id, selector)).match(pattern) ?? assert.fail(`${id}: ${await text(id, selector)} is not ${pattern}`));
  const between = (id, selector, pattern, low, high) => eventually(async () => {
    const value = Number((await sees(id, selector, pattern))[1].replaceAll(",", ""));
    assert.ok(value >= low && value <= high, `${id}: ${value} is not within ${low} to ${high}`);
    return value;
  });
  const dead = (id, low, high) => between(id, ".figure", /Dead keys: the truth\s*([\d,]+)/, low, high);

  await reach("console");
  await press("console", "Wait 11 s");
  await press("console", "DBSIZE");
  await sees("console", ".log", /DBSIZE\s*\(integer\) 2/);
  await reach("tables");
  await sees("tables", ".sentence", /otp:7 is dead/);
  await press("tables", "GET otp:7");
  await sees("console", ".log", /GET otp:7\s*\(nil\)/);
  await type("console", "DBSIZE");
  await sees("console", ".log", /\(integer\) 1/);

  await reach("many");
  await sees("many", ".sentence", /Round 1 looked at 2\d keys.*over 10%, so Redis goes again/);
  await sees("many", ".figure", /115 keys[^]*of 25 ms/);
  await press("many", "Skip to the last");
  await dead("many", 0, 0);
  await sees("many", ".figure", /What DBSIZE says\s*70\b/);

  await reach("few");
  await dead("few", 395, 400);
  await sees("few", ".sentence", /Round 1 .*so Redis stops/);
  // 200 keys a second is a tenth of the table in ten seconds.
  await press("few", "+10 s");
  await press("few", (await sees("few", ".figure", /ran .* show now/))[0]);
  await dead("few", 340, 380);
  await press("few", "Wait 2 min");
  await dead("few", 0, 0);

  await reach("eviction");
  await sees("eviction", ".figure", /evicted cart:[^]*Sample 5 of[^]*best 16/);
  await between("eviction", ".verdict", /true rank (\d+)/, 2, 15);
  await between("eviction", ".verdict", /(\d+) min of TTL unused/, 50, 60);

  await reach("counter");
  await sees("counter", ".figure", /1\.96%[^]*10 after 100 reads/);
  await press("counter", "× 100,000");
  const counter = await between("counter", ".figure", /(\d+) after 100,100 reads/, 140, 160);
  await press("counter", "Wait 1 min");
  await sees("counter", ".sentence", new RegExp(`still say ${counter}, but Redis computes ${counter - 1}`));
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
    press: (id, name) => figure(page, id).press(name),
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
    press: (id, name) => browser.click(button, id, name),
    type: (id, line) => browser.type(`${line}\uE007`, (id) => document.getElementById(id).shadowRoot.querySelector(".console input"), id),
    text: (id, selector) => browser.run((id, selector) => document.getElementById(id).shadowRoot.querySelector(selector).innerText, id, selector),
  });
});
