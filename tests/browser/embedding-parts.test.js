// The embeds' wasm and texts come in parts. Each figure must work with its own alone, and within the limit.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, before, test } from "node:test";
import { gzipSync } from "node:zlib";
import { dist, eventually } from "./harness.js";
import { blog } from "./host.js";

const post = blog({ before, after });
const FIGURES = "dicts sampling eviction morris lifetime flow timeline memory events why compare race topology fields console".split(" ");
const KEY_OF_A_TEXT = new RegExp(`\\b(${FIGURES.join("|")})\\.[a-z_]+`);

for (const name of [...FIGURES, "dicts console"]) {
  test(`${name} plays on its own parts, which weigh at most 600 KB, and More fetches the rest`, async (t) => {
    const { figure, requests } = await post(t, `<keyspace-lab figure="${name}" lang="ko"></keyspace-lab>`, { reducedMotion: "reduce" });
    const one = await figure().ready();
    const hasAllItsWords = async () => assert.doesNotMatch(await one.element.locator(".lab").innerText(), KEY_OF_A_TEXT);
    await one.counts(".figure[aria-busy], progress", 0);
    for (let press = 0; press < 2; press++) {
      await one.element.locator("[part=action]").click();
      await one.counts("progress", 0);
      await hasAllItsWords();
      await one.finish();
      await hasAllItsWords();
    }
    const fetched = requests.filter((url) => url.startsWith(post.shared.server.url));
    const total = fetched.reduce((sum, url) => sum + gzipSync(readFileSync(url.replace(post.shared.server.url, `${dist}/`)), { level: 9 }).length, 0);
    assert.ok(total <= 600_000, `a reader downloads ${total} bytes`);

    for (const button of await one.element.locator(".aside button").all()) await button.dispatchEvent("click", {}, { timeout: 1000 }).catch(() => {});
    await one.more();
    await one.element.locator(".more:not([hidden])").waitFor({ state: "attached" });
    await hasAllItsWords();
    assert.equal(await one.element.getAttribute("failed"), null);
  });
}

test("a line for a collection waits for its part, and the lines after it wait their turn", async (t) => {
  let release;
  const held = new Promise((resolve) => (release = resolve));
  const prepare = (page) => page.route("**/hashes.wasm", (route) => held.then(() => route.continue()));
  const one = await (await post(t, '<keyspace-lab figure="dicts console"><pre></pre></keyspace-lab>', { prepare })).figure().ready();
  await one.type("HSET h a 1", "EXISTS h");
  release();
  await one.logs(/HSET h a 1\s+\(integer\) 1\s+redis> EXISTS h\s+\(integer\) 1/);
});

test("a set-up can use collections, and a part that fails to come can be asked for again", async (t) => {
  const { page, figure } = await post(t, '<keyspace-lab figure="dicts console"><pre>LAB FILL 3 INTO s\nSCARD s</pre></keyspace-lab>');
  const one = await figure().ready();
  await one.logs(/SCARD s\s+\(integer\) 3/);
  await page.route("**/more.wasm", (route) => route.abort(), { times: 1 });
  await one.element.locator("[part=more]").click();
  await eventually(async () => assert.match(await one.notice.innerText(), /could not be fetched/));
  await one.more();
  await one.element.locator(".more:not([hidden])").waitFor({ state: "attached" });
  assert.ok(await one.notice.isHidden());
});

test("the interpreter is fetched only when a line needs it", async (t) => {
  const { figure, requests } = await post(t, '<keyspace-lab figure="dicts console"></keyspace-lab>');
  const one = await figure().ready();
  const fetched = () => requests.filter((url) => /\/lua\.(data\.)?wasm$/.test(url)).length;
  await one.type("SET k 41", "LAB WHY k");
  await one.logs(/alive - k exists/);
  assert.equal(fetched(), 0);
  await one.type(`EVAL "return cjson.encode({redis.call('IN' .. 'CR', 'k'), redis.call('R' .. 'PUSH', 'l', 'x')})" 0`);
  await one.logs(/"\[42,1\]"/);
  assert.equal(fetched(), 2);
});
