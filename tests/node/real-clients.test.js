// The wasm on a loopback port, driven by programs that were written for Redis.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import test from "node:test";
import { promisify } from "node:util";
import { createClient, WatchError } from "redis";
import { HOST, Lab, needs, serve } from "./lab.js";

async function redisCli(port, args, input = "") {
  const running = promisify(execFile)("redis-cli", ["-h", HOST, "-p", port, ...args]);
  running.child.stdin.on("error", () => {}).end(input);
  return (await running).stdout;
}

test("redis-cli prints what the console prints", needs("redis-cli"), async (t) => {
  const lines = [
    'SET 키 "a\\x00\\r\\n" EX 10',
    "MGET 키 missing",
    "MULTI",
    "TTL 키",
    "INCR 키",
    "SCAN 0",
    "EXEC",
    "LAB ADVANCE 11s",
    "GET 키",
    "3 INCR n",
    "NOSUCH a",
    "DEBUG HTSTATS 0",
  ];
  const lab = new Lab();
  const printed = await redisCli(await serve(t, new Lab()), ["--no-raw"], lines.join("\n") + "\n");
  assert.equal(printed, lines.map((line) => lab.exec(line) + "\n").join(""));
});

test("redis-cli's --pipe, --scan and --bigkeys work", needs("redis-cli"), async (t) => {
  const port = await serve(t, new Lab());
  const sets = Array.from({ length: 5000 }, (_, number) => `SET key:${number} ${number}\r\n`);
  assert.match(await redisCli(port, ["--pipe"], sets.join("")), /errors: 0, replies: 5000/);
  assert.equal(new Set((await redisCli(port, ["--scan"])).trim().split("\n")).size, 5000);
  assert.match(await redisCli(port, ["--bigkeys"]), /Biggest string found .* has 4 bytes/);
});

test("node-redis pipelines, watches and hears of an expiry", { timeout: 120_000 }, async (t) => {
  const options = { RESP: 2, socket: { host: HOST, port: await serve(t, new Lab()), reconnectStrategy: false } };
  const [app, rival, ear] = await Promise.all(
    [0, 1, 2].map(() => createClient({ ...options, name: "app", database: 1 }).connect()),
  );
  try {
    assert.equal(await app.clientGetName(), "app");
    assert.deepEqual(await Promise.all([app.incr("n"), app.incr("n"), app.get("n")]), [1, 2, "2"]);

    await app.watch("n");
    await rival.incr("n");
    await assert.rejects(app.multi().set("n", "0").exec(), WatchError);
    assert.deepEqual(await app.multi().incr("n").expire("n", 5).exec(), [4, 1]);

    await app.configSet("notify-keyspace-events", "Ex");
    let hear;
    const heard = new Promise((resolve) => (hear = resolve));
    await ear.subscribe("__keyevent@1__:expired", hear);
    await app.sendCommand(["LAB", "ADVANCE", "6s"]);
    assert.equal(await heard, "n");
  } finally {
    [app, rival, ear].forEach((client) => client.destroy());
  }
});
