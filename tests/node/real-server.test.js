// The wasm beside a real redis-server: its tables, and the bytes that several connections get.
import assert from "node:assert/strict";
import { once } from "node:events";
import { connect } from "node:net";
import test from "node:test";
import { createClient } from "redis";
import { ask, HOST, Lab, needs, serve, startRedis } from "./lab.js";

const NOT_MODELLED = /is real Redis, but not modelled here/;

test("every real command and setting is built alike, or says that it is not", needs("redis-server"), async (t) => {
  const lab = new Lab();
  const ports = [await startRedis(t), await serve(t, lab)];
  const [real, ours] = await Promise.all(ports.map((port) => createClient({ RESP: 2, socket: { host: HOST, port } }).connect()));
  try {
    const built = await ours.sendCommand(["COMMAND", "LIST"]);
    for (const name of await real.sendCommand(["COMMAND", "LIST"])) {
      if (!built.includes(name)) assert.match(lab.exec(name.replace("|", " ")), NOT_MODELLED);
    }
    const facts = async (client) => (await client.sendCommand(["COMMAND", "INFO", ...built])).map((row) => row.slice(0, 6));
    assert.deepEqual(await facts(ours), await facts(real));

    for (const [name, value] of Object.entries(await real.configGet("*"))) {
      const reply = lab.exec(`CONFIG GET ${name}`);
      if (!NOT_MODELLED.test(reply)) assert.equal(reply, `1) "${name}"\n2) "${value}"`);
    }
    for (const [subcommand] of (await real.sendCommand(["DEBUG", "HELP"])).join("\n").matchAll(/^(?!DEBUG)[A-Z][A-Z-]+/gm)) {
      if (!lab.exec("DEBUG HELP").includes(`DEBUG ${subcommand}`)) assert.match(lab.exec(`DEBUG ${subcommand}`), NOT_MODELLED);
    }

    const fields = async (client) => (await client.sendCommand(["INFO"])).match(/^\w+(?=:)/gm);
    const [ourFields, realFields] = [await fields(ours), await fields(real)];
    assert.deepEqual(ourFields, realFields.filter((name) => ourFields.includes(name)));
  } finally {
    [real, ours].forEach((client) => client.destroy());
  }
});

// None depends on the clock or on the order of a hash table. K is a key and D a database.
const REQUESTS = [
  ...Array(4).fill(["WATCH K", "MULTI", "EXEC"]).flat(),
  ..."DISCARD,UNWATCH,RESET,EXEC x,NOSUCH,GET,PING,PING x,SELECT D,SWAPDB D D,FLUSHDB,FLUSHALL,DBSIZE".split(","),
  ..."SET K 1,SET K v PXAT 1,SET K v PXAT 1,SET K 2 NX,GET K,DEL K,INCR K,RENAME K K,MOVE K D,COPY K K".split(","),
  ..."EXPIRE K 9999,EXPIRE K 0,PERSIST K,PUBLISH K m,PUBSUB NUMSUB a b,PUBSUB NUMPAT,CLIENT GETNAME".split(","),
  ..."CLIENT SETNAME K,CONFIG SET maxmemory 1".split(","),
  ...Array(4).fill("CONFIG SET maxmemory 0"),
];
const LISTENING = ["SUBSCRIBE K K", "UNSUBSCRIBE K K", "PSUBSCRIBE *", "PSUBSCRIBE *", "PUNSUBSCRIBE", "PING", "GET K", "RESET"];

test("three connections get a real server's bytes, whatever the order of requests", needs("redis-server"), async (t) => {
  const [lab, port] = [new Lab(), await startRedis(t)];
  const peers = [REQUESTS, REQUESTS, LISTENING].map((requests) => {
    const peer = { requests, id: lab.connect(), socket: connect({ host: HOST, port, noDelay: true }), heard: "" };
    peer.socket.on("data", (bytes) => (peer.heard += bytes));
    return peer;
  });
  const history = [];
  const exchange = async (sender, request) => {
    history.push(`${sender.id}: ${request}`);
    sender.socket.write(`${request}\r\n`);
    lab.send(sender.id, Buffer.from(`${request}\r\n`));
    for (const peer of peers) {
      const ours = ask(lab, peer.id, "");
      while (peer.heard.length < ours.length && ours.startsWith(peer.heard)) await once(peer.socket, "data");
      assert.deepEqual({ after: history.slice(-30), [peer.id]: ours }, { after: history.slice(-30), [peer.id]: peer.heard });
      peer.heard = "";
    }
  };
  let state = 1;
  const pick = (items) => items[(state = (state * 48271) % 2147483647) % items.length];
  try {
    await exchange(peers[0], "DEBUG SET-ACTIVE-EXPIRE 0");
    await exchange(peers[0], "CONFIG SET notify-keyspace-events KEAnm");
    for (let step = 0; step < 20_000; step++) {
      const peer = pick([peers[0], peers[0], peers[0], peers[1], peers[1], peers[2]]);
      await exchange(peer, pick(peer.requests).replace(/\b[KD]\b/g, (slot) => pick(slot === "K" ? "ab" : "01")));
    }
  } finally {
    peers.forEach((peer) => peer.socket.destroy());
  }
});
