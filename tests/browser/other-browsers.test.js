// The main path in Firefox and WebKit. article.test.js reads the whole essay in them.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import sharp from "sharp";
import { dist, eventually, serve } from "./harness.js";
import { policy } from "./host.js";
import { colours, difference } from "./pictures.js";
import { linkTo } from "./playground.js";
import { reader } from "./reader.js";
import { drive, firefox, webkit } from "./webdriver.js";

const [GROUND, DEAD] = [0xffffff, 0xbb4400];
const DEAD_KEY = `${linkTo('DEBUG SET-ACTIVE-EXPIRE 0\nSET 열쇠 "a+b & c"\nSET otp 1 EX 1\nLAB ADVANCE 2s')}&theme=light`;

let lab, host;
before(async () => ([lab, host] = await Promise.all([serve(), serve()])));
after(() => [lab, host].forEach((server) => server.close()));

/** Publishes a post on another origin, and returns its address. */
function post(body) {
  const path = `/post-${Object.keys(host.pages).length}.html`;
  host.pages[path] = { body: `<!doctype html><meta charset="utf-8">${body}`, headers: { "content-security-policy": policy(lab.origin) } };
  return host.origin + path;
}
const withScript = (body) => post(`<script type="module" src="${lab.url}embed.js"></script>${body}`);

const PATHS = {
  async "a figure of the essay plays by itself"({ open, click, shows }) {
    await open(`${lab.url}index.html`);
    await shows("#deadline .sentence", /SET gave otp:7 a deadline/);
    await click("#deadline button", "Wait 15 seconds");
    await shows("#deadline .sentence", /otp:7 is dead/);
  },

  async "the console replies, undoes a line, and keeps its run over a reload"({ open, replies, click, shows, reload }) {
    await open(`${lab.url}index.html#/playground`);
    await replies('SET k "a b" EX 100', "OK");
    await replies("DEL k", "(integer) 1");
    await click("button", "Undo");
    await shows(".exchange:last-child", /^redis> SET k/);
    await replies("APPEND k c", "(integer) 4");
    await reload();
    await shows(".exchange:last-child", /APPEND k c/);
    await replies("GET k", '"a bc"');
  },

  async "an embed on another origin fetches its parts as they are wanted"({ open, replies, click, shows }) {
    await open(withScript('<keyspace-lab figure="dicts console"><pre>SET k v EX 60</pre></keyspace-lab>'));
    await shows("keyspace-lab .marks", /60 s/);
    await click("keyspace-lab [part=more]");
    await shows("keyspace-lab .more", /main dict: key → value/);
    await replies("HSET h a 1 b 2", "(integer) 2", "keyspace-lab ");
    await replies("EVAL \"return redis.call('HGET', 'h', 'b')\" 0", '"2"', "keyspace-lab ");
  },

  async "two embedded lessons load together"({ open, shows }) {
    await open(withScript('<keyspace-lab id="a" lesson="deadline" height="100"></keyspace-lab><keyspace-lab id="b" lesson="lost-ttl" height="100"></keyspace-lab>'));
    await shows("#a h2", /deadline/);
    await shows("#b h2", /lose its TTL/);
  },

  async "a lesson ticks a task, and fits its window"({ open, replies, shows, run }) {
    await open(`${lab.url}index.html#/learn/deadline`);
    await replies("SET session:1 alice EX 30", "OK", "#course ");
    await shows(".task.done", /session:1/);
    assert.equal(await run(() => document.documentElement.scrollHeight - innerHeight), 0);
  },

  async "the pictures and the script are saved"({ open, click, shows, saved }) {
    await open(lab.url + DEAD_KEY);
    await shows(".sentence", /dead/);
    await click("button", "Share / embed");
    assert.match(String(await saved("Save the script")), /SET 열쇠 "a\+b & c"\nSET otp 1 EX 1\nLAB ADVANCE 2s/);
    const [svg, png, gif] = [await saved("SVG"), await saved("PNG"), await saved("GIF")];
    const [{ width }, { pages }] = [await sharp(png).metadata(), await sharp(gif).metadata()];
    assert.ok(width === 1400 && pages > 1, `${width} px, ${pages} frames`);
    for (const image of [() => sharp(svg, { density: 144 }), () => sharp(png), () => sharp(gif, { page: pages - 1 })]) {
      assert.deepEqual([...(await colours(image(), 0, 0.04))], [GROUND]);
      assert.ok((await colours(image(), 0.04, 0.15)).has(DEAD), "the caption");
      assert.ok((await colours(image(), 0.25, 0.9)).has(DEAD), "the stage");
    }
    assert.ok((await difference(svg, png)) < 0.01);
  },

  async "the link and the snippets open the same moment"({ open, click, shows, replies, enterFrame }) {
    await open(lab.url + DEAD_KEY);
    await shows(".sentence", /dead/);
    await click("button", "Share / embed");
    const link = await shows("dialog textarea", /^http/);
    await click("button", "Copy the link");
    await shows("dialog", /Copied/);
    await click("label", "Element");
    const element = await shows("dialog textarea", /^<script/);
    await click("label", "Iframe");
    const iframe = await shows("dialog textarea", /^<iframe/);

    await open(link);
    await replies("GET 열쇠", '"a+b & c"');
    await open(post(element));
    await shows("keyspace-lab .sentence", /otp.*dead/);
    await open(post(iframe));
    await enterFrame();
    await shows("keyspace-lab .sentence", /otp.*dead/);
  },

  async "the timeline is saved as CSV"({ open, click, shows, saved }) {
    await open(`${lab.url + linkTo("LAB ADVANCE 1s\nSET 열쇠 1 EX 60\nLAB ADVANCE 4s")}&figure=timeline`);
    await shows(".exchange:last-child", /ADVANCE 4s/);
    await click("[part=more]");
    assert.match(String(await saved("Download CSV")), /^\ufeffseconds,keys,.*,lines\r\n[^]*SET 열쇠 1 EX 60[^]*\r\n5\.000,1,/);
  },

  async "the single file works from disk"({ open, replies, click, shows, run }) {
    await open(`${pathToFileURL(`${dist}/keyspace-lab.html`)}#/playground`);
    await replies("INCRBY n 7", "(integer) 7");
    await eventually(async () => assert.equal(await run(() => getComputedStyle(document.querySelector(".playground")).display), "grid"));
    await click("#places a", "Read");
    await shows("#deadline .sentence", /SET gave otp:7 a deadline/);
  },
};

for (const engine of [firefox, webkit]) {
  test(engine.name, { skip: engine.skip }, async (t) => {
    const browser = await drive(engine, t, host.origin);
    t.diagnostic(browser.version);
    for (const [name, follow] of Object.entries(PATHS)) await t.test(name, () => follow(reader(browser)));
  });
}
