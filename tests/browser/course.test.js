// Lessons and incidents, on the page and embedded.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { caseOf, compiled, keyOf, linesOf, nameOf, only, pupil } from "./course.js";
import { eventually, learner } from "./harness.js";
import { blog } from "./host.js";
import { goTo, notices } from "./playground.js";

const post = blog({ before, after });
const { open } = post;

/** Presses a key until the focus is on that, as someone without a mouse must. */
async function reach(page, selector, key) {
  await page.locator(selector).waitFor();
  for (let presses = 0; !(await page.evaluate((selector) => document.activeElement.matches(selector), selector)); presses++) {
    assert.ok(presses < 60, `${key} does not reach ${selector}`);
    await page.keyboard.press(key);
  }
}

for (const lang of ["en", "ko"]) {
  test(`a lesson can be finished by keyboard alone, in ${lang}`, async (t) => {
    const { prose, title } = compiled("deadline", lang);
    const { page, shows, counts } = await open(t, `index.html#/learn/deadline?lang=${lang}`);
    const { ticks, reads } = pupil(page);
    async function press(selector, key = "Tab") {
      await reach(page, selector, key);
      await page.keyboard.press("Enter");
    }
    async function send(line, done) {
      await page.keyboard.insertText(line);
      await page.keyboard.press("Enter");
      if (done) await ticks(done);
    }
    await reads("#course h2", [title]);
    await ticks(0);
    await press('[name="task give"]');
    await reads(".clue", prose["task give/hint"]);
    await press('[name="task give/console"]');
    // Neither is the plan's own solution.
    await send("setex session:1 30 bob", 1);
    await send("GETEX cart:17 PERSIST", 2);
    await press("[name=reminder]", "Shift+Tab");
    await counts(".task", 2);
    await press('[name="predict no-deadline/zero"]');
    await counts(".task", 3);
    await counts(".outcome", 0);
    await press('[name="task ask/show"]');
    await reads(".outcome.wrong", prose["predict no-deadline/after"]);
    await press('[name="predict too-late/minus-two"]');
    await press('[name="task outlive/console"]');
    await send("LAB ADVANCE 31s");
    await counts(".explanation", 0);
    await send("PTTL session:1", 4);
    await reads(".outcome.right", prose["predict too-late/after"]);
    await reads(".explanation", prose.explain);
    await press("[name=reminder]", "Shift+Tab");
    await press('[name="myth countdown"]');
    await shows(".transcript", /1800000030000[^]*\(integer\) 20[^]*1800000030000/);
    await press("#course a.primary");
    await eventually(async () => assert.ok(page.url().endsWith(`#/learn/${compiled("index", lang)[1].id}`)));
    await reads("#course h2", [compiled("index", lang)[1].title]);
  });
}

test("ticks follow the run, survive a change of language, and can be caught up with", async (t) => {
  const { page, type, press, logs } = await open(t, "index.html#/learn/deadline");
  const { ticks, control, reads } = pupil(page);
  await type("SET session:1 v EX 30");
  await ticks(1);
  await press("Undo");
  await ticks(0);
  await type("SET session:1 v EX 30");
  await ticks(1);
  await control("task persist").click();
  await goTo(page, "#/learn/deadline?lang=ko");
  await reads(".clue", compiled("deadline", "ko").prose["task persist/hint"]);
  await ticks(1);
  await logs(/SET session:1 v/);
  await type("DEL cart:17");
  await reads(".slip", ["DEL cart:17"]);
  await control("go-back").click();
  await control("task persist/show").click();
  await ticks(2);
});

test("Back returns to where the reader was, and a repeated reply is shown once", async (t) => {
  const { page, shows } = await open(t, "index.html#/learn/myths");
  const scrolled = () => page.evaluate("scrollY");
  const myth = page.locator(".myth").nth(20);
  await myth.getByRole("button").click();
  await myth.getByRole("link", { name: "Take the lesson" }).focus();
  const place = await scrolled();
  assert.ok(place > 1000);
  await page.keyboard.press("Enter");
  await page.locator(".guide").waitFor();
  await page.goBack();
  await eventually(async () => assert.equal(await scrolled(), place));

  await goTo(page, "#/learn/morris-counter");
  await pupil(page).control("explain").click();
  await pupil(page).control("myth overwrite").click();
  await shows(".transcript", /10 GET k\s+"old"[^"]*10[^"]*SET k new/);
});

test("a lesson is presented a step at a time", async (t) => {
  const { page, press, counts } = await open(t, "index.html#/learn/deadline", { reducedMotion: "reduce" });
  await counts(".task", 2);
  await press("Present");
  for (const [key, done] of [["PageDown", 1], ["PageDown", 2], ["PageUp", 1], ["PageDown", 2], ["PageDown", 3]]) {
    await page.keyboard.press(key);
    await counts(".task.done", done);
  }
  await counts(".outcome.unasked", 1);
  await page.keyboard.press("Escape");
  await counts("#presenter", 0);
});

test("a tick, and the answer to its prediction, wait for the figure's story", async (t) => {
  const { page, type, press, counts, finish } = await open(t, "index.html#/learn/sampling-rounds");
  const { control } = pupil(page);
  await control("predict next/again").click();
  await press("Run one cycle");
  await page.locator("#course [part=action]", { hasText: "Pause" }).click();
  await counts(".watching", 1);
  await counts(".task.done, .outcome", 0);
  await finish();
  await counts(".task.done, .outcome.right", 2);

  await page.locator("#course .stepper > button").last().click();
  await counts(".scene[data-behind]", 1);
  await control("predict classic/stop").click();
  await counts(".task.done", 1);
  await control("task classic/run").click();
  await counts(".watching", 1);
  await type("PING");
  await counts(".task.done", 2);
});

test("a reader who steps through the beats by hand is ticked at once", async (t) => {
  const { page, counts } = await open(t, "index.html#/learn/deadline", { reducedMotion: "reduce" });
  await pupil(page).control("task give/show").click();
  await counts(".task.done", 1);
  await counts(".scene[data-behind]", 1);
});

test("an incident hides its cause, and judges each replay by its pass marks", async (t) => {
  const lesson = compiled("vanishing-logins");
  const { page, type, press, shows, counts } = await open(t, "index.html#/learn/vanishing-logins");
  const { control, followAlong, reads } = pupil(page);
  await type("LAB WHY login:b:100");
  await shows("#course [role=log]", /a real server has no LAB WHY/);
  assert.doesNotMatch(await page.locator("#course").textContent(), /SKEW/);
  await followAlong({ blocks: lesson.blocks.filter(({ word }) => word === "task") });
  await control("ask cause/evicted").click();
  await shows(".rebuttal", /evicted_keys/);
  await counts(".editor", 0);
  await control("ask cause/clock").click();
  await shows("section.marks", /3 of 4 missed[^]*all 240\s*12\d/);

  await control("fixes").click();
  await control("fix longer").click();
  await reads("section.marks", lesson.prose["fix longer/after"]);
  await shows("section.marks", /Not fixed[^]*(179\.\d|180)/);
  await press("Undo my edits");
  const editor = page.getByLabel("The application's lines");
  const original = await editor.inputValue();
  await editor.fill(`${original}\nLAB TRAFIC`);
  await press("Replay");
  await shows("section.marks", /Line 3: /);
  await counts(".explanation", 0);
  await editor.fill(original.replace("SKEW -2h", "SKEW -1s"));
  await editor.press("Control+Enter");
  await shows("section.marks", /Fixed: every pass mark is met/);
  await reads(".explanation", lesson.prose.explain);
});

test("a case is judged by its hidden cause, and the next has another", async (t) => {
  const lesson = compiled("vanished-key");
  const { page, press, counts } = await open(t, "index.html#/learn/vanished-key?seed=3");
  await pupil(page).followAlong(lesson, caseOf(lesson, 3).text);
  await press("Another case");
  await counts(".task.done, .explanation", 0);
  assert.notEqual(caseOf(lesson, Number(page.url().split("seed=")[1])), caseOf(lesson, 3));
});

test("the self-check keeps its score, and an answer or a myth can be seen to happen", async (t) => {
  const [first, second] = only(compiled("self-check").blocks, "ask");
  const { page, press, shows, counts } = await open(t, "index.html#/learn/self-check");
  const { control, reads } = pupil(page);
  const choose = (question, kind) => control(`${keyOf(question)}/${nameOf(only(question.items, kind)[0])}`).click();
  await choose(first, "wrong");
  await choose(second, "right");
  await page.reload();
  await shows(".tally", /1 right of 2 answered/);
  await control(keyOf(first)).click();
  assert.deepEqual(await page.locator(".transcript .sent").allTextContents(), linesOf(first));
  await page.getByRole("link", { name: "Open in the playground" }).first().click();
  await reads("#playground [role=log]", [linesOf(first).at(-1)]);
  await page.goBack();
  await press("Clear my answers");
  await counts(".tally, .transcript", 0);

  const { blocks, prose } = compiled("myths");
  const key = keyOf(only(blocks, "myth")[0]);
  await goTo(page, "#/learn/myths");
  await control(key).click();
  await reads(".myth:has(.transcript)", prose[`${key}/after`]);
});

test("the cheat sheet prints on one page", async (t) => {
  const { page } = await open(t, "index.html#/learn");
  for (const [lang, format] of [["en", "Letter"], ["ko", "A4"], ["ko", "Letter"]]) {
    await goTo(page, `#/learn/cheat-sheet?lang=${lang}`);
    await page.locator(`.sheet[lang=${lang}]`).waitFor();
    assert.equal((await page.pdf({ format })).toString("latin1").match(/\/Type \/Page\b/g).length, 1, `${lang} on ${format}`);
  }
});

test("an unknown lesson leads to the map, and one that cannot be fetched leaves the page as it was", async (t) => {
  const { page, counts } = await open(t, "index.html#/learn/<b>ttl");
  await notices(page, /no lesson called “.*ttl”/);
  await counts(".syllabus li", compiled("index").length);
  await page.route("**/deadline.json", (route) => route.fulfill({ status: 503 }), { times: 1 });
  await page.getByRole("link", { name: /^Start/ }).click();
  await notices(page, /could not be loaded.*503/);
  await page.getByRole("link", { name: /^Start/ }).click();
  await counts(".guide", 1);
});

test("a lesson embeds under a strict policy, fetches only its own text and stores nothing", async (t) => {
  const body = '<keyspace-lab id="a" lesson="deadline" lang="ko"></keyspace-lab><div class="gap"></div><keyspace-lab id="b" lesson="nope"></keyspace-lab>';
  const { page, figure, requests } = await post(t, body);
  const lesson = compiled("deadline", "ko");
  const { element } = await figure("a").ready();
  await pupil(element).followAlong(lesson);
  await pupil(element).reads(".explanation", lesson.prose.explain);
  assert.deepEqual(requests.flatMap((url) => url.match(/(lessons|figure)\/.*/)?.[0] ?? []), ["lessons/languages.json", "lessons/ko/index.json", "lessons/ko/deadline.json"]);
  assert.deepEqual(await page.evaluate("[violations, localStorage.length]"), [[], 0]);
  const wrong = await figure("b").failed();
  await wrong.shows(".notice", /no lesson called “nope”.*deadline/);
  await wrong.element.evaluate((element) => element.removeAttribute("lesson"));
  await (await wrong.ready()).counts('.figure[data-figure="dicts"]', 1);
});

test("the share dialog's iframe shows the lesson", async (t) => {
  const tab = await open(t, "index.html#/learn/deadline");
  await tab.press("Share / embed");
  await tab.page.getByRole("radio", { name: "Iframe" }).check();
  const snippet = tab.page.locator("dialog textarea");
  await eventually(async () => assert.match(await snippet.inputValue(), /^<iframe/));
  const { page } = await post(t, await snippet.inputValue(), { head: "" });
  const frame = page.frameLocator("iframe");
  await learner(frame).type("SET session:1 v EX 30");
  await pupil(frame).ticks(1);
});

test("the tallest figures fit a laptop's screen", async (t) => {
  for (const id of ["time-budget", "sampling-rounds", "morris-counter", "rss", "full-server", "deadline"]) {
    const { page } = await open(t, `index.html#/learn/${id}`);
    await page.locator("#course .figure:not([aria-busy])").waitFor();
    for (const [width, height] of [[1440, 900], [1280, 800], [1280, 720]]) {
      await page.setViewportSize({ width, height });
      const hidden = () => page.locator("#course .panel").evaluateAll((boxes) => Math.max(...boxes.map((box) => box.scrollHeight - box.clientHeight)));
      await eventually(async () => assert.equal(await hidden(), 0, `${id} at ${width} by ${height}`));
    }
  }
});

test("on a phone, a task, its scene and the console share one screen", async (t) => {
  const { page } = await open(t, "index.html#/learn/sampling-rounds");
  await page.setViewportSize({ width: 360, height: 740 });
  await pupil(page).control("predict next/again").click();
  await pupil(page).control("task first/show").click();
  await eventually(async () => {
    let edge = 0;
    for (const part of [".reminder", "[part=caption]", "[part=stage]", "[part=action]", ".console"]) {
      const { y, height } = await page.locator(`#course ${part}`).boundingBox();
      assert.ok(y >= edge - 1 && y + height <= 741, `${part} is at ${y}, under something that ends at ${edge}`);
      edge = y + height;
    }
  });
});

for (const viewport of [{ width: 1024, height: 768 }, { width: 360, height: 740 }]) {
  test(`at ${viewport.width} px, Present brings a question's last option onto the screen`, async (t) => {
    const { page, press } = await open(t, "index.html#/learn/sampling-rounds", { viewport });
    await page.locator("[aria-current=step]").waitFor();
    await press("Present");
    const option = page.locator("[aria-current=step] button").last();
    await eventually(async () => assert.ok(await option.evaluate((button) => {
      const { x, bottom, width } = button.getBoundingClientRect();
      return button.contains(document.elementFromPoint(x + width / 2, bottom - 4));
    })));
  });
}
