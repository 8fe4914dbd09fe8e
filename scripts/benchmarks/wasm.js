// The built wasm in Node, each time in a new instance.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

const modules = new Map();
let instances = 0;

/** Instances share their compiled code, which stays warm. @param {"." | "figure"} build */
async function instantiate(build) {
  const url = new URL(`../../dist/${build}/keyspace-lab.js?${instances++}`, import.meta.url);
  if (!modules.has(build)) modules.set(build, new WebAssembly.Module(readFileSync(new URL("keyspace-lab_bg.wasm", url))));
  const exports = await import(url.href);
  const main = exports.initSync({ module: modules.get(build) });
  const parts = build === "figure" ? Object.values(JSON.parse(readFileSync(new URL("parts.json", url), "utf8")).code).flat() : [];
  for (const part of new Set(parts)) await WebAssembly.instantiate(readFileSync(new URL(part, url)), { "": main });
  return { ...exports, memory: main.memory };
}

/** The JavaScript `Lab`. */
export async function openLab() {
  const { Lab, memory } = await instantiate(".");
  const lab = new Lab();
  return {
    /** @param {string[]} lines */
    run: (lines) => lines.forEach((line) => assert.equal(lab.exec(line), "OK", line)),
    /** A field of INFO or LAB STATS. @param {string} name */
    stat: (name) => Number(`${lab.exec("INFO")}\n${lab.exec("LAB STATS")}`.match(new RegExp(`^${name}:(.*)`, "m"))[1]),
    bytes: () => memory.buffer.byteLength,
  };
}

/** A run as a page drives it, in slices and with traces and checkpoints, but with nothing drawn. @param {"." | "figure"} build */
export async function openStage(build) {
  const { Stage } = await instantiate(build);
  let settled;
  const stage = new Stage({ update() {}, settled: () => settled() });
  return {
    /** @param {string[]} lines */
    run: (lines) =>
      new Promise((resolve) => {
        settled = resolve;
        stage.load(lines.join("\n"));
      }),
  };
}

/** Nanoseconds of this process's CPU time, on all its threads. @param {() => unknown} work */
export async function cpuNs(work) {
  const before = process.cpuUsage();
  await work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) * 1000;
}
