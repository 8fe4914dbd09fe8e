// Figures run on the small build, which has neither the playground nor `Lab`.
import { load } from "../load.js";

/**
 * @param {string} part
 * @param {import("../load.js").Wishes} wishes
 */
export function loadForFigures(part, wishes) {
  const glue = /** @type {Promise<typeof import("../../keyspace-lab.js")>} */ (/** @type {unknown} */ (import("../../figure/keyspace-lab.js")));
  return load(glue, "figure/keyspace-lab_bg.wasm", [part], wishes);
}
