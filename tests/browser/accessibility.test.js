// axe-core on the pages and figures, and what it cannot judge. EVERY_LOOK=1 takes every page in every theme and language.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, before, test } from "node:test";
import { compiled, pupil } from "./course.js";
import { eventually, learner } from "./harness.js";
import { blog } from "./host.js";
import { enter } from "./monkey.js";
import { goTo, linkTo, watchWork } from "./playground.js";

const post = blog({ before, after });
const axe = readFileSync(new URL(import.meta.resolve("axe-core/axe.min.js")), "utf8");
const isThorough = Boolean(process.env.EVERY_LOOK);
const LOOKS = [
  { locale: "en", colorScheme: "light", viewport: { width: 1440, height: 900 } },
  { locale: "ko", colorScheme: "dark", viewport: { width: 360, height: 740 }, hasTouch: true },
  // The first is 1280 by 720 at 200% zoom.
  { locale: "en", colorScheme: "dark", viewport: { width: 640, height: 360 } },
  { locale: "ko", colorScheme: "light", viewport: { width: 1280, height: 720 } },
].slice(0, isThorough ? 4 : 2);

async function faultsOf(page, place, context = "html") {
  await page.evaluate("atRest()");
  if (!(await page.evaluate("Boolean(window.axe)"))) await page.evaluate(axe);
  const { violations } = await page.evaluate((context) => window.axe.run(context, { resultTypes: ["violations"], rules: { "target-size": { enabled: navigator.maxTouchPoints > 0 } } }), context);
  // Whether a sticky bar lies over part of a control depends only on how far the page is scrolled.
  for (const violation of violations) violation.nodes = violation.nodes.filter(({ failureSummary }) => !failureSummary.includes("partially obscured"));
  const faults = violations.filter(({ nodes }) => nodes.length > 0).map(({ id, nodes }) => `${place}: ${id}: ${nodes[0].target} (${nodes.length}) ${nodes[0].failureSummary.split("\n")[1]}`);
  const spill = await page.evaluate("document.documentElement.scrollWidth - innerWidth");
  return spill > 0 ? [...faults, `${place}: ${spill} px too wide`] : faults;
}

/** Tab must stop at each of the figure's controls, and show that it has. */
async function tabThroughFigure(page) {
  const count = await page.locator(".figure :is(button, select, input, textarea, summary, a):visible").count();
  await page.locator(".stage-bar button:visible").last().focus();
  const rings = await page.locator(".figure").evaluateHandle((figure) => {
    const rings = [];
    figure.onkeyup = ({ target }) => void rings.push(getComputedStyle(target).outlineStyle);
    return rings;
  });
  for (let stop = 0; stop < count; stop++) await page.keyboard.press("Tab");
  assert.deepEqual(await rings.jsonValue(), Array(count).fill("solid"));
}

for (const look of LOOKS) {
  const name = `${look.locale}, ${look.colorScheme}, ${look.viewport.width} px`;
  const options = { ...look, reducedMotion: "reduce", prepare: watchWork };

  test(`the playground's figures and dialogs have no violation (${name})`, async (t) => {
    const { page } = await post.open(t, "index.html#/", options);
    await page.locator(".figure").waitFor();
    const faults = await faultsOf(page, "page");
    if (!look.hasTouch) {
      for (const key of ["Tab", "Enter"]) await page.keyboard.press(key);
      assert.equal(await page.locator(".entry input:focus").count(), 1, "the first stop leads to the console");
    }
    const use = (control) => (look.hasTouch ? control.tap() : control.press("Enter"));
    await use(page.locator(".menu > button"));
    faults.push(...(await faultsOf(page, "menu", ".stage-bar")));
    for (const tab of await page.locator("[role=tab], [role=menuitemradio]").all()) {
      if (!(await tab.isVisible())) await use(page.locator(".menu > button"));
      await use(tab);
      await page.evaluate("atRest()");
      for (const part of await page.locator("[part=action], [part=more]").all()) await use(part);
      await learner(page).finish();
      await page.evaluate("atRest()");
      if (!look.hasTouch) await tabThroughFigure(page);
      await page.locator(".panel details").evaluateAll((folds) => folds.forEach((fold) => (fold.open = true)));
      assert.doesNotMatch(await page.locator(".terms").textContent(), /term\./);
      faults.push(...(await faultsOf(page, await tab.textContent(), isThorough ? "html" : ".panel")));
    }
    for (const action of ["open", "share", "present"]) {
      await page.locator(`[data-text="header.${action}"]`).click();
      await page.locator("dialog[open], #presenter").waitFor();
      faults.push(...(await faultsOf(page, action, action === "present" ? "html" : "dialog[open]")));
      await page.keyboard.press("Escape");
    }
    assert.deepEqual(faults, []);
  });

  test(`the course has no violation (${name})`, async (t) => {
    const { page } = await post.open(t, "index.html#/learn", options);
    await page.locator(".syllabus").waitFor();
    const faults = await faultsOf(page, "map");
    const isTaken = ({ id, section }) => isThorough || section === "reference" || id === "deadline" || id === "vanishing-logins";
    for (const { id, title, section } of compiled("index", look.locale).filter(isTaken)) {
      await goTo(page, `#/learn/${id}`);
      await page.getByRole("heading", { name: title }).first().waitFor();
      if (section !== "reference" && id !== "vanished-key") await pupil(page).followAlong(compiled(id));
      faults.push(...(await faultsOf(page, id)));
    }
    assert.deepEqual(faults, []);
  });

  test(`embedded figures have no violation (${name})`, async (t) => {
    const faults = [];
    const frames = ["embed.html#?figure=eviction%20console", "embed.html#?lesson=deadline"];
    for (const address of isThorough ? ["article.html", ...frames] : look.hasTouch ? frames : ["article.html"]) {
      const { page } = await post.open(t, address, options);
      await page.locator("keyspace-lab").first().waitFor();
      for (const element of await page.locator("keyspace-lab").all()) {
        await element.scrollIntoViewIfNeeded();
        await eventually(async () => assert.equal(await element.getAttribute("ready"), ""));
      }
      faults.push(...(await faultsOf(page, address)));
    }
    assert.deepEqual(faults, []);
  });
}

test("only the start of the latest answer is announced", async (t) => {
  const { page, type, logs } = await post.open(t, linkTo("LAB FILL 500"));
  const spoken = () => page.locator(".console [aria-live=polite]").textContent();
  await logs(/OK/);
  assert.equal(await spoken(), "", "nobody asked for the set-up");
  assert.equal(await page.getByRole("log").getAttribute("aria-live"), "off");
  await type("KEYS *");
  await logs(/500\)/);
  assert.match(await spoken(), /^ +1\) "key:.{190,195}$/s);
});

test("long work is announced when it ends, and not as it goes", async (t) => {
  const { page, type, input, logs } = await post.open(t, linkTo("LAB TRAFFIC app RATE 20000 OP set PATTERN fresh TTL 1s"), { prepare: watchWork });
  await logs(/OK/);
  const heard = await page.evaluateHandle(() => {
    const heard = [];
    for (const region of document.querySelectorAll(".sentence, .console > .unseen")) {
      new MutationObserver(() => region.ariaLive === "polite" && heard.push(region.textContent)).observe(region, { subtree: true, childList: true, characterData: true });
    }
    return heard;
  });
  const paste = (field, text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text", text);
    field.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
  };
  for (const [work, reply] of [
    [() => type("LAB ADVANCE 10s"), "OK"],
    [() => input.evaluate(paste, "INCR n\n".repeat(8000)), "(integer) 8000"],
  ]) {
    await work();
    await page.evaluate("atRest()");
    const said = await heard.evaluate((heard) => heard.splice(0));
    assert.ok(said.length <= 2, `one sentence and one reply at most: ${said}`);
    assert.equal(await page.locator(".console [aria-live=polite]").textContent(), reply);
  }
});

test("a contrast theme leaves the keys and the switches visible", async (t) => {
  const { page, says, press, more } = await post.open(t, "index.html#?figure=sampling", { forcedColors: "active", reducedMotion: "reduce" });
  const style = (selector, name) => page.locator(selector).first().evaluate((shape, name) => getComputedStyle(shape)[name], name);
  await press("Run one cycle");
  await says(/go again/);
  const paints = [await style(".lab.playground", "backgroundColor"), await style(".marks .ring", "stroke"), await style(".marks .hatch", "stroke"), await style(".marks .fog .disc", "fill"), await style(".marks .ink text", "fill")];
  assert.equal(new Set(paints).size, paints.length, `${paints}`);
  await more();
  for (const selector of [".table .alive", "[role=switch]"]) assert.match(await style(selector, "backgroundImage"), /gradient/, selector);
  assert.match(await style(".legend .dead", "backgroundImage"), /gradient/);
  // Left to the theme, its label would be hidden by a plate of the label's own colour.
  assert.equal(await style(".figure .primary", "forcedColorAdjust"), "none");
});

test("nothing moves for a reader who prefers reduced motion", async (t) => {
  const { page } = await post.open(t, "index.html#/", { reducedMotion: "reduce" });
  for (const index of [0, 1, 2, 3]) {
    await page.getByRole("tab").nth(index).click();
    await page.locator(".figure .primary").click();
    assert.equal(await page.evaluate("document.getAnimations().length"), 0);
  }
});

test("a screen reader is told what the pictures single out", async (t) => {
  const { page, show, says, press, more, type } = await post.open(t, "index.html#?figure=sampling", { reducedMotion: "reduce" });
  const told = (pattern) => eventually(async () => assert.match(await page.locator(".figure").ariaSnapshot(), pattern));
  const openTable = () => more().then(() => page.getByText("The picture as a table").click());
  await press("Run one cycle");
  await openTable();
  await says(/go again/);
  // The keys that have died are those called otp.
  const [dead, alive] = await Promise.all([".hatch", ".ring"].map((face) => page.locator(`.marks .sampled ${face}`).count()));
  const rows = (name) => page.getByRole("row", { name }).count();
  assert.ok(dead > 0 && alive > 0);
  assert.deepEqual([await rows(/^otp:\d+ looked at, dead and so deleted/), await rows(/^user:\d+ looked at and alive/)], [dead, alive]);
  await told(/img .*otp:\d+: looked at, dead and so deleted/);
  for (const [tab, pattern, act] of [
    ["Dicts", /img .*otp:7: in bucket \d of the main dict and bucket \d of the expires dict: died 3 s ago/, () => type("LAB ADVANCE 7s")],
    ["Eviction", /(row "\w+:\d+ \w+, sampled".*){5}/s, () => press("Write a key").then(openTable).then(() => says(/samples just 5/))],
    ["LFU counter", /img .*The counter, after decay: \d+/],
    ["Timeline", /img .*3,000 keys will expire: in 3 s.*Queries sent to the database: peak \d+\/s/],
    ["Policies", /allkeys-\w+([:,] \d+% with [\d.]+ [kM]B){6}/, () => press("Compare the policies")],
    ["Memory", /img .*empty Redis: [\d.]+ kB.*used memory: [\d.]+ MB/],
    ["Events", /img .*order:1: 1 s.*received: 0/],
    ["Servers", /img .*master: role: master.*deadline 08:00:05.0.*replica: role: replica/],
  ]) {
    await show(tab);
    if (await page.getByRole("button", { name: "Load the example" }).count()) await press("Load the example");
    await act?.();
    await told(pattern);
  }
});

test("a figure's first button keeps the focus as the others come and go", async (t) => {
  const { page, says, counts } = await post.open(t, "index.html#?figure=sampling", { reducedMotion: "reduce" });
  await says(/^Some of these keys/);
  await page.locator("[part=action]").press("Enter");
  await counts(".stepper", 1);
  while (await page.locator("[data-behind]").count()) {
    const step = await page.locator(".stepper").getAttribute("aria-label");
    await page.keyboard.press("Enter");
    await eventually(async () => assert.notEqual(await page.locator(".stepper").getAttribute("aria-label"), step));
  }
  assert.deepEqual(await page.locator(".primary:focus").allInnerTexts(), ["Run one cycle"]);
});

test("a card's Stop hands the focus to a neighbour as it goes", async (t) => {
  const endless = `LAB TRAFFIC app RATE 100000${"\nLAB ADVANCE 30s".repeat(100)}`;
  const { page, counts } = await post.open(t, `embed.html#?figure=console&script=${encodeURIComponent(endless)}`);
  await page.getByRole("button", { name: "Stop", exact: true }).press("Enter");
  await counts(".working", 0);
  await counts(".scene-foot button:focus", 1);
});

test("the focus is handed on only from a control that had it", async (t) => {
  // Once there is no key with a TTL to wait for, this button goes.
  const { page, counts, press } = await post.open(t, linkTo("DEBUG SET-ACTIVE-EXPIRE 0\nSET k v EX 1"), { reducedMotion: "reduce", prepare: watchWork });
  const add = page.locator(".aside").getByRole("button", { name: "Add a key with a TTL" });
  const takeAway = async () => {
    await page.evaluate(enter, ["FLUSHALL"]);
    await add.waitFor({ state: "detached" });
  };
  await add.focus();
  await takeAway();
  await counts(".scene-foot button:focus", 1);

  await press("Reset");
  await add.focus();
  await page.locator("body > header p").click();
  await takeAway();
  await counts(":focus", 0);
});
