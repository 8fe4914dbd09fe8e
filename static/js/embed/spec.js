// What an element's attributes and children ask for.
import { MAX_CONTROLS, MAX_STEPS } from "../link.js";
import { describe, fieldsOf } from "./inputs.js";

/** @typedef {import("../link.js").Spec & { figure: string }} Spec */
/** @typedef {{ key: string, values: Record<string, string> }} Problem A message in text/en.embed.txt. */

const THEMES = ["light", "dark", "auto"];

/**
 * The text as its author wrote it, whatever an editor, highlighter or copy button has made of it.
 * @param {Node} node
 * @returns {string}
 */
function textOf(node) {
  if (node instanceof Text) return node.data;
  if (!(node instanceof Element) || node.localName === "button") return "";
  const text = Array.from(node.childNodes, textOf).join("");
  return node.matches("br, p, div") && !text.endsWith("\n") ? `${text}\n` : text;
}

/**
 * @param {Element} element
 * @returns {{ spec: Spec, problems: Problem[] }} The spec leaves out whatever has a problem.
 */
export function readElement(element) {
  /** @type {Problem[]} */
  const problems = [];
  /** @param {string} name */
  const text = (name) => element.getAttribute(name) || undefined;
  /**
   * @param {string} name
   * @param {(value: string) => boolean} isGood
   * @param {string} key
   */
  function checked(name, isGood, key) {
    const value = text(name);
    if (value === undefined || isGood(value)) return value;
    problems.push({ key, values: { name, value: value.slice(0, 60) } });
  }
  /** @param {string} name */
  function number(name) {
    const digits = checked(name, (value) => /^\s*\d+\s*$/.test(value) && Number.isSafeInteger(Number(value)), "embed.not_a_number");
    return digits === undefined ? undefined : Number(digits);
  }

  /**
   * @template T
   * @param {T[]} items
   * @param {number} limit
   * @param {string} key
   */
  function limited(items, limit, key) {
    if (items.length <= limit) return items;
    problems.push({ key, values: { limit: String(limit) } });
    return [];
  }

  const buttons = limited([...element.querySelectorAll("button[data-run]:not([slot=caption] [data-lab])")], MAX_CONTROLS, "embed.many_controls").map((button) => {
    const lines = button.getAttribute("data-run")?.trim() ?? "";
    const label = button.textContent?.trim().replace(/\s+/g, " ") || lines;
    if (!lines) problems.push({ key: "embed.empty_button", values: { label } });
    return { label, lines };
  });
  const variants = limited([...element.querySelectorAll("pre[data-variant]")], MAX_CONTROLS, "embed.many_controls").map((pre, index) => ({
    label: pre.getAttribute("data-variant")?.trim() || String(index + 1),
    lines: textOf(pre).trimEnd(),
  }));
  const pre = element.querySelector("pre:not([data-variant], [data-steps])");
  const stepLines = Array.from(element.querySelectorAll("pre[data-steps]"), textOf).flatMap((text) => text.split("\n")).filter((line) => line.trim());
  const inputs = limited(fieldsOf(element), MAX_CONTROLS, "embed.many_controls").map(describe);
  const caption = element.querySelector(":scope > [slot=caption]");
  const spec = {
    figure: text("figure")?.toLowerCase().match(/[^\s,]+/g)?.join(" ") ?? "dicts",
    seed: number("seed"),
    startMs: number("start"),
    script: pre ? textOf(pre) : undefined,
    // Frameworks write a false flag out as text.
    autoplay: !["false", "0", null].includes(element.getAttribute("autoplay")),
    theme: checked("theme", (value) => THEMES.includes(value), "embed.bad_theme"),
    key: text("key"),
    node: text("node"),
    series: text("series"),
    lesson: text("lesson"),
    lang: element.closest("[lang]")?.getAttribute("lang")?.trim() || undefined,
    view: text("view"),
    show: text("show"),
    rows: checked("rows", (value) => /^[1-9]\d?$/.test(value), "embed.bad_rows"),
    controls: checked("controls", (value) => value === "none", "embed.bad_controls"),
    caption: caption?.textContent?.trim().replace(/\s+/g, " "),
    steps: limited(stepLines, MAX_STEPS, "embed.many_steps").join("\n") || undefined,
    inputs: inputs.length > 0 ? inputs : undefined,
    buttons,
    variants: variants.length > 0 ? variants : undefined,
  };
  return { spec, problems };
}
