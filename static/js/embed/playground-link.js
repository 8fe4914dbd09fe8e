// Keeps "Open in playground" pointing at the present moment. Writing a link takes the whole script, so it waits
// until the run is at rest or the reader reaches for it.
import { LinkError, writeQuery } from "../link.js";

// The single file is its own playground.
const PAGE = import.meta.url.startsWith("lab:") ? location.href : new URL("../../index.html", import.meta.url);
const PLAYGROUND = new URL("#/playground?", PAGE).href;
const REST_MS = 200;

export class PlaygroundLink {
  #anchor;
  #describe;
  #refuse;
  #changes = 0;
  #written = -1;
  #timer = 0;
  #isTooLong = false;
  #closing = new AbortController();

  /**
   * @param {HTMLAnchorElement} anchor
   * @param {() => Promise<import("../link.js").Spec>} describe
   * @param {() => void} refuse Called in place of following a link that cannot hold the run.
   */
  constructor(anchor, describe, refuse) {
    this.#anchor = anchor;
    this.#describe = describe;
    this.#refuse = refuse;
    const { signal } = this.#closing;
    for (const type of ["pointerenter", "pointerdown", "focus"]) anchor.addEventListener(type, () => this.write(), { signal });
    anchor.addEventListener("click", (event) => this.#follow(event), { signal });
  }

  changed() {
    const changes = ++this.#changes;
    this.#timer ||= setTimeout(() => {
      this.#timer = 0;
      if (changes === this.#changes) this.write();
      else this.changed();
    }, REST_MS);
  }

  async write() {
    const changes = this.#changes;
    if (changes === this.#written) return;
    const query = await this.#describe().then(writeQuery).catch((error) => {
      if (!(error instanceof LinkError)) throw error;
    });
    if (changes < this.#written) return;
    this.#written = changes;
    this.#isTooLong = !query;
    this.#anchor.href = PLAYGROUND + (query ?? "");
  }

  /** @param {MouseEvent} event */
  async #follow(event) {
    if (this.#written === this.#changes && !this.#isTooLong) return;
    event.preventDefault();
    await this.write();
    if (this.#isTooLong) this.#refuse();
    else open(this.#anchor.href, "_blank", "noopener");
  }

  close() {
    this.#closing.abort();
    clearTimeout(this.#timer);
  }
}
