// What every scene promises a post: its parts, how it plays, and its size. A figure that becomes a scene joins SCENES.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, before, test } from "node:test";
import { eventually, learner, withClock } from "./harness.js";
import { blog, COUNT_WAKES, sleeps } from "./host.js";

/** On each one's example, the primary button starts a story of several beats. */
const SCENES = ["dicts", "sampling", "eviction", "morris", "timeline", "lifetime", "flow", "why", "memory", "events", "topology", "compare", "race", "fields"];
const TALLEST = { 700: 420, 360: 520 };
const SMALLEST_TYPE = 12;
const BUTTONS = '<button data-run="PING">Ask the server</button><button data-run="DBSIZE">Count the keys</button>';
/** Runs in the page: the timers that have neither fired nor been cancelled. */
const LIST_TIMERS = `timers = new Set();
  { const { setTimeout, clearTimeout } = window;
    window.setTimeout = (act, delay) => { const timer = setTimeout(() => (timers.delete(timer), act()), delay); return timers.add(timer), timer; };
    window.clearTimeout = (timer) => (timers.delete(timer), clearTimeout(timer)); }`;

const post = blog({ before, after });
const lab = (name, attributes = "", inside = "") => `<keyspace-lab figure="${name}" ${attributes}>${inside}</keyspace-lab>`;

/** A figure once its example has been set up. */
async function opened(figure) {
  const { element, counts } = await figure.ready();
  await counts(".figure:not([aria-busy])", 1);
  const part = (name) => element.locator(`[part=${name}]`);
  // A comparison or a race works for a while first.
  await part("caption").filter({ hasNotText: /…$/ }).waitFor();
  /** The beat on show and the number of beats, in whichever order the language has them. */
  const place = async () => (await element.locator(".stepper").getAttribute("aria-label")).match(/\d+/g).map(Number).sort((a, b) => a - b);
  return {
    ...figure,
    part,
    place,
    isAt: (beat) => eventually(async () => assert.equal((await place())[0], beat)),
    isPlaying: (is) => eventually(async () => assert.equal(await element.getAttribute("playing"), is ? "" : null)),
  };
}

/** Runs in the page: the element's height, and the text that is too small or cut off. */
function measure(element, smallest) {
  const root = element.shadowRoot;
  const hasText = (node) => [...node.childNodes].some((child) => child instanceof Text && child.data.trim()) && node.checkVisibility();
  const size = (node) => parseFloat(getComputedStyle(node).fontSize) * (node.getScreenCTM?.().a ?? 1);
  const small = [...root.querySelectorAll(".card *")].filter((node) => hasText(node) && size(node) < smallest).map((node) => `${node.textContent}: ${size(node)} px`);
  const cut = [...root.querySelectorAll("[part=caption], [part=action]")].filter((node) => node.scrollHeight > node.clientHeight + 1 || node.scrollWidth > node.clientWidth + 1);
  return { height: element.getBoundingClientRect().height, faults: [...small, ...cut.map((node) => `${node.textContent}: cut off`)] };
}

for (const name of SCENES) {
  test(`${name} has its four parts, and is playing from a press until its last beat`, async (t) => {
    const { page, figure } = await post(t, lab(name), { css: "::part(caption) { color: rgb(1, 2, 3) }", prepare: withClock });
    const { element, part, place, isPlaying, counts } = await opened(figure());
    for (const name of ["caption", "stage", "action", "more"]) assert.ok(await part(name).isVisible(), name);
    assert.deepEqual(await part("caption").evaluate((caption) => [caption.ariaLive, getComputedStyle(caption).color]), ["polite", "rgb(1, 2, 3)"]);
    await isPlaying(false);

    const { height } = await element.boundingBox();
    await part("action").click();
    await isPlaying(true);
    while ((await element.getAttribute("playing")) !== null) {
      assert.equal((await element.boundingBox()).height, height);
      await page.clock.fastForward(2000);
    }
    const [beat, beats] = await place();
    assert.ok(beats > 1 && beat === beats, `it stopped at beat ${beat} of ${beats}`);

    const underMore = ":is(button:text-is('Reset'), a[data-playground], summary:text-is('The picture as a table')):visible";
    await counts(underMore, 0);
    await part("more").click();
    await counts(underMore, 3);
    assert.equal(await part("more").getAttribute("aria-expanded"), "true");
  });

  test(`${name} keeps no timer and asks for no frame at rest, paused or off screen`, async (t) => {
    const { page, figure } = await post(t, `${lab(name)}<div class="gap"></div>`, { js: COUNT_WAKES + LIST_TIMERS });
    const { part, place, isPlaying, finish, press } = await opened(figure());
    const rests = async () => {
      await sleeps(page);
      assert.equal(await page.evaluate("timers.size"), 0);
    };
    await rests();
    await part("action").evaluate((button) => (button.click(), scrollTo(0, 3000)));
    await rests();
    const [beat, beats] = await place();
    assert.ok(beat < beats, "the story waits for its reader");
    await page.evaluate("scrollTo(0, 0)");
    await eventually(async () => assert.notEqual(await page.evaluate("timers.size"), 0));
    await finish();
    await press("Previous step");
    await isPlaying(false);
    await rests();
    await finish();
    await rests();
  });

  test(`${name} is stepped by keyboard, and with reduced motion nothing glides or moves on by itself`, async (t) => {
    const { page, figure } = await post(t, lab(name), { reducedMotion: "reduce", js: `framesAsked = 0; requestAnimationFrame = () => ++framesAsked; ${LIST_TIMERS}` });
    const { element, part, place, isAt, isPlaying } = await opened(figure());
    const tabTo = async (label) => {
      for (let presses = 0; (await element.locator(`[aria-label="${label}"]:focus`).count()) === 0; presses++) {
        assert.ok(presses < 5, `cannot reach ${label}`);
        await page.keyboard.press("Tab");
      }
    };
    // A chart that can be read out comes before the button.
    for (const key of [...(name === "timeline" ? ["Tab"] : []), "Tab", "Enter"]) await page.keyboard.press(key);
    await isAt(1);
    await isPlaying(false);
    await eventually(async () => assert.equal(await page.evaluate("timers.size"), 0));
    const [first, [, beats]] = [await part("caption").innerText(), await place()];
    await tabTo("Next step");
    // After the last beat, the same button replays.
    for (let step = 1; step <= beats; step++) {
      await page.keyboard.press("Enter");
      await isAt((step % beats) + 1);
    }
    await page.keyboard.press("Space");
    await isAt(2);
    assert.notEqual(await part("caption").innerText(), first);
    for (const key of ["Shift+Tab", "Enter"]) await page.keyboard.press(key);
    await isAt(1);
    assert.equal(await part("caption").innerText(), first);
    assert.deepEqual(await element.evaluate((element) => [window.framesAsked, element.shadowRoot.getAnimations().length]), [0, 0]);
  });

  test(`${name} is short enough, keeps its height and stays legible at every beat, also with an author's buttons`, async (t) => {
    const cases = Object.keys(TALLEST).flatMap((width) => ["en", "ko"].flatMap((lang) => ["", BUTTONS].map((inside) => ({ width, lang, inside }))));
    const body = cases.map(({ width, lang, inside }, id) => lab(name, `id="f${id}" class="w${width}" lang="${lang}"`, inside)).join("");
    const { figure } = await post(t, body, { reducedMotion: "reduce", css: Object.keys(TALLEST).map((width) => `.w${width} { width: ${width}px }`).join("") });
    const faults = new Set();
    for (const [id, { width, lang, inside }] of cases.entries()) {
      const { element, part, place, isAt } = await opened(figure(`f${id}`));
      await eventually(async () => assert.ok(await part("stage").evaluate((stage) => Math.abs(stage.viewBox.baseVal.width - stage.clientWidth) < 2), "it is laid out for its width"));
      const looks = [await element.evaluate(measure, SMALLEST_TYPE)];
      await part("action").dispatchEvent("click");
      const [, beats] = await place();
      for (let beat = 1; beat <= beats; beat++) {
        await isAt(beat);
        looks.push(await element.evaluate(measure, SMALLEST_TYPE));
        await element.locator(".stepper > button:last-child").dispatchEvent("click");
      }
      const heights = [...new Set(looks.map(({ height }) => height))];
      const where = `${width} px, ${lang}${inside && ", with buttons"}`;
      if (heights.length > 1 || heights[0] > TALLEST[width]) faults.add(`${where}: ${heights.join(", ")} px tall`);
      looks.flatMap((look) => look.faults).forEach((fault) => faults.add(`${where}: ${fault}`));
    }
    assert.deepEqual([...faults], []);
  });

  test(`${name} takes the very room that was kept for it`, async (t) => {
    const widths = [328, 400, 460, 575, 620, 700];
    const cases = widths.flatMap((width) => ["", BUTTONS].map((inside) => `<div class="w${width}">${lab(name, "", inside)}</div>`));
    const css = `body { display: grid } body > div { grid-area: 2 / 1 } ${widths.map((width) => `.w${width} { width: ${width}px }`).join("")}`;
    const { page } = await post(t, `<p class="gap"></p>${cases.join("")}`, { css });
    const heights = () => page.locator("keyspace-lab").evaluateAll((elements) => elements.map((element) => element.offsetHeight));
    const kept = await heights();
    await page.evaluate("scrollTo(0, 4000)");
    await learner(page).counts("[ready]", cases.length);
    // The card's padding grows a little with its width.
    await eventually(async () => assert.deepEqual((await heights()).flatMap((drawn, at) => (Math.abs(drawn - kept[at]) > 2 ? [`${cases[at]}: ${kept[at]} kept, ${drawn} drawn`] : [])), []));
  });
}

test("the choice of server covers no caption, and makes no card taller", async (t) => {
  const cases = ["dicts", "memory", "events"].flatMap((name) => Object.keys(TALLEST).map((width) => ({ name, width })));
  const cards = ({ name, width }, id) => ["PING", "LAB REPLICA copy"].map((line, nth) => lab(name, `id="f${id}-${nth}" class="w${width}"`, `<pre>${line}</pre>`));
  const css = Object.keys(TALLEST).map((width) => `.w${width} { width: ${width}px }`).join("");
  const { figure } = await post(t, cases.flatMap(cards).join(""), { css });
  for (const [id, { name, width }] of cases.entries()) {
    const [alone, several] = [await opened(figure(`f${id}-0`)), await opened(figure(`f${id}-1`))];
    const parts = [several.element.locator(".node-picker select"), several.part("caption"), several.part("stage"), several.part("action")];
    await eventually(async () => {
      const [plain, card, ...boxes] = await Promise.all([alone.element, several.element, ...parts].map((part) => part.boundingBox()));
      const gaps = boxes.map((box, nth) => box.y - (nth ? boxes[nth - 1].y + boxes[nth - 1].height : card.y));
      assert.ok(Math.min(...gaps) > -0.1 && Math.abs(card.height - plain.height) < 1, `${name} at ${width}: gaps ${gaps}, ${card.height} against ${plain.height}`);
    });
  }
});

test("Pause holds a beat, Continue goes on from it, and a new line cuts the story short", async (t) => {
  const { page, figure } = await post(t, lab("dicts console"), { prepare: withClock });
  const { part, place, isAt, isPlaying, type, says } = await opened(figure());
  await part("action").click();
  await part("action").filter({ hasText: "Pause" }).click();
  await isPlaying(false);
  const [beat] = await place();
  await page.clock.fastForward(60_000);
  await isAt(beat);
  await part("action").filter({ hasText: "Continue" }).click();
  await isAt(beat + 1);
  await type("GET logo");
  await isAt(1);
  await says(/^GET hashes the name to bucket \d.* logo/);
});

test("the console gives the reply at once, but its notes wait for the picture", async (t) => {
  const { page, show, press, says, shows, counts } = await post.open(t, "index.html#/", { reducedMotion: "reduce" });
  for (const [tab, action, reply, note] of [
    ["Dicts", "Wait 7 s, then GET otp:7", "(nil)", /this GET deleted it/],
    ["Sampling", "Run one cycle", "OK", /deleted \d+ dead keys/],
    ["Eviction", "Write a key", "OK", /allkeys-lru evicted \w+:\d+/],
  ]) {
    await show(tab);
    if (tab !== "Dicts") await press("Load the example");
    await press(action);
    await counts("[data-behind]", 1);
    const latest = page.locator(".exchange").last();
    assert.equal(await latest.locator(".reply").innerText(), reply);
    const beats = Number((await page.locator(".stepper").getAttribute("aria-label")).match(/\d+$/));
    for (let beat = 1; beat < beats; beat++) {
      await counts(`[aria-label="Step ${beat} of ${beats}"]`, 1);
      assert.doesNotMatch(await latest.innerText(), note);
      await press("Next step");
    }
    await shows(".exchange", note);
  }
  await says(/SET runs/);
});

test("an example's set-up is folded in the console, and opens", async (t) => {
  const { page, type, shows, counts } = await post.open(t, "index.html#/");
  await type("PING");
  await shows(".set-up summary", /6 set-up lines/);
  await counts(".exchange:visible", 1);
  await page.locator(".set-up summary").click();
  await counts(".exchange:visible", 7);
  await shows(".set-up", /SET otp:7 481516 EX 15\s+OK/);
});

test("Inside Redis lights the line at work, and opens the Rust that ran", async (t) => {
  const { page, show, press, says, shows, counts } = await post.open(t, "index.html#/", { reducedMotion: "reduce" });
  await press("Wait 7 s, then GET otp:7");
  for (const [caption, line] of [[/hashes the name/, /find it in the main dict\s+bucket \d/], [/checks the deadline/, /deadline|passed/], [/deletes both entries/, /delete both entries/]]) {
    await says(caption);
    await shows(".inside [aria-current]", line);
  }
  for (const [tab, name, file] of [["Dicts", "expireIfNeeded", "expire/lazy"], ["Sampling", "activeExpireCycle", "expire/active"], ["Eviction", "performEvictions", "evict/pass"], ["LFU counter", "LFULogIncr", "evict/lfu"]]) {
    await show(tab);
    await shows(".inside > .row", new RegExp(name));
    await page.locator(".inside > button").press("Enter");
    const path = `src/engine/${file}.rs`;
    assert.equal(await page.getByRole("dialog", { name: path }).locator("pre").textContent(), readFileSync(new URL(`../../${path}`, import.meta.url), "utf8"));
    await page.keyboard.press("Escape");
    await counts(".source:visible", 0);
  }
});
