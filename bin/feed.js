// The live run's lines, kept for the pages that follow it, as server-sent events. Each page reads at its own pace.
import { randomUUID } from "node:crypto";

/** A page has to hold all the lines, and a saved script may be no bigger. */
export const MOST_LINES = 2_000_000;
export const MOST_BYTES = 60 << 20;
const RETRY_MS = 1000;

/** @typedef {{ response: import("node:http").ServerResponse, next: number }} Follower */

/**
 * @param {string} name
 * @param {string} data
 */
const event = (name, data) => `event: ${name}\ndata: ${data.replaceAll("\n", "\ndata: ")}\n`;

export class Feed {
  isFull = false;
  /** It tells a page that reconnects whether this is still the run that it knows. */
  #run = randomUUID();
  /** @type {Buffer[]} */
  #events = [];
  #lines = 0;
  #bytes = 0;
  /** @type {Set<Follower>} */
  #followers = new Set();

  /**
   * @param {string} script Whole lines.
   * @returns {boolean} Whether these were the first that did not fit.
   */
  add(script) {
    if (this.isFull || script === "") return false;
    for (let at = script.indexOf("\n"); at >= 0; at = script.indexOf("\n", at + 1)) this.#lines++;
    this.#bytes += Buffer.byteLength(script);
    this.isFull = this.#lines > MOST_LINES || this.#bytes > MOST_BYTES;
    const text = this.isFull ? event("full", JSON.stringify({ lines: MOST_LINES, mebibytes: MOST_BYTES >> 20 })) : event("lines", script);
    this.#events.push(Buffer.from(`${text}id: ${this.#run} ${this.#events.length + 1}\n\n`));
    for (const follower of this.#followers) this.#write(follower);
    return this.isFull;
  }

  /**
   * @param {import("node:http").IncomingMessage} request
   * @param {import("node:http").ServerResponse} response
   * @param {object} start What a page needs in order to begin.
   */
  follow(request, response, start) {
    const [run, seen] = String(request.headers["last-event-id"]).split(" ");
    const follower = { response, next: run === this.#run && /^\d+$/.test(seen) ? Number(seen) : 0 };
    response.writeHead(200, { "content-type": "text/event-stream; charset=utf-8", "cache-control": "no-store", "x-content-type-options": "nosniff" });
    response.write(`retry: ${RETRY_MS}\n${follower.next === 0 ? event("start", JSON.stringify(start)) : ""}\n`);
    this.#followers.add(follower);
    response.on("drain", () => this.#write(follower));
    response.on("close", () => this.#followers.delete(follower));
    this.#write(follower);
  }

  /** @param {Follower} follower */
  #write(follower) {
    while (follower.next < this.#events.length && !follower.response.writableNeedDrain) follower.response.write(this.#events[follower.next++]);
  }
}
