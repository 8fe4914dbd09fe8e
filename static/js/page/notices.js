// One-line messages under the header. Each has a topic, and a topic shows one message at a time.
import { button, byId, controls, element } from "./dom.js";

export class Notices {
  #root = byId("notices");
  /** @type {Map<string, HTMLElement>} */
  #shown = new Map();
  #text;

  /** @param {import("./dom.js").Text} text */
  constructor(text) {
    this.#text = text;
  }

  /**
   * @param {string} topic
   * @param {"status" | "alert"} role
   * @param {string} message
   * @param {HTMLElement[]} actions
   */
  show(topic, role, message, ...actions) {
    this.clear(topic);
    const dismiss = button("×", () => this.clear(topic), "quiet dismiss");
    dismiss.ariaLabel = this.#text("notice.dismiss");
    const notice = element("div", { className: "notice" }, controls(element("p", {}, message), ...actions), dismiss);
    notice.setAttribute("role", role);
    this.#shown.set(topic, notice);
    this.#root.append(notice);
  }

  /**
   * Shows a message unless it is still up, so that repeating it neither moves the page nor is read out again.
   * @param {string} topic
   * @param {"status" | "alert"} role
   * @param {string} message
   */
  keep(topic, role, message) {
    const shown = this.#shown.get(topic);
    if (!shown?.isConnected || shown.querySelector("p")?.textContent !== message) this.show(topic, role, message);
  }

  /** @param {string[]} topics */
  clear(...topics) {
    for (const topic of topics) this.#shown.get(topic)?.remove();
  }
}
