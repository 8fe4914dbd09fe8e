// Typing into the console, and what each figure then draws.
import assert from "node:assert/strict";
import * as hooks from "node:test";
import { eventually, site } from "./harness.js";

const { test } = hooks;
const open = site(hooks);
const key = (table, name, rest = "") => `[data-table=${table}] [data-key="${name}"]${rest}`;
const numberIn = async (locator) => Number((await locator.innerText()).replace(/\D/g, ""));

test("the first visit has a dead key, one sentence and one thing to press", async (t) => {
  const { page, says, counts, press } = await open(t, "index.html");
  await says(/^otp:7 is dead, but nobody has looked/);
  await counts("main button.primary", 1);
  assert.equal(await page.getByRole("switch", { name: /DEBUG SET-ACTIVE-EXPIRE/ }).isChecked(), false);
  await press("GET otp:7");
  await says(/GET looked at otp:7, dead for 3 s, and deleted it from both tables/);
});

test("a key dies, stays in both tables, and goes when a GET finds it", async (t) => {
  const { type, press, counts, says, logs } = await open(t);
  await type("DEBUG SET-ACTIVE-EXPIRE 0", "SET keep v", "SET k v EX 2");
  await counts(key("main", "keep", " .permanent"), 1);
  await counts(key("expires", "keep"), 0);
  await counts(key("expires", "k", " .alive.left-12"), 1);
  await press("+1 s");
  await counts(key("expires", "k", " .alive.left-6"), 1);
  await type("LAB ADVANCE 3s");
  for (const table of ["main", "expires"]) await counts(key(table, "k", "[aria-pressed=true] .dead"), 1);
  await says(/k is dead/);
  await type("DBSIZE", "GET k");
  await logs(/\(integer\) 2.*1 of these is dead[^]*\(nil\).*k died 2 s ago; this GET deleted it/);
  await counts('[data-key="k"]', 0);
  await counts(key("main", "keep"), 1);
});

test("the switch lets the cycle delete a dead key", async (t) => {
  const { page, says, counts, press, logs } = await open(t, "index.html");
  await page.getByRole("switch").click();
  await logs(/DEBUG SET-ACTIVE-EXPIRE 1/);
  await press("Step");
  await says(/active cycle came across otp:7/);
  await counts('[data-key="otp:7"]', 0);
});

test("a rehash shows both arrays, until a tick finishes it", async (t) => {
  const { type, counts, says, press } = await open(t);
  await type("MSET a 1 b 2 c 3 d 4", "SET e 5");
  await counts("[data-table=main] .chains", 2);
  await counts("[data-table=main] .bucket", 4 + 8);
  await says(/moving to a bigger array/);
  await press("+1 s");
  await counts("[data-table=main] .bucket", 8);
});

test("selecting a key shows its value, encoding, bytes, deadline and bits, and touches nothing", async (t) => {
  const { page, type, shows, counts, logs } = await open(t);
  await type("SET k hello EX 90", "SET other v", "LAB ADVANCE 5s");
  await page.locator(key("expires", "k")).click();
  await shows(".inspector", /"hello"[^]*string · embstr · 64 bytes[^]*08:01:30\.000 UTC, in 85 s/);
  await counts(".inspector .digits span", 24);
  assert.equal(parseInt(await page.locator(".inspector .digits").textContent(), 2), 1_800_000_000 % 2 ** 24);
  await type("OBJECT IDLETIME k", "MEMORY USAGE k");
  await logs(/\(integer\) 5[^]*\(integer\) 64/);
});

test("a key that holds a shared integer is not given an age", async (t) => {
  const { page, type, shows, counts } = await open(t);
  await type("SET otp 4821 EX 90");
  await page.locator(key("expires", "otp")).click();
  await shows(".inspector", /"4821"[^]*share one copy/);
  await counts(".inspector .bits", 0);
});

test("tables change detail with their size", async (t) => {
  const { type, counts } = await open(t);
  await type("LAB FILL 10");
  await counts("[data-table=main] .chip", 10);
  await type("LAB FILL 500");
  await counts("[data-table=main] .grid .glyph", 500);
  await type("LAB FILL 100000", "LAB ADVANCE 10s");
  await counts("[data-table=main] .map .cell", 512);
});

test("a round that finds many dead keys repeats, and stepping through it changes nothing", async (t) => {
  const { page, type, show, says, press, logs } = await open(t);
  await show("Sampling");
  await type("LAB FILL 70 PREFIX cart: TTL 1h", "LAB FILL 45 PREFIX otp: TTL 10s", "LAB ADVANCE 10.05s");
  await says(/^Round 1 looked at \d+ keys and \d+ were dead\. That is over 10%, so Redis goes again/);
  const [seen, dead] = (await page.locator(".sentence").innerText()).match(/\d+/g).slice(1).map(Number);
  assert.equal(await page.locator(".grid .visited .glyph").count(), seen);
  assert.equal(await page.locator(".grid .glyph.deleted").count(), dead);
  assert.equal(await page.locator(".grid .glyph.dead").count(), 45 - dead);
  assert.equal(await numberIn(page.locator(".truth b").first()), 45 - dead);
  assert.equal(await numberIn(page.locator(".truth b").last()), 115 - dead);

  const before = await page.getByRole("log").innerText();
  await press("Step");
  await says(/^Round 2 /);
  await press("Skip to the last");
  await says(/Redis stops until the next tick/);
  assert.equal(await page.getByRole("log").innerText(), before);
  const dbsize = await numberIn(page.locator(".truth b").last());
  await type("DBSIZE");
  await logs(new RegExp(`\\(integer\\) ${dbsize}`));
});

test("sampling opens on a cycle that repeats, and the classic rule draws at random", async (t) => {
  const { page, show, says, counts, press, logs } = await open(t, "index.html");
  await show("Sampling");
  await says(/goes again/);
  await page.getByLabel("Rule").selectOption({ label: "classic (5.0)" });
  await logs(/LAB EXPIRY classic/);
  await press("Let 45 more keys die");
  await says(/drew 20 keys at random.*5 \(25% of 20\)/);
  await counts(".cursor", 0);
});

test("after a jump in time, the busiest cycle is shown with the present counts beside it", async (t) => {
  const { page, type, show, says, shows } = await open(t);
  await show("Sampling");
  await type("LAB FILL 70 PREFIX cart: TTL 1h", "LAB FILL 45 PREFIX otp: TTL 10s", "LAB ADVANCE 1m");
  await says(/^Round 1 .*goes again/);
  await shows(".rounds", /Now 0 are dead, and DBSIZE says 70/);
  await page.getByRole("button", { name: "ran 50 s ago · show now" }).click();
  await says(/^The next cycle/);
});

test("the rounds of a long cycle that were not kept are counted", async (t) => {
  const { type, show, press, shows } = await open(t);
  await show("Sampling");
  await type("LAB FILL 1000 TTL 1ms", "LAB ADVANCE 100ms");
  await press("Skip to the last");
  await shows(".rounds", /Round 23[^]*⋮ \d+ more rounds\s+Round \d+/);
});

test("play holds an eventful cycle on screen while the clock runs on", async (t) => {
  const { page, type, show, says, press } = await open(t, undefined, { prepare: (page) => page.clock.install() });
  await show("Sampling");
  await type("LAB FILL 100 PREFIX cart: TTL 1h", "LAB FILL 100 PREFIX otp: TTL 50ms");
  await page.clock.pauseAt(Date.now() + 60_000);
  await press("Play");
  await page.clock.runFor(1000);
  await says(/^Round 1 .*goes again/);
  await page.clock.runFor(1000);
  await says(/^Round 2 /);
});

test("an eviction shows its sample, the pool, the victim and the exact choice", async (t) => {
  const { page, type, show, says, counts, shows, logs } = await open(t);
  await show("Eviction");
  await type("CONFIG SET maxmemory-policy allkeys-lru", "LAB FILL 60 OVER 60s", "LAB FIT 60", "SET extra value");
  await says(/the next command evicts/);
  await type("DBSIZE");
  await says(/DBSIZE had to wait.*evicted key:\d+/);
  const victim = await page.locator(".choice.victim code").innerText();
  await counts(".pool .slot", 16);
  await counts(".pool .slot:not(.empty)", 5);
  await counts(".lineup .sampled", 5);
  await shows(".slot.victim .name", new RegExp(`${victim}$`));
  // The keys were written a second apart, so a key's number gives its rank.
  await shows(".choice.victim", new RegExp(`true rank ${Number(victim.slice(4)) + 1} of 61`));
  await shows(".choice", victim === "key:0" ? /the same key/ : /Exact LRU would take\s+key:0/);
  await type(`EXISTS ${victim}`);
  await logs(/\(integer\) 0$/);
});

test("every policy evicts or refuses, and says which", async (t) => {
  const { page, show, says, press, counts } = await open(t, "index.html");
  await show("Eviction");
  await says(/evicted \w+:\d+/);
  const reasons = { lru: "the idlest key", lfu: "the least used key", ttl: "the nearest deadline", random: "picked at random" };
  for (const policy of ["volatile-lru", "volatile-lfu", "volatile-ttl", "volatile-random", "allkeys-lru", "allkeys-lfu", "allkeys-random"]) {
    await press("Reset");
    await page.getByLabel("maxmemory-policy").selectOption(policy);
    await press("Step");
    await says(new RegExp(`evicted ${policy.startsWith("volatile") ? "cart" : "\\w+"}:\\d+, ${reasons[policy.split("-")[1]]}`));
    await counts(".pool", policy.endsWith("random") ? 0 : 1);
  }
  await page.getByLabel("maxmemory-policy").selectOption("noeviction");
  await press("Write 20");
  await says(/noeviction lets no key go\. So SET was refused/);
});

test("one control sets a limit that fits so many keys, and a volatile policy can have nothing to take", async (t) => {
  const { page, type, show, says, logs, press } = await open(t);
  await show("Eviction");
  await type("CONFIG SET maxmemory-policy volatile-lru", "LAB FILL 50");
  await page.getByLabel("Keys that fit").fill("40");
  await page.keyboard.press("Enter");
  await logs(/LAB FIT 40/);
  await press("Write a key");
  await says(/only keys with a TTL and none is left\. So SET was refused/);
  await logs(/OOM command not allowed/);
});

test("the counter rises with reads and decays with time, stored beside computed", async (t) => {
  const { page, type, show, says, shows, press, logs } = await open(t);
  await show("LFU counter");
  await type("CONFIG SET maxmemory-policy allkeys-lfu", "SET k v");
  await says(/starts at 5/);
  await press("Read once");
  await says(/counter rises to 6/);
  await shows(".formula", /1 \/ \(\(6 − 5\) × 10 \+ 1\) = 9\.09%/);
  await press("× 100,000");
  await says(/^Read 100,001 rolled/);
  const stored = async () => parseInt(await page.locator(".counter .digits").textContent(), 2);
  const counter = await stored();
  assert.ok(counter > 120 && counter < 175, `${counter}`);
  await type("LAB ADVANCE 7m", "OBJECT FREQ k");
  await says(new RegExp(`still say ${counter}, but Redis computes ${counter - 7}`));
  await logs(new RegExp(`\\(integer\\) ${counter - 7}$`));
  assert.equal(await stored(), counter);

  await page.getByLabel("lfu-decay-time").fill("2");
  await page.keyboard.press("Enter");
  await says(new RegExp(`computes ${counter - 3}`));
  await page.getByLabel("lfu-log-factor").fill("0");
  await page.keyboard.press("Enter");
  await shows(".formula", /× 0 \+ 1\) = 100%/);
  await press("Step");
  await eventually(async () => assert.equal(await stored(), counter - 2));
});

test("keys and values are text, never markup", async (t) => {
  const { type, show, counts, shows } = await open(t);
  const name = "<img/src=x>[dead|{key}]";
  await type("CONFIG SET maxmemory-policy allkeys-lfu", `SET '${name}' '<u>v</u>' EX 5`);
  await shows(".inspector", /<u>v<\/u>/);
  await shows(".sentence", /<img\/src=x>\[dead\|\{key\}\] a deadline/);
  for (const figure of ["Sampling", "Eviction", "LFU counter", "Dicts"]) {
    await show(figure);
    await counts("main :is(img, u)", 0);
  }
});

test("every figure fits a phone, in words rather than text keys", async (t) => {
  const { page, show, says } = await open(t, "index.html", { viewport: { width: 360, height: 740 } });
  for (const figure of ["Dicts", "Sampling", "Eviction", "LFU counter"]) {
    await show(figure);
    await says(/\w+ \w+ \w+/);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360, figure);
    assert.doesNotMatch(await page.locator(".stage").innerText(), /[{}]|\b[a-z]+\.[a-z_]{4,}\b/, figure);
  }
});

test("nothing is said of the server until its set-up has run", async (t) => {
  const listen = () => {
    window.said = new Set();
    new MutationObserver(() => window.said.add(document.querySelector(".sentence")?.textContent ?? "")).observe(document, { subtree: true, childList: true, characterData: true });
  };
  const script = encodeURIComponent("LAB TRAFFIC web RATE 100000\nLAB ADVANCE 5s\nSET k v");
  const { page, says } = await open(t, `index.html#/playground?script=${script}`, { prepare: (page) => page.addInitScript(listen) });
  await says(/^SET wrote k/);
  assert.deepEqual((await page.evaluate("[...said]")).filter(Boolean).slice(0, -1), ["Setting the scene…"]);
});
