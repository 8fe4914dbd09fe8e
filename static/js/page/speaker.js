// The language that the playground and the course speak, and the menu that changes it.
import { element } from "./dom.js";
import { explain } from "./failure.js";
import { inAddress, rememberChoice } from "./language.js";

export class Speaker {
  /** Whatever the language is at the time. @type {import("./dom.js").Text} */
  text = (key, values) => this.speech.text(key, values);
  /** Called when the language has changed. @type {() => Promise<void> | void} */
  onChange = () => {};
  /** @type {(message: string) => void} */
  onProblem = () => {};
  menu = element("select", { id: "language", onchange: () => this.#choose(this.menu.value) });
  speech;
  #loaded;
  #lastInAddress = inAddress();

  /** @param {Awaited<ReturnType<typeof import("../load.js").load>>} loaded */
  constructor(loaded) {
    this.#loaded = loaded;
    this.speech = loaded.speech;
    this.menu.append(...Object.entries(loaded.languages).map(([lang, name]) => element("option", { value: lang, lang }, name)));
    this.#relabel();
  }

  /** An address that names the same language as the one before does not undo a choice made since. */
  async followAddress() {
    const wish = inAddress();
    if (!wish || wish === this.#lastInAddress) return;
    this.#lastInAddress = wish;
    await this.#switchTo(this.#loaded.pick([wish, this.speech.lang]));
  }

  /** @param {string} lang */
  async #choose(lang) {
    await this.#switchTo(lang);
    if (this.speech.lang === lang) rememberChoice(lang);
  }

  /** @param {string} lang */
  async #switchTo(lang) {
    this.menu.value = lang;
    try {
      const speech = await this.#loaded.speak(lang);
      if (this.menu.value !== lang || speech === this.speech) return;
      this.speech = speech;
      this.#relabel();
      await this.onChange();
    } catch (error) {
      this.#relabel();
      this.onProblem(this.text("language.failed", { why: explain(this.text, error) }));
    }
  }

  /** Fills in everything that names its text in `data-text`, crash messages included, while the wasm can still do it. */
  #relabel() {
    document.documentElement.lang = this.menu.value = this.speech.lang;
    this.menu.ariaLabel = this.text("language.menu");
    for (const part of document.querySelectorAll("[data-text]")) part.textContent = this.text(part.getAttribute("data-text") ?? "");
  }
}
