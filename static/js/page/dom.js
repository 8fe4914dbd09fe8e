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
 * @param {string} label
 * @param {HTMLElement} control
 */
export const labelled = (label, control) => element("label", { className: "labelled" }, element("span", {}, label), control);

/**
 * Shows a modal dialog, which leaves the document when it closes.
 * @param {Text} text
 * @param {string} name Its class, and the start of its title's key.
 * @param {Node[]} children
 * @returns {HTMLDialogElement}
 */
export function showDialog(text, name, ...children) {
  const title = text(`${name}.title`);
  const dialog = element("dialog", { className: `lab ${name}`, ariaLabel: title });
  dialog.onclose = () => dialog.remove();
  const head = element("div", { className: "dialog-head" }, element("h2", {}, title), button(text("dialog.close"), () => dialog.close(), "quiet"));
  dialog.append(head, ...children);
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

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
