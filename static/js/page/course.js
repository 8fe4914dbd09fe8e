// The course's part of the page: whatever is at #/learn. It has runs of its own, so the playground's is never touched.
import { Attempt, nextTask } from "../course/attempt.js";
import { LessonView } from "../course/lesson-view.js";
import { isPage, seedOf } from "../course/lesson.js";
import { loadLesson, loadShelf } from "../course/library.js";
import { drawMap } from "../course/map.js";
import { Progress } from "../course/progress.js";
import { ReferenceView } from "../course/reference.js";
import { byId } from "./dom.js";
import { SITE_TITLE } from "./essay.js";

/** @typedef {{ id: string, seed?: number }} Route An empty id is the map. */

/** Enough to follow a link to another lesson and come back. An incident can hold a million keys. */
const ATTEMPTS_KEPT = 2;

export class Course {
  /** What is on show. @type {Route | undefined} */
  route;
  /** The latest first. @type {Attempt[]} */
  #attempts = [];
  #root = byId("course");
  /** @type {{ root: HTMLElement, close(): void } | undefined} */
  #view;
  /** For each reference page, its open parts. @type {Map<string, Set<string>>} */
  #opened = new Map();
  #visits = 0;
  #wasm;
  #speaker;
  #progress;

  /**
   * @param {import("../page.js").App["wasm"]} wasm
   * @param {import("./speaker.js").Speaker} speaker
   * @param {import("./notices.js").Notices} notices
   */
  constructor(wasm, speaker, notices) {
    this.#wasm = wasm;
    this.#speaker = speaker;
    const reported = new Set();
    this.#progress = new Progress((problem) => {
      if (!reported.has(problem)) notices.show("progress", "status", speaker.text(`progress.${problem}`));
      reported.add(problem);
    });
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
  async show(route) {
    const visit = ++this.#visits;
    const { speech } = this.#speaker;
    const shelf = await loadShelf(speech.lang);
    const lesson = await loadLesson(shelf, route.id);
    if (visit !== this.#visits) return true;
    const attempt = lesson && !isPage(lesson) ? this.#attemptAt(lesson, route.seed) : undefined;
    if (attempt && !this.#attempts.includes(attempt)) {
      await nextTask();
      if (visit !== this.#visits) {
        attempt.close();
        return true;
      }
    }
    const voice = { ...speech, wasm: this.#wasm, lang: shelf.lang };
    const isMove = this.route !== undefined && this.route.id !== route.id;
    this.#progress.refresh();
    this.#view?.close();
    if (!lesson) {
      const root = drawMap(voice, shelf.index, this.#progress.done);
      this.#put({ root, close: () => root.remove() });
    } else if (!attempt) {
      const opened = this.#opened.get(lesson.id) ?? new Set();
      this.#opened.set(lesson.id, opened);
      this.#put(new ReferenceView(voice, lesson, this.#progress, opened));
    } else {
      this.#showLesson(voice, shelf.index, lesson, attempt);
    }
    this.route = { id: lesson?.id ?? "", seed: route.seed };
    this.#root.hidden = false;
    document.title = `${lesson?.title ?? voice.text("header.learn")} · ${SITE_TITLE}`;
    if (isMove) requestAnimationFrame(() => visit === this.#visits && this.#goToTop());
    return lesson !== undefined || route.id === "";
  }

  /**
   * The attempt in progress, or a new one.
   * @param {import("../course/lesson.js").Lesson} lesson
   */
  #attemptAt(lesson, seed = seedOf(lesson)) {
    return this.#attempts.find(({ play }) => play.lesson.id === lesson.id && play.seed === seed) ?? new Attempt(this.#wasm.Stage, lesson, seed);
  }

  /**
   * @param {import("../course/prose.js").Voice} voice
   * @param {import("../course/lesson.js").Summary[]} index
   * @param {import("../course/lesson.js").Lesson} lesson
   * @param {Attempt} attempt
   */
  #showLesson(voice, index, lesson, attempt) {
    const kept = [attempt, ...this.#attempts.filter(({ play }) => play.lesson.id !== lesson.id)].slice(0, ATTEMPTS_KEPT);
    for (const other of this.#attempts) if (!kept.includes(other)) other.close();
    this.#attempts = kept;
    attempt.play.translate(lesson);
    const restart = (/** @type {number} */ next) => {
      if (next !== attempt.play.seed) {
        history.replaceState(null, "", `#/learn/${lesson.id}?seed=${next}`);
        this.route = { id: lesson.id, seed: next };
      }
      this.#view?.close();
      this.#showLesson(voice, index, lesson, new Attempt(voice.wasm.Stage, lesson, next));
      this.#goToTop();
    };
    const finished = () => this.#progress.change(() => this.#progress.done.add(lesson.id));
    this.#put(new LessonView(voice, attempt, { index, restart, finished }));
  }

  /** @param {{ root: HTMLElement, close(): void }} view */
  #put(view) {
    this.#view = view;
    this.#root.replaceChildren(view.root);
  }

  #goToTop() {
    this.#root.querySelector("h2")?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }

  /** What can be rescued after a trap. */
  get script() {
    return this.#attempts[0]?.play.lines.join("\n");
  }

  hide() {
    this.#visits++;
    this.#view?.close();
    [this.#view, this.route, this.#root.hidden, document.title] = [undefined, undefined, true, SITE_TITLE];
  }
}
