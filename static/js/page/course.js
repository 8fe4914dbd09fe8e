// The course's part of the page: whatever is at #/learn. It has runs of its own, so the playground's is never touched.
import { loadLesson, loadShelf, nextLesson, recorderOf, whenDrawn } from "../lessons.js";
import { byId } from "./dom.js";
import { SITE_TITLE } from "./essay.js";
import { Progress } from "./progress.js";

/** @typedef {{ id: string, seed?: number }} Route An empty id is the map. */

export class Course {
  /** What is on show. @type {Route | undefined} */
  route;
  pages;
  progress;
  #root = byId("course");
  /** Each lesson's run. @type {Map<string, string[]>} */
  #scripts = new Map();
  /** How far the page and the lesson's words were scrolled, for each entry of the history. @type {Map<number, number[]>} */
  #places = new Map();
  /** The entry that is on show and has been scrolled to its place. @type {number | undefined} */
  #entry;
  #visits = 0;
  #speaker;

  /**
   * @param {import("../page.js").App["wasm"]} wasm
   * @param {import("./speaker.js").Speaker} speaker
   * @param {import("./notices.js").Notices} notices
   */
  constructor(wasm, speaker, notices) {
    this.#speaker = speaker;
    const reported = new Set();
    this.progress = new Progress((problem) => {
      if (!reported.has(problem)) notices.show("progress", "status", speaker.text(`progress.${problem}`));
      reported.add(problem);
    });
    this.pages = new wasm.CoursePages(this.#root, {
      recorder: (id) => recorderOf(this.#scripts, id),
      save: (id, attempt) => this.progress.save(id, attempt),
      answer: (key, option) => this.progress.answer(key, option),
      restart: (seed) => this.#restart(seed),
    });
    addEventListener("pagehide", () => this.#root.isConnected && this.pages.save());
    for (const type of ["scroll", "click"]) addEventListener(type, () => this.#notePlace(), true);
  }

  /** Runs, ticks, answers and edits stay. */
  async redraw() {
    if (this.route) await this.show(this.route);
  }

  /**
   * Throws, and changes nothing, if the page cannot be fetched.
   * @param {Route} route
   * @returns {Promise<boolean>} False if there is no such lesson, and the map is shown in its place.
   */
  async show(route, isAfresh = false) {
    const visit = ++this.#visits;
    const { speech } = this.#speaker;
    const shelf = await loadShelf(speech.lang);
    const lesson = await loadLesson(shelf, route.id);
    if (lesson && lesson.id !== this.route?.id && visit === this.#visits) {
      this.pages.prepare(this.progress.read(), lesson, route.seed);
      await new Promise((resolve) => setTimeout(resolve));
    }
    if (visit !== this.#visits) return true;
    const isMove = isAfresh || (this.route !== undefined && this.route.id !== route.id);
    this.pages.save();
    const progress = this.progress.read();
    this.pages.show(speech.language, shelf, { ...progress, next: nextLesson(shelf, progress)?.id }, lesson, route.seed);
    // A case that was carried on with has a seed of its own, which a shared link needs.
    const isCase = lesson?.blocks.some(({ word }) => word === "case");
    this.route = { id: lesson?.id ?? "", seed: isCase ? this.pages.seed : route.seed };
    this.#root.hidden = false;
    document.title = `${lesson?.title ?? speech.text("header.learn")} · ${SITE_TITLE}`;
    this.#entry = undefined;
    if (isAfresh || !history.state?.entry) history.replaceState({ ...history.state, entry: Math.random() }, "");
    whenDrawn(this.#root, () => visit === this.#visits, () => this.#goToPlace(isMove));
    return lesson !== undefined || route.id === "";
  }

  /** @param {number} seed */
  #restart(seed) {
    const id = this.route?.id ?? "";
    const isOther = seed !== this.pages.seed;
    if (isOther) history.replaceState(null, "", `#/learn/${id}?seed=${seed}`);
    this.show({ id, seed: isOther ? seed : this.route?.seed }, true);
  }

  #notePlace() {
    if (this.#entry && this.#entry === history.state?.entry) this.#places.set(this.#entry, [scrollY, this.#root.querySelector(".guide")?.scrollTop ?? 0]);
  }

  /**
   * Back and Forward return to where the reader was, and a link starts at the top.
   * @param {boolean} isMove
   */
  #goToPlace(isMove) {
    this.#entry = history.state?.entry;
    const place = this.#places.get(history.state?.entry);
    if (isMove) this.#root.querySelector("h2")?.focus({ preventScroll: true });
    if (!place && !isMove) return;
    const [top = 0, guideTop = 0] = place ?? [];
    scrollTo({ top, behavior: "instant" });
    this.#root.querySelector(".guide")?.scrollTo({ top: guideTop, behavior: "instant" });
  }

  /** What can be rescued after a trap. */
  get script() {
    return this.#scripts.get(this.route?.id ?? "")?.join("\n");
  }

  hide() {
    this.#visits++;
    this.pages.hide();
    [this.#entry, this.route, this.#root.hidden, document.title] = [undefined, undefined, true, SITE_TITLE];
  }
}
