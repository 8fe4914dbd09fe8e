// Printing results as Markdown.

/** @param {number} value */
export const figure = (value) => value.toLocaleString("en", { maximumSignificantDigits: value < 10 ? 2 : 3 });

/** @param {number[]} values */
export const median = (values) => values.toSorted((one, other) => one - other)[values.length >> 1];

/** @typedef {{ label: string, show: (value: number) => string }} Target `show` marks a value that misses it. */

/** @param {string} bound @param {(value: number, limit: number) => boolean} meets */
const target = (bound, meets) => (/** @type {number} */ limit, unit = "") => ({
  label: `${bound} ${limit.toLocaleString("en", { maximumSignificantDigits: 3 })}${unit}`,
  show: (/** @type {number} */ value) => figure(value) + unit + (meets(value, limit) ? "" : ": **missed**"),
});

export const atMost = target("at most", (value, limit) => value <= limit);
export const atLeast = target("at least", (value, limit) => value >= limit);

/** The cells for these results and their target. @param {Target} target @param {...number} values */
export const against = ({ label, show }, ...values) => [...values.map(show), label];

/** @param {...string} cells */
export const row = (...cells) => console.log(`| ${cells.join(" | ")} |`);

/** @param {...string} columns */
export function table(...columns) {
  console.log();
  row(...columns);
  row(...columns.map(() => "---"));
}
