// Real Chromium, and the built site on a loopback port.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { chromium } from "playwright-core";

export const dist = join(import.meta.dirname, "../../dist");
/** How long a test waits for the page. Set it lower to see failures sooner while mending them. */
const PATIENCE_MS = Number(process.env.PATIENCE_MS ?? 30_000);
const types = { ".html": "text/html; charset=utf-8", ".js": "text/javascript", ".css": "text/css", ".wasm": "application/wasm", ".svg": "image/svg+xml" };

/** Serves a folder under /lab/, since the site must work from any sub-path. `pages` adds paths of its own. */
export async function serve(folder = dist, pages = {}) {
  const server = createServer(async (request, response) => {
    const path = new URL(request.url, "http://localhost").pathname;
    try {
      const { body, headers } = pages[path] ?? { body: await readFile(join(folder, path.replace(/^\/lab\//, ""))) };
      response.writeHead(200, { "content-type": types[extname(path)] ?? "text/plain", "access-control-allow-origin": "*", ...headers }).end(body);
    } catch {
      response.writeHead(404).end();
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const origin = `http://127.0.0.1:${server.address().port}`;
  return { origin, url: `${origin}/lab/`, pages, close: () => server.close().closeAllConnections() };
}

export function launch() {
  assert.ok(process.env.CHROMIUM, "set CHROMIUM to Chromium's path, or use scripts/test");
  return chromium.launch({ executablePath: process.env.CHROMIUM, args: ["--disable-background-networking", "--disable-quic", "--disable-gpu"] });
}

/** Retries an assertion while the page catches up. */
export async function eventually(check, timeout = PATIENCE_MS) {
  for (const deadline = Date.now() + timeout; ; await new Promise((resolve) => setTimeout(resolve, 25))) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

/** Presses Stop as soon as there is progress. It does so from inside the page, so that a fast machine cannot finish first. */
export const stopAtFirstProgress = (page) =>
  page.evaluate(() => {
    const watcher = new MutationObserver(() => {
      if (!(document.querySelector("progress")?.value > 0)) return;
      watcher.disconnect();
      [...document.querySelectorAll("button")].find((button) => button.textContent === "Stop").click();
      document.body.dataset.stopped = "";
    });
    watcher.observe(document.body, { subtree: true, childList: true, attributes: true });
  });

/** Lets a test move the page's clock. Playwright's ids for frames overflow the wasm's 32 bits, so it could not cancel them. */
export async function withClock(page) {
  await page.clock.install();
  await page.context().addInitScript(() => {
    const [ids, { requestAnimationFrame, cancelAnimationFrame }] = [[], window];
    window.requestAnimationFrame = (act) => ids.push(requestAnimationFrame(act));
    window.cancelAnimationFrame = (id) => cancelAnimationFrame(ids[id - 1]);
  });
}

/** The selector for the keys on a scene's stage, or for one of them. */
export const onStage = (name) => `[part=stage] [data-key${name === undefined ? "" : `="${name}"`}]`;

/** Steps each scene on by one beat, and returns how many had one left. It leaves the focus where it is. */
const stepOn = (scope) => scope.locator(".scene[data-behind] .stepper > button:last-child").evaluateAll((buttons) => buttons.map((button) => button.click()).length);

/** What a learner does and sees, within a page or one element of it. Nothing here waits out a caption's reading time. */
export function learner(scope) {
  const input = scope.getByRole("textbox", { name: "Redis command" });
  const text = (selector) => scope.locator(selector).last().innerText();
  const shows = (selector, pattern) => eventually(async () => assert.match(await text(selector), pattern));

  /** Steps to the last beat, where the picture, the detail under More and the console's notes are all of the present. */
  async function finish() {
    while (await stepOn(scope)) await new Promise((resolve) => setTimeout(resolve));
  }

  return {
    input,
    shows,
    finish,
    /** Steps through the latest line's beats until one has this caption, and stays on it. If it has gone by, replays them once. */
    says(pattern) {
      const heard = new Set();
      let mayReplay = true;
      return eventually(async () => {
        const caption = await text(".sentence");
        if (pattern.test(caption)) return caption;
        heard.add(caption);
        if (!(await stepOn(scope)) && mayReplay) mayReplay = !(await scope.locator(".stepper > button:last-child").evaluateAll((buttons) => buttons.map((button) => button.click()).length));
        assert.fail(`no caption is ${pattern}:\n${[...heard].join("\n")}`);
      });
    },
    /** The console holds its notes back until the last beat, so this steps there if it must. */
    logs: (pattern) =>
      eventually(async () => {
        const log = await text("[role=log]");
        if (!pattern.test(log)) await finish();
        assert.match(log, pattern);
      }),
    counts: (selector, count) => eventually(async () => assert.equal(await scope.locator(selector).count(), count, selector)),
    /** Until the last beat, Pause or Continue stands in the place of a scene's primary button. */
    async press(name) {
      const button = scope.getByRole("button", { name, exact: true });
      if ((await button.count()) === 0) await finish();
      await button.click();
    },
    /** Opens More, which has a scene's settings and detail, and a lone figure's clock, Reset and link. */
    async more() {
      const button = scope.locator("[part=more]").last();
      if ((await button.getAttribute("aria-expanded")) === "false") await button.click();
      await finish();
    },
    /** By its tab, or from the menu "In production". */
    async show(name) {
      await scope.getByRole("tablist").waitFor();
      const tab = scope.getByRole("tab", { name });
      if ((await tab.count()) > 0 || (await scope.locator(".menu:visible").count()) === 0) return tab.click();
      await scope.locator(".menu > button:visible").click();
      await scope.getByRole("menuitemradio").locator("b", { hasText: name }).click();
    },
    async type(...lines) {
      for (const line of lines) {
        await input.fill(line);
        await input.press("Enter");
      }
    },
  };
}

/** Registers the hooks for one test file, and returns a function that opens a page for one test. */
export function site({ before, after }) {
  const shared = {};
  before(async () => Object.assign(shared, { server: await serve(), browser: await launch() }));
  after(async () => {
    await shared.browser?.close();
    shared.server?.close();
  });
  async function open(t, address = "index.html#/playground", { prepare, mayFail, ...options } = {}) {
    const context = await shared.browser.newContext({ viewport: { width: 1440, height: 900 }, ...options });
    context.setDefaultTimeout(PATIENCE_MS);
    const page = await context.newPage();
    const errors = [];
    page.on("pageerror", (error) => errors.push(error));
    t.after(async () => {
      await context.close();
      if (!mayFail) assert.deepEqual(errors, []);
    });
    await prepare?.(page);
    await page.goto(new URL(address, shared.server.url).href);
    return { page, ...learner(page) };
  }
  return Object.assign(open, { shared });
}
