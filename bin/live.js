// One run, with a Redis port for programs and a feed of its lines for pages.
import { json } from "node:stream/consumers";
import { Feed, MOST_BYTES, MOST_LINES } from "./feed.js";
import { isOwnHost, isOwnOrigin, mayType } from "./guards.js";
import { Lab } from "./lab.js";
import { RedisPort } from "./redis-port.js";

/** Between requests the clock moves this often, so that keys expire and waits end. */
const TICK_MS = 10;
const PUBLISH_MS = 100;
const MOST_TYPED_BYTES = 16 << 20;

/** @typedef {import("node:http").RequestListener} Listener */

/** @type {(response: import("node:http").ServerResponse, status: number, text: string) => void} */
const answer = (response, status, text) => void response.writeHead(status, { "content-type": "text/plain; charset=utf-8", "x-content-type-options": "nosniff" }).end(`${text}\n`);

export class LiveRun {
  #options = { seed: 1, startMs: Date.now() };
  #lab = new Lab(this.#options);
  #feed = new Feed();
  /** The real time up to which the run's clock has been moved. */
  #followedMs = performance.now();
  #isClockPaused;
  #redis = new RedisPort(this.#lab, () => this.#moveClock());

  /** @param {boolean} isClockPaused */
  constructor(isClockPaused) {
    this.#isClockPaused = isClockPaused;
    if (!isClockPaused) setInterval(() => (this.#moveClock(), this.#redis.flush()), TICK_MS);
    setInterval(() => this.#publish(), PUBLISH_MS);
  }

  get redisServer() {
    return this.#redis.server;
  }

  #moveClock() {
    const dueMs = Math.floor(performance.now() - this.#followedMs);
    if (this.#isClockPaused || dueMs < 1) return;
    this.#followedMs += dueMs;
    this.#lab.exec(`LAB ADVANCE ${dueMs}ms`);
  }

  #publish() {
    if (!this.#feed.add(this.#lab.takeScript())) return;
    const limit = `${MOST_LINES.toLocaleString("en")} lines or ${MOST_BYTES >> 20} MiB`;
    console.error(`keyspace-lab: the run's script has reached its limit of ${limit}. The Redis port carries on, but pages stop here. Start again for a new run.`);
  }

  /**
   * @param {Listener} site Answers whatever is not about the run.
   * @param {string} [room] The address given to --host.
   * @returns {Listener}
   */
  listener(site, room) {
    return (request, response) => {
      const route = `${request.method} ${request.url}`;
      if (!isOwnHost(request, room)) return answer(response, 403, "This server does not go by that name. Use the address that it printed");
      // Inside another site's frame, the page could be made to take that site's clicks.
      if (/^\/(index\.html)?(\?|$)/.test(request.url ?? "")) response.setHeader("content-security-policy", "frame-ancestors 'self'");
      if (!request.url?.startsWith("/live/")) return site(request, response);
      if (!isOwnOrigin(request)) return answer(response, 403, "Only this server's own page may reach the run");
      if (route === "GET /live/lines") return this.#feed.follow(request, response, { ...this.#options, mayType: mayType(request), isClockPaused: this.#isClockPaused });
      if (route !== "POST /live/type") return answer(response, 404, "Not found");
      if (!mayType(request)) return answer(response, 403, "Only a page on the machine that runs the server may type");
      this.#type(request, response);
    };
  }

  /** @type {(...exchange: Parameters<Listener>) => Promise<void>} */
  async #type(request, response) {
    // No form can send this type, and another origin's script would have to ask first.
    if (request.headers["content-type"] !== "application/json") return answer(response, 415, "Send a list of lines as application/json");
    if (!(Number(request.headers["content-length"]) <= MOST_TYPED_BYTES)) return answer(response, 413, `Send at most ${MOST_TYPED_BYTES >> 20} MiB, and give its length`);
    const texts = await json(request).catch(() => undefined);
    if (!Array.isArray(texts) || !texts.every((text) => typeof text === "string")) return answer(response, 400, "Send a list of lines as application/json");
    this.#moveClock();
    // The lines come back by the feed, but a report on a whole text would not.
    const reports = texts.flatMap((text) => (/[\r\n]/.test(text) ? [this.#lab.load(text)] : (this.#lab.exec(text), [])));
    this.#redis.flush();
    this.#publish();
    answer(response, 200, reports.join("\n"));
  }
}
