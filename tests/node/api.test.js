// What JavaScript programs rely on.
import assert from "node:assert/strict";
import test from "node:test";
import { ask, Lab, wasm } from "./lab.js";

test("a new Lab is an empty server whose clock moves only when told to", () => {
  const lab = new Lab();
  assert.match(lab.exec("INFO memory"), /used_memory:904824\r/);
  assert.equal(lab.exec("CONFIG GET save"), '1) "save"\n2) ""');
  assert.equal(lab.exec("SET k v EX 10"), "OK");
  assert.equal(lab.nowMs(), 1_800_000_000_000);
  assert.equal(lab.exec("LAB ADVANCE 11s"), "OK");
  assert.equal(lab.nowMs(), 1_800_000_011_000);
  assert.equal(lab.exec("GET k"), "(nil)");
});

test("the seed decides random choices, and bad options throw", () => {
  const picks = (options) => {
    const lab = new Lab(options);
    lab.exec("LAB FILL 100");
    return lab.exec("10 RANDOMKEY");
  };
  assert.equal(picks({ seed: 1 }), picks());
  assert.notEqual(picks({ seed: 2 }), picks());
  assert.equal(new Lab({ startMs: 5000 }).nowMs(), 5000);
  for (const options of [{ seed: 1.5 }, { seed: "1" }, { startMs: -1 }, { startMs: NaN }]) {
    assert.throws(() => new Lab(options), /seed|startMs/);
  }
});

test("errors are replies", () => {
  const lab = new Lab();
  for (const line of ["NOSUCH", "GET", "LAB", "LAB FILL 99999999999", "DEBUG SLEEP inf", "EVAL x 0", "\ud800"]) {
    assert.match(lab.exec(line), /^\(error\) ERR/, line);
  }
});

test("requests may come a byte at a time, or many at once", () => {
  const lab = new Lab();
  const id = lab.connect();
  const requests = "*3\r\n$3\r\nSET\r\n$1\r\nk\r\n$2\r\n\r\n\r\nSTRLEN k\r\n";
  assert.equal([...requests].map((byte) => ask(lab, id, byte)).join(""), "+OK\r\n:2\r\n");
  assert.equal(ask(lab, id, requests.repeat(100)), "+OK\r\n:2\r\n".repeat(100));
  assert.deepEqual(lab.receive(id), new Uint8Array());
});

test("a connection hears what the console's time does, and the script replays it", () => {
  const lab = new Lab({ seed: 7 });
  const [ear, app] = [lab.connect(), lab.connect()];
  ask(lab, ear, "CONFIG SET notify-keyspace-events Kx\r\nSUBSCRIBE __keyspace@1__:k\r\nSET refused v\r\n");
  ask(lab, app, "SELECT 1\r\nSET k v PX 5\r\nLAB FILL 9\r\n2 INCR n\r\nHELP\r\n");
  assert.equal(lab.exec("DBSIZE"), "(integer) 0");
  lab.exec("LAB ADVANCE 1s");
  assert.equal(ask(lab, ear, ""), "*3\r\n$7\r\nmessage\r\n$16\r\n__keyspace@1__:k\r\n$7\r\nexpired\r\n");
  lab.disconnect(app);

  const copy = new Lab({ seed: 7 });
  for (const line of lab.script().split("\n")) copy.exec(line);
  for (const line of ["INFO", "CLIENT LIST"]) assert.equal(copy.exec(line), lab.exec(line));
});

test("unknown ids are ignored", () => {
  const lab = new Lab();
  const [open, closed] = [lab.connect(), lab.connect()];
  lab.disconnect(closed);
  for (const id of [closed, 0, -1, 99, open + 0.5, open + 2 ** 32, NaN, undefined]) {
    assert.equal(ask(lab, id, "SET k v\r\n"), "");
    assert.equal(lab.isConnected(id), false);
    lab.disconnect(id);
  }
  assert.equal(ask(lab, open, "DBSIZE\r\n"), ":0\r\n");
});

test("a header's promise allocates nothing", () => {
  const lab = new Lab();
  const before = wasm.memory.buffer.byteLength;
  for (const header of ["*2147483647\r\n", "*1\r\n$4000000000\r\n", "*1\r\n$536870912\r\n"]) {
    assert.match(ask(lab, lab.connect(), header), /^-ERR/);
  }
  for (let count = 0; count < 50; count++) assert.equal(ask(lab, lab.connect(), "*600000\r\n$2000000\r\n"), "");
  assert.ok(wasm.memory.buffer.byteLength - before < 1 << 20);
});

test("DEBUG POPULATE makes a million keys", () => {
  const lab = new Lab();
  assert.equal(lab.exec("DEBUG POPULATE 1000000"), "OK");
  assert.equal(lab.exec("DBSIZE"), "(integer) 1000000");
  assert.ok(wasm.memory.buffer.byteLength < 200 << 20);
});

// Short names are packed differently beside a 32-bit pointer, which the native tests cannot see.
test("FILL's names are those that would be typed, whatever their length", () => {
  const lab = new Lab();
  for (let length = 1; length <= 24; length++) {
    const prefix = "p".repeat(length);
    lab.exec(`LAB FILL 1001 PREFIX ${prefix}`);
    assert.equal(lab.exec(`EXISTS ${[0, 9, 10, 999, 1000, 1001].map((number) => prefix + number).join(" ")}`), "(integer) 5");
    assert.equal(lab.exec(`KEYS ${prefix}100?`), `1) "${prefix}1000"`);
  }
});

test("send takes a string as UTF-8, and throws at anything but text or bytes", () => {
  const lab = new Lab();
  const id = lab.connect();
  for (const bad of [5, undefined, {}, ["PING"], new Uint16Array(2)]) assert.throws(() => lab.send(id, bad), /string or a Uint8Array/);
  lab.send(id, "PING\r\n*2\r\n$4\r\nECHO\r\n$3\r\n한\r\n");
  lab.send(id, new TextEncoder().encode("PING\r\n").buffer);
  assert.equal(ask(lab, id, "PING\r\n"), "+PONG\r\n$3\r\n한\r\n+PONG\r\n+PONG\r\n");
});

test("load takes a file's bytes, if they are UTF-8", () => {
  const lab = new Lab();
  assert.match(lab.load(Buffer.from("SET a café", "latin1")), /^Nothing was loaded: this is not UTF-8/);
  assert.match(lab.load(Buffer.from("SET a café")), /1 line used/);
  assert.equal(lab.exec("STRLEN a"), "(integer) 5");
  assert.throws(() => lab.load(undefined), /string or a Uint8Array/);
});
