// Choosing a server: the header's menu, the console's offers, and a figure that is embedded on a newer one.
import assert from "node:assert/strict";
import * as hooks from "node:test";
import { eventually, site } from "./harness.js";

const { test } = hooks;
const open = site(hooks);

test("the header plays the run again on another server, which a reload keeps and Undo takes back", async (t) => {
  const { page, type, press, logs } = await open(t, "index.html#/playground", { reducedMotion: "reduce" });
  const picker = page.getByRole("combobox", { name: "Version" });
  const shows = (title) => eventually(async () => assert.equal(await picker.inputValue(), title));
  await type("SET k v EX 100", "MEMORY USAGE k");
  await logs(/MEMORY USAGE k\s+\(integer\) 56/);
  await picker.selectOption("Valkey 9.1");
  await logs(/MEMORY USAGE k\s+\(integer\) 32/);
  assert.match(await page.getByRole("region", { name: "Inside Valkey" }).innerText(), /expireIfNeededWithDictIndex/);
  await press("Undo");
  await shows("Redis 7.2");
  await picker.selectOption("Redis 8.8");
  await logs(/MEMORY USAGE k\s+\(integer\) 40/);
  await page.reload();
  await shows("Redis 8.8");
  await logs(/MEMORY USAGE k\s+\(integer\) 40/);
});

test("a command that the server lacks is offered a server that has it", async (t) => {
  const { page, type, press, logs } = await open(t, "index.html#/playground", { reducedMotion: "reduce" });
  await type("HSET h f v", "HEXPIRE h 10 FIELDS 1 f");
  await press("Switch to Valkey 9.1 and run it again");
  await logs(/LAB VERSION valkey-9.1[^]*HEXPIRE h 10 FIELDS 1 f\s+1\) \(integer\) 1/);
  assert.equal(await page.getByRole("combobox", { name: "Version" }).inputValue(), "Valkey 9.1");
});
