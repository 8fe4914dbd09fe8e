// Random controls and random lines, for thousands of steps. MONKEY_SEED picks other ones, and MONKEY_ROUNDS more.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import * as hooks from "node:test";
import { Lab } from "../node/lab.js";
import { eventually, site } from "./harness.js";
import { enter, heldByWasm, romp } from "./monkey.js";
import { downloaded, replies, watchWork } from "./playground.js";

const { test } = hooks;
const open = site(hooks);
const SEED = Number(process.env.MONKEY_SEED ?? 1);
const ROUNDS = Number(process.env.MONKEY_ROUNDS ?? 4);
/** The actions that Undo keeps, and the lines that the console can recall. */
const REMEMBERED = 200;
const WASM_PAGE_BYTES = 65_536;
const STEPS = 500;
const LINES = `SET K V|SET K V EX N|SET K V KEEPTTL|GET K|GET K|MGET K K|DEL K|UNLINK K|INCR K|EXPIRE K N|PEXPIRE K N|PERSIST K|TTL K|RENAME K K
HSET K V V|SADD K V|RPUSH K V V|ZADD K N V|N GET K|OBJECT FREQ K|SCAN 0|KEYS K|DBSIZE|SELECT 1|SELECT 0|MULTI|EXEC|EXEC|WATCH K|FLUSHDB|HELP|CLEAR
PSUBSCRIBE *|PUNSUBSCRIBE|CONFIG SET notify-keyspace-events KEA|CONFIG SET maxmemory-policy allkeys-lfu|CONFIG SET maxmemory-policy volatile-ttl
CONFIG SET maxmemory 0|CONFIG SET appendonly yes|BGSAVE|REPLICAOF NO ONE|LAB FILL N TTL Ns|LAB FILL N|LAB FIT N|LAB ADVANCE Nms|LAB ADVANCE 1s
LAB TRAFFIC V RATE N OP cache-aside TTL 1s OVER 2s|LAB WHY K|LAB CLIENT V|LAB EXPIRY classic|LAB RESTART|LAB RESTART CRASH|LAB REPLICA r LAG Nms
LAB NODE r|LAB NODE master|LAB CLUSTER 2|LAB VERSION valkey-9.1|LAB VERSION redis-8.8|HEXPIRE K N FIELDS 1 V|LAB V|V V V|SET "K`.split(/[|\n]/);

const nodesIn = ({ children = [] }) => children.reduce((sum, child) => sum + nodesIn(child), 1);

test(`random presses and lines neither crash nor leak, and their script replays (seed ${SEED})`, async (t) => {
  const { page, ...learner } = await open(t, "index.html#/playground", { reducedMotion: "reduce", prepare: watchWork });
  const tab = { page, ...learner, type: (...lines) => page.evaluate(enter, lines) };
  const devTools = await page.context().newCDPSession(page);
  const [sizes, pressed, story] = [[], new Set(), createHash("sha1")];
  // All filled values share one buffer, which stays as long as the longest so far.
  await learner.type("LAB FILL 1 SIZE 4194304");
  for (let round = 0; round < ROUNDS; round++) {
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

    // Undo and the console's history remember the round by design, until these push it out.
    await tab.show("Dicts");
    await page.locator("[part=more][aria-expanded=true]").evaluateAll((buttons) => buttons.forEach((button) => button.click()));
    await tab.press("Start empty");
    await page.getByRole("combobox", { name: "Version" }).selectOption("Redis 7.2");
    await tab.press("Start empty");
    await tab.type(...Array.from({ length: REMEMBERED }, (_, line) => `ECHO ${line}`));
    await tab.press("Start empty");
    // A save that is under way has listeners of its own, so this starts the last one and waits for it.
    await page.evaluate(() => document.dispatchEvent(new Event("visibilitychange")));
    await eventually(async () => assert.doesNotMatch(await page.evaluate(() => Object.keys(localStorage).join()), /\.run\./));
    await devTools.send("HeapProfiler.collectGarbage");
    const [{ blanks, ...held }, dom] = [await page.evaluate(heldByWasm), await devTools.send("Memory.getDOMCounters")];
    // The browser's own count of nodes takes in the insides of its controls, which it makes when it likes.
    const { detachedNodes } = await devTools.send("DOM.getDetachedDomNodes");
    const trees = [(await devTools.send("DOM.getDocument", { depth: -1 })).root, ...detachedNodes.map(({ treeNode }) => treeNode)];
    sizes.push({ ...held, ...dom, nodes: trees.reduce((sum, tree) => sum + nodesIn(tree), 0) - blanks });
  }
  t.diagnostic(`run ${story.digest("hex").slice(0, 8)}: ${pressed.size} controls, ${JSON.stringify(sizes)}`);
  assert.ok(pressed.size >= 100, `only ${pressed.size} controls were pressed`);
  assert.deepEqual(["Play", "+ day", "Stop"].filter((name) => !pressed.has(`page: ${name}`)), []);
  const [{ bytes: before, ...counts }, ...later] = sizes;
  for (const { bytes, ...laterCounts } of later) {
    assert.deepEqual(laterCounts, counts);
    // Gaps between blocks, and tables that keep their largest size, move this a little. Memory grows by whole pages.
    assert.ok(bytes - before < WASM_PAGE_BYTES, `${bytes - before} more bytes are in use`);
  }
});
