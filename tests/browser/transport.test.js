// Time: play, long work, Undo, the scrubber, and what is left when the wasm fails.
import assert from "node:assert/strict";
import * as hooks from "node:test";
import { eventually, onStage, site, stopAtFirstProgress } from "./harness.js";

const { test } = hooks;
const open = site(hooks);

test("play runs the clock at the chosen speed, and is one line", async (t) => {
  const { page, type, press, counts, logs, shows } = await open(t);
  await type("SET k v EX 60");
  await page.getByLabel("Speed").selectOption("3600×");
  await press("Play");
  await counts(onStage("k"), 0);
  await page.locator(".transport .pause").click();
  await logs(/LAB ADVANCE/);
  await counts(".badge", 1);
  await press("Undo");
  await shows(".clock .time", /^\+00:00:00\.000$/);
  await counts(onStage("k"), 1);
});

test("the skip buttons, Undo and Reset", async (t) => {
  const { press, shows, says, type, counts } = await open(t, "index.html#/");
  for (const button of ["+1 s", "+1 min", "+1 day"]) await press(button);
  await shows(".clock .time", /^\+1 d 00:01:12\.000$/);
  await type("HELP");
  await press("Undo");
  await shows(".clock .time", /^\+00:01:12\.000$/);
  await type("FLUSHALL");
  await press("Reset");
  await says(/^A key with .* is in two tables/);
  await press("Undo");
  await counts(onStage(), 0);
});

test("changing figure keeps a run that the learner has typed in", async (t) => {
  const { type, show, counts, press, says } = await open(t, "index.html#/");
  await type("SET mine v EX 100");
  await show("Sampling");
  await counts(onStage("mine"), 1);
  await press("Load the example");
  await says(/^Some of these keys are past their deadline/);
  await counts(onStage("mine"), 0);
  await press("Undo");
  await counts(onStage("mine"), 1);
});

test("long work shows progress, and Stop keeps what was done", async (t) => {
  const { page, type, press, logs, counts } = await open(t);
  await type("LAB FILL 3000000");
  await counts("progress", 1);
  await press("Stop");
  await logs(/stopped early/);
  const size = async () => {
    await type("CLEAR", "DBSIZE");
    await logs(/\(integer\)/);
    return Number((await page.locator(".log .reply").innerText()).slice(10));
  };
  const stoppedAt = await size();
  assert.ok(stoppedAt > 0 && stoppedAt < 3_000_000);
  await type("FLUSHALL");
  await press("Undo");
  assert.equal(await size(), stoppedAt);
});

test("stopping an Undo that has far to replay loses nothing", async (t) => {
  const { page, type, press, logs, counts, says } = await open(t);
  // Too big for a checkpoint, so Undo has to write it all again.
  await type("SETRANGE big 16000000 x", ...Array.from({ length: 17 }, (_, copy) => `COPY big big:${copy}`), "LAB FILL 800000", "PING");
  await logs(/PONG/);
  await type("FLUSHALL");
  await says(/threw both tables away/);
  await stopAtFirstProgress(page);
  await press("Undo");
  await counts("[data-stopped]", 1);
  await counts("progress", 0);
  await press("Undo");
  await type("DBSIZE");
  await logs(/\(integer\) 800018$/);
});

test("the scrubber goes back, acting there branches, and Undo restores the old future", async (t) => {
  const { page, type, press, counts, shows, finish } = await open(t);
  await type("SET early v EX 30", "LAB ADVANCE 60s", "SET late v");
  await finish();
  await counts(onStage("early"), 0);
  const scrubber = page.getByRole("slider");
  const last = Number(await scrubber.getAttribute("max"));
  await scrubber.fill(String(Math.round(last / 4)));
  await shows(".clock .time", /^\+00:00:1[45]\./);
  await counts(onStage("early"), 1);
  await counts(onStage("late"), 0);
  await counts(".exchange", 1);
  await scrubber.press("End");
  await counts(onStage("late"), 1);
  await scrubber.press("Home");
  await counts(onStage(), 0);
  await scrubber.press("ArrowRight");
  await type("SET branch v");
  await finish();
  await counts(onStage(), 2);
  await eventually(async () => assert.equal(await scrubber.getAttribute("max"), "2"));
  await press("Undo");
  await shows(".clock .time", /^\+00:01:00\.000$/);
  await counts(onStage("late"), 1);
  await counts(onStage("branch"), 0);
});

test("the opening lesson can be followed by keyboard alone", async (t) => {
  const { page, says } = await open(t, "index.html#/");
  await says(/is in two tables/);
  const tabTo = async (text) => {
    for (let presses = 0; (await page.evaluate(() => document.activeElement.textContent)) !== text; presses++) {
      assert.ok(presses < 80, `cannot reach ${text}`);
      await page.keyboard.press("Tab");
    }
  };
  await tabTo("Wait 7 s, then GET otp:7");
  await page.keyboard.press("Enter");
  await says(/deletes both entries/);
  await tabTo("Dicts");
  await page.keyboard.press("ArrowRight");
  await says(/active cycle is switched off/);
  await tabTo("Load the example");
  await page.keyboard.press("Enter");
  await says(/^Some of these keys are past their deadline/);
});

test("a wasm that fails to load is reported", async (t) => {
  const prepare = (page) => page.route("**/*.wasm", (route) => route.fulfill({ status: 404 }));
  const { shows } = await open(t, "index.html#/", { prepare });
  await shows("#failure", /could not load[^]*404/);
});

test("a trap is reported with the script so far", async (t) => {
  const { page, type, shows, logs } = await open(t, undefined, { mayFail: true });
  await type("SET a 1", "LAB ADVANCE 2s");
  await logs(/LAB ADVANCE 2s/);
  // No input is known to trap, so something that the wasm calls throws what a trap throws.
  await page.evaluate(() => {
    const now = performance.now.bind(performance);
    performance.now = () => {
      performance.now = now;
      throw new WebAssembly.RuntimeError("unreachable");
    };
    document.querySelector(".transport .play").click();
  });
  await shows("#failure", /crashed[^]*unreachable/);
  assert.match(await page.locator("#failure textarea").inputValue(), /SET a 1\nLAB ADVANCE 2s$/);
});
