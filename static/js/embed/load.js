// Figures run on the small build, which has neither the playground nor the course.
import { fetchText, load } from "../load.js";
import { Parts } from "./parts.js";

/**
 * @param {string} part Of the interface text.
 * @param {import("../load.js").Wishes} wishes
 * @param {string} [figures] Their code is fetched along with the rest.
 */
export async function loadForFigures(part, wishes, figures) {
  const glue = /** @type {Promise<typeof import("../../keyspace-lab.js")>} */ (/** @type {unknown} */ (import("../../figure/keyspace-lab.js")));
  /** @type {Promise<import("./parts.js").Listing>} */
  const listing = fetchText("figure/parts.json").then(JSON.parse);
  const loading = load(glue, "figure/keyspace-lab_bg.wasm", [part], wishes, async (lang) => {
    // Whoever needs the figures' parts asks again, and is told of a failure.
    if (figures !== undefined) (await making).fetch(Parts.of(figures), lang).catch(() => {});
    return fetchText((await listing).topics ? `figure/${lang}.main.txt` : `text/${lang}.txt`);
  });
  // Asked a second time, wasm-bindgen's loader gives the exports of the instance that it has.
  const exports = loading.then(({ wasm }) => /** @type {Promise<WebAssembly.Exports>} */ (/** @type {unknown} */ (wasm.default())));
  /** @type {Promise<Parts>} */
  const making = listing.then((listed) => new Parts(listed, exports));
  const [loaded, parts] = await Promise.all([loading, making, exports]);
  return { ...loaded, parts };
}
