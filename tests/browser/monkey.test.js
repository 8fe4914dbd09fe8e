// Random controls and random lines, for thousands of steps. MONKEY_SEED picks other ones.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import * as hooks from "node:test";
import { Lab } from "../node/lab.js";
import { site } from "./harness.js";
import { downloaded, replies, watchWork } from "./playground.js";

const { test } = hooks;
const open = site(hooks);
const SEED = Number(process.env.MONKEY_SEED ?? 1);
// Wasm memory is a high-water mark, which new work may raise without a leak. So the second half repeats the first.
const ROUNDS = [0, 1, 0, 1];
const STEPS = 500;
const LINES = `SET K V|SET K V EX N|SET K V KEEPTTL|GET K|GET K|MGET K K|DEL K|UNLINK K|INCR K|EXPIRE K N|PEXPIRE K N|PERSIST K|TTL K|RENAME K K
HSET K V V|SADD K V|RPUSH K V V|ZADD K N V|N GET K|OBJECT FREQ K|SCAN 0|KEYS K|DBSIZE|SELECT 1|SELECT 0|MULTI|EXEC|EXEC|WATCH K|FLUSHDB|HELP|CLEAR
PSUBSCRIBE *|PUNSUBSCRIBE|CONFIG SET notify-keyspace-events KEA|CONFIG SET maxmemory-policy allkeys-lfu|CONFIG SET maxmemory-policy volatile-ttl
CONFIG SET maxmemory 0|CONFIG SET appendonly yes|BGSAVE|REPLICAOF NO ONE|LAB FILL N TTL Ns|LAB FILL N|LAB FIT N|LAB ADVANCE Nms|LAB ADVANCE 1s
LAB TRAFFIC V RATE N OP cache-aside TTL 1s OVER 2s|LAB WHY K|LAB CLIENT V|LAB EXPIRY classic|LAB RESTART|LAB RESTART CRASH|LAB REPLICA r LAG Nms
LAB NODE r|LAB NODE master|LAB CLUSTER 2|LAB V|V V V|SET "K`.split(/[|\n]/);

/** Runs in the page. The clock moves only by lines and short skips, and each step runs to its end, so a seed always makes the same run. */
async function romp({ seed, steps, lines }) {
  const below = (limit) => Math.floor(((seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647) * limit);
  const pick = (choices) => choices[below(choices.length)];
  const words = { K: () => pick(["a", "b", "key:1", "otp:7", "키", '"<b> x"']), V: () => pick(["1", "x", "-1", '""', "1e99", "\\"]), N: () => 1 + below(60) };
  const set = (field, value) => ((field.value = value), ["input", "change"].forEach((type) => field.dispatchEvent(new Event(type, { bubbles: true }))));
  const input = document.querySelector(".console input");
  const within = (place) => [...document.querySelectorAll(`.playground ${place} :is(button:not([aria-disabled], .play), select, input, textarea, summary)`)];
  const nameOf = (control) => (control.ariaLabel ?? control.labels?.[0]?.firstChild.textContent ?? control.textContent).replace(/[\d.,]+/g, "").trim();
  const isLong = (control) => control.matches("button") && /day|min\b|100,000/.test(control.textContent);
  const startsOver = (control) => /^(Reset|Start empty|Load the example)$/.test(control.textContent);
  const figure = () => document.querySelector(".figure").dataset.figure;
  const pressed = [];
  // Layout and painting would take two thirds of the time. Every element is still made.
  document.querySelector("main").style.display = "none";
  await window.atRest();
  for (let step = 0; step < steps; step++) {
    let place = pick([...Array(8).fill("console"), ...Array(8).fill(".figure"), ".transport", ".transport", ".stage-bar", ".stage-bar"]);
    // These two run again after every change, which takes a while.
    if (["compare", "race"].includes(figure()) && below(3) === 0) place = ".tabs";
    if (place === "console") {
      set(input, pick(lines).replace(/\b[KV]\b|\bN(?=m?s?\b)/g, (letter) => words[letter]()));
      input.form.requestSubmit();
    } else {
      const control = pick(within(place).filter((control) => !isLong(control) && (!startsOver(control) || below(4) === 0)));
      if (!control.matches("[data-key]")) pressed.push(`${place === ".figure" ? figure() : "page"}: ${nameOf(control)}`);
      if (control.matches("select")) set(control, pick(control.options).value);
      else if (control.matches("[type=range]")) set(control, below(Number(control.max) + 1));
      else if (control.matches("textarea, [type=text], [type=number]")) set(control, pick(Object.values(words))());
      else control.click();
    }
    await window.atRest();
  }
  document.querySelector("main").style.display = "";
  return pressed;
}

test(`random presses and lines neither crash nor leak, and their script replays (seed ${SEED})`, async (t) => {
  const tab = await open(t, "index.html#/playground", { reducedMotion: "reduce", prepare: watchWork });
  const { page } = tab;
  const devTools = await page.context().newCDPSession(page);
  const [sizes, pressed, story] = [[], new Set(), createHash("sha1")];
  for (const round of ROUNDS) {
    await tab.press("Start empty");
    const names = await page.evaluate(romp, { seed: SEED * 1000 + round + 7, steps: STEPS, lines: LINES });
    names.forEach((name) => pressed.add(name));

    await tab.type("LAB CLIENT judge");
    await tab.press("Share / embed");
    const lab = new Lab();
    const script = String(await downloaded(tab, "Save the script"));
    story.update(names + script);
    lab.load(script);
    await page.keyboard.press("Escape");
    for (const line of ["TIME", "DBSIZE", "RANDOMKEY", "INFO keyspace", "INFO stats", "LAB STATS"]) await replies(tab, line, lab.exec(line));
    lab.free();

    await tab.press("Start empty");
    await tab.show("Dicts");
    await devTools.send("HeapProfiler.collectGarbage");
    const wasm = await page.evaluate(async () => (await (await import("./keyspace-lab.js")).default()).memory.buffer.byteLength);
    sizes.push({ wasm, heap: (await devTools.send("Runtime.getHeapUsage")).usedSize, ...(await devTools.send("Memory.getDOMCounters")) });
  }
  t.diagnostic(`run ${story.digest("hex").slice(0, 8)}: ${pressed.size} controls, ${JSON.stringify(sizes)}`);
  assert.ok(pressed.size >= 100, `only ${pressed.size} controls were pressed`);
  for (const kind of ["wasm", "heap", "nodes", "jsEventListeners"]) assert.ok(sizes.at(-1)[kind] <= 1.5 * sizes[1][kind], kind);
});
