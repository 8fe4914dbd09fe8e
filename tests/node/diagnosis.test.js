// `diagnose` and `keyspace-lab explain`. tests/engine/diagnosis.rs has the rules themselves.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";
import { diagnose } from "../../bin/lab.js";

const root = join(import.meta.dirname, "../..");
const pathOf = (name) => join(root, `tests/trouble/${name}.txt`);
const explain = (args, input = "") => spawnSync(process.execPath, [join(root, "bin/keyspace-lab.js"), "explain", ...args], { input, encoding: "utf8" });

test("a finding is plain data, with the reader's own numbers", () => {
  const { findings, missing } = diagnose(readFileSync(pathOf("client-buffers.1"), "utf8"));
  assert.deepEqual([findings.map(({ id }) => id), missing], [["client-buffers"], ["CLIENT LIST"]]);
  assert.match(findings[0].text, /16\.4 MB, which is 41% of the 40 MB limit.*3,329 keys were evicted/);
  assert.deepEqual([findings[0].evidence.mem_clients_normal, findings[0].evidence.db0], [17200272, "keys=21671,expires=0,avg_ttl=0"]);
  assert.deepEqual(diagnose(readFileSync(pathOf("healthy.1"))).findings, []);
  assert.deepEqual(diagnose("").missing, ["INFO ALL", "SLOWLOG GET 10"]);
  assert.throws(() => diagnose(5), /takes a string/);
});

test("explain prints the same from files and from standard input", () => {
  const text = readFileSync(pathOf("evicting.1"), "utf8");
  const { markdown, ...rest } = diagnose(text);
  assert.match(markdown, /`evicted_keys`: 47964 → 56273/);
  assert.deepEqual([explain([pathOf("evicting.1")]).stdout, explain([], text).stdout], [markdown, markdown]);
  assert.deepEqual(JSON.parse(explain(["--json", "-"], text).stdout), rest);
});

test("explain names what is wrong with its input", () => {
  for (const [args, input, why] of [[[pathOf("absent")], "", /no such file/], [[], Buffer.from("\ufeff# Server", "utf16le"), /UTF-16/], [["--port", "1"], "", /takes no/]]) {
    const { status, stderr, stdout } = explain(args, input);
    assert.deepEqual([status, stdout], [1, ""]);
    assert.match(stderr, why);
  }
});
