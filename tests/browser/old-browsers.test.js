// What a browser that lacks a feature shows. Chromium is made into one by renaming the feature in all that it is served.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { blog } from "./host.js";

const post = blog({ before, after });
const NEEDS = /needs? Chrome 123, Firefox 125, Safari 17\.5 or later/;
const NEEDS_IN_KOREAN = /Chrome 123, Firefox 125, Safari 17\.5 이상이 필요합니다/;

/** Options for a page whose scripts and styles pass through `change`. `wasm` collects what it should not fetch. */
function served(change, js = "") {
  const wasm = [];
  async function prepare(page) {
    await page.addInitScript(js);
    page.on("request", (request) => request.url().endsWith(".wasm") && wasm.push(request.url()));
    await page.route(/\.(js|css)$/, async (route) => {
      const response = await route.fetch();
      await route.fulfill({ response, body: change(await response.text(), route.request().url()) });
    });
  }
  return { wasm, options: { prepare } };
}
const without = (feature, js) => served((text) => text.replaceAll(feature, "unknown"), js);

for (const [feature, like, js] of [
  ["light-dark", "Safari 17.4"],
  ["popover-open", "Firefox 124"],
  ["light-dark", "Safari 15", "delete Document.prototype.adoptedStyleSheets; delete ShadowRoot.prototype.adoptedStyleSheets; delete window.CSSStyleSheet"],
]) {
  test(`in the likes of ${like}, an element names the versions in its language, and shows its <pre>`, async (t) => {
    const { wasm, options } = without(feature, js);
    const { figure } = await post(t, '<keyspace-lab id="a"><pre>SET k v</pre></keyspace-lab><div lang="ko-KR"><keyspace-lab id="b" lesson="deadline"></keyspace-lab></div>', options);
    assert.match(await (await figure("a").failed()).notice.innerText(), NEEDS);
    assert.ok(await figure("a").element.locator("pre").isVisible());
    assert.match(await (await figure("b").failed()).notice.innerText(), NEEDS_IN_KOREAN);
    assert.deepEqual(wasm, []);
  });
}

for (const feature of ["light-dark", "popover-open"]) {
  test(`without ${feature}, the essay still reads, and the playground names the versions`, async (t) => {
    const { wasm, options } = without(feature);
    const { page, shows } = await post.open(t, "index.html", options);
    await page.locator("#deadline[failed]").waitFor();
    assert.ok(await page.getByText("Redis still holds all four keys").isVisible());
    await page.locator("#to-playground").click();
    await page.locator("#essay").waitFor({ state: "hidden" });
    await shows("body", NEEDS);
    await shows("body", NEEDS_IN_KOREAN);
    assert.ok((await page.locator("#loading").isHidden()) && (await page.locator("#failure").isHidden()));
    assert.deepEqual(wasm, []);
  });
}

test("a browser that cannot parse the scripts is told too, on the page and in a frame", async (t) => {
  const { options } = served((text, url) => (url.endsWith(".js") ? "not JavaScript" : text.replaceAll("light-dark", "unknown")));
  for (const [address, besides] of [["index.html", /You give a key ten seconds/], ["embed.html#?figure=dicts", NEEDS_IN_KOREAN]]) {
    const { page, shows } = await post.open(t, address, { ...options, mayFail: true });
    await shows("body", NEEDS);
    await shows("body", besides);
    assert.ok(await page.locator("#stalled").isHidden());
  }
});

test("a recent browser is told nothing", async (t) => {
  for (const address of ["index.html", "embed.html#?figure=dicts"]) {
    const { page } = await post.open(t, address);
    await page.locator("keyspace-lab[ready]").first().waitFor();
    assert.doesNotMatch(await page.locator("body").innerText(), NEEDS);
  }
});
