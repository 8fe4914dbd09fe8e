// An author's named inputs: reading them from an element, and making them again from a link.

/** @typedef {import("../link.js").Input} Input */
/** @typedef {HTMLInputElement | HTMLSelectElement} Field */

/** @param {Element} element */
export const fieldsOf = (element) => /** @type {Field[]} */ ([...element.querySelectorAll("input[name], select[name]")]);

/**
 * @param {Field} field
 * @returns {Input}
 */
export function describe(field) {
  const words = [...(field.labels?.[0]?.childNodes ?? [])].filter((node) => !(node instanceof Element && node.matches("input, select, output")));
  const label = words.map((node) => node.textContent).join("").trim().replace(/\s+/g, " ") || field.ariaLabel || field.name;
  const { name, value, dataset: { unit } } = field;
  if (field instanceof HTMLSelectElement) return { name, label, type: "select", value, unit, options: Array.from(field.options, ({ value, text }) => ({ value, text })) };
  const [min, max, step] = ["min", "max", "step"].map((limit) => field.getAttribute(limit) ?? undefined);
  const isTicked = ["checkbox", "radio"].includes(field.type) ? field.checked : undefined;
  return { name, label, type: field.type, value, unit, min, max, step, isTicked };
}

/**
 * What each `$name` stands for. A box that is not ticked gives the opposite of its value, as Redis spells it.
 * @param {Input[]} inputs
 * @returns {Record<string, string>}
 */
export function valuesOf(inputs = []) {
  const chosen = inputs.filter(({ type, isTicked }) => type !== "radio" || isTicked);
  /** @param {Input} input */
  const ofBox = ({ value, isTicked }) => (value === "1" ? String(Number(isTicked)) : isTicked ? value.replace(/^on$/, "yes") : "no");
  return Object.fromEntries(chosen.map((input) => [input.name, input.type === "checkbox" ? ofBox(input) : input.value + (input.unit ?? "")]));
}

/**
 * Moves the inputs' labels into the figure's slot, and keeps each slider's number up to date.
 * @param {Element} element
 */
export function showFields(element) {
  for (const field of fieldsOf(element)) {
    const holders = [...element.children].filter((child) => child.contains(field) || [...(field.labels ?? [])].some((label) => child.contains(label)));
    for (const holder of holders) holder.slot ||= "inputs";
    const label = field.closest("label");
    if (field.type !== "range" || !label) continue;
    const [output, number] = [label.querySelector("output"), field.value + (field.dataset.unit ?? "")];
    if (!output) label.dataset.value = number;
    else if (output.value !== number) output.value = number;
  }
}

/** @param {Input} input */
export function labelFor({ name, label, type, value, unit, min, max, step, isTicked, options }) {
  const field = document.createElement(type === "select" ? "select" : "input");
  for (const option of options ?? []) field.append(new Option(option.text, option.value, option.value === value, option.value === value));
  const attributes = type === "select" ? { name, "data-unit": unit } : { type, name, min, max, step, value, "data-unit": unit, checked: isTicked ? "" : undefined };
  for (const [attribute, text] of Object.entries(attributes)) if (text !== undefined) field.setAttribute(attribute, text);
  const holder = document.createElement("label");
  holder.append(`${label} `, field);
  return holder;
}
