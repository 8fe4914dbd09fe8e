import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { readQuery } from "../../static/js/link.js";
import { dist, eventually, learner, serve, site } from "./harness.js";
import { downloaded, format, goTo, isSampleRun, linkTo, notices, replies } from "./playground.js";

const open = site({ before, after });
const MARKUP = `SET "</pre><img src=x>{{k}}" "&amp; 'x'"`;

/** Chooses a kind in the open dialog, and returns its text. */
async function snippet(page, kind) {
  await page.getByRole("radio", { name: kind }).check();
  const field = page.getByRole("textbox", { name: kind, exact: true });
  await eventually(async () => assert.match(await field.inputValue(), { Link: /^http/, Element: /^<script/, Iframe: /^<iframe/ }[kind]));
  return field.inputValue();
}

for (const name of ["link-v1-plain.txt", "link-v1-z.txt"]) test(`${name} still opens`, async (t) => isSampleRun(await open(t, format(name))));

test("each route opens what it names, also when only the hash changes", async (t) => {
  const tab = await open(t, "index.html#/");
  await tab.says(/is in two tables/);
  await goTo(tab.page, "#/playground?figure=eviction&theme=dark&lang=ko");
  await tab.counts('.figure[data-figure="eviction"]', 1);
  await replies(tab, "DBSIZE", "(integer) 0");
  assert.equal(await tab.page.locator(".playground").evaluate((lab) => getComputedStyle(lab).backgroundColor), "rgb(18, 22, 29)");
  await goTo(tab.page, "#/playground?script=LAB FILL 9 TTL 1m JITTER +-20%25&button=Empty it%0AFLUSHALL");
  await tab.logs(/JITTER \+-20%/);
  await replies(tab, "DBSIZE", "(integer) 9");
  await tab.press("Empty it");
  await replies(tab, "DBSIZE", "(integer) 0");
});

test("a bad address names its cause and leaves the run alone", async (t) => {
  const tab = await open(t, format("link-v1-plain.txt").slice(0, -30));
  await notices(tab.page, /cut off/);
  await replies(tab, "INCR mine", "(integer) 1");
  const causes = {
    "#/nowhere": /no page at #\/nowhere/,
    "#/playground?v=2": /newer Keyspace Lab/,
    "#/playground?script=JITTER 20%": /stray %/,
    "#/playground?figure=<b>pie": /no figure "<b>pie"/,
    "#/playground?start=9000000000000000": /start time/,
    [`#/playground?script=${"a".repeat(500_000)}`]: /too long/,
  };
  for (const [hash, cause] of Object.entries(causes)) {
    await goTo(tab.page, hash);
    await notices(tab.page, cause);
  }
  await replies(tab, "INCR mine", "(integer) 2");
});

test("a link that asks for heavy work shows progress and can be stopped", async (t) => {
  const tab = await open(t, linkTo("LAB FILL 3000000\nSET last 1"));
  await tab.counts("progress", 1);
  await tab.press("Stop");
  await replies(tab, "EXISTS last key:0", "(integer) 1");
});

test("the copied link opens the same moment, by keyboard alone", async (t) => {
  const tab = await open(t, "index.html#/playground?seed=9&start=1700000000000", { permissions: ["clipboard-read", "clipboard-write"] });
  await tab.type(MARKUP, "LAB FILL 500 TTL 10s JITTER 50%", "LAB ADVANCE 12s");
  await tab.show("Sampling");
  await tab.page.getByRole("button", { name: "Share / embed" }).press("Enter");
  const shown = await snippet(tab.page, "Link");
  await tab.page.getByRole("button", { name: "Copy the link" }).press("Enter");
  await tab.shows("dialog", /Copied/);
  assert.equal(await tab.page.evaluate(() => navigator.clipboard.readText()), shown);
  await tab.page.keyboard.press("Escape");
  assert.equal(await tab.page.evaluate(() => document.activeElement.textContent), "Share / embed");

  const other = await open(t, shown);
  await other.counts('.figure[data-figure="sampling"]', 1);
  for (const line of ["RANDOMKEY", "DBSIZE", "PEXPIRETIME key:3"]) {
    await tab.type(line);
    await tab.logs(new RegExp(line));
    await replies(other, line, await tab.page.locator(".log .reply").last().innerText());
  }
});

test("a scrubbed-to moment is shared without its future", async (t) => {
  const { page, press, logs } = await open(t, linkTo("SET a 1\nSET b 2"));
  await logs(/SET b 2/);
  await page.getByRole("slider").press("ArrowLeft");
  await press("Share / embed");
  assert.equal((await readQuery((await snippet(page, "Link")).split("?")[1])).script, "SET a 1");
});

test("the element and the iframe work when pasted into another site, with text as text", async (t) => {
  const tab = await open(t);
  await tab.type(MARKUP);
  await tab.press("Share / embed");
  const pages = {};
  for (const kind of ["Element", "Iframe"]) pages[`/${kind}.html`] = { body: `<!doctype html>${await snippet(tab.page, kind)}` };
  const blog = await serve(undefined, pages);
  t.after(blog.close);
  for (const kind of ["Element", "Iframe"]) {
    await tab.page.goto(`${blog.origin}/${kind}.html`);
    const scope = kind === "Iframe" ? tab.page.frameLocator("iframe[sandbox]") : tab.page;
    await replies({ page: scope, ...learner(scope) }, 'GET "</pre><img src=x>{{k}}"', `"&amp; 'x'"`);
    assert.equal(await scope.locator("img").count(), 0);
  }
});

for (const { figure, script, choice, option } of [
  { figure: "timeline", script: "LAB FILL 500 TTL 5s\nLAB ADVANCE 30s", choice: /^Show/, option: "the last 10 s" },
  { figure: "race", script: "SET a 1\nGET a\nGET a\nLAB TRAFFIC web RATE 1 KEYS 5", choice: /^Reads/, option: "this run's script" },
]) {
  test(`a link, an element and an iframe keep what ${figure} was set to show`, async (t) => {
    const tab = await open(t, `${linkTo(script)}&figure=${figure}`);
    const view = async (scope) => {
      const caption = await scope.locator("[part=caption]").filter({ hasNotText: /…$/ }).innerText();
      await learner(scope).more();
      return [caption, await scope.getByRole("combobox", { name: choice }).evaluate((select) => select.selectedOptions[0].text)];
    };
    const [usual] = await view(tab.page);
    await tab.page.getByRole("combobox", { name: choice }).selectOption({ label: option });
    await eventually(async () => assert.notEqual((await view(tab.page))[0], usual));
    const authors = await view(tab.page);
    assert.equal(authors[1], option);

    await tab.press("Share / embed");
    const [link, pages] = [await snippet(tab.page, "Link"), {}];
    for (const kind of ["Element", "Iframe"]) pages[`/${kind}.html`] = { body: `<!doctype html>${await snippet(tab.page, kind)}` };
    const blog = await serve(undefined, pages);
    t.after(blog.close);
    for (const address of [link, ...Object.keys(pages).map((path) => blog.origin + path)]) {
      const { page } = await open(t, address);
      const scope = address.endsWith("Iframe.html") ? page.frameLocator("iframe[sandbox]") : page;
      await eventually(async () => assert.deepEqual(await view(scope), authors, address));
    }
  });
}

test("without the clipboard API the text is copied the old way, or left selected", async (t) => {
  const { page, press, shows } = await open(t, undefined, { prepare: (page) => page.addInitScript(() => delete Navigator.prototype.clipboard) });
  await press("Share / embed");
  const link = await snippet(page, "Link");
  await press("Copy the link");
  await shows("dialog", /Copied/);
  await page.evaluate(() => void (document.execCommand = () => false));
  await press("Copy the link");
  await shows("dialog", /The text is selected/);
  assert.equal(await page.evaluate(() => getSelection().toString()), link);
});

test("the base address can be set, is remembered, and warns when others cannot reach it", async (t) => {
  const { page, press, shows } = await open(t);
  const base = page.getByLabel("Where others find");
  await press("Share / embed");
  await shows("dialog", /works only on this computer/);
  for (const [address, warning] of [["file:///lab.html", /a file on this computer/], ["http://192.168.0.7:8080", /same network/], ["lab", /whole address/]]) {
    await base.fill(address);
    await shows("dialog", warning);
  }
  await base.fill("https://example.org/lab");
  await page.reload();
  await press("Share / embed");
  assert.match(await snippet(page, "Link"), /^https:\/\/example\.org\/lab\/index\.html#\/playground\?v=1&/);
  assert.doesNotMatch(await page.locator("dialog").innerText(), /reach/);
});

test("an author picks layers, a caption, a slider and steps, and the snippets show what the preview does", async (t) => {
  const tab = await open(t, linkTo("SET a 1 EX 10\nINCRBY a x\nTTL a"));
  await tab.logs(/TTL a/);
  await tab.press("Share / embed");
  const dialog = tab.page.getByRole("dialog");
  await dialog.getByRole("radio", { name: "Element" }).check();
  for (const name of ["With the console", "buckets"]) await dialog.getByRole("checkbox", { name }).uncheck();
  await dialog.getByRole("textbox", { name: "Caption", exact: true }).fill("<b>One</b> key");
  await dialog.getByRole("group", { name: "Sliders" }).getByRole("checkbox").check();
  await dialog.getByRole("textbox", { name: "Label" }).fill("Seconds");
  await dialog.getByRole("checkbox", { name: "INCRBY a x" }).check();
  await dialog.getByRole("textbox", { name: "Caption for step 2" }).fill("It has $ex seconds.");
  await tab.shows("dialog", /Step 1 gets an error: .*not an integer/);
  await dialog.locator("[data-room='It has $ex seconds.']").waitFor({ state: "attached" });
  assert.match(String(await downloaded(tab, "SVG")), /&lt;b&gt;One/);

  async function playsAsWritten(scope) {
    const figure = scope.locator("keyspace-lab[ready][show='keys deadlines']");
    await figure.getByText("<b>One</b> key").waitFor();
    await figure.getByRole("slider", { name: "Seconds" }).fill("25");
    for (const step of [/1 of 2/, /2 of 2/]) await figure.getByRole("button", { name: step }).click();
    await figure.getByText("It has 25 seconds.").waitFor();
    await figure.getByText("(integer) 25").first().waitFor();
  }
  const pages = { "/Element.html": { body: `<!doctype html>${await snippet(tab.page, "Element")}` } };
  await dialog.getByRole("radio", { name: "Phone" }).check();
  await eventually(async () => {
    const [{ width, height }, iframe] = [await dialog.locator("keyspace-lab").boundingBox(), await snippet(tab.page, "Iframe")];
    assert.equal(width, 360);
    assert.match(iframe, new RegExp(`allow-downloads.* height="${Math.ceil(height)}"`));
    pages["/Iframe.html"] = { body: `<!doctype html>${iframe}` };
  });
  await playsAsWritten(dialog);
  const link = await snippet(tab.page, "Link");
  await tab.press("Close");
  await replies(tab, "TTL a", "(integer) 10");

  const blog = await serve(undefined, pages);
  t.after(blog.close);
  for (const address of [link, `${blog.origin}/Element.html`, `${blog.origin}/Iframe.html`]) {
    await tab.page.goto(address);
    await playsAsWritten(address.endsWith("Iframe.html") ? tab.page.frameLocator("iframe") : tab.page);
  }
});

test("on a phone the link is one press away, and the editor fits", async (t) => {
  const { page, press, counts } = await open(t, linkTo("LAB FILL 30 TTL 10s"), { viewport: { width: 360, height: 640 } });
  await press("Share / embed");
  const { y, height } = await page.getByRole("button", { name: "Copy the link" }).boundingBox();
  assert.ok(y + height < 640);
  await counts("dialog :is(fieldset, keyspace-lab)", 0);
  await press("Edit the figure");
  await counts("dialog keyspace-lab[ready]", 1);
  assert.ok(await page.evaluate(() => [...document.querySelectorAll("html, dialog, .paper")].every((box) => box.scrollWidth <= box.clientWidth)));
});

test("a site with releases gives snippets that load the newest from its own path, and links that do not", async (t) => {
  const scratch = mkdtempSync(join(tmpdir(), "keyspace-lab-"));
  t.after(() => rmSync(scratch, { recursive: true }));
  const [published, packed] = [join(scratch, "site"), join(scratch, "package")];
  mkdirSync(packed);
  for (const copy of [published, join(packed, "dist")]) cpSync(dist, copy, { recursive: true, filter: (file) => !file.endsWith("keyspace-lab.html") });
  const tarballs = ["0.9.0", "0.10.0", "1.0.0-rc.1"].map((version) => {
    writeFileSync(join(packed, "package.json"), JSON.stringify({ version }));
    execFileSync("tar", ["-czf", `${version}.tgz`, "package"], { cwd: scratch });
    return join(scratch, `${version}.tgz`);
  });
  execFileSync(join(dist, "../scripts/add-releases"), [published, ...tarballs]);
  assert.deepEqual(readdirSync(published).filter((name) => /^v\d/.test(name)).sort(), ["v0.10.0", "v0.9.0", "v1.0.0-rc.1"]);
  const server = await serve(published);
  t.after(server.close);

  for (const [path, release] of [["v0.9.0/", "v0.9.0/"], ["", "v0.10.0/"]]) {
    const { page, type, press } = await open(t, `${server.url}${path}index.html#/playground`);
    await type("SET pinned v");
    await press("Share / embed");
    assert.ok((await snippet(page, "Link")).startsWith(`${server.url}${path}index.html#`));
    assert.ok((await snippet(page, "Iframe")).startsWith(`<iframe src="${server.url}${release}embed.html#`));
    server.pages["/post.html"] = { body: await snippet(page, "Element") };
  }
  const requests = [];
  const prepare = (page) => page.on("request", (request) => requests.push(request.url()));
  await (await open(t, `${server.origin}/post.html`, { prepare })).logs(/SET pinned v\s+OK/);
  assert.deepEqual(requests.filter((url) => url.startsWith(server.url) && !url.startsWith(`${server.url}v0.10.0/`)), []);
});

test("edits outlast Escape, but not the moment that they were made for, and a frame shows the caption plainly", async (t) => {
  const tab = await open(t, linkTo("SET k v EX 10"));
  const caption = tab.page.getByRole("textbox", { name: "Caption", exact: true });
  await tab.press("Share / embed");
  await tab.press("Edit the figure");
  await caption.fill("Mine");
  await tab.page.keyboard.press("Escape");
  await tab.counts("dialog", 0);
  await tab.press("Share / embed");
  assert.equal(await caption.inputValue(), "Mine");
  const frame = await open(t, await snippet(tab.page, "Link"));
  await frame.counts("keyspace-lab[ready]", 1);
  assert.equal(await frame.page.locator("keyspace-lab > [slot=caption]").first().evaluate((own) => getComputedStyle(own).borderLeftWidth), "0px");
  await tab.press("Close");
  await replies(tab, "DEL k", "(integer) 1");
  await tab.press("Share / embed");
  await tab.press("Edit the figure");
  assert.equal(await caption.inputValue(), "");
});
