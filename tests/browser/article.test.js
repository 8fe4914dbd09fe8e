// The essay, on the front page and as a post on another site. tests/node/essay.test.js checks its numbers.
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { after, before, test } from "node:test";
import { drawnHeights, heights } from "./essay.js";
import { dist, eventually } from "./harness.js";
import { blog, figure, policy } from "./host.js";
import { replies, seeded } from "./playground.js";
import { drive, firefox, webkit } from "./webdriver.js";

const { open, shared } = blog({ before, after });
const PHONE = { width: 360, height: 740 };
const follow = (page, name) => page.getByRole("link", { name, exact: true }).click();
const hasTitle = (page, name) => page.getByRole("heading", { level: 1, name }).waitFor();

/** Checks what only the captions can tell. `run` runs a function in the page, in any browser. */
async function readAlong(run) {
  function isSetUp(id) {
    const element = document.getElementById(id);
    element.scrollIntoView();
    return element.hasAttribute("ready") && !element.shadowRoot.querySelector("[aria-busy], progress");
  }
  const reach = (id) => eventually(async () => assert.ok(await run(isSetUp, id), `${id} is not ready`));
  const click = (id, selector) => run(([id, selector]) => document.getElementById(id).shadowRoot.querySelector(selector)?.click(), [id, selector]);
  const press = (id) => reach(id).then(() => click(id, ".authors button, [part=action]"));
  /** Goes from beat to beat, and from the last back to the first. */
  const hears = (id, pattern) => eventually(async () => {
    const caption = await run((id) => document.getElementById(id).shadowRoot.querySelector(".sentence").innerText, id);
    if (!pattern.test(caption)) await click(id, ".stepper > button:last-child");
    assert.match(caption, pattern);
  });

  await press("deadline");
  await hears("deadline", /otp:7 is dead/);
  await press("leak");
  await hears("leak", /the active cycle.*found otp/);
  await press("cycle");
  await hears("cycle", /^4 of 21 are dead.*10%.*go again/);
  await hears("cycle", /round 2, 2 of 20 are dead.*stops/);
  await press("lru");
  await hears("lru", /samples just 5/);
  await hears("lru", /is evicted.*idle longer/);
  await press("crawler");
  await hears("crawler", /evicted home/);
  await press("wheel");
  await hears("wheel", /1 in 11/);
  await run(() => document.querySelector("[data-lab=wheel]").click());
  await hears("wheel", /After 10 idle minutes/);
  await press("stall");
  await hears("stall", /thread for 25 ms/);
  await reach("saved");
  for (const [value, peak] of [[20, /[5-9]\d[.\d]*\/s with your/], [40, /at [1-4]\d[.\d]*\/s with your/]]) {
    await run((value) => Object.assign(document.querySelector("#saved input"), { value }).dispatchEvent(new Event("input", { bubbles: true })), value);
    await hears("saved", peak);
  }
}

/** The essay as another site would publish it: on its own origin, with the figures from ours. */
async function republish() {
  const html = (await readFile(`${dist}/article.html`, "utf8")).replace(/<meta http-equiv.*/, "").replace('src="embed.js"', `src="${shared.server.url}embed.js"`);
  shared.host.pages["/lab/article.html"] = { body: html, headers: { "content-security-policy": policy(shared.server.origin) } };
  return `${shared.host.url}article.html`;
}

test("the essay's figures do what its prose says", async (t) => {
  const { page } = await open(t, await republish(), { reducedMotion: "reduce" });
  await readAlong((act, given) => page.evaluate(act, given));
});

for (const engine of [firefox, webkit]) {
  test(`the essay works in ${engine.name}`, { skip: engine.skip }, async (t) => {
    const browser = await drive(engine, t, shared.host.origin);
    await browser.go(await republish());
    await readAlong((act, given = null) => browser.run(act, given));
  });
}

for (const [address, viewport] of [["article.html", PHONE], ["article.ko.html", PHONE], ["index.html", { width: 1200, height: 800 }]]) {
  test(`${address} fits ${viewport.width} px within its policy, and does not jump as its figures draw`, async (t) => {
    let release;
    const held = new Promise((resolve) => (release = resolve));
    async function prepare(page) {
      await page.addInitScript("violations = []; addEventListener('securitypolicyviolation', (event) => violations.push(event.effectiveDirective))");
      await page.route("**/*.wasm", (route) => held.then(() => route.continue()));
    }
    const { page } = await open(t, address, { viewport, prepare, colorScheme: "dark" });
    assert.ok(await page.locator(".essay > p").nth(1).isVisible(), "the text does not wait for the wasm");
    const reserved = await heights(page);
    release();
    const jumps = Object.entries(await drawnHeights(page)).filter(([id, height]) => Math.abs(height - reserved[id]) > 10);
    assert.deepEqual(jumps, [], "run scripts/essay.js");
    assert.deepEqual(await page.locator("html, .card").evaluateAll((parts) => parts.filter((part) => part.scrollWidth > part.clientWidth).map((part) => part.innerText)), []);
    assert.deepEqual(await page.locator(".problems p").allInnerTexts(), []);
    assert.equal(new Set(await page.locator("body, .card").evaluateAll((parts) => parts.map((part) => getComputedStyle(part).backgroundColor))).size, 1);
    assert.deepEqual(await page.evaluate("violations"), []);
  });
}

test("without JavaScript the front page reads in both languages, and has what a link's preview needs", async (t) => {
  const { page } = await open(t, "index.html", { javaScriptEnabled: false });
  for (const [title, outcome] of [["How Redis forgets", "Redis still holds all four keys"], ["Redis는 어떻게 잊을까", "키 4개가 그대로"]]) {
    await hasTitle(page, title);
    assert.ok((await page.getByText(outcome).isVisible()) && (await page.locator("#deadline pre").isVisible()));
    assert.equal(await page.locator("keyspace-lab").getByRole("button").count(), 0);
    const tag = (name) => page.locator(`meta[property="og:${name}"]`).getAttribute("content");
    assert.equal(await tag("title"), title);
    assert.ok(await readFile(`${dist}/${(await tag("image")).match(/essay\/.*/)}`));
    await page.locator("a[hreflang]").click();
  }
});

test("the playground and the course are fetched only when the reader goes there, and Back returns to the place", async (t) => {
  const requests = [];
  const tab = await open(t, "index.html", { prepare: (page) => page.on("request", (request) => requests.push(request.url())) });
  const { page } = tab;
  const lazy = await figure(page, "lazy").ready();
  await lazy.press("GET otp:7");
  assert.deepEqual(requests.filter((url) => /lab\/(keyspace-lab|lessons\/|js\/page\.js)/.test(url)), []);
  assert.equal(await page.locator("#welcome a").count(), 0);

  const door = page.getByRole("link", { name: "How does a key lose its TTL?" });
  await door.click();
  await page.locator("#course h2").first().waitFor();
  assert.ok(await page.locator("#essay").isHidden());
  await page.goBack();
  await eventually(async () => assert.ok(await door.evaluate((link) => link.getBoundingClientRect().bottom <= innerHeight && scrollY > 0)));
  assert.equal(await page.title(), "How Redis forgets");
  await lazy.says(/lazy expiry/);

  await follow(page, "Playground");
  await replies(tab, "SET mine 1", "OK");
  await follow(page, "Read");
  assert.ok(await page.locator("#playground").isHidden());
  await follow(page, "Playground");
  await replies(tab, "GET mine", '"1"');
});

test("a returning visitor is offered their run and their lesson", async (t) => {
  const tab = await open(t, "index.html#/playground", seeded({ "keyspace-lab.progress": JSON.stringify({ v: 1, done: ["deadline"], answers: {} }) }));
  const { page } = tab;
  await replies(tab, "SET mine 1", "OK");
  await page.goto(`${shared.server.url}index.html`);
  await page.getByRole("link", { name: /^Your next lesson: \w+/ }).waitFor();
  await follow(page, "Back to your run");
  await replies(tab, "GET mine", '"1"');
});

test("the essay speaks the reader's language, and a choice made there holds in the playground", async (t) => {
  const { page } = await open(t, "index.html", { locale: "ko-KR" });
  await hasTitle(page, "Redis는 어떻게 잊을까");
  await (await figure(page, "deadline").ready()).says(/[가-힣]/);
  await page.getByRole("link", { name: "플레이그라운드", exact: true }).first().waitFor();
  await follow(page, "Read in English");
  await hasTitle(page, "How Redis forgets");
  await follow(page, "Playground");
  await page.getByRole("textbox", { name: "Redis command" }).waitFor();
  await follow(page, "Read");
  await follow(page, "한국어로 읽기");
  await page.locator("#places").getByRole("link", { name: "배우기" }).click();
  await page.locator("#course").getByText("레슨").first().waitFor();
});
