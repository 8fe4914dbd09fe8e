// The few pieces that the page's own controls are made of. Text only ever goes in as text nodes.

/** @typedef {(key: string, values?: Record<string, string | number>) => string} Text */
/** @typedef {import("../../keyspace-lab.js").Stage} Stage */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, properties = {}, ...children) {
  const made = document.createElement(tag);
  Object.assign(made, properties);
  made.append(...children);
  return made;
}

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * @param {string} label
 * @param {() => unknown} onclick
 */
export const button = (label, onclick, className = "") => element("button", { type: "button", className, onclick: () => void onclick() }, label);

/** @param {(Node | string)[]} children */
export const controls = (...children) => element("div", { className: "controls" }, ...children);

/**
 * @param {string} name
 * @param {Blob} blob
 */
export function download(name, blob) {
  const href = URL.createObjectURL(blob);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** @param {string} script */
export const downloadScript = (script) => download("keyspace-lab.txt", new Blob([script], { type: "text/plain" }));
