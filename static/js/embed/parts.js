// The small wasm comes in parts, which share its memory. scripts/split makes them, and parts.json lists their files.
import { fetchFile, fetchText } from "../load.js";

/** @typedef {{ code: Record<string, string[]>, topics?: Record<string, string[]> }} Listing A build that is not split has no topics. */

export class Parts {
  #listing;
  #exports;
  /** @type {Map<string, Promise<unknown>>} */
  #asked = new Map();
  /** With its text, if it is one. @type {Map<string, string>} */
  #arrived = new Map();

  /**
   * @param {Listing} listing
   * @param {Promise<WebAssembly.Exports>} exports Of the main wasm.
   */
  constructor(listing, exports) {
    this.#listing = listing;
    this.#exports = exports;
  }

  /**
   * The parts that a list of figures needs. Beside a figure the console is only a prompt.
   * @param {string} figures
   */
  static of(figures) {
    const names = [...new Set(figures.toLowerCase().match(/\w+/g) ?? ["dicts"])];
    return names.length === 1 ? names : names.map((name) => (name === "console" ? "prompt" : name));
  }

  /**
   * @param {string[]} parts
   * @param {string} [lang] Without it, only their code.
   */
  #filesOf(parts, lang) {
    /** @param {Record<string, string[]>} lists */
    const listed = (lists = {}) => [...new Set(parts.flatMap((part) => (Object.hasOwn(lists, part) ? lists[part] : [])))];
    return [...listed(this.#listing.code), ...(lang ? listed(this.#listing.topics).map((topic) => `${lang}.${topic}.txt`) : [])];
  }

  /** @type {(parts: string[], lang?: string) => boolean} */
  has = (parts, lang) => this.#filesOf(parts, lang).every((file) => this.#arrived.has(file));

  /** @type {(parts: string[], lang: string) => string} */
  textOf = (parts, lang) => this.#filesOf(parts, lang).map((file) => this.#arrived.get(file)).join("\n");

  /**
   * A failure is not remembered, so asking again tries again.
   * @param {string[]} parts
   * @param {string} [lang]
   */
  fetch(parts, lang) {
    const files = this.#filesOf(parts, lang);
    for (const file of files.filter((file) => !this.#asked.has(file))) {
      const adding = this.#add(file);
      this.#asked.set(file, adding);
      adding.catch(() => this.#asked.delete(file));
    }
    return Promise.all(files.map((file) => this.#asked.get(file)));
  }

  /** @param {string} file */
  async #add(file) {
    if (file.endsWith(".txt")) return void this.#arrived.set(file, await fetchText(`figure/${file}`));
    const [response, exports] = await Promise.all([fetchFile(`figure/${file}`), this.#exports]);
    // Only a streamed module has its address in a stack, by which a trap is known to be ours.
    const isStreamable = response.headers.get("content-type") === "application/wasm";
    await (isStreamable ? WebAssembly.instantiateStreaming(response, { "": exports }) : WebAssembly.instantiate(await response.arrayBuffer(), { "": exports }));
    this.#arrived.set(file, "");
  }
}
