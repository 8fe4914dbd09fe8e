// Figures run on the small build, which has neither the playground nor `Lab`.
import { load } from "../load.js";

/** @param {string[]} textFiles Names in text/. */
export function loadForFigures(textFiles) {
  const glue = /** @type {Promise<typeof import("../../keyspace-lab.js")>} */ (import("../../figure/keyspace-lab.js"));
  return load(textFiles, glue, "figure/keyspace-lab_bg.wasm");
}
