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

/** A figure after its set-up. `value` is its slider's, and `pre` picks a variant. `isEarly` leaves out the last line, which lets time pass. */
function open(id, { value, pre = 0, isEarly = false } = {}) {
  const [html, lab] = [figures.get(id), new Lab()];
  const run = (lines) => lines.trim().split(/\n|&#10;/).map((line) => lab.exec(line.replace(/ # .*/, ""))).at(-1);
  const number = (line) => Number(run(line).match(/-?\d+/)[0]);
  const field = (line, name) => Number(run(line).match(new RegExp(`\\b${name}:([\\d.]+)`))[1]);
  const slider = `${value ?? captures(html, / value="(\d+)"/g)[0]}${captures(html, /data-unit="(.*?)"/g)[0] ?? ""}`;
  const scripts = captures(html, /<pre.*?>([^]*?)<\/pre>/g);
  const setUp = scripts[pre].replace(/\$\w+/, slider);
  run(isEarly ? setUp.replace(/LAB ADVANCE .*\n$/, "") : setUp);
  const buttons = [...captures(html, /data-run="(.*?)"/g), ...captures(english, new RegExp(`data-lab="${id}" data-run="(.*?)"`, "g"))];
  const stat = (name) => field("LAB STATS", name);
  return { run, number, stat, steps: scripts[1]?.trim().split("\n"), press: (nth = 0) => run(buttons[nth]), size: () => number("DBSIZE"), dead: () => stat("dead_keys"), info: (name) => field("INFO all", name) };
}

/** Each key's idle time, in seconds. */
const idleTimes = ({ run, number }) => new Map(captures(run("KEYS *"), /"(.*)"/g).map((key) => [key, number(`OBJECT IDLETIME ${key}`)]));
const setting = ({ run }, name) => captures(run(`CONFIG GET ${name}`), /"(.*)"/g)[1];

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
    const { run, number, steps } = open("wiped");
    assert.deepEqual([number("TTL session:3"), ...steps.map((step) => (run(step), number("TTL session:3")))], [7, 7, 3, 10, 4, -1]);
    const kept = open("wiped");
    kept.run("SET session:3 bob KEEPTTL");
    assert.equal(kept.number("TTL session:3"), 7);
  },
  leak() {
    const figure = open("leak");
    figure.press();
    figure.run("LAB ADVANCE 1d");
    assert.equal(figure.dead(), 3);
    figure.press(1);
    assert.deepEqual([figure.size(), setting(figure, "hz")], [0, "10"]);
  },
  // The browser's test reads each round's count from the captions.
  cycle() {
    const { press, dead, info } = open("cycle");
    press();
    assert.deepEqual([info("expired_keys"), dead()], [4 + 2, 6]);
  },
  rounds() {
    const { press, size, dead } = open("rounds", { value: 100 });
    assert.deepEqual([open("rounds", { value: 0 }).size(), dead()], [100, 100]);
    press();
    assert.deepEqual([size(), dead()], [100, 0]);
  },
  linger() {
    const { run, size, dead } = open("linger");
    assert.deepEqual([size(), dead()], [5200, 0]);
    run("LAB ADVANCE 2001ms");
    assert.equal(dead(), 200);
    let seconds = 0;
    for (; dead() > 0; seconds++) run("LAB ADVANCE 1s");
    // That is one lap of the table, at about 200 keys a second.
    between(seconds, 23, 27);
  },
  full() {
    const figure = open("full");
    assert.doesNotMatch(figures.get("full"), /maxmemory-policy/);
    assert.match(figure.press(0), /^\(error\) OOM/);
    assert.match(figure.press(1), /^"/);
  },
  lru() {
    const figure = open("lru");
    const before = idleTimes(figure);
    figure.run("SET page:new x");
    const victims = [...before].filter(([key]) => !figure.number(`EXISTS ${key}`));
    const idler = [...before.values()].filter((idle) => idle > victims[0][1]).length;
    assert.deepEqual([victims.length, setting(figure, "maxmemory-samples")], [1, "5"]);
    between(idler, 1, before.size / 2);
  },
  pool() {
    /** How idle the survivors of twenty writes are, in all. */
    const left = (samples) => {
      const figure = open("pool");
      const keys = [...idleTimes(figure).keys()];
      const hadTtl = new Map(keys.map((key) => [key, figure.number(`TTL ${key}`) > 3000]));
      figure.run(`CONFIG SET maxmemory-samples ${samples}\nLAB FILL 20 PREFIX more: SIZE 27`);
      const after = idleTimes(figure);
      assert.equal(new Set(keys.filter((key) => !after.has(key)).map((key) => hadTtl.get(key))).size, 2, "keys with and without a TTL both go");
      return [...after.values()].reduce((sum, idle) => sum + idle);
    };
    assert.ok(left(10) < left(5));
    assert.match(built("../src/engine/evict/pool.rs"), /POOL_SIZE: usize = 16;/);
  },
  crawler() {
    assert.deepEqual([0, 1].map((pre) => open("crawler", { pre }).run("LAB WHY home").match(/\w+/)[0]), ["evicted", "alive"]);
  },
  wheel() {
    const { press, number } = open("wheel");
    assert.deepEqual([number("OBJECT FREQ home"), (press(), number("OBJECT FREQ home"))], [5, 6]);
  },
  stairs() {
    const { press, number } = open("stairs");
    assert.deepEqual([0, 1].map((nth) => (press(nth), number("OBJECT FREQ home"))), [17, 7]);
    const hot = open("stairs");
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
    assert.ok(stat("timeouts") > 50);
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
    const [without, jittered] = [0, 50].map((value) => {
      const figure = open("saved", { value, isEarly: true });
      assert.equal(figure.size(), 500);
      return { peak: peakPerSecond(figure, 32, () => figure.stat("origin_queries")), all: figure.stat("origin_queries") };
    });
    // Five at once, of 100 ms each, is 50 a second.
    assert.match(figures.get("saved"), /LATENCY 100ms CAPACITY 5\n/);
    assert.ok(without.peak > 75 && jittered.peak < 50, `${without.peak} and ${jittered.peak}`);
    between(jittered.all, 480, without.all);
  },
};

for (const [id, check] of Object.entries(CLAIMS)) test(`the essay is right about its figure "${id}"`, check);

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
