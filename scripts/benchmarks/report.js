// Printing results as Markdown.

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
