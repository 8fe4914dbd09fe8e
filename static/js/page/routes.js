// Decides what the page shows: the essay, the course, My server, what the address asks for, or the run that this history entry had before.
import { valuesOf } from "../embed/inputs.js";
import { readQuery, writeQuery } from "../link.js";
import { withoutPasswords, withStandIns } from "../outgoing.js";
import { button, byId, downloadScript, element } from "./dom.js";
import { hideEssay, isEssayAddress, showEssay } from "./essay.js";
import { explain } from "./failure.js";
import { LiveLink } from "./live.js";
import { asFile } from "./run-format.js";
import { drawServerPage, SERVER_ADDRESS } from "./server.js";
import { wasLeftBusy } from "./storage.js";

/** @typedef {import("../link.js").Spec} Spec */

const PLAYGROUND = "#/playground";
/** The notices that are about the run on the stage, and go when it does. */
const ABOUT_THE_RUN = ["route", "saved", "buttons", "authored", "file"];

export class Router {
  /** The link in the address, if there is one. @type {Spec} */
  link = {};
  #visits = 0;
  #hasRun = false;
  /** @type {LiveLink | undefined} */
  #live;
  /** The address that the run on the stage was last shown at. */
  #runAddress = "#/";
  #toCourse = byId("to-course");
  #toPlayground = /** @type {HTMLAnchorElement} */ (byId("to-playground"));
  #wasm;
  #keeper;
  #course;
  #notices;
  #speaker;
  #text;

  /**
   * @param {typeof import("../../keyspace-lab.js")} wasm
   * @param {import("./keeper.js").Keeper} keeper
   * @param {import("./course.js").Course} course
   * @param {import("./notices.js").Notices} notices
   * @param {import("./speaker.js").Speaker} speaker
   */
  constructor(wasm, keeper, course, notices, speaker) {
    this.#wasm = wasm;
    this.#course = course;
    // Following it from the playground would open the address afresh, in place of the reader's run.
    this.#toPlayground.onclick = (event) => void (byId("playground").hidden || event.preventDefault());
    this.#keeper = keeper;
    this.#notices = notices;
    this.#speaker = speaker;
    this.#text = speaker.text;
    // Unlike hashchange, this also fires between two entries with the same address.
    addEventListener("popstate", () => this.follow());
  }

  /** @param {boolean} isConfirmed Whether to go ahead even if the run had crashed. */
  async follow(isConfirmed = false) {
    const visit = ++this.#visits;
    const id = history.state?.run;
    this.#keeper.save(false);
    this.#notices.clear(...ABOUT_THE_RUN);
    const [, path, query = ""] = /** @type {string[]} */ (location.hash.match(/^#?\/?([^?]*?)\/?(?:\?(.*))?$/s));
    this.#leaveLive();
    try {
      if (isEssayAddress()) return await this.#read();
      await this.#speaker.followAddress();
      if (path === "live") return await this.#watch(await readQuery(query));
      if (path === "server") return this.#showServerPage();
      const [isCourse, lesson] = path.match(/^learn(?:\/(.*))?$/s) ?? [];
      const link = isCourse || path === "playground" || path === "" ? await readQuery(query) : undefined;
      const run = typeof id === "string" && !isCourse ? await this.#keeper.runs.read(id) : undefined;
      const cleanQuery = link && (await this.#queryWithoutPasswords(link));
      if (visit !== this.#visits) return;
      if (cleanQuery !== undefined) history.replaceState(history.state, "", `#/${path}?${cleanQuery}`);
      if (link && (isCourse || link.lesson)) return await this.#learn(lesson ?? link.lesson ?? "", link);
      // The run has waited behind the course or the essay, so coming back to it needs no storage.
      const isReturn = byId("playground").hidden && this.#hasRun && (id ? id === this.#keeper.id : location.hash === this.#runAddress);
      this.#showPlayground();
      if (isReturn) return this.#dress(this.link), this.#keeper.save();
      this.#dress(link ?? {});
      if (!isConfirmed && (run || query) && wasLeftBusy(id)) return this.#askAfterCrash(id, run);
      if (run) this.#keeper.restore(run);
      else if (!link) throw new Error(this.#text("route.unknown", { route: `#/${path.slice(0, 60)}` }));
      else {
        const { seed, startMs, figure, key, node, series, view, autoplay, variants, script = path === "" ? undefined : "" } = this.link;
        this.#keeper.openAddress({ seed, startMs, figure, key, node, series, view, autoplay, variants, script }, link.script ? "link" : "own");
      }
      this.#hasRun = true;
      this.#toPlayground.href = this.#runAddress = location.hash;
      if (!run?.isWork || run.origin === "link") await this.#offerSavedRun();
    } catch (error) {
      if (visit !== this.#visits) return;
      this.#notices.show("route", "alert", explain(this.#text, error));
      if (this.#course.route) return;
      this.#showPlayground();
      this.#standBy();
      await this.#offerSavedRun();
    }
  }

  /**
   * A link written by hand, or by an older release, may have passwords. They must not stay in the address bar.
   * @param {Spec} link
   * @returns {Promise<string | undefined>} Undefined if it has none.
   */
  async #queryWithoutPasswords(link) {
    const clean = { ...withoutPasswords(this.#wasm, link), script: link.script && this.#wasm.hidePasswords(link.script) };
    return JSON.stringify(clean) === JSON.stringify(link) ? undefined : writeQuery(clean).catch(() => "");
  }

  /**
   * @param {string} id
   * @param {Spec} link
   */
  async #learn(id, { seed, theme }) {
    if (theme) document.documentElement.dataset.theme = theme;
    const isKnown = await this.#course.show({ id, seed }).catch((error) => {
      throw new Error(this.#text("course.failed", { why: explain(this.#text, error) }));
    });
    if (!isKnown) this.#notices.show("route", "alert", this.#text("course.unknown", { id: id.slice(0, 60) }));
    this.#markPlace();
  }

  /** @param {Spec} link */
  async #watch({ figure, theme, lang }) {
    this.#showPlayground();
    this.#dress({ theme, lang });
    this.#keeper.openLive({ script: "", figure });
    this.#leaveLive();
    this.#live = new LiveLink(this.#keeper, this.#notices, this.#text, figure);
    this.#toPlayground.href = location.hash;
    history.replaceState(null, "");
  }

  #leaveLive() {
    this.#hasRun &&= !this.#live;
    this.#live?.close();
    this.#live = undefined;
  }

  async #read() {
    this.#course.hide();
    this.#markPlace();
    showEssay();
    await this.#speaker.followAddress();
  }

  #showPlayground() {
    this.#course.hide();
    this.#markPlace();
  }

  /** @param {string} [text] */
  #showServerPage(text) {
    drawServerPage(this.#wasm, this.#speaker, text);
    this.#course.hide();
    this.#markPlace(true);
  }

  #markPlace(isServerPage = false) {
    const [isCourse, isEssay] = [Boolean(this.#course.route), isEssayAddress()];
    const isAway = isCourse || isEssay || isServerPage;
    const hadFocus = document.activeElement?.closest("main");
    [byId("my-server").hidden, byId("to-server").ariaCurrent] = [!isServerPage, isServerPage ? "page" : null];
    if (!isEssay) hideEssay();
    [this.#toCourse.ariaCurrent, this.#toPlayground.ariaCurrent] = [isCourse ? "page" : null, isAway ? null : "page"];
    if (byId("playground").hidden !== isAway) this.#keeper.stage.setVisible(!isAway);
    byId("playground").hidden = isAway;
    // The reader has come by a link or a button on the page that has just gone. The course and the essay place them themselves.
    if (hadFocus?.hidden && !isCourse && !isEssay) {
      byId(isServerPage ? "my-server" : "playground").focus({ preventScroll: true });
      scrollTo(0, 0);
    }
  }

  /**
   * Opens a file's text as a new run, or on My server if it is what a server printed. Throws, and changes nothing, if the stage refuses.
   * @param {string} script
   */
  openText(script) {
    if (byId("my-server").hidden && !this.#wasm.isServerReport(script)) return this.#openAsNewEntry(() => this.#keeper.openText(script));
    this.#keeper.save();
    this.#visits++;
    this.#leaveLive();
    this.#notices.clear(...ABOUT_THE_RUN);
    if (byId("my-server").hidden) history.pushState(null, "", SERVER_ADDRESS);
    this.#showServerPage(script);
  }

  /** @param {string} id */
  async openSaved(id) {
    this.#keeper.save();
    const run = await this.#keeper.runs.read(id);
    try {
      if (!run) throw new Error(this.#text("saved.gone"));
      this.#openAsNewEntry(() => this.#keeper.restore(run));
    } catch (error) {
      this.#notices.show("route", "alert", explain(this.#text, error));
    }
  }

  /**
   * The address stops naming a link that is no longer shown, and the browser's Back returns to what was.
   * @param {() => void} open
   */
  #openAsNewEntry(open) {
    this.#keeper.save();
    const before = history.state;
    open();
    this.#leaveLive();
    history.replaceState(before, "");
    history.pushState({ run: this.#keeper.id }, "", PLAYGROUND);
    this.#visits++;
    this.#hasRun = true;
    this.#toPlayground.href = this.#runAddress = PLAYGROUND;
    this.#showPlayground();
    this.#notices.clear(...ABOUT_THE_RUN);
    this.link = { theme: this.link.theme };
  }

  /** An empty server goes under a notice, unless there is a run to leave in place. */
  #standBy() {
    if (!this.#hasRun) this.#keeper.openAddress({ script: "" }, "own");
    this.#hasRun = true;
  }

  /**
   * Applies the parts of a link that are not the run.
   * @param {Spec} link
   */
  #dress(link) {
    const values = valuesOf(link.inputs);
    /** @param {{ label: string, lines: string }} control */
    const filled = ({ label, lines }) => ({ label, lines: this.#wasm.fillIn(lines, values) });
    this.link = { ...link, script: link.script && this.#wasm.fillIn(link.script, values), buttons: link.buttons?.map(filled), variants: link.variants?.map(filled) };
    document.documentElement.dataset.theme = link.theme ?? "";
    /** @param {string} lines */
    const run = (lines) => {
      try {
        this.#keeper.stage.load(lines);
      } catch (error) {
        this.#notices.show("route", "alert", explain(this.#text, error));
      }
    };
    const buttons = (this.link.buttons ?? []).map(({ label, lines }) => button(label, () => run(lines)));
    if (link.inputs || link.steps || link.show || link.rows || link.caption !== undefined) {
      const asWritten = element("a", { href: `embed.html#?${location.hash.replace(/^[^?]*\?/, "")}` }, this.#text("route.as_written"));
      this.#notices.show("authored", "status", this.#text("route.authored"), asWritten);
    }
    if (buttons.length > 0) this.#notices.show("buttons", "status", this.#text("route.buttons"), ...buttons);
  }

  /**
   * @param {string} id
   * @param {import("./run-format.js").SavedRun} [run] There is none if the crash came while a link was opening.
   */
  #askAfterCrash(id, run) {
    this.#standBy();
    const goAhead = () => {
      history.replaceState({ run: id }, "");
      return this.follow(true);
    };
    const actions = [button(this.#text(run ? "crash.restore" : "crash.retry"), goAhead, "primary")];
    const script = run?.script && asFile(run, run.script);
    if (script) {
      const safe = withStandIns(this.#wasm, { script }).script ?? "";
      actions.push(button(this.#text(safe === script ? "share.save" : "crash.save_stand_ins"), () => downloadScript(safe)));
      if (safe !== script) actions.push(button(this.#text("crash.save_real"), () => downloadScript(script)));
    }
    this.#notices.show("route", "alert", this.#text(run ? "crash.run" : "crash.link"), ...actions);
  }

  async #offerSavedRun() {
    const visit = this.#visits;
    const others = (await this.#keeper.runs.list()).runs.filter(({ id, isWork }) => isWork && id !== this.#keeper.id);
    const isLink = Boolean(this.link.script);
    const run = others.find(({ origin }) => origin === "own") ?? (isLink ? undefined : others[0]);
    if (!run || visit !== this.#visits) return;
    const message = wasLeftBusy(run.id) ? "saved.offer_crashed" : isLink ? "saved.offer_in_link" : "saved.offer";
    this.#notices.show("saved", "status", this.#text(message), button(this.#text("saved.back"), () => this.openSaved(run.id)));
  }
}
