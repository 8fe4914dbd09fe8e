// The engine's speed, beside a real server's and at two sizes.
import assert from "node:assert/strict";
import { resolve } from "node:path";
import { launch, serve } from "../../tests/browser/harness.js";
import { openRedis } from "./redis.js";
import { against, atLeast, atMost, figure, median, row, table } from "./report.js";
import { openStage } from "./stage.js";
import { openLab } from "./wasm.js";

const MILLION = 1_000_000;
const ROUNDS = 5;
/** A key that the console has named has a history of its own, so every change is checked against it. */
const NAMED_KEY = "SET named v";

/** A million requests, at a rate that the modelled server keeps up with. */
const traffic = (keys, options, stat, ...setUp) => ({
  setUp: [`LAB FILL ${keys}`, ...setUp, `LAB TRAFFIC t RATE 100000 PIPELINE 64 KEYS ${keys} ${options}`, "LAB ADVANCE 1s"],
  timed: ["LAB ADVANCE 10s"],
  stat,
});

/** `stat` must rise by a million, which shows that the work was done. */
const WORK = {
  get: traffic(100_000, "OP get", "keyspace_hits"),
  set: traffic(100_000, "OP set", "total_commands_processed"),
  bigGet: traffic(MILLION, "OP get", "keyspace_hits"),
  bigSet: traffic(MILLION, "OP set", "total_commands_processed"),
  evict: traffic(100_000, "OP set PATTERN fresh PREFIX new:", "evicted_keys", "CONFIG SET maxmemory-policy allkeys-lru", "LAB FIT 100000"),
  expire: { setUp: ["LAB FILL 1000000 TTL 10s", "LAB ADVANCE 9s"], timed: ["LAB ADVANCE 30s"], stat: "expired_keys" },
  fill: { setUp: [], timed: ["LAB FILL 1000000 TTL 1h"], stat: "total_commands_processed" },
  days: { setUp: ["LAB FILL 10000 TTL 7d JITTER 50%"], timed: ["LAB ADVANCE 2d"] },
  dyingDays: { setUp: ["LAB FILL 10000 TTL 1d JITTER +-99%"], timed: ["LAB ADVANCE 2d"] },
  year: { setUp: ["LAB FILL 10000"], timed: ["LAB ADVANCE 365d"] },
};

const REQUESTS = { get: "GET", set: "SET", evict: "Evicting SET" };

async function time({ setUp, timed, stat }, open) {
  const { run, stat: read, cpuMs, close } = await open();
  await run([NAMED_KEY, ...setUp]);
  const [counted, before] = [stat && read?.(stat), await cpuMs()];
  await run(timed);
  const ms = (await cpuMs()) - before;
  if (stat && read) assert.ok(Math.abs(read(stat) - counted - MILLION) < MILLION / 100, stat);
  await close();
  return ms;
}

/** Each side's times for each kind of work, one for each round. The sides take turns, to meet the same load on the machine. */
async function measureAll() {
  const [redis, server, browser] = [await openRedis(), await serve(), await launch()];
  const openers = { page: () => openStage(browser, server.url), embed: () => openStage(browser, `${server.url}figure/`), lab: openLab };
  const sides = { real: {}, page: {}, embed: {}, lab: {}, baseline: {} };
  const keep = (side, name, ms) => (sides[side][name] ??= []).push(ms);
  try {
    for (let round = 0; round < ROUNDS; round++) {
      for (const [name, work] of Object.entries(WORK)) {
        // Nanoseconds for one are milliseconds for a million.
        if (redis.measure[name]) keep("real", name, await redis.measure[name]());
        for (const [side, open] of Object.entries(openers)) keep(side, name, await time(work, open));
        if (process.env.BASELINE && name in REQUESTS) keep("baseline", name, await time(work, () => openLab(resolve(process.env.BASELINE))));
      }
    }
  } finally {
    await browser.close();
    server.close();
    redis.close();
  }
  return { ...sides, version: redis.version };
}

/** The cells for how many times quicker `times` are than `others`, round by round. */
function timesQuicker(times, others, goal) {
  const ratios = times.map((ms, round) => others[round] / ms);
  return [`${figure(Math.min(...ratios))}–${figure(Math.max(...ratios))}×`, ...against(atLeast(goal, "×"), median(ratios))];
}

export async function speed() {
  const { real, page, embed, lab, baseline, version } = await measureAll();

  table("Requests for each CPU-second", "Request", "Range", "Median", "Target");
  for (const [label, side, other, goals] of [
    ["Playground, against Redis", page, real, [3.5, 3, 1.5]],
    ["Embedded figure, against Redis", embed, real, [1.5, 1, 0.8]],
    ["`Lab`, against Redis", lab, real, [4, 3, 1.5]],
    ["`Lab`, against the baseline", lab, baseline, [1.25, 1.25, 1.25]],
  ]) {
    Object.entries(REQUESTS).forEach(([name, request], at) => other[name] && row(at ? "" : label, request, ...timesQuicker(side[name], other[name], goals[at])));
  }

  table("CPU milliseconds, median", `Redis ${version}`, "Playground", "Embedded figure", "`Lab`");
  for (const [name, label] of Object.entries({
    get: "A million GETs over 100,000 keys",
    set: "A million SETs over 100,000 keys",
    bigGet: "A million GETs over a million keys",
    bigSet: "A million SETs over a million keys",
    evict: "A million SETs of fresh keys, `allkeys-lru` at the limit",
    expire: "A million keys expire together",
    fill: "FILL of a million keys with TTLs",
    days: "Two idle days, 10,000 TTL keys",
    dyingDays: "The same, with the keys dying one by one",
    year: "An idle year, no TTL keys",
  })) {
    row(label, ...[real, page, embed, lab].map((side) => (side[name] ? figure(median(side[name])) : "")));
  }

  /** @type {(label: string, ratio: (ms: (name: string) => number) => number, goal: import("./report.js").Target) => void} */
  const target = (label, ratio, goal) => row(label, ...against(goal, ...[page, lab].map((side) => ratio((name) => median(side[name])))));
  const gets = (name) => (ms) => (ms(name) / ms("get")) * MILLION;
  table("Ratios", "Playground", "`Lab`", "Target");
  target("CPU time of the mass expiry, against Redis", (ms) => ms("expire") / median(real.expire), atMost(0.4, "×"));
  target("Cost of a GET with ten times the keys", (ms) => ms("bigGet") / ms("get"), atMost(2.5, "×"));
  target("Cost of a SET with ten times the keys", (ms) => ms("bigSet") / ms("set"), atMost(2.5, "×"));
  target("Two idle days, in GETs", gets("days"), atMost(6 * MILLION));
  target("The same, with the keys dying one by one", gets("dyingDays"), atMost(6 * MILLION));
  target("An idle year, in GETs", gets("year"), atMost(100_000));
}
