// `keyspace-lab live`: published clients on their default settings, the feed of lines, and who may reach it.
import assert from "node:assert/strict";
import { execFile, spawnSync } from "node:child_process";
import { once } from "node:events";
import { request } from "node:http";
import { networkInterfaces } from "node:os";
import test from "node:test";
import { promisify } from "node:util";
import Redis from "ioredis";
import { RateLimiterRedis } from "rate-limiter-flexible";
import { createClient } from "redis";
import Redlock from "redlock";
import { MOST_BYTES } from "../../bin/feed.js";
import { Lab, needs } from "./lab.js";
import { HOST, startLive } from "./live.js";

const PATIENT = { timeout: 120_000 };
const JSON_TYPE = { "content-type": "application/json" };

async function http({ port }, path, { body, host = HOST, ...options } = {}) {
  return (await once(request({ host, port, path, method: body ? "POST" : "GET", ...options }).end(body), "response"))[0];
}

/** The feed's events, up to the first that `isLast` accepts. */
async function events(live, isLast, options) {
  const found = [];
  let rest = "";
  for await (const text of (await http(live, "/live/lines", options)).setEncoding("utf8")) {
    const blocks = (rest + text).split("\n\n");
    rest = blocks.pop();
    for (const block of blocks) {
      const field = (name) => block.split("\n").filter((line) => line.startsWith(`${name}: `)).map((line) => line.slice(name.length + 2)).join("\n");
      found.push({ name: field("event"), id: field("id"), data: field("data") });
      if (isLast(found.at(-1))) return found;
    }
  }
}

test("node-redis waits, runs scripts and hears of an expiry, while the test moves the clock", PATIENT, async (t) => {
  const live = await startLive(t, ["--paused"]);
  const [app, worker] = await Promise.all([0, 1].map(() => createClient({ url: live.redis }).connect()));
  try {
    await app.hSet("h", { a: 1 });
    await app.zAdd("z", { score: 1.5, value: "m" });
    assert.deepEqual([{ ...(await app.hGetAll("h")) }, await app.zRangeWithScores("z", 0, -1)], [{ a: "1" }, [{ value: "m", score: 1.5 }]]);
    assert.equal(await app.eval("return redis.call('SET', KEYS[1], ARGV[1], 'EX', 60)", { keys: ["otp"], arguments: ["1"] }), "OK");

    const job = worker.blPop("jobs", 0);
    await app.rPush("jobs", "one");
    assert.deepEqual({ ...(await job) }, { key: "jobs", element: "one" });

    await app.configSet("notify-keyspace-events", "Ex");
    let hear;
    const heard = new Promise((resolve) => (hear = resolve));
    await worker.subscribe("__keyevent@0__:expired", hear);
    assert.equal(await app.pTTL("otp"), 60_000);
    await app.sendCommand(["LAB", "ADVANCE", "61s"]);
    assert.equal(await heard, "otp");
  } finally {
    [app, worker].forEach((client) => client.destroy());
  }
});

test("a published lock and a published rate limiter work through ioredis", PATIENT, async (t) => {
  const redis = new Redis((await startLive(t, ["--paused"])).redis);
  try {
    const locks = new Redlock([redis], { retryCount: 0 });
    const first = await locks.lock("lock", 5000);
    await assert.rejects(locks.lock("lock", 5000));
    await redis.call("LAB", "ADVANCE", "6s");
    const second = await locks.lock("lock", 5000);
    await assert.rejects(first.unlock());
    await second.unlock();
    assert.equal(await redis.exists("lock"), 0);

    const limiter = new RateLimiterRedis({ storeClient: redis, points: 2, duration: 10 });
    await limiter.consume("ann", 2);
    await assert.rejects(limiter.consume("ann"), { msBeforeNext: 10_000 });
    await redis.call("LAB", "ADVANCE", "11s");
    assert.equal((await limiter.consume("ann")).remainingPoints, 1);
  } finally {
    redis.disconnect();
  }
});

test("redis-benchmark runs all its tests but those of streams", needs("redis-benchmark"), async (t) => {
  const { redisPort } = await startLive(t);
  const tests = "ping,set,get,incr,lpush,rpush,lpop,rpop,sadd,hset,spop,zadd,zpopmin,lrange_100,mset";
  const { stdout, stderr } = await promisify(execFile)("redis-benchmark", ["-h", HOST, "-p", redisPort, "-n", 200, "--csv", "-t", tests]);
  assert.deepEqual([stdout.trim().split("\n").length, stderr], [18, ""]);
});

test("the clock starts at the real time, and moves by itself", PATIENT, async (t) => {
  const before = Math.floor(Date.now() / 1000);
  const { talk } = await startLive(t);
  const seconds = Number((await talk("TIME")).split("\r\n")[2]);
  assert.ok(before <= seconds && seconds <= Date.now() / 1000);
  assert.equal(await talk("SET k v PX 5\r\nBLPOP none 0.02\r\nGET k"), "+OK\r\n*-1\r\n$-1\r\n");
});

test("a late follower gets the whole run, and one that reconnects gets only the rest", PATIENT, async (t) => {
  const live = await startLive(t, ["--paused"]);
  await live.talk('SET 키 "a\\r\\nb" EX 9\r\nAUTH default hunter2\r\nLAB ADVANCE 2s');
  const [start, ...early] = await events(live, ({ data }) => data.includes("ADVANCE"));
  await live.talk("INCR later");
  const rest = await events(live, ({ data }) => data.includes("INCR"), { headers: { "last-event-id": early.at(-1).id } });
  const script = [...early, ...rest].map(({ data }) => data).join("");
  const { seed, startMs } = JSON.parse(start.data);
  const lab = new Lab({ seed, startMs });
  script.split("\n").forEach((line) => lab.exec(line));
  assert.deepEqual([lab.exec("TTL 키"), lab.exec("GET later"), script.includes("hunter2")], ["(integer) 7", '"1"', false]);
  assert.equal((await events(live, () => true, { headers: { "last-event-id": "another-run 1" } }))[0].name, "start");
});

test("past the script's limit the port carries on, even for a follower that never reads", PATIENT, async (t) => {
  const live = await startLive(t, ["--paused"]);
  const stalled = await http(live, "/live/lines");
  const redis = new Redis(live.redis);
  const complaint = once(live.server.stderr, "data");
  for (let sent = 0; sent <= MOST_BYTES; sent += 1 << 20) await redis.set("k", "v".repeat(1 << 20));
  assert.match(String(await complaint), /limit of 2,000,000 lines or 60 MiB. The Redis port carries on/);
  assert.equal(await redis.incr("n"), 1);
  redis.disconnect();
  stalled.destroy();
});

test("another origin, a wrong Host and HTTP at the Redis port can neither read nor write", PATIENT, async (t) => {
  const live = await startLive(t, ["--paused"]);
  const body = '["SET k v"]';
  const strangers = [{ origin: "http://elsewhere.example" }, { origin: `http://${HOST}:1` }, { origin: "null" }, { "sec-fetch-site": "same-site" }, { host: `elsewhere.example:${live.port}` }];
  for (const headers of strangers) {
    for (const response of [await http(live, "/live/lines", { headers }), await http(live, "/live/type", { body, headers: { ...JSON_TYPE, ...headers } })]) {
      assert.deepEqual([response.resume().statusCode, response.headers["access-control-allow-origin"]], [403, undefined], JSON.stringify(headers));
    }
  }
  const status = async (options) => (await http(live, "/live/type", options)).resume().statusCode;
  assert.equal(await status({ body, headers: { "content-type": "text/plain" } }), 415);
  assert.equal(await status({ body: "[1", headers: JSON_TYPE }), 400);
  assert.equal(await status({ body, headers: { ...JSON_TYPE, "x-forwarded-for": "192.0.2.1" } }), 403);
  await assert.rejects(http({ port: live.redisPort }, "/", { body: "\r\nSET k v\r\n" }));
  assert.equal(await live.talk("DBSIZE"), ":0\r\n");
  assert.equal(await status({ body, headers: { ...JSON_TYPE, origin: `http://${HOST}:${live.port}` } }), 200);
  assert.equal(await live.talk("DBSIZE"), ":1\r\n");
});

const room = Object.values(networkInterfaces()).flat().find(({ family, internal }) => family === "IPv4" && !internal)?.address;

test("a room watches, and cannot type", { ...PATIENT, skip: !room && "this machine is on no network" }, async (t) => {
  const live = await startLive(t, ["--host", "--paused"]);
  assert.match(live.said, new RegExp(`For the room: +http://${room}:${live.port}/#/live`));
  assert.equal(JSON.parse((await events(live, () => true, { host: room }))[0].data).mayType, false);
  for (const headers of [JSON_TYPE, { ...JSON_TYPE, host: `${HOST}:${live.port}` }]) {
    assert.equal((await http(live, "/live/type", { host: room, body: '["SET k v"]', headers })).resume().statusCode, 403);
  }
  assert.equal(await live.talk("DBSIZE"), ":0\r\n");
});

test("a taken port and a misplaced option are named", PATIENT, async (t) => {
  const { redisPort } = await startLive(t);
  const complaint = (...args) => spawnSync(process.execPath, [`${import.meta.dirname}/../../bin/keyspace-lab.js`, ...args], { encoding: "utf8" }).stderr;
  assert.match(complaint("live", "--port", "0", "--redis-port", String(redisPort)), /is in use. Choose another with --redis-port/);
  assert.match(complaint("--paused"), /are for keyspace-lab live/);
});

test("the wasm's own stack holds the deepest scripts", () => {
  const lab = new Lab();
  const scripts = {
    "local function f() return 1 + f() end return f()": /stack overflow/,
    "local function f() return assert(pcall(f)) end return f()": /stack overflow/,
    "local function f() return ('a'):gsub('.', f) end return f()": /stack overflow/,
    "local function f() coroutine.wrap(f)() end f()": /stack overflow/,
    "local f = type for i = 1, 5000 do local g = f f = coroutine.wrap(function() coroutine.yield() g(1) end) f() end f()": /stack overflow/,
    "local t = {} t[1] = t return cjson.encode(t)": /excessive nesting/,
    "return cjson.decode(('['):rep(9999))": /too many nested/,
    "return cmsgpack.unpack(('\\\\145'):rep(9999))": /stack overflow/,
    "local t = {} t[1] = t return t": /stack limit/,
    "local t = {} for i = 1, 300000 do t = {t} end collectgarbage() return 1": /1$/,
    [`return ${"(".repeat(190)}1${" + 1".repeat(300)}${")".repeat(190)}`]: /301$/,
    "while true do pcall(function() while true do end end) end": /20 million steps/,
    "local s = 'x' while true do s = s .. s end": /64 MiB/,
  };
  for (const [script, reply] of Object.entries(scripts)) assert.match(lab.exec(`EVAL "${script}" 0`), reply, script);
});
