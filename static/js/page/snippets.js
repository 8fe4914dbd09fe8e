// A moment as a link, an element or an iframe. No DOM, so Node can test it.
import { writeQuery } from "../link.js";

/** @typedef {import("../link.js").Spec} Spec */

/** The console is a form, the timeline saves a CSV, and "Open in playground" opens a tab. */
const SANDBOX = "allow-scripts allow-forms allow-downloads allow-popups allow-popups-to-escape-sandbox";

/**
 * Braces and backticks too, since site generators give them meanings.
 * @param {string} text
 */
const escapeText = (text) => text.replace(/[&<>{}`]/g, (mark) => ({ "&": "&amp;", "<": "&lt;", ">": "&gt;" })[mark] ?? `&#${mark.charCodeAt(0)};`);

/** @param {Record<string, string | number | undefined>} values */
function attributes(values) {
  const given = Object.entries(values).filter(([, value]) => value !== undefined);
  return given.map(([name, value]) => ` ${name}="${escapeText(String(value)).replaceAll('"', "&quot;").replaceAll("\n", "&#10;")}"`).join("");
}

/** @param {import("../link.js").Input} input */
function labelled({ name, label, type, value, unit, min, max, step, isTicked, options = [] }) {
  const choices = options.map((option) => `<option${attributes({ value: option.value, selected: option.value === value ? "" : undefined })}>${escapeText(option.text)}</option>`);
  const field =
    type === "select"
      ? `<select${attributes({ name, "data-unit": unit })}>${choices.join("")}</select>`
      : `<input${attributes({ type, name, min, max, step, value, "data-unit": unit, checked: isTicked ? "" : undefined })} />`;
  return `<label>${escapeText(label)} ${field}</label>`;
}

/**
 * @param {URL} page
 * @param {Spec} spec
 */
export async function linkTo(page, { lesson, ...spec }, isCompact = false) {
  return `${page}#/${lesson ? `learn/${lesson}` : "playground"}?${await writeQuery(spec, isCompact)}`;
}

/**
 * @param {URL} page
 * @param {Spec} spec
 */
const figureAt = async (page, spec) => `${new URL("embed.html", page)}#?${await writeQuery(spec)}`;

/**
 * The playground would not show an author's edits, so a link that has any opens the figure alone. The single file has no page for that.
 * @param {URL} page
 * @param {Spec} spec
 */
export function linkToEdited(page, spec) {
  const isEdited = [spec.show, spec.rows, spec.controls, spec.caption, spec.steps, spec.inputs].some((part) => part !== undefined);
  return isEdited && page.pathname.endsWith("/index.html") ? figureAt(page, spec) : linkTo(page, spec);
}

/**
 * @param {URL} page
 * @param {Spec} spec
 */
export function elementFor(page, { lesson, figure, seed, startMs, key, node, series, lang, theme, view, show, rows, controls, caption, steps, inputs = [], script = "", buttons = [], variants = [] }) {
  const loader = `<script type="module"${attributes({ src: new URL("embed.js", page).href })}></script>`;
  if (lesson) return `${loader}\n<keyspace-lab${attributes({ lesson, seed, lang })}></keyspace-lab>`;
  return [
    loader,
    `<keyspace-lab${attributes({ figure, seed, start: startMs, key, node, series, lang, theme, view, show, rows, controls })}>`,
    ...(caption === undefined ? [] : [`<p slot="caption">${escapeText(caption)}</p>`]),
    ...inputs.map(labelled),
    `<pre>\n${escapeText(script)}${script && "\n"}</pre>`,
    ...(steps ? [`<pre data-steps>\n${escapeText(steps)}\n</pre>`] : []),
    ...variants.map(({ label, lines }) => `<pre${attributes({ "data-variant": label })}>\n${escapeText(lines)}${lines && "\n"}</pre>`),
    ...buttons.map(({ label, lines }) => `<button${attributes({ "data-run": lines })}>${escapeText(label)}</button>`),
    "</keyspace-lab>",
  ].join("\n");
}

/**
 * @param {URL} page
 * @param {Spec} spec
 * @param {number} height In pixels. Until the figure has been measured, and for a lesson, it is a roomy guess.
 */
export async function iframeFor(page, spec, height = spec.lesson || spec.figure?.includes("console") ? 920 : 680) {
  const src = await figureAt(page, spec);
  return `<iframe${attributes({ src, title: "Keyspace Lab", sandbox: SANDBOX, width: "100%", height, loading: "lazy", frameborder: 0 })}></iframe>`;
}
