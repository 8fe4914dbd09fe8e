// The built `Lab` in Node, each time in a new instance.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { dist } from "../../tests/browser/harness.js";

/** Instances share their compiled code, which stays warm. */
const modules = new Map();
let instances = 0;

/** @param {string} site A built one. */
export async function openLab(site = dist) {
  if (!modules.has(site)) modules.set(site, new WebAssembly.Module(readFileSync(join(site, "keyspace-lab_bg.wasm"))));
  const { Lab, initSync } = await import(`${pathToFileURL(join(site, "keyspace-lab.js"))}?${instances++}`);
  const { memory } = initSync({ module: modules.get(site) });
  const lab = new Lab();
  return {
    /** @param {string[]} lines */
    run: (lines) => lines.forEach((line) => assert.equal(lab.exec(line), "OK", line)),
    /** A field of INFO or LAB STATS. @param {string} name */
    stat: (name) => Number(`${lab.exec("INFO")}\n${lab.exec("LAB STATS")}`.match(new RegExp(`^${name}:(.*)`, "m"))[1]),
    bytes: () => memory.buffer.byteLength,
    /** The whole process's, on all its threads. */
    cpuMs: () => (process.cpuUsage().user + process.cpuUsage().system) / 1000,
    close() {},
  };
}
