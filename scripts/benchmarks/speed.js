// The engine's speed, beside a real server's and at two sizes.
import assert from "node:assert/strict";
import { openRedis } from "./redis.js";
import { against, atLeast, atMost, figure, row, table } from "./report.js";
import { cpuNs, openLab, openStage } from "./wasm.js";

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

async function time({ setUp, timed, stat }, open) {
  const { run, stat: read } = await open();
  await run([NAMED_KEY, ...setUp]);
  const before = stat && read?.(stat);
  const ns = await cpuNs(() => run(timed));
  if (stat && read) assert.ok(Math.abs(read(stat) - before - MILLION) < MILLION / 100, stat);
  return ns;
}

/** The sides take turns, so that they meet the same load on the machine. That load only adds, so the least counts. */
async function measureAll() {
  const redis = await openRedis();
  const sides = { real: {}, lab: {}, page: {}, embed: {} };
  const keep = (side, name, ns) => (side[name] = Math.min(side[name] ?? Infinity, ns));
  try {
    for (let round = 1; round <= ROUNDS; round++) {
      for (const [name, work] of Object.entries(WORK)) {
        if (redis.measure[name]) keep(sides.real, name, await redis.measure[name]());
        keep(sides.page, name, await time(work, () => openStage(".")));
        keep(sides.lab, name, await time(work, openLab));
        if (round === ROUNDS) keep(sides.embed, name, await time(work, () => openStage("figure")));
      }
    }
  } finally {
    redis.close();
  }
  return { ...sides, version: redis.version };
}

export async function speed() {
  const { real, lab, page, embed, version } = await measureAll();
  const ms = (name) => [lab, page, embed].map((build) => figure(build[name] / MILLION));
  const gets = (name) => (build) => (build[name] / build.get) * MILLION;
  /** @param {string} label @param {(build: Record<string, number>) => number} ratio @param {import("./report.js").Target} goal */
  const target = (label, ratio, goal) => row(label, ...against(goal, ratio(lab), ratio(page)));

  table("CPU milliseconds", `Redis ${version}`, "`Lab`", "Playground", "Embedded figure");
  row("A million GETs over 100,000 keys", figure(real.get), ...ms("get"));
  row("A million SETs over 100,000 keys", figure(real.set), ...ms("set"));
  row("A million GETs over a million keys", "", ...ms("bigGet"));
  row("A million SETs over a million keys", "", ...ms("bigSet"));
  row("A million SETs of fresh keys, `allkeys-lru` at the limit", figure(real.evict), ...ms("evict"));
  row("A million keys expire together", figure(real.expire), ...ms("expire"));
  row("FILL of a million keys with TTLs", "", ...ms("fill"));
  row("Two idle days, 10,000 TTL keys", "", ...ms("days"));
  row("The same, with the keys dying one by one", "", ...ms("dyingDays"));
  row("An idle year, no TTL keys", "", ...ms("year"));

  table("Ratios", "`Lab`", "Playground", "Target");
  target("GETs for each CPU-second, against Redis", (build) => (real.get * MILLION) / build.get, atLeast(3, "×"));
  target("SETs", (build) => (real.set * MILLION) / build.set, atLeast(3, "×"));
  target("Evicting SETs", (build) => (real.evict * MILLION) / build.evict, atLeast(1.5, "×"));
  target("CPU time of the mass expiry, against Redis", (build) => build.expire / MILLION / real.expire, atMost(0.4, "×"));
  target("Cost of a GET with ten times the keys", (build) => build.bigGet / build.get, atMost(2.5, "×"));
  target("Cost of a SET with ten times the keys", (build) => build.bigSet / build.set, atMost(2.5, "×"));
  target("Two idle days, in GETs", gets("days"), atMost(6 * MILLION));
  target("The same, with the keys dying one by one", gets("dyingDays"), atMost(6 * MILLION));
  target("An idle year, in GETs", gets("year"), atMost(100_000));
}
