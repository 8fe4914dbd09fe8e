// What the page says when the wasm cannot speak. The words are in index.html beforehand.
import { LinkError } from "../link.js";
import { byId } from "./dom.js";

/**
 * @param {"load" | "trap"} kind
 * @param {unknown} error
 * @param {string} script What can be rescued after a trap.
 */
export function fail(kind, error, script = "") {
  const failure = byId("failure");
  if (!failure.hidden) return;
  for (const part of document.querySelectorAll("main:not(#essay), dialog, #actions, #notices, #presenter")) part.remove();
  document.body.classList.remove("is-presenting");
  for (const part of failure.querySelectorAll(`[data-when]:not([data-when=${kind}])`)) part.remove();
  byId("failure-reason").textContent = String(error);
  if (kind === "trap") {
    /** @type {HTMLTextAreaElement} */ (byId("failure-script")).value = script;
    byId("failure-save").setAttribute("href", URL.createObjectURL(new Blob([script], { type: "text/plain" })));
  }
  failure.hidden = false;
}

/** @param {unknown} error */
export const isTrap = (error) => error instanceof WebAssembly.RuntimeError;

/**
 * The message for a refusal. A trap is no refusal, so it is thrown on.
 * @param {import("./dom.js").Text} text
 * @param {unknown} error
 */
export function explain(text, error) {
  if (isTrap(error)) throw error;
  if (error instanceof LinkError) return text(error.key, error.values);
  return error instanceof Error ? error.message : String(error);
}
