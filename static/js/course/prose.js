// A lesson's words as elements, and the small pieces that every page of the course is drawn from.
import { element } from "../page/dom.js";

/** @typedef {import("./lesson.js").ProseNode} ProseNode */
/**
 * What drawing needs. Changing language is drawing again with another of these.
 * @typedef {object} Voice
 * @property {typeof import("../../keyspace-lab.js")} wasm
 * @property {import("../../keyspace-lab.js").Language} language
 * @property {import("../page/dom.js").Text} text
 * @property {string} lang The lessons' folder.
 * @property {string} [home] In an embed, the address of the site's page. Links then open there, in a new tab.
 */

/**
 * @param {keyof HTMLElementTagNameMap} tag
 * @param {string} className
 * @param {(Node | string | false | undefined)[]} children Those that are false or undefined are left out.
 * @returns {HTMLElement}
 */
export const box = (tag, className, ...children) => element(tag, className ? { className } : {}, ...children.flatMap((child) => child || []));

/**
 * A button that keeps the focus when it is drawn again, by its name.
 * @param {string} name
 * @param {string} className
 * @param {() => unknown} act
 * @param {(Node | string)[]} label
 */
export const action = (name, className, act, ...label) => element("button", { type: "button", name, className, onclick: () => void act() }, ...label);

/**
 * @param {Voice} voice
 * @param {string} href
 * @param {string} className
 * @param {(Node | string)[]} label
 */
export function link({ home = "" }, href, className, ...label) {
  const isOurs = href.startsWith("#");
  const away = home || !isOurs ? { target: "_blank", rel: "noopener" } : {};
  return element("a", { href: isOurs ? home + href : href, className, ...away }, ...label);
}

/**
 * @param {Voice} voice
 * @param {ProseNode[]} nodes
 * @returns {(Node | string)[]}
 */
function render(voice, nodes = []) {
  return nodes.map((node) => {
    if (typeof node === "string") return node;
    const [tag, attributes, ...rest] = node;
    const children = render(voice, rest);
    if (tag === "a") return link(voice, attributes.href, "", ...children);
    // A table's empty corner heads nothing.
    if (tag === "th" && children.length === 0) return box("td", "");
    const made = box(/** @type {keyof HTMLElementTagNameMap} */ (tag), attributes.class, ...children);
    // A wide table scrolls by itself, so the keyboard must reach it.
    return tag === "table" ? element("div", { className: "scroller", tabIndex: 0 }, made) : made;
  });
}

/**
 * @param {Voice} voice
 * @param {ProseNode[] | undefined} nodes
 */
export const prose = (voice, nodes, className = "") => nodes && nodes.length > 0 && box("div", `prose ${className}`.trim(), ...render(voice, nodes));

/**
 * The first paragraph's contents, for a button or a line.
 * @param {Voice} voice
 * @param {ProseNode[]} nodes
 */
export const label = (voice, [first = ""] = []) => render(voice, typeof first === "string" ? [first] : first.slice(2));

/**
 * A tick or a cross, with words for those who cannot see it.
 * @param {boolean} isGood
 * @param {string} meaning
 */
export const mark = (isGood, meaning) => element("span", { className: isGood ? "sign good" : "sign bad", role: "img", ariaLabel: meaning }, isGood ? "✓" : "✗");

/**
 * Makes `root` hold `parts`, leaving alone those that are already there, with their focus, selection and typing.
 * @param {HTMLElement} root
 * @param {(HTMLElement | false | undefined)[]} parts
 * @returns {boolean} False if the focus was on something that has gone.
 */
export function redraw(root, parts) {
  const focused = root.querySelector(":focus");
  const spare = new Set(root.children);
  const wanted = parts.flatMap((part) => {
    const same = part && [...spare].find((old) => old.isEqualNode(part));
    if (same) spare.delete(same);
    return same || part || [];
  });
  for (const old of spare) old.remove();
  wanted.forEach((part, place) => root.children[place] !== part && root.insertBefore(part, root.children[place] ?? null));
  if (!focused || focused.matches(":focus")) return true;
  const twin = [...root.querySelectorAll("button")].find(({ name }) => name === focused.getAttribute("name"));
  twin?.focus({ preventScroll: true });
  return Boolean(twin);
}
