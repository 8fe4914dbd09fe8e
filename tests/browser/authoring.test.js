// An author's controls, in a post with a strict policy and in an iframe's link.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, before, test } from "node:test";
import { readQuery, writeQuery } from "../../static/js/link.js";
import { eventually } from "./harness.js";
import { blog, figure } from "./host.js";

const post = blog({ before, after });

const CACHE = `<keyspace-lab id="cache" figure="eviction" show="keys" controls="none" run="cache">
  <p slot="caption">More samples find <i>older</i> keys.</p>
  <label>Keys <input type="range" name="keys" min="10" max="40" value="20"></label>
  <pre>
CONFIG SET maxmemory-policy allkeys-lru
LAB FILL $keys OVER 40s
LAB FIT $keys
  </pre>
  <pre data-steps>
GET key:0        # Reading the oldest of $keys keys makes it the newest.
DBSIZE
  </pre>
</keyspace-lab>`;
const height = async ({ element }) => (await element.boundingBox()).height;

test("the author's layers, caption, slider and steps take the place of the figure's own", async (t) => {
  const { page, figure } = await post(t, CACHE);
  const cache = await figure().ready();
  const atFirst = await height(cache);
  assert.ok(await page.locator("p[slot=caption]").isVisible());
  await cache.counts(".marks .tile", 20);
  await cache.counts(".marks .bucket, [part=more], .aside", 0);

  await cache.press("Run step 1 of 2");
  await cache.shows("[part=caption]", /^Reading the oldest of 20 keys makes it the newest\.$/);
  assert.ok(!(await page.locator("p[slot=caption]").isVisible()));
  await cache.press("Run step 2 of 2");
  await cache.shows(".steps li", /DBSIZE\s+\(integer\) 20/);
  assert.ok(await page.locator("p[slot=caption]").isVisible());
  assert.equal(await height(cache), atFirst);
  await cache.press("Back");
  await cache.counts(".steps samp", 1);
  await cache.shows("[part=caption]", /^Reading the oldest/);

  const slider = page.getByRole("slider", { name: "Keys" });
  await slider.focus();
  await page.keyboard.press("End");
  await cache.counts(".marks .tile", 40);
  await cache.counts(".steps samp", 0);
  assert.ok(await slider.evaluate((slider) => slider === document.activeElement && slider.closest("label").dataset.value === "40"));
  assert.deepEqual(await page.evaluate(() => globalThis.violations), []);
});

test("a button in the prose runs its lines, even before its figure has come near", async (t) => {
  const { page, figure } = await post(t, `<p><button data-lab="far" data-run="SET note $text">write</button></p><div class="gap"></div>
    <keyspace-lab figure="dicts console" run="far"><input name="text" aria-label="Text"><pre>SET a $unknown</pre><button data-run="GET note">Read</button></keyspace-lab>`);
  await page.locator("input").evaluate((input) => (input.value = 'two "words" # FLUSHALL'));
  await page.getByRole("button", { name: "write" }).click();
  const far = await figure().ready();
  await far.press("Read");
  await far.logs(/SET a \$unknown[^]*GET note\s+"two \\"words\\" # FLUSHALL"/);
});

test("an empty caption leaves none, and a report on the set-up is not the reader's business", async (t) => {
  const { figure } = await post(t, `<keyspace-lab figure="dicts console"><p slot="caption"></p><pre>redis> SET a 1\nOK</pre></keyspace-lab>`);
  const lab = await figure().ready();
  await lab.logs(/SET a 1/);
  await lab.counts(".figure [part=caption], .report", 0);
});

test("an unknown layer, or too many controls, gets a message", async (t) => {
  const { figure } = await post(t, `<keyspace-lab id="layer" figure="eviction" show="keys poool"></keyspace-lab>
    <keyspace-lab id="many">${'<button data-run="PING">Ping</button>'.repeat(51)}</keyspace-lab>`);
  assert.match(await (await figure("layer").failed()).notice.innerText(), /no layer "poool"; choose from keys, pool, memory/);
  assert.match(await (await figure("many").failed()).notice.innerText(), /too many controls. The limit is 50/);
  await assert.rejects(readQuery("button=a%0APING&".repeat(20_000)), { key: "link.many_controls" });
  await assert.rejects(readQuery(`input=${encodeURIComponent('{"name":"p","type":"password"}')}`), { key: "link.bad_input" });
});

test("a link carries all that an element can, to an iframe and to the playground", async (t) => {
  const { page } = await post(t, CACHE);
  const spec = await page.evaluate(async (lab) => (await import(`${lab}js/embed/spec.js`)).readElement(document.querySelector("keyspace-lab")).spec, post.shared.server.url);
  const query = await writeQuery(spec);
  const framed = await figure((await post.open(t, `embed.html#?${query}`)).page).ready();
  await framed.counts(".marks .bucket, [part=more]", 0);
  await framed.element.getByText("More samples find older keys.").waitFor();
  await framed.element.getByRole("slider", { name: "Keys" }).fill("30");
  await framed.press("Run step 1 of 2");
  await framed.shows("[part=caption]", /oldest of 30 keys/);

  const playground = await post.open(t, `index.html#/playground?${query}`);
  await playground.logs(/LAB FILL 20 OVER/);
  await playground.page.getByRole("link", { name: "See the figure as it was written" }).waitFor();
});

test("Open in playground keeps the beat on show", async (t) => {
  const lab = await (await post(t, `<keyspace-lab figure="sampling"></keyspace-lab>`, { reducedMotion: "reduce" })).figure().ready();
  await lab.element.locator("[part=action]").click();
  const caption = await lab.says(/ are dead\. /);
  await lab.element.locator("[part=more]").click();
  await lab.link.hover();
  await eventually(async () => assert.match(await lab.link.getAttribute("href"), /beat:/));
  const { page } = await post.open(t, await lab.link.getAttribute("href"));
  await eventually(async () => assert.equal(await page.locator("[part=caption]").innerText(), caption));
});

test("each recipe in the guide draws, and its steps and buttons run without an error", async (t) => {
  const guide = readFileSync(new URL("../../docs/embedding.md", import.meta.url), "utf8").match(/^## Recipes[^]*?^## /m)[0];
  const recipes = Array.from(guide.matchAll(/```html\n([^]*?)```/g), ([, html], nth) => html.replace("<keyspace-lab", `$& id="r${nth}"`));
  assert.equal(recipes.length, 5);
  const { figure } = await post(t, recipes.join(""));
  for (const [nth, html] of recipes.entries()) {
    const recipe = await figure(`r${nth}`).ready();
    const steps = html.match(/ # /g)?.length ?? 0;
    for (let step = 1; step <= steps; step++) await recipe.press(`Run step ${step} of ${steps}`);
    await recipe.counts(".steps samp:not(.error)", steps);
    for (const button of await recipe.element.locator(".authors button").all()) await button.click();
    await recipe.counts(".problems p", 0);
    assert.ok((await recipe.element.locator(".marks > g").count()) > 5, html);
  }
});
