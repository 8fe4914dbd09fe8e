// What the essay's tests share with the script that measures it.
import { learner } from "./harness.js";
import { figure } from "./host.js";

/** Each figure's height as it stands, by id. */
export const heights = (page) => page.locator("keyspace-lab").evaluateAll((elements) => Object.fromEntries(elements.map(({ id, offsetHeight }) => [id, offsetHeight])));

/** Scrolls through the essay, so that every figure draws and finishes its set-up. */
export async function drawnHeights(page) {
  for (const id of Object.keys(await heights(page))) await figure(page, id).ready();
  await learner(page).counts("[aria-busy], progress", 0);
  return heights(page);
}
