// The element that a link describes.
import { labelFor } from "./inputs.js";

/** @param {import("../link.js").Spec} spec */
export function elementOf({ script, steps, caption, inputs = [], buttons = [], variants = [], startMs, autoplay, ...named }) {
  const element = document.createElement("keyspace-lab");
  for (const [name, value] of Object.entries({ ...named, start: startMs })) if (value !== undefined) element.setAttribute(name, String(value));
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
