// The native tests' recordings, through the built wasm.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import test from "node:test";
import { Lab } from "./lab.js";

function replay(url, lab, hasComments = true) {
  const lines = readFileSync(url, "utf8").replace(/\n$/, "").split("\n");
  const exchanges = [];
  for (const line of lines.filter((line) => !(hasComments && line.startsWith("# ")))) {
    if (line.startsWith("> ")) exchanges.push({ command: line.slice(2), reply: [] });
    else exchanges.at(-1).reply.push(line);
  }
  assert.ok(exchanges.length > 0);
  for (const { command, reply } of exchanges) {
    assert.deepEqual({ command, reply: lab.exec(command) }, { command, reply: reply.join("\n") });
  }
}

for (const [version, folder, least] of [["redis-7.2", "transcripts", 40], ["redis-7.2", "transcripts-lua", 6], ["redis-8.8", "transcripts-redis-8.8", 9], ["valkey-9.1", "transcripts-valkey-9.1", 9]]) {
  const names = readdirSync(new URL(`../${folder}`, import.meta.url)).filter((name) => name.endsWith(".txt"));
  assert.ok(names.length >= least);
  for (const name of names) {
    test(`${name} matches ${version}`, () => {
      for (const lab of [new Lab(), new Lab({ seed: 3, startMs: 3_786_911_999_500 })]) {
        if (version !== "redis-7.2") lab.exec(`LAB VERSION ${version}`);
        replay(new URL(`../${folder}/${name}`, import.meta.url), lab);
      }
    });
  }
}

test("the golden run gives the native build's replies", () => {
  replay(new URL("../golden/run.txt", import.meta.url), new Lab());
});

const replays = new URL("../replays/", import.meta.url);
const builds = readdirSync(new URL("../../dist/", import.meta.url), { recursive: true }).filter((name) => name.endsWith("_bg.wasm"));
assert.ok(builds.length >= 2);
for (const build of builds) {
  test(`${build} gives the frozen replies`, async () => {
    const glue = await import(`../../dist/${build.replace("_bg.wasm", ".js")}`);
    const file = (path) => readFileSync(new URL(path, new URL(`../../dist/${build}`, import.meta.url)));
    const exports = glue.initSync({ module: file("keyspace-lab_bg.wasm") });
    const code = build.startsWith("figure") ? JSON.parse(file("parts.json")).code : {};
    const add = async (...parts) => {
      for (const part of new Set(parts.flatMap((name) => code[name] ?? []))) await WebAssembly.instantiate(file(part), { "": exports });
    };
    await add("lab", "hashes", "collections", "info", "scan", "admin", "traffic", "story");
    const scripts = readdirSync(replays).filter((name) => name.endsWith(".txt") && name !== "versions.txt");
    assert.ok(scripts.length >= 39);
    for (const name of scripts) replay(new URL(name, replays), new glue.Lab(), false);
    await add("newer");
    replay(new URL("versions.txt", replays), new glue.Lab(), false);
  });
}
