// The element that a link describes.
import { labelFor } from "./inputs.js";

/** @param {import("../link.js").Spec} spec */
export const elementOf = (spec) => describeIn(document.createElement("keyspace-lab"), spec);

/**
 * Makes an element say what a spec says. One that is drawn keeps its run, if the set-up is the same.
 * @param {Element} element
 * @param {import("../link.js").Spec} spec
 */
export function describeIn(element, { script, steps, caption, inputs = [], buttons = [], variants = [], startMs, autoplay, show, controls, ...named }) {
  for (const [name, value] of Object.entries({ ...named, show, controls, start: startMs })) {
    if (value === undefined) element.removeAttribute(name);
    else element.setAttribute(name, String(value));
  }
  element.replaceChildren();
  element.toggleAttribute("autoplay", Boolean(autoplay));
  if (script !== undefined) element.append(Object.assign(document.createElement("pre"), { textContent: script }));
  if (steps) element.appendChild(Object.assign(document.createElement("pre"), { textContent: steps })).dataset.steps = "";
  if (caption !== undefined) element.append(Object.assign(document.createElement("p"), { slot: "caption", textContent: caption }));
  element.append(...inputs.map(labelFor));
  for (const { label, lines } of variants) {
    element.appendChild(Object.assign(document.createElement("pre"), { textContent: lines })).dataset.variant = label;
  }
  for (const { label, lines } of buttons) {
    const button = Object.assign(document.createElement("button"), { textContent: label });
    button.dataset.run = lines;
    element.append(button);
  }
  return element;
}
