// One key on a master and its replica, through a crash, a cut link and a cluster.
import assert from "node:assert/strict";
import * as hooks from "node:test";
import { site } from "./harness.js";
import { linkTo, replies } from "./playground.js";

const { test } = hooks;
const open = site(hooks);

test("a replica hides a dead key until the DEL arrives, and a promotion loses what was in flight", async (t) => {
  const { page, more, press, says, show, counts } = await open(t, "index.html#/");
  await show("Servers");
  await press("Let otp:7 die");
  await says(/^master has deleted otp:7, but the DEL is still on its way/);
  await says(/^The DEL has arrived, 2 s late/);
  await more();
  await press("Cut the link");
  await says(/^replica has lost its link/);
  await press("Mend the link");
  await press("Write otp:7 with a TTL");
  await counts('.marks .command:has-text("SET otp:7")', 1);
  await press("Crash master");
  await counts(".server.down", 1);
  await press("Promote replica");
  await says(/^replica is a master now/);
  await counts(".cable", 0);
  await press("Undo");
  await says(/^master has crashed/);
  await press("Start master again");
  await says(/^A full sync from an empty master has wiped replica/);
  await page.setViewportSize({ width: 360, height: 740 });
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
});

test("a link replays a crash, and going back undoes it", async (t) => {
  const script = "LAB CONF appendonly yes\nSET kept 1 EX 100\nLAB ADVANCE 2s\nSET late 1\nLAB RESTART CRASH DOWN 30s";
  const tab = await open(t, `${linkTo(script)}&figure=topology`);
  await tab.says(/^master has replayed its AOF.*1 of the 2 keys/);
  await replies(tab, "TTL kept", "(integer) 68");
  await tab.type("SET risky 1");
  await tab.more();
  await tab.counts(".logged.at-risk", 1);
  await tab.press("Crash master");
  await tab.press("Start master again");
  await tab.counts('.marks .key.gone[data-key="risky"]', 1);
  await tab.press("Undo");
  await tab.press("Undo");
  await tab.counts('.marks .reply:has-text("1")', 1);
});

test("an AOF is safe only once it is in the config file and its child has finished", async (t) => {
  const { says, press } = await open(t, `${linkTo("SET a 1\nCONFIG SET appendonly yes")}&figure=topology`);
  await says(/not in the config file/);
  await press("Save the settings");
  await says(/a crash loses this AOF/);
  await press("Let the child finish");
  await says(/^Every write is safe in the AOF/);
});

test("the memory figure names a subscriber that has pushed the keys out", async (t) => {
  const script = `LAB FILL 100 SIZE 1000\nCONFIG SET maxmemory 1100kb maxmemory-policy allkeys-lru\nLAB SUBSCRIBER s PATTERN c RATE 0\n9000 PUBLISH c m`;
  const { says, type } = await open(t, `${linkTo(script)}&figure=memory`);
  await says(/^Redis evicted 100 keys, because unread replies took 2\d\d kB/);
  await type("LAB SUBSCRIBER s STOP");
  await says(/^Redis evicted 100 keys, because unread replies/);
});

test("a crash loses only the changes made since the RDB file", async (t) => {
  const { says, type } = await open(t, `${linkTo("SET a 1\nSAVE\nLAB RESTART\nGET a")}&figure=topology`);
  await says(/would lose nothing/);
  await type("SET b 1");
  await says(/lose 1 later change\./);
});

test("a hash tag leads to its key's slot and master", async (t) => {
  const { more, press, says, show, counts, type } = await open(t);
  await show("Servers");
  await more();
  await press("Try a cluster");
  await type("SET user:123 x");
  await says(/hashes to slot 12,893, which node3 serves/);
  await press("Use user:123 as a hash tag");
  await says(/^Only the tag user:123 is hashed, so \{user:123\}:cart shares slot 12,893, on node3/);
  await counts('.marks text:has-text("CRC16(user:123)")', 1);
});

test("the memory figure shows a child's copies, and the kill that they lead to", async (t) => {
  const script = `CONFIG SET rdb-key-save-delay 4000\nLAB CONTAINER 16mb\nLAB FILL 500 SIZE 8000\nLAB TRAFFIC app RATE 400 KEYS 500 SIZE 8000 OP set`;
  const { press, says, logs, type } = await open(t, `${linkTo(script)}&figure=memory`);
  await logs(/LAB TRAFFIC/);
  await press("BGSAVE");
  await type("LAB ADVANCE 200ms");
  await says(/^While the child saves, writes have forced .* of pages to be copied/);
  await type("LAB ADVANCE 2s");
  await says(/^master was killed when its RSS reached 16 MB/);
});
