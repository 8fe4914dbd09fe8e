// The wasm's own memory, which grows and never shrinks.
import { against, atMost, figure, row, table } from "./report.js";
import { openLab } from "./wasm.js";

const KEYS = 1_000_000;

/** @param {string} options */
async function bytesPerKey(options) {
  const { run, bytes } = await openLab();
  const before = bytes();
  run([`LAB FILL ${KEYS} ${options}`, "LAB ADVANCE 10s"]);
  return (bytes() - before) / KEYS;
}

export async function memory() {
  table("Wasm memory", "Result", "Target");
  row("Bytes a key, a million keys with one deadline", ...against(atMost(150), await bytesPerKey("TTL 1h")));
  row("The same, with deadlines spread over a day", ...against(atMost(150), await bytesPerKey("TTL 1d JITTER 100%")));

  const { run, bytes } = await openLab();
  run(["LAB TRAFFIC w RATE 5 OP set PATTERN fresh TTL 1h JITTER 50%", "LAB TRAFFIC r RATE 5 OP cache-aside PREFIX page: KEYS 9999 TTL 5m"]);
  const days = Array.from({ length: 7 }, () => (run(["LAB ADVANCE 1d"]), figure(bytes() / 2 ** 20)));
  row("MiB after each day of a week of steady traffic", days.join(", "), "flat");
}
