// The My server page: from a paste to a fix that is seen to work.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import * as hooks from "node:test";
import { eventually, site } from "./harness.js";

const { test } = hooks;
const open = site(hooks);
const recording = (name) => readFileSync(new URL(`../trouble/${name}.txt`, import.meta.url), "utf8");
const axe = readFileSync(new URL(import.meta.resolve("axe-core/axe.min.js")), "utf8");

test("a paste leads to its cause, a twin and a fix, and is still there on the way back", async (t) => {
  const { page, shows, press, type, logs } = await open(t, "index.html#/server", { reducedMotion: "reduce", permissions: ["clipboard-read", "clipboard-write"] });
  await page.getByLabel("Paste what they print").fill(recording("writes-refused.1"));
  await shows(".findings .lead", /2,940 writes were refused/);
  await press("Copy a summary as Markdown");
  await eventually(async () => assert.match(await page.evaluate(() => navigator.clipboard.readText()), /^## One thing.*`errorstat_OOM`: count=592 → count=3532/s));

  await press("Open the twin");
  await eventually(async () => assert.equal(await page.evaluate(() => document.activeElement.id), "playground"));
  await type("SET one more");
  await logs(/SET one more\s+\(error\) OOM/);
  await page.goBack();
  await press("Try allkeys-lru");
  await shows("#playground .sentence", /refused.* with no change, and at 0\/s with allkeys-lru/);
  await page.goBack();
  await page.getByLabel("Paste what they print").fill(recording("healthy.1"));
  await shows("#my-server h3", /Nothing wrong here/);
});

test("Open sends a server's report here, and nothing of it is sent or stored", async (t) => {
  const { page, shows, press, type, logs } = await open(t);
  await type("SET mine 1");
  const sent = [];
  page.on("request", (request) => sent.push(request.url() + request.postData()));
  await press("Open…");
  await page.getByLabel("Or paste the text").fill(`${recording("evicting.1")}\nmasterauth hunter2`);
  await press("Open the text");
  await shows(".findings .lead", /8,309 keys were evicted/);
  assert.match(page.url(), /#\/server$/);
  await page.goBack();
  await logs(/SET mine 1\s+OK/);
  await page.goForward();
  await press("Open the twin");
  await logs(/LAB ADVANCE 20s/);
  const stored = await page.context().storageState({ indexedDB: true });
  assert.match(JSON.stringify(stored), /SET mine 1/);
  assert.doesNotMatch(JSON.stringify([stored, sent, await page.evaluate(() => [history.state, { ...sessionStorage }])]), /hunter2|used_memory|requirepass/);
  await page.goBack();
  await page.reload();
  assert.equal(await page.getByLabel("Paste what they print").inputValue(), "");
});

test("on a phone, in Korean, it fits and passes axe", async (t) => {
  const { page, shows } = await open(t, "index.html#/server?lang=ko", { viewport: { width: 360, height: 740 } });
  await page.locator("#my-server textarea").fill(recording("slow-commands.1"));
  await shows(".findings h4", /느린 명령/);
  await page.locator("#my-server summary").click();
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
  await page.evaluate(axe);
  assert.deepEqual(await page.evaluate(async () => (await window.axe.run()).violations.map(({ id }) => id)), []);
  await page.locator("#language").selectOption("en");
  await shows(".findings .lead", /One KEYS took 515 ms/);
});
