// The routes in docs/embedding.md, built from the very snippets that it prints.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after, before, test } from "node:test";
import { writeQuery } from "../../static/js/link.js";
import { eventually, learner } from "./harness.js";
import { blog, figure } from "./host.js";

const post = blog({ before, after });
const guide = readFileSync(join(import.meta.dirname, "../../docs/embedding.md"), "utf8");

/** The code blocks under a heading, pointed at the test's server. */
function snippets(heading) {
  const section = guide.split(/^#+ /m).find((text) => text.startsWith(`${heading}\n`));
  const blocks = Array.from(section.matchAll(/^```\w*\n([^]*?)^```/gm), ([, code]) => code);
  return blocks.map((code) => code.replaceAll("https://example.org", post.shared.server.origin));
}

test("the guide's first snippet works under the guide's policy", async (t) => {
  const csp = `default-src 'self'; ${snippets("Headers")[0].replace("Content-Security-Policy:", "").trim()}`;
  const { page, figure } = await post(t, snippets("Embedding figures")[0], { head: "", csp });
  const one = await figure().ready();
  await one.says(/^This cycle deleted \d+ keys/);
  await one.press("Use the Redis 5 rule");
  await one.logs(/LAB EXPIRY classic/);
  assert.deepEqual(await page.evaluate("violations"), []);
});

test("embed.html works in a sandbox without storage, and the host follows its height", async (t) => {
  const [listener, tag] = snippets("In an iframe");
  const { page } = await post(t, tag.replace(/sandbox="[^"]*"/, 'sandbox="allow-scripts"'), { head: "", js: listener });
  const [iframe, frame] = [page.locator("iframe"), page.frames()[1]];
  const fits = () => eventually(async () => {
    const card = await frame.locator("keyspace-lab, p").first().evaluate((content) => content.getBoundingClientRect().height);
    assert.equal(await iframe.evaluate((iframe) => iframe.clientHeight), Math.ceil(card));
  });
  await (await figure(frame).ready()).counts(".figure", 1);
  assert.deepEqual(await frame.evaluate(() => { try { return localStorage; } catch (error) { return [origin, error.name]; } }), ["null", "SecurityError"]);
  await fits();

  const go = (query) => iframe.evaluate((iframe, src) => (iframe.src = src), `${post.shared.server.url}embed.html#?${query}`);
  const script = `SET k "<b>&"\n${"SET padding 1\n".repeat(60)}`;
  await go(await writeQuery({ figure: "dicts console", seed: 7, startMs: 1_700_000_000_000, theme: "dark", script, buttons: [{ label: "Read", lines: "TIME\nGET k" }] }));
  await learner(frame).press("Read");
  await learner(frame).logs(/"1700000000"[^]*GET k\s+"<b>&"/);
  await learner(frame).type("ECHO typed");
  await learner(frame).logs(/"typed"/);
  assert.equal(await frame.locator(".card").evaluate((card) => getComputedStyle(card).colorScheme), "dark");
  await fits();

  await go("v=99");
  await learner(frame).shows("p[role=alert]", /newer Keyspace Lab/);
  await fits();
  await go("figure=pie");
  await learner(frame).shows(".notice", /no figure "pie"/);
});

test("the guide's sandbox lets a reader open the playground", async (t) => {
  const { page } = await post(t, snippets("In an iframe")[1], { head: "" });
  const { link, more } = await figure(page.frames()[1]).ready();
  await more();
  const [playground] = await Promise.all([page.context().waitForEvent("page"), link.click()]);
  await learner(playground).logs(/SET k v EX 10/);
});

const noHugo = !process.env.CI && spawnSync("hugo", ["version"]).error && "no hugo on PATH; scripts/test installs it with conda";

test("Hugo builds a post whose script arrives unmangled", { skip: noHugo }, async (t) => {
  const site = mkdtempSync(join(tmpdir(), "keyspace-lab-hugo-"));
  t.after(() => rmSync(site, { recursive: true }));
  const [shortcode, markdown] = snippets("Hugo");
  // Markdown would make emphasis, a heading, a dash, curly quotes and a code block of these.
  const awkward = '\n# a comment\nSET *a* "x -- <y> & _z_"\n\n    GET *a*\n';
  const files = {
    "hugo.toml": 'disableKinds = ["taxonomy", "term", "home", "section"]',
    "layouts/_default/single.html": "{{ .Content }}",
    "layouts/shortcodes/lab.html": shortcode,
    "content/post.md": `---\ntitle: Post\n---\nSome *prose*.\n\n${markdown.replace("{{< /lab", `${awkward}$&`)}`,
  };
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(site, name)), { recursive: true });
    writeFileSync(join(site, name), text);
  }
  execFileSync("hugo", ["--quiet", "--minify", "--source", site, "--cacheDir", join(site, "cache")]);

  const { page, figure } = await post(t, readFileSync(join(site, "public/post/index.html"), "utf8"), { head: "" });
  const one = await figure().ready();
  assert.equal(await page.locator("em").innerText(), "prose");
  assert.ok((await one.element.locator("pre").textContent()).includes(awkward));
  await one.logs(/GET \*a\*\s+"x -- <y> & _z_"/);
});
