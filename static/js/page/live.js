// The page's end of `keyspace-lab live`: it hands the run's lines to the stage, and sends off what the reader types.

/** The notices that last only as long as the following. */
const [LINK, REPLY] = ["live-link", "live-reply"];

export class LiveLink {
  #source = new EventSource("live/lines");
  /** Lines must reach the run in the order of their typing. @type {Promise<unknown>} */
  #sending = Promise.resolve();
  #hasBegun = false;
  #notices;
  #text;

  /**
   * @param {import("./keeper.js").Keeper} keeper
   * @param {import("./notices.js").Notices} notices
   * @param {import("./dom.js").Text} text
   * @param {string} [figure]
   */
  constructor(keeper, notices, text, figure) {
    this.#notices = notices;
    this.#text = text;
    this.#source.addEventListener("start", ({ data }) => {
      const { seed, startMs, mayType, isClockPaused } = JSON.parse(data);
      keeper.openLive({ seed, startMs, figure: this.#hasBegun ? keeper.stage.figure() : figure, script: "" });
      keeper.stage.follow(mayType, isClockPaused, (/** @type {string[]} */ texts) => (mayType ? this.#send(texts) : notices.show(REPLY, "status", text("live.only_watching"))));
      this.#hasBegun = true;
    });
    this.#source.addEventListener("lines", ({ data }) => keeper.stage.hear(data));
    this.#source.addEventListener("full", ({ data }) => {
      this.#source.close();
      const { lines, mebibytes } = JSON.parse(data);
      notices.keep(LINK, "alert", text("live.full", { lines: lines.toLocaleString("en"), mebibytes: String(mebibytes) }));
    });
    this.#source.onopen = () => notices.clear(LINK);
    this.#source.onerror = () => notices.keep(LINK, "alert", text(this.#hasBegun ? "live.lost" : "live.none"));
  }

  /** @param {string[]} texts */
  #send(texts) {
    const request = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(texts) };
    this.#sending = this.#sending.then(async () => {
      const response = await fetch("live/type", request).catch(() => undefined);
      const said = (await response?.text().catch(() => ""))?.trim();
      if (!response?.ok) this.#notices.show(REPLY, "alert", this.#text("live.not_sent", { why: said ?? "" }));
      else if (said) this.#notices.show(REPLY, "status", said);
    });
  }

  close() {
    this.#source.close();
    this.#notices.clear(LINK, REPLY);
  }
}
