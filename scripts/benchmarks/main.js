// See scripts/bench.
import { execFileSync } from "node:child_process";
import { cpus } from "node:os";
import { frames, lessons, motion } from "./browser.js";
import { essay } from "./essay.js";
import { live } from "./live.js";
import { memory } from "./memory.js";
import { against, atMost, row, table } from "./report.js";
import { speed } from "./speed.js";

function weight() {
  const bytes = execFileSync("scripts/weigh", { encoding: "utf8" }).match(/(\d+) bytes gzipped +to show one figure/)[1];
  table("Download", "Result", "Target");
  row("One embedded figure, gzipped", ...against(atMost(600, " KB"), bytes / 1000));
}

const parts = { speed, memory, motion, frames, lessons, essay, live, weight };
const wanted = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(parts);
if (!wanted.every((name) => Object.hasOwn(parts, name))) {
  console.error(`Usage: scripts/bench ${Object.keys(parts).map((name) => `[${name}]`).join(" ")}`);
  process.exit(2);
}
console.log(`${cpus()[0].model}, Node ${process.versions.node}`);
for (const name of wanted) await parts[name]();
