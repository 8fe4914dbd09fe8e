// Repeating a measurement, and printing results as Markdown.

const RUNS = 3;

/**
 * The least of a few runs, since other work on the machine only ever adds.
 * @param {() => Promise<number> | number} measure
 */
export async function best(measure) {
  let least = Infinity;
  for (let run = 0; run < RUNS; run++) least = Math.min(least, await measure());
  return least;
}

/** @param {number} value */
export const figure = (value) => value.toLocaleString("en", { maximumSignificantDigits: value < 10 ? 2 : 3 });

/** @param {number} value @param {number} limit @param {string} [unit] */
export const atMost = (value, limit, unit = "") => [figure(value) + unit, `at most ${figure(limit)}${unit}${value <= limit ? "" : ": **missed**"}`];

/** @param {number} value @param {number} limit @param {string} [unit] */
export const atLeast = (value, limit, unit = "") => [figure(value) + unit, `at least ${figure(limit)}${unit}${value >= limit ? "" : ": **missed**"}`];

/** @param {...string} cells */
export const row = (...cells) => console.log(`| ${cells.join(" | ")} |`);

/** @param {...string} columns */
export function table(...columns) {
  console.log();
  row(...columns);
  row(...columns.map(() => "---"));
}
