// What a reader sees when an element is written wrongly, cannot load, or crashes.
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { after, before, test } from "node:test";
import { dist, onStage, serve } from "./harness.js";
import { blog, policy } from "./host.js";

const post = blog({ before, after });
const lab = (attributes, script = "SET k v", more = "") => `<keyspace-lab ${attributes}><pre>\n${script}\n</pre>${more}</keyspace-lab>`;

test("a bad attribute is named in its own element, and mending it draws the figure", async (t) => {
  const bad = {
    figure: [lab('id="figure" figure="dicts pie" run="r"', "SET shared 1"), /no figure "pie"/],
    seed: [lab('id="seed" seed="<b>7</b>"'), /seed="<b>7<\/b>" must be a whole number/],
    start: [lab('id="start" start="-1"'), /start="-1"/],
    late: [lab('id="late" start="9007199254740991"'), /start time/],
    theme: [lab('id="theme" theme="pink" run="r"'), /theme="pink" must be/],
    button: [lab('id="button"', "SET k v", '<button data-run=" ">Go</button>'), /“Go” has nothing in its data-run/],
  };
  const { figure } = await post(t, Object.values(bad).map(([html]) => html).join("") + lab('id="good" figure="console" run="r"'));
  for (const [id, [, message]] of Object.entries(bad)) {
    const { notice, element } = await figure(id).failed();
    assert.match(await notice.innerText(), message);
    assert.ok(await element.locator("pre").isVisible());
  }
  const good = await figure("good").ready();
  await good.logs(/SET shared 1/);
  assert.equal(await good.notice.isVisible(), false);

  await figure("seed").element.evaluate((element) => element.setAttribute("seed", "7"));
  assert.equal(await (await figure("seed").ready()).notice.isVisible(), false);
});

test("a bad set-up line is named in the element that has it, and the rest still runs", async (t) => {
  const { figure } = await post(t, `${lab('id="bad" run="r"', "SET a 1\nLAB FILL many\nSET b 2")}<keyspace-lab id="sharer" run="r"></keyspace-lab>${lab('id="other"')}`);
  await (await figure("bad").ready()).shows(".problems", /line 2, LAB FILL many/);
  await figure("bad").counts(onStage(), 2);
  for (const id of ["sharer", "other"]) assert.equal(await (await figure(id).ready()).element.locator(".problems").isVisible(), false);
});

test("a failed load leaves the <pre> readable and says why", async (t) => {
  const { origin } = post.shared.server;
  const missing = (file) => ({ prepare: (page) => page.route(`**/${file}`, (route) => route.fulfill({ status: 404, headers: { "access-control-allow-origin": "*" } })) });
  const cases = [
    [missing("*.wasm"), /keyspace-lab_bg\.wasm: HTTP 404/],
    [missing("view.js"), /view\.js/],
    [{ csp: policy(origin).replace(/connect-src [^;]*;/, "") }, /Content Security Policy needs http:.* in connect-src/],
    [{ csp: policy(origin).replace("'wasm-unsafe-eval'", "") }, /Content Security Policy.*wasm-unsafe-eval/],
    [{ js: "delete window.WebAssembly" }, /no WebAssembly/],
  ];
  for (const [options, why] of cases) {
    const { figure } = await post(t, lab("", "SET k v", '<button data-run="PING">Ping</button>'), options);
    const { notice, element } = await figure().failed();
    assert.match(await notice.innerText(), why);
    assert.ok(await element.locator("pre").isVisible());
    assert.equal(await element.locator("button").isVisible(), false);
  }
});

test("a server that gives the wasm the wrong type still works", async (t) => {
  const body = await readFile(`${dist}/figure/keyspace-lab_bg.wasm`);
  const server = await serve(dist, { "/lab/figure/keyspace-lab_bg.wasm": { body, headers: { "content-type": "application/octet-stream" } } });
  t.after(server.close);
  await (await (await post(t, lab(""), { lab: server })).figure().ready()).counts(onStage(), 1);
});

test("a run too long for a link offers its script instead", async (t) => {
  const noise = (await readFile(`${dist}/keyspace-lab_bg.wasm`)).toString("base64url").slice(0, 1_200_000);
  const { page, figure } = await post(t, lab("", `${noise.match(/.{1,20000}/g).map((value) => `SET k ${value}`).join("\n")}\nSET last 1`));
  const one = await figure().ready();
  await one.counts(onStage(), 2);
  await one.more();
  await one.link.click();
  await one.shows(".notice", /too long for a link/);
  assert.ok((await one.notice.getByRole("textbox").inputValue()).includes("SET last 1"));
  assert.equal(page.context().pages().length, 1);
});

test("after a trap each element says so and offers its own script, but the host's traps are its own", async (t) => {
  // A module whose one function, `f`, is `unreachable`.
  const js = `trap = new WebAssembly.Instance(new WebAssembly.Module(Uint8Array.of(0,97,115,109,1,0,0,0, 1,4,1,96,0,0, 3,2,1,0, 7,5,1,1,102,0,0, 10,5,1,3,0,0,11))).exports.f;
    hostTraps = () => new Promise((resolve) => { addEventListener("error", () => setTimeout(resolve), { once: true }); setTimeout(() => trap()); });`;
  const body = `${lab('id="a" figure="console" seed="7"', "SET a 1")}${lab('id="b" autoplay', "SET b 2")}<div class="gap"></div>${lab('id="later"')}`;
  const { page, figure } = await post(t, body, { js, mayFail: true });
  await figure("b").ready();
  await (await figure("a").ready()).type("SET typed 3");
  await page.evaluate("hostTraps()");
  assert.equal(await page.locator("[failed]").count(), 0);

  // The wasm reads this clock in the middle of its work.
  await page.evaluate("const now = performance.now; performance.now = () => { performance.now = now; trap(); }; 0");
  const script = async (id) => (await figure(id).failed()).notice.getByRole("textbox").inputValue();
  assert.match(await script("a"), /seed\D*7[^]*SET a 1\nSET typed 3$/i);
  assert.match(await script("b"), /SET b 2\nLAB ADVANCE/);
  for (const id of ["a", "b", "later"]) assert.match(await (await figure(id).failed()).notice.innerText(), /has crashed.*unreachable/);
  assert.ok(await figure("later").element.locator("pre").isVisible());
});
