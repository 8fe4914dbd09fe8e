// What the course keeps, and what it must leave alone.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { compiled, pupil } from "./course.js";
import { learner, site } from "./harness.js";
import { format, goTo, notices, seeded } from "./playground.js";

const open = site({ before, after });
const KEY = "keyspace-lab.progress";
const stored = (page) => page.evaluate((key) => localStorage.getItem(key), KEY);
const follow = (page, name) => page.getByRole("link", { name, exact: true }).click();
const block = () => Object.defineProperty(window, "localStorage", { get: () => { throw new DOMException("", "SecurityError"); } });

async function finishFirstLesson({ page, counts }) {
  await pupil(page).followAlong(compiled("deadline"));
  await follow(page, "Learn");
  await counts('.syllabus a[href$="/deadline"] .good', 1);
}

test("progress-v1.json still opens, and new progress is added to it", async (t) => {
  const sample = JSON.parse(format("progress-v1.json"));
  const { page, press, shows, counts } = await open(t, "index.html#/learn", seeded(sample));
  await shows(".syllabus", /Continue: [^]*1 of \d+ done/);
  await goTo(page, "#/learn/vanishing-logins");
  await pupil(page).followAlong(compiled("vanishing-logins"));
  await press("Show me");
  await counts(".explanation", 1);
  const before = JSON.parse(sample[KEY]);
  const { attempts, ...rest } = JSON.parse(await stored(page));
  assert.deepEqual(rest, { ...before, v: 2, done: [...before.done, "vanishing-logins"], latest: "vanishing-logins" });
  assert.deepEqual(Object.keys(attempts), ["vanishing-logins"]);
  await follow(page, "Learn");
  await page.reload();
  await shows(".syllabus", /2 of \d+ done/);
});

test("progress-v2.json opens where the learner left off", async (t) => {
  const { page, shows, counts, logs } = await open(t, "index.html#/learn", seeded(JSON.parse(format("progress-v2.json"))));
  await counts(".syllabus .begun", 2);
  await page.getByRole("link", { name: /^Carry on/ }).click();
  await counts(".task.done", 1);
  await logs(/SET session:1 alicia[^]*GET cart:17/);
  await goTo(page, "#/learn/vanishing-logins");
  await shows("section.marks", /Not fixed/);
  assert.equal(await page.locator(".editor").inputValue(), "SET b");
});

test("a half-done lesson survives a reload, keeps no password, and can be started over", async (t) => {
  const { page, type, press, shows, counts } = await open(t, "index.html#/learn/deadline");
  await type("AUTH hunter2", "SET session:1 v EX 30");
  await pupil(page).ticks(1);
  await page.reload();
  await counts(".task.done", 1);
  assert.doesNotMatch(await stored(page), /hunter2/);
  await press("Start over");
  await counts(".task.done", 0);
  await page.reload();
  await pupil(page).followAlong(compiled("deadline"));
  await shows(".finished", /You have finished/);
  await press("Start over");
  await shows(".finished", /finished this lesson earlier/);
});

test("progress that cannot be read is reported and left untouched", async (t) => {
  for (const [text, message] of [['{"v":1,"done":"deadline"}', /cannot be read/], ['{"v":2,"done":[],"answers":{},"attempts":{"deadline":{}}}', /cannot be read/], ['{"v":3}', /newer Keyspace Lab/]]) {
    const tab = await open(t, "index.html#/learn/deadline", seeded({ [KEY]: text }));
    await notices(tab.page, message);
    await finishFirstLesson(tab);
    assert.equal(await stored(tab.page), text);
  }
});

test("with storage blocked the course works, and the playground's run waits behind it", async (t) => {
  const tab = await open(t, undefined, { prepare: (page) => page.addInitScript(block) });
  const { page } = tab;
  await tab.type("SET mine 41");
  await follow(page, "Learn");
  await page.getByRole("link", { name: /^Start/ }).click();
  await finishFirstLesson(tab);
  await notices(page, /progress lasts only until you leave/);
  await follow(page, "Playground");
  await tab.type("INCR mine");
  await learner(page.locator("#playground")).logs(/\(integer\) 42/);
});

test("a lesson leaves the saved run as it was, even across a reload", async (t) => {
  const { page, type } = await open(t);
  await type("SET mine 41");
  await goTo(page, "#/learn/deadline");
  await pupil(page).ticks(0);
  await page.locator(".guide").waitFor();
  await page.reload();
  await type("FLUSHALL", "SET session:1 v EX 30");
  await pupil(page).ticks(1);
  await page.goBack();
  await page.locator("#playground").waitFor();
  await type("INCR mine");
  await learner(page.locator("#playground")).logs(/\(integer\) 42/);
});
