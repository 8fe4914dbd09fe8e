// What the essay says of each figure, checked by running that figure as the built page has it.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Lab } from "./lab.js";

const built = (name) => readFileSync(new URL(`../../dist/${name}`, import.meta.url), "utf8");
const captures = (text, pattern) => Array.from(text.matchAll(pattern), (match) => match[1]);
const [english, korean] = [built("article.html"), built("article.ko.html")];
const figures = new Map(Array.from(english.matchAll(/<keyspace-lab id="(\w+)"[^]*?<\/keyspace-lab>/g), ([html, id]) => [id, html]));

const between = (value, low, high) => assert.ok(value >= low && value <= high, `${value} is not within ${low} to ${high}`);

/** A figure after its set-up, and then its last variant, if it has any. `value` is its slider's. `isEarly` leaves out the last line, which lets time pass. */
function open(id, { value, isEarly = false } = {}) {
  const [html, lab] = [figures.get(id), new Lab()];
  const run = (lines) => lines.trim().split(/\n|&#10;/).map((line) => lab.exec(line)).at(-1);
  const number = (line) => Number(run(line).match(/-?\d+/)[0]);
  const field = (line, name) => Number(run(line).match(new RegExp(`\\b${name}:([\\d.]+)`))[1]);
  const slider = `${value ?? captures(html, / value="(\d+)"/g)[0]}${captures(html, /data-unit="(.*?)"/g)[0] ?? ""}`;
  const scripts = [...captures(html, /<pre>([^]*?)<\/pre>/g), ...captures(html, /<pre data-variant.*?>([^]*?)<\/pre>/g).slice(-1)];
  const setUp = scripts.map((lines) => `${lines.trim()}\n`).join("").replace(/\$\w+/, slider);
  run(isEarly ? setUp.replace(/LAB ADVANCE .*\n$/, "") : setUp);
  const buttons = [...captures(html, /data-run="(.*?)"/g), ...captures(english, new RegExp(`data-lab="${id}" data-run="(.*?)"`, "g"))];
  const stat = (name) => field("LAB STATS", name);
  return { run, number, stat, press: (nth = 0) => run(buttons[nth]), size: () => number("DBSIZE"), dead: () => stat("dead_keys"), info: (name) => field("INFO all", name) };
}

/** Each key's idle time, in seconds. */
const idleTimes = ({ run, number }) => new Map(captures(run("KEYS *"), /"(.*)"/g).map((key) => [key, number(`OBJECT IDLETIME ${key}`)]));
const setting = ({ run }, name) => captures(run(`CONFIG GET ${name}`), /"(.*)"/g)[1];

/** The pages that are left when the crawler has been. */
function afterCrawl(id) {
  const { run, press, info } = open(id);
  assert.equal(info("keyspace_hits"), 100);
  press();
  // Any command would evict, so this asks the lab whether the button alone did.
  assert.equal(["home", "old:1", "old:2", "old:3"].filter((key) => /^"?evicted/.test(run(`LAB WHY ${key}`))).length, 1);
  return captures(run("KEYS *"), /"(.*)"/g).sort();
}

/** The most that `count` grows in any of so many seconds. */
function peakPerSecond({ run }, seconds, count) {
  const growth = () => -count() + (run("LAB ADVANCE 1s"), count());
  return Math.max(...Array.from({ length: seconds }, growth));
}

const CLAIMS = {
  deadline() {
    const { number, press, size, dead } = open("deadline");
    assert.deepEqual(["logo", "otp:7", "cart:42", "session:3"].map((key) => number(`TTL ${key}`)), [-1, 10, 40, 60]);
    press();
    assert.deepEqual([size(), dead()], [4, 1]);
  },
  lazy() {
    const { press, size } = open("lazy");
    assert.deepEqual([size(), press(), size()], [4, "(nil)", 3]);
  },
  wiped() {
    const { number, press } = open("wiped");
    const ttls = () => ["cart:1", "cart:2"].map((key) => number(`TTL ${key}`));
    assert.deepEqual([ttls(), (press(), ttls())], [[5, 5], [-1, -2]]);
  },
  leak() {
    const figure = open("leak");
    figure.run("LAB ADVANCE 1d");
    assert.equal(figure.dead(), 3);
    figure.press();
    assert.deepEqual([figure.size(), setting(figure, "hz")], [0, "10"]);
    const timed = open("leak");
    timed.run("DEBUG SET-ACTIVE-EXPIRE 1\nLAB ADVANCE 1s");
    assert.equal(timed.size(), 0);
  },
  // The browser's test reads each round's count from the captions.
  cycle() {
    const { press, dead, info } = open("cycle");
    press();
    assert.deepEqual([info("expired_keys"), dead()], [4 + 2, 5]);
  },
  linger() {
    const { run, size, dead } = open("linger");
    between(size(), 4995, 5000);
    between(dead(), 195, 200);
    let seconds = 0;
    for (; dead() > 0; seconds++) run("LAB ADVANCE 1s");
    between(seconds, 22, 25);
  },
  full() {
    const figure = open("full");
    assert.doesNotMatch(figures.get("full"), /maxmemory-policy/);
    assert.equal(setting(figure, "maxmemory-policy"), "noeviction");
    assert.match(figure.press(0), /^\(error\) OOM/);
    assert.match(figure.press(1), /^"/);
  },
  lru() {
    const figure = open("lru");
    const before = idleTimes(figure);
    const hadTtl = new Map([...before.keys()].map((key) => [key, figure.number(`TTL ${key}`) > 3000]));
    figure.press();
    const victims = [...before].filter(([key]) => !figure.number(`EXISTS ${key}`));
    const idler = [...before.values()].filter((idle) => idle > victims[0][1]).length;
    assert.deepEqual([victims.length, setting(figure, "maxmemory-samples")], [1, "5"]);
    between(idler, 1, before.size / 2);

    figure.run("LAB FILL 20 PREFIX more: SIZE 27");
    const gone = [...hadTtl].filter(([key]) => !figure.number(`EXISTS ${key}`));
    assert.equal(new Set(gone.map(([, had]) => had)).size, 2, "keys with and without a TTL both go");
  },
  crawler() {
    assert.deepEqual(afterCrawl("crawler"), ["old:1", "old:2", "old:3", "old:4"]);
  },
  popular() {
    const left = afterCrawl("popular");
    assert.deepEqual([left[0], left.length], ["home", 4]);
  },
  wheel() {
    // However often the reader has pressed the first button.
    for (let uses = 0; uses < 12; uses++) {
      const { press, number } = open("wheel");
      const counter = () => number("OBJECT FREQ home");
      assert.equal(counter(), 5);
      for (let use = 0; use < uses; use++) press(0);
      if (uses === 1) assert.equal(counter(), 6);
      press(1);
      const reached = counter();
      between(reached, 17, 23);
      press(2);
      assert.equal(counter(), reached - 10);
    }
    const hot = open("wheel");
    assert.deepEqual([250_000, 120_000].map((reads) => (hot.run(`${reads} GET home`), hot.number("OBJECT FREQ home") === 255)), [false, true]);
  },
  stall() {
    const { press, size, stat } = open("stall");
    assert.equal(size(), 20_000 + 1);
    press();
    between(stat("latency_max_us"), 24_000, 27_000);
    assert.deepEqual([size(), stat("timeouts")], [1, 0]);

    const bigger = open("stall");
    bigger.run("LAB FILL 60000 PREFIX more: TTL 2s\nLAB ADVANCE 1s\nLAB STATS RESET\nLAB ADVANCE 3s");
    between(bigger.stat("latency_max_us"), 24_000, 27_000);
    assert.ok(bigger.info("expired_time_cap_reached_count") > 2);
  },
  stampede() {
    const { press, size, stat } = open("stampede");
    assert.deepEqual([size(), stat("origin_queries")], [12, 0]);
    press();
    between(stat("timeouts"), 85, 95);
    assert.ok(stat("origin_queries") > 100);
  },
  jitter() {
    const peak = (value) => {
      const figure = open("jitter", { value, isEarly: true });
      return peakPerSecond(figure, 50, () => figure.info("expired_keys") + figure.dead());
    };
    assert.equal(peak(0), 500);
    between(peak(50), 35, 45);
  },
  saved() {
    const peaks = [0, 20, 40, 50].map((value) => {
      const figure = open("saved", { value, isEarly: true });
      assert.equal(figure.size(), 500);
      return peakPerSecond(figure, 32, () => figure.stat("origin_queries"));
    });
    // Five at once, of 100 ms each, is 50 a second.
    assert.match(figures.get("saved"), /LATENCY 100ms CAPACITY 5\n/);
    assert.deepEqual(peaks.map((peak) => peak < 50), [false, false, true, true], `${peaks}`);
  },
};

for (const [id, check] of Object.entries(CLAIMS)) test(`the essay is right about its figure "${id}"`, check);

test("what the essay tells the reader to type works, and its sums are right", () => {
  const listings = (html) => captures(html, /<pre><code>([^]*?)<\/code>/g);
  assert.deepEqual(listings(korean), listings(english));
  const lab = new Lab();
  assert.deepEqual(listings(english)[0].trim().split("\n").map((line) => lab.exec(line)), ["OK", "OK"]);
  const spread = 86_400 / 10;
  for (const html of [english, korean]) for (const sum of [spread / 3600, Math.round(1e6 / spread), `5,000 ÷ 200 = ${5000 / (20 * 10)}`]) assert.ok(html.includes(sum), `${sum}`);
});

test("every figure has its claims checked, and says what happens to a reader who cannot run it", () => {
  assert.deepEqual([...figures.keys()], Object.keys(CLAIMS));
  for (const html of figures.values()) assert.match(html, /<p>.+<\/p>/);
});

test("the Korean has the same figures, buttons and doors", () => {
  for (const pattern of [/<keyspace-lab (.*)/g, /data-run="(.*?)"/g, /href="index.html#([^?"]*)/g]) assert.deepEqual(captures(korean, pattern), captures(english, pattern));
  assert.doesNotMatch(korean, /\*\*/);
});

test("each door names its lesson by that lesson's title", () => {
  for (const [lang, html] of Object.entries({ en: english, ko: korean })) {
    const titles = new Map(JSON.parse(built(`lessons/${lang}/index.json`)).map(({ id, title }) => [id, title]));
    const doors = [...html.matchAll(/#\/learn\/([\w-]+).*?>(.*?)<\/a>/g)];
    assert.equal(doors.length, 5);
    for (const [, id, words] of doors) assert.equal(words, titles.get(id));
  }
});
