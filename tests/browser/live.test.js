// A page that follows `keyspace-lab live`, and scripts in the console.
import assert from "node:assert/strict";
import * as hooks from "node:test";
import { startLive } from "../node/live.js";
import { eventually, onStage, site } from "./harness.js";
import { downloaded } from "./playground.js";

const { test } = hooks;
const open = site(hooks);

test("a page opened late catches up, types into the run, and rewinds only its own view", async (t) => {
  const live = await startLive(t, ["--paused"]);
  await live.talk("SET early 1 EX 50");
  const tab = await open(t, live.page);
  await tab.counts(onStage("early"), 1);
  await live.talk("GET early");
  await tab.logs(/resp-\d+> GET early\s+"1"/);
  await tab.type("SET typed 2");
  await eventually(async () => assert.equal(await live.talk("GET typed"), "$1\r\n2\r\n"));
  await tab.logs(/SET typed 2\s+OK/);

  await tab.page.getByRole("slider", { name: "Go to an earlier moment" }).fill("0");
  await live.talk("SET meanwhile 3");
  await tab.counts(onStage(), 0);
  assert.equal(await live.talk("DBSIZE"), ":3\r\n");
  await tab.press("Back to live");
  await tab.counts(onStage(), 3);
});

test("a saved moment has stand-ins for what programs sent, and nothing is stored unasked", async (t) => {
  const live = await startLive(t, ["--paused"]);
  const tab = await open(t, live.page, { reducedMotion: "reduce" });
  await live.talk("SET session:ada swordfish EX 50");
  await tab.counts(onStage("session:ada"), 1);
  await tab.press("Share / embed");
  const script = String(await downloaded(tab, "Save the script"));
  assert.match(script, /SET session:\w{3} \w{9} EX 50/);
  assert.doesNotMatch(script, /swordfish|:ada/);
  await tab.page.keyboard.press("Escape");
  await tab.page.evaluate(() => document.dispatchEvent(new Event("visibilitychange")));
  await tab.press("Open…");
  assert.doesNotMatch(await tab.page.getByRole("dialog").innerText(), /session:|resp-/);
});

test("a page says when the run has gone, and starts afresh with a new one", async (t) => {
  const live = await startLive(t);
  const tab = await open(t, live.page, { reducedMotion: "reduce" });
  await live.talk("SET old 1");
  await tab.counts(onStage("old"), 1);
  live.server.kill();
  await tab.shows("#notices", /does not answer/);
  await (await startLive(t, ["--port", String(live.port)])).talk("SET new 1");
  await tab.counts(onStage("new"), 1);
  await tab.counts(onStage("old"), 0);
});

test("a watcher who types is told so, and another origin's page gets nothing", async (t) => {
  const live = await startLive(t, ["--paused"]);
  const tab = await open(t, live.page, { extraHTTPHeaders: { "x-forwarded-for": "192.0.2.1" } });
  await tab.shows(".stage-bar", /you are watching/);
  await tab.type("SET k v");
  await tab.shows("#notices", /Only a page on the machine/);

  const { page } = await open(t, "index.html#/live");
  await eventually(async () => assert.match(await page.locator("#notices").innerText(), /no live run at this address/));
  const tries = await page.evaluate(({ port, redisPort }) => {
    const [http, redis] = [port, redisPort].map((number) => `http://127.0.0.1:${number}`);
    const blind = (url, body) => fetch(url, { method: "POST", mode: "no-cors", body });
    return Promise.allSettled([fetch(`${http}/live/lines`), blind(`${http}/live/type`, '["SET k v"]'), blind(redis, "\r\nSET k v\r\n")]).then(([read]) => read.status);
  }, { port: live.port, redisPort: live.redisPort });
  assert.deepEqual([tries, await live.talk("DBSIZE")], ["rejected", ":0\r\n"]);
});

test("the console takes a script over several lines, and the figure plays its calls", async (t) => {
  const tab = await open(t, "index.html#/playground", { reducedMotion: "reduce" });
  await tab.type('EVAL "', "  redis.call('SET', KEYS[1], 1) -- first");
  await tab.shows(".unfinished", /EVAL "\n {2}redis\.call/);
  await tab.type(`  return redis.call('EXPIRE', KEYS[1], 9)" 1 n`);
  await tab.says(/Call 1 of 2/);
  await tab.says(/2 commands ran at one instant/);
  await tab.input.press("ArrowUp");
  assert.match(await tab.input.inputValue(), /^EVAL "\\n {2}redis.*first\\n/);
  await tab.type("EVAL 'oops");
  await tab.input.press("Escape");
  await tab.counts(".unfinished", 0);
});
