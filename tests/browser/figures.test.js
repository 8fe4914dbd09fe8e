// Typing into the console, and what each figure then draws.
import assert from "node:assert/strict";
import * as hooks from "node:test";
import { eventually, onStage, site, withClock } from "./harness.js";

const { test } = hooks;
const openMoving = site(hooks);
/** With reduced motion, a beat is drawn at once and waits for the test. scenes.test.js lets them move. */
const open = (t, address, options) => openMoving(t, address, { reducedMotion: "reduce", ...options });
const key = (table, name, rest = "") => `[data-table=${table}] [data-key="${name}"]${rest}`;
const numbersIn = (text) => text.match(/\d+/g).map(Number);
const labels = async (page) => (await page.locator("[part=stage] text").allTextContents()).join(" | ");
const stageHas = (page, pattern) => eventually(async () => assert.match(await labels(page), pattern));

test("the first visit has one sentence and one thing to press, which finds a dead key", async (t) => {
  const { page, says, counts, press, more } = await open(t, "index.html#/");
  await says(/^A key with .* is in two tables/);
  await counts("main button.primary", 1);
  await press("Wait 7 s, then GET otp:7");
  await says(/^7 s pass, and otp:7 is dead/);
  await counts(onStage("otp:7") + " .hatch", 1);
  await says(/It passed 3 s ago, so the key is dead/);
  await says(/deletes both entries\. GET answers as if it had never existed/);
  await counts(onStage("otp:7"), 0);
  await more();
  assert.equal(await page.getByRole("switch", { name: /DEBUG SET-ACTIVE-EXPIRE/ }).isChecked(), false);
});

test("a key dies, stays in both tables, and goes when a GET finds it", async (t) => {
  const { type, press, counts, says, logs, more } = await open(t);
  await type("DEBUG SET-ACTIVE-EXPIRE 0", "SET keep v", "SET k v EX 2");
  await more();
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
  const { page, says, counts, press, logs, type, more } = await open(t, "index.html#/");
  await type("LAB ADVANCE 7s");
  await more();
  await page.getByRole("switch").click();
  await logs(/DEBUG SET-ACTIVE-EXPIRE 1/);
  await press("Run the next timer tick");
  await says(/the active cycle, found otp:7 dead/);
  await counts('[data-key="otp:7"]', 0);
});

test("a rehash shows both arrays, until a tick finishes it", async (t) => {
  const { type, counts, says, press, more } = await open(t);
  await type("MSET a 1 b 2 c 3 d 4", "SET e 5");
  await says(/main dict was full, so Redis made a bigger array/);
  await more();
  await counts("[data-table=main] .chains", 2);
  await counts("[data-table=main] .bucket", 4 + 8);
  await press("+1 s");
  await counts("[data-table=main] .bucket", 8);
});

test("selecting a key shows its value, encoding, bytes, deadline and bits, and touches nothing", async (t) => {
  const { page, type, shows, counts, logs, more } = await open(t);
  await type("SET k hello EX 90", "SET other v", "LAB ADVANCE 5s");
  await more();
  await page.locator(onStage("k")).click();
  await shows(".inspector", /"hello"[^]*string · embstr · 64 bytes[^]*08:01:30\.000 UTC, in 85 s/);
  await counts(".inspector .digits span", 24);
  assert.equal(parseInt(await page.locator(".inspector .digits").textContent(), 2), 1_800_000_000 % 2 ** 24);
  await type("OBJECT IDLETIME k", "MEMORY USAGE k");
  await logs(/\(integer\) 5[^]*\(integer\) 64/);
});

test("a key that holds a shared integer is not given an age", async (t) => {
  const { page, type, shows, counts, more } = await open(t);
  await type("SET otp 4821 EX 90", "SET other v");
  await more();
  await page.locator(key("expires", "otp")).click();
  await shows(".inspector", /"4821"[^]*share one copy/);
  await counts(".inspector .bits", 0);
});

test("tables change detail with their size", async (t) => {
  const { type, counts, more } = await open(t);
  await type("LAB FILL 10");
  await more();
  await counts("[data-table=main] .chip", 10);
  await type("LAB FILL 500");
  await counts("[data-table=main] .grid .glyph", 500);
  await type("LAB FILL 100000", "LAB ADVANCE 10s");
  await counts("[data-table=main] .map .cell", 512);
});

test("a round that finds many dead keys repeats, and stepping through it changes nothing", async (t) => {
  const { page, type, show, says, press, counts, shows, more, logs } = await open(t);
  await show("Sampling");
  await type("LAB FILL 70 PREFIX cart: TTL 1h", "LAB FILL 45 PREFIX otp: TTL 10s", "LAB ADVANCE 10.05s");
  await press("Show the truth");
  const [dead, seen] = numbersIn(await says(/^\d+ of \d+ are dead\. That is over 10%, so there are probably more\. Redis will go again/));
  await counts("[part=stage] .sampled", seen);
  await counts("[part=stage] .sampled .hatch", dead);
  await stageHas(page, /115 keys \| 45 dead/);

  const script = () => page.locator(".exchange :is(.line, .reply)").allInnerTexts();
  const before = await script();
  await says(/^Redis deletes the dead keys/);
  await stageHas(page, new RegExp(`${115 - dead} keys \\| ${45 - dead} dead`));
  await says(/^In round 2, /);
  await says(/ stops\b/);
  const [deleted] = numbersIn(await says(/^This cycle deleted/));
  assert.deepEqual(await script(), before);
  await more();
  await shows(".truth", new RegExp(`^${45 - deleted} keys? (is|are) dead, and DBSIZE says ${115 - deleted}`));
  await type("DBSIZE");
  await logs(new RegExp(`\\(integer\\) ${115 - deleted}`));
});

test("sampling opens just before a cycle that repeats, and the classic rule draws at random", async (t) => {
  const { page, show, says, counts, press, logs, more } = await open(t, "index.html#/");
  await show("Sampling");
  await counts("[part=stage] .cursor", 1);
  await press("Run one cycle");
  await says(/go again/);
  await more();
  await page.getByLabel("Rule").selectOption({ label: "classic (5.0)" });
  await says(/^Under the classic rule, it draws 20 keys at random/);
  await logs(/LAB EXPIRY classic/);
  await page.locator(".more").getByRole("button", { name: "Let 20 more keys die" }).click();
  await says(/of 20 (is|are) dead\. That is (not )?more than 5/);
  await counts(".cursor", 0);
});

test("after a jump in time, the busiest cycle is told, and then the present", async (t) => {
  const { page, type, show, says } = await open(t);
  await show("Sampling");
  await type("LAB FILL 70 PREFIX cart: TTL 1h", "LAB FILL 45 PREFIX otp: TTL 10s", "LAB ADVANCE 1m");
  await says(/go again/);
  await stageHas(page, /115 keys/);
  await says(/^That was 50 s ago\..* Now no key is dead/);
  await stageHas(page, /70 keys/);
});

test("the rounds of a long cycle that were not kept are counted", async (t) => {
  const { page, type, show, says, press } = await open(t);
  await show("Sampling");
  await type("LAB FILL 1000 TTL 1ms", "LAB ADVANCE 100ms");
  await says(/^In round 23, /);
  await press("Next step");
  const [round] = numbersIn(await says(/^In round (?!23)\d+, .* stops\b/));
  assert.ok(round > 40, `1,000 keys cannot go in ${round} rounds of about 20`);
  await stageHas(page, new RegExp(`the sample of round ${round}`));
  await says(/^This cycle deleted 1,000 keys|^This cycle deleted \d+ keys.*did not find/);
});

test("play slows down for the first cycle that deletes, says so, and then runs on", async (t) => {
  const { page, type, show, shows, counts, press, finish } = await openMoving(t, undefined, { prepare: withClock });
  const time = () => page.locator(".clock .time").innerText();
  await show("Sampling");
  await type("LAB FILL 100 PREFIX cart: TTL 1h", "LAB FILL 100 PREFIX otp: TTL 50ms");
  await press("Play");
  await shows(".slowed", /time is slowed/);
  const slowedAt = await time();
  await eventually(async () => (await page.clock.fastForward(1000), assert.match(await page.locator(".sentence").innerText(), /go again/)));
  assert.equal(await time(), slowedAt);
  await finish();
  await shows(".sentence", /^A cycle runs 10 times a second/);
  await counts(".slowed", 0);
  await eventually(async () => assert.notEqual(await time(), slowedAt));
});

test("an eviction shows its sample, the pool, the victim and the exact choice", async (t) => {
  const { page, type, show, says, counts, shows, logs, more } = await open(t);
  await show("Eviction");
  await type("CONFIG SET maxmemory-policy allkeys-lru", "LAB FILL 60 OVER 60s", "LAB FIT 60", "SET extra value");
  await says(/^Memory is over its limit/);
  await type("DBSIZE");
  await says(/^DBSIZE arrives, but memory is over its limit/);
  await says(/samples just 5/);
  await counts("[part=stage] .tile.sampled", 5);
  await says(/join the pool/);
  await counts("[part=stage] .bucket", 16);
  await counts("[part=stage] .pooled", 5);
  const caption = await says(/^key:\d+ is evicted/);
  const [victim] = caption.split(" ");
  await stageHas(page, new RegExp(`${victim} evicted`));
  assert.match(caption, victim === "key:0" ? /No key had been idle for longer/ : /dashed edge had been idle longer/);
  if (victim !== "key:0") await counts(`${onStage("key:0")}.exact`, 1);
  await more();
  // The keys were written a second apart, so a key's number gives its rank.
  await shows(".victims", new RegExp(`^${victim} was evicted.*true rank ${Number(victim.slice(4)) + 1} of 61`));
  await type(`EXISTS ${victim}`);
  await logs(/\(integer\) 0$/);
});

test("every policy evicts or refuses, and says which", async (t) => {
  const { page, show, says, press, counts, more } = await open(t, "index.html#/");
  await show("Eviction");
  await press("Write a key");
  await says(/^\w+:\d+ is evicted/);
  await more();
  const reasons = { lru: "The idlest key", lfu: "The least used key", ttl: "The nearest deadline", random: "draws one key at random" };
  const writeUnder = async (policy) => {
    await press("Reset");
    await page.getByLabel("maxmemory-policy").selectOption(policy);
    await press("Write 20");
  };
  for (const policy of ["volatile-lru", "volatile-lfu", "volatile-ttl", "volatile-random", "allkeys-lru", "allkeys-lfu", "allkeys-random"]) {
    await writeUnder(policy);
    if (policy.startsWith("volatile")) await says(new RegExp(`^${policy} may evict only the \\d+ keys with a TTL`));
    await says(new RegExp(reasons[policy.split("-")[1]]));
    await says(new RegExp(`^${policy.startsWith("volatile") ? "item:" : ""}\\S+ is evicted, ${policy.endsWith("random") ? "however useful" : "because it is the best in the pool"}`));
    await counts("[part=stage] .bucket", policy.endsWith("random") ? 0 : 16);
  }
  await writeUnder("noeviction");
  await says(/policy is noeviction, so no key may go/);
  await says(/SET is refused with an OOM error/);
});

test("one control sets a limit that fits so many keys, and a volatile policy can have nothing to take", async (t) => {
  const { page, type, show, says, logs, more } = await open(t);
  await show("Eviction");
  await type("CONFIG SET maxmemory-policy volatile-lru", "LAB FILL 50");
  await more();
  await page.getByLabel("Keys that fit").fill("40");
  await page.keyboard.press("Enter");
  await logs(/LAB FIT 40/);
  await page.locator(".more").getByRole("button", { name: "Write a key" }).click();
  await says(/only keys with a TTL, and there are none/);
  await says(/SET is refused/);
  await logs(/OOM command not allowed/);
});

test("the counter rises with reads and decays with time, stored beside computed", async (t) => {
  const { page, type, show, says, press, logs, more } = await open(t);
  await show("LFU counter");
  await type("CONFIG SET maxmemory-policy allkeys-lfu", "SET k v");
  await says(/starts at 5/);
  await press("Read once");
  await says(/counter climbs to 6/);
  await says(/slice shrinks to 1 in 11/);
  await stageHas(page, /chance of \+1: 1 in 11/);
  await more();
  await press("× 100,000");
  await says(/^Those 100,000 uses took the counter from 6/);
  const stored = async () => parseInt(await page.locator(".counter .digits").textContent(), 2);
  const counter = await stored();
  assert.ok(counter > 120 && counter < 175, `${counter}`);
  await type("LAB ADVANCE 7m", "OBJECT FREQ k");
  await says(new RegExp(`answers ${counter - 7}.*still stores ${counter}`));
  await logs(new RegExp(`\\(integer\\) ${counter - 7}$`));
  assert.equal(await stored(), counter);

  await page.getByLabel("lfu-decay-time").fill("2");
  await page.keyboard.press("Enter");
  await says(new RegExp(`decayed to ${counter - 3}`));
  await page.getByLabel("lfu-log-factor").fill("0");
  await page.keyboard.press("Enter");
  await stageHas(page, /chance of \+1: certain \| the log factor is 0/);
  await press("Read once");
  await eventually(async () => assert.equal(await stored(), counter - 2));
});

test("keys and values are text, never markup", async (t) => {
  const { type, show, counts, shows, says, more } = await open(t);
  const name = "<img/src=x>[dead|{key}]";
  await type("CONFIG SET maxmemory-policy allkeys-lfu", `SET '${name}' '<u>v</u>' EX 5`);
  await says(/<img\/src=x>\[dead\|\{key\}\] a deadline/);
  await more();
  await shows(".inspector", /<u>v<\/u>/);
  for (const figure of ["Sampling", "Eviction", "LFU counter", "Dicts"]) {
    await show(figure);
    await more();
    await counts("main :is(img, u)", 0);
  }
});

test("every figure fits a phone, in words rather than text keys", async (t) => {
  const { page, show, says, more } = await open(t, "index.html#/", { viewport: { width: 360, height: 740 } });
  for (const figure of ["Dicts", "Sampling", "Eviction", "LFU counter"]) {
    await show(figure);
    await says(/\w+ \w+ \w+/);
    await more();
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
  const { page, shows } = await open(t, `index.html#/playground?script=${script}`, { prepare: (page) => page.addInitScript(listen) });
  await shows(".sentence", /^SET wrote k/);
  assert.deepEqual((await page.evaluate("[...said]")).filter(Boolean).slice(0, -1), ["Setting the scene…"]);
});
