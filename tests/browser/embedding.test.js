// The element in someone else's page: drawing, sharing runs, coming and going, and being a good guest.
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { after, before, test } from "node:test";
import { gzipSync } from "node:zlib";
import { readQuery } from "../../static/js/link.js";
import { dist, eventually, learner, onStage } from "./harness.js";
import { blog, COUNT_WAKES, sleeps } from "./host.js";

const post = blog({ before, after });
const FIGURES = ["dicts", "sampling", "eviction", "morris", "console"];
const GAP = '<div class="gap"></div>';
const lab = (attributes, script, more = "") => `<keyspace-lab ${attributes}>${script === undefined ? "" : `<pre>\n${script}\n</pre>`}${more}</keyspace-lab>`;
const specOf = async (link) => readQuery((await link.getAttribute("href")).split("?")[1]);

test("embed.js is at most 5 KB gzipped", async () => {
  assert.ok(gzipSync(await readFile(`${dist}/embed.js`)).length <= 5000);
});

test("ten figures work across origins under a strict policy, load once when near, and take no focus or scroll", async (t) => {
  const kinds = [...FIGURES, ...FIGURES.slice(0, 4).map((name) => `${name} console`), "dicts morris"];
  const { page, requests, figure } = await post(t, `<input autofocus>${GAP}${kinds.map((kind, id) => lab(`id="f${id}" figure="${kind}"`)).join("")}`, { js: COUNT_WAKES });
  await sleeps(page);
  const fromLab = () => requests.filter((url) => !url.startsWith(post.shared.host.origin));
  assert.deepEqual(fromLab(), [`${post.shared.server.url}embed.js`]);

  for (const [id, kind] of kinds.entries()) {
    const { element } = await figure(`f${id}`).ready();
    const drawn = await element.locator(".figure, .card > .console").evaluateAll((parts) => parts.map((part) => part.dataset.figure ?? "console"));
    assert.equal(drawn.join(" "), kind);
    if (id < 5) assert.ok(Math.abs((await element.boundingBox()).y) < 1, `${kind} moved the page`);
  }
  assert.equal(await page.evaluate(() => document.activeElement.localName), "input");

  await figure("f0").press("Wait 7 s, then GET otp:7");
  await figure("f0").says(/deletes both entries/);
  await figure("f5").says(/is in two tables/);
  for (const id of ["f1", "f2", "f3"]) {
    const sentence = figure(id).element.locator(".sentence");
    const before = await sentence.innerText();
    await figure(id).element.locator("button.primary").click();
    await eventually(async () => assert.notEqual(await sentence.innerText(), before));
    await figure(id).finish();
  }
  await sleeps(page);
  assert.deepEqual(await page.evaluate("violations"), []);
  assert.deepEqual(fromLab(), [...new Set(fromLab())]);
  assert.ok(fromLab().every((url) => url.startsWith(post.shared.server.url)));
});

test("attributes, the <pre> and buttons make the run, and its link opens the present moment", async (t) => {
  const buttons = '<button data-run="SET b 2\nSET c 3  # two lines">&lt;i&gt;Add&lt;/i&gt;</button>';
  const attributes = 'figure="dicts console" seed="7" start="1700000000000" key="a" lang="ko" node="master" series="x"';
  const script = "<code><span>SET a 1</span><br>SET z &quot;&lt;&amp;&gt;&quot;</code><button>Copy</button>";
  const { page, figure } = await post(t, lab(attributes, script, buttons), { js: "heard = 0; addEventListener('keydown', () => heard++)" });
  const one = await figure().ready();
  assert.equal(await one.element.locator("pre").isVisible(), false);
  await one.more();
  assert.equal(await one.element.getByLabel("키", { exact: true }).inputValue(), "a");
  await one.press("<i>Add</i>");
  await one.type("TIME");
  await one.logs(/"1700000000"/);
  assert.equal(await page.evaluate("heard"), 0, "the host's shortcuts must not hear typing");
  await eventually(async () => assert.match((await specOf(one.link)).script, /^SET a 1\nSET z "?<&>"?\nLAB NODE master\nSET b 2\nSET c 3.*\nTIME\n?$/));
  const { seed, startMs, key, lang, node } = await specOf(one.link);
  // Alone, an element only opens on its node, and the script says where the console went from there.
  assert.deepEqual({ seed, startMs, key, lang, node }, { seed: 7, startMs: 1_700_000_000_000, key: "c", lang: "ko", node: undefined });

  // Long enough to be compressed, and followed while time is running.
  await one.type(`SET long ${"x".repeat(700)}`);
  await one.press("재생");
  const [playground] = await Promise.all([page.context().waitForEvent("page"), one.link.click()]);
  await learner(playground).type("STRLEN long");
  await learner(playground).logs(/\(integer\) 700/);
  assert.ok(playground.url().startsWith(post.shared.server.url));

  await page.bringToFront();
  await one.press("초기화");
  await one.type("DBSIZE");
  await one.logs(/\(integer\) 2/);
});

test("a shared run takes the first <pre> whichever element is reached first, and lives until its last element goes", async (t) => {
  const elements = [lab('id="top" figure="console" run="r"'), lab('id="middle" run="r" seed="9"', "SET first 1"), lab('id="end" figure="console" run="r"', "SET second 2")];
  const { page, figure } = await post(t, elements.join(GAP));
  const top = await figure("top").ready();
  await top.type("SET typed 3", "MGET first second");
  await top.logs(/1\) "1"\s+2\) \(nil\)/);
  assert.equal((await specOf(top.link)).seed, 9);
  await (await figure("middle").ready()).counts(onStage(), 2);

  await page.evaluate(() => document.querySelectorAll("#top, #middle").forEach((element) => element.remove()));
  await (await figure("end").ready()).logs(/SET typed 3/);

  await page.evaluate((html) => (document.body.innerHTML = html), elements[2]);
  await (await figure("end").ready()).type("KEYS *");
  await figure("end").logs(/KEYS \*\s+1\) "second"\s*$/);
});

test("elements can be added, moved, rewritten and removed", async (t) => {
  const { page, figure } = await post(t, "<main></main><aside></aside>", { js: COUNT_WAKES });
  await page.evaluate(() => {
    window.element = document.querySelector("main").appendChild(document.createElement("keyspace-lab"));
    window.element.setAttribute("figure", "console");
    window.element.innerHTML = "<pre>SET k first</pre>";
  });
  const one = await figure().ready();
  await one.type("SET typed 1");
  await page.evaluate("document.querySelector('aside').append(element); element.setAttribute('theme', 'dark'); element.setAttribute('figure', 'dicts console')");
  await one.counts(onStage(), 2);
  await one.logs(/SET k first[^]*SET typed 1/);

  await page.evaluate("element.firstChild.textContent = 'SET k second'");
  await one.logs(/^redis> SET k second\s+OK\s*$/);

  // wasm-bindgen's classes are the only handles on what the wasm holds.
  await page.evaluate(async (url) => {
    const wasm = await import(`${url}figure/keyspace-lab.js`);
    window.freed = [];
    for (const name of ["Stage", "Mounted"]) {
      const { free } = wasm[name].prototype;
      wasm[name].prototype.free = function () {
        window.freed.push(name);
        free.call(this);
      };
    }
  }, post.shared.server.url);
  await one.press("Play");
  await page.evaluate("element.remove()");
  await sleeps(page);
  assert.deepEqual(await page.evaluate("[freed, element.hasAttribute('ready'), element.shadowRoot.querySelector('.lab')]"), [["Mounted", "Stage"], false, null]);
  await page.evaluate("document.body.append(element)");
  assert.equal(await (await one.ready()).time(), "+00:00:00.000");
});

test("the script tag may come after the elements, or run before they are parsed", async (t) => {
  const tag = `<script type="module" async src="${post.shared.server.url}embed.js"></script>`;
  const element = lab('figure="console"', "ECHO parsed");
  await (await (await post(t, element + tag, { head: "" })).figure().ready()).logs(/"parsed"/);

  // A slow script holds the parser inside the element until the wasm has arrived.
  const prepare = (page) => page.route("**/slow.js", async (route) => {
    await page.waitForResponse(/\.wasm$/).then((response) => response.finished());
    await page.evaluate(() => new Promise((resolve) => setTimeout(resolve, 300)));
    assert.equal(await page.locator("[ready]").count(), 0);
    await route.fulfill({ contentType: "text/javascript", body: "" });
  });
  const { figure } = await post(t, element.replace("<pre>", '<script src="/slow.js"></script><pre>'), { head: tag, prepare });
  await (await figure().ready()).logs(/^redis> ECHO parsed/);
});

test("play holds off screen and in a hidden tab, and nothing runs meanwhile", async (t) => {
  const { page, figure } = await post(t, lab("autoplay") + GAP, { js: COUNT_WAKES });
  const one = await figure().ready();
  const runs = async (before) => {
    before = await one.time();
    await eventually(async () => assert.notEqual(await one.time(), before));
  };
  const holds = async () => {
    await sleeps(page);
    const before = await one.time();
    await sleeps(page);
    assert.equal(await one.time(), before);
  };
  await runs();
  const href = await one.link.getAttribute("href");
  await runs();
  assert.equal(await one.link.getAttribute("href"), href, "the link is not rewritten on each frame");

  await page.evaluate(() => scrollTo(0, 3000));
  await holds();
  assert.notEqual(await one.link.getAttribute("href"), href);
  await page.evaluate(() => scrollTo(0, 0));
  await runs();

  // A driven browser never hides its tabs, so the page is told that it has.
  const setHidden = (value) => page.evaluate((value) => Object.defineProperty(document, "hidden", { value, configurable: true }).dispatchEvent(new Event("visibilitychange")), value);
  await setHidden(true);
  await holds();
  await setHidden(false);
  await runs();
  await one.element.locator("[part=action]", { hasText: "Pause" }).click();
  await holds();
});

test("autoplay waits for a reader who prefers reduced motion", async (t) => {
  const { figure } = await post(t, lab("autoplay"), { reducedMotion: "reduce" });
  await (await figure().ready()).counts("button.play", 1);
});

test("each figure reserves nearly its own height", async (t) => {
  const widths = [800, 660, 570, 460, 328];
  const cases = widths.flatMap((width) => [...FIGURES, "lifetime", "flow", "console", "timeline", "memory", "events", "why", "compare", "race", "topology", "fields", "sampling console"].map((kind) => ({ width, kind })));
  const body = cases.map(({ width, kind }) => `<div class="w${width}">${lab(`figure="${kind}"`)}</div>`).join("");
  // Fonts with the same widths on every machine: Linux has Liberation for these two.
  const css = `body { display: grid; --lab-font: Arial; --lab-mono-font: "Courier New" } body > div { grid-area: 2 / 1 } ${widths.map((width) => `.w${width} { width: ${width}px }`).join("")}`;
  const { page } = await post(t, `<p class="gap"></p>${body}`, { css });
  const heights = () => page.locator("keyspace-lab").evaluateAll((elements) => elements.map((element) => element.offsetHeight));
  const reserved = await heights();
  await page.evaluate(() => scrollTo(0, 4000));
  await learner(page).counts("[ready]", cases.length);
  const drawn = await heights();
  // A line or two may wrap differently.
  const misses = cases.map((entry, index) => ({ ...entry, reserved: reserved[index], drawn: drawn[index] })).filter(({ reserved, drawn }) => Math.abs(reserved - drawn) > 50);
  assert.deepEqual(misses, [], "HEIGHTS in embed.js is out of date");
});

test("host CSS cannot change a figure, but its variables and theme can", async (t) => {
  const css = `html { font-size: 4px }
    #hostile, #hostile * { all: unset; --glyph: 90px; --ink: red; color: red !important; font: italic 900 40px / 0 serif !important; letter-spacing: 9px !important;
      text-align: right !important; text-transform: uppercase !important; white-space: pre !important; direction: rtl !important; text-indent: 50px; word-break: break-all }
    #hostile pre, #hostile button { display: block !important }
    #flex { display: flex; flex-direction: column; align-items: center }
    #themed { --lab-background: rgb(1, 2, 3); --lab-font-size: 20px } #night { color-scheme: dark }`;
  const element = (id, more = "") => lab(`id="${id}" figure="dicts console" ${more}`, "SET k v EX 9", '<button data-run="PING">Ping</button>');
  const body = `${element("plain")}<div id="hostile">${element("hit")}</div><div id="flex">${element("squeezed")}</div>
    ${element("themed")}${element("dark", 'theme="dark"')}<div id="night">${element("follows")}${element("light", 'theme="light"')}</div>`;
  const { figure } = await post(t, body, { css, colorScheme: "dark" });
  const look = async (id) => (await figure(id).ready()).element.locator(".card").evaluate((card) => {
    const origin = card.getBoundingClientRect();
    return [card, ...card.querySelectorAll("*")].filter((part) => part.checkVisibility()).map((part) => {
      const [{ x, y, width, height }, { color, font }] = [part.getBoundingClientRect(), getComputedStyle(part)];
      return `${part.localName} ${[x - origin.x, y - origin.y, width, height].map(Math.round)} ${color} ${font}`;
    });
  });
  const plain = await eventually(async () => (assert.deepEqual(await look("hit"), await look("plain")), look("plain")));
  await eventually(async () => assert.deepEqual(await look("squeezed"), plain));
  assert.equal(await figure("hit").element.locator("pre").isVisible(), false);

  const style = async (id, name) => (await figure(id).ready()).element.locator(".card").evaluate((card, name) => getComputedStyle(card)[name], name);
  const [white, dark] = ["rgb(255, 255, 255)", "rgb(18, 22, 29)"];
  for (const [id, ground] of Object.entries({ plain: white, themed: "rgb(1, 2, 3)", dark, follows: dark, light: white })) assert.equal(await style(id, "backgroundColor"), ground, id);
  assert.equal(await style("themed", "fontSize"), "20px");
});
