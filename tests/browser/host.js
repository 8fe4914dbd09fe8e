// Someone's blog: a second origin, with a strict policy, that embeds figures from the first.
import assert from "node:assert/strict";
import { eventually, learner, serve, site } from "./harness.js";

export const policy = (lab) => `default-src 'none'; script-src 'self' ${lab} 'wasm-unsafe-eval'; connect-src ${lab}; style-src 'self'; img-src 'self'; frame-src ${lab}`;

/** Runs in the page: counts every timer and frame that is asked for. */
export const COUNT_WAKES = `wakes = 0;
  const realTimeout = setTimeout.bind(window);
  for (const name of ["setTimeout", "setInterval", "requestAnimationFrame"]) {
    const real = window[name].bind(window);
    window[name] = (...parts) => (wakes++, real(...parts));
  }
  wakesSoon = (before = wakes) => new Promise((resolve) => realTimeout(() => resolve(wakes - before), 300));`;
export const sleeps = (page) => eventually(async () => assert.equal(await page.evaluate("wakesSoon()"), 0));

/** Registers the hooks for one test file, and returns a function that publishes a post and opens it. */
export function blog(hooks) {
  const open = site(hooks);
  const { shared } = open;
  hooks.before(async () => (shared.host = await serve()));
  hooks.after(() => shared.host?.close());

  async function post(t, body, { css = "", js = "", lab = shared.server, csp = policy(lab.origin), head = `<script type="module" src="${lab.url}embed.js"></script>`, prepare, ...options } = {}) {
    const html = `<!doctype html><meta charset="utf-8"><link rel="stylesheet" href="/post.css"><script src="/post.js"></script>${head}<body>${body}`;
    Object.assign(shared.host.pages, {
      "/post.html": { body: html, headers: { "content-security-policy": csp } },
      "/post.css": { body: `body { width: 660px; margin: 0 } .gap { height: 4000px } ${css}` },
      "/post.js": { body: `violations = []; addEventListener("securitypolicyviolation", (event) => violations.push(event.effectiveDirective)); ${js}` },
    });
    const requests = [];
    const { page } = await open(t, `${shared.host.origin}/post.html`, {
      reducedMotion: "no-preference",
      ...options,
      async prepare(page) {
        page.on("request", (request) => requests.push(request.url()));
        await prepare?.(page);
      },
    });
    return { page, requests, figure: (id) => figure(page, id) };
  }
  return Object.assign(post, { open, shared });
}

/** One element, by its id if the page has several. */
export function figure(page, id) {
  const selector = id ? `keyspace-lab#${id}` : "keyspace-lab";
  const element = page.locator(selector);
  const reach = async (state) => {
    await element.evaluate((element) => element.scrollIntoView());
    await page.locator(`${selector}[${state}]`).waitFor({ state: "attached" });
    return self;
  };
  const self = {
    ...learner(element),
    element,
    ready: () => reach("ready"),
    failed: () => reach("failed"),
    notice: element.locator(".notice"),
    link: element.getByRole("link", { name: /Open in playground|플레이그라운드에서 열기/, includeHidden: true }),
    time: () => element.locator(".clock .time").textContent(),
  };
  return self;
}
