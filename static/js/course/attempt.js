// A learner's visit to a lesson: the play, and what they have opened or typed beside it. It holds no words and no
// elements, so it can be drawn again in another language.
import { keyOf } from "./lesson.js";
import { Play } from "./play.js";

/** @typedef {import("./lesson.js").Block} Block */

/** While time plays the run settles on every frame, which is more often than checks need to run. */
const JUDGE_EVERY_MS = 120;
/** A dear check waits this many times as long as it took. */
const IDLE_PER_JUDGING = 4;

/** Work and drawing take turns, so that together they never hold the page up. */
export const nextTask = () => new Promise((resolve) => setTimeout(resolve));

export class Attempt {
  /** The keys of the hints, myths and other folded parts that are open. @type {Set<string>} */
  opened = new Set();
  /** The task whose solution is running. @type {string | undefined} */
  solving;
  /** The task that its own solution did not tick. @type {string | undefined} */
  stuck;
  /** The application's lines as they stand in the editor. */
  draft;
  onChange = () => {};
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;
  #dueAtMs = 0;
  #isClosed = false;

  /**
   * Throws if the stage refuses the plan's figures.
   * @param {typeof import("../../keyspace-lab.js").Stage} Stage
   * @param {import("./lesson.js").Lesson} lesson
   * @param {number} [seed]
   */
  constructor(Stage, lesson, seed) {
    this.play = new Play(Stage, lesson, seed, () => this.#judgeSoon());
    this.draft = this.play.app.join("\n");
    this.play.open();
    this.#judgeSoon();
  }

  #judgeSoon() {
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      const startedMs = performance.now();
      this.refresh();
      this.#dueAtMs = performance.now() + Math.max(JUDGE_EVERY_MS, IDLE_PER_JUDGING * (performance.now() - startedMs));
      // A replay does not settle until its end, and its progress is on show.
      if (this.play.percent !== undefined) this.#judgeSoon();
    }, this.#dueAtMs - performance.now());
  }

  refresh() {
    if (this.#isClosed) return;
    this.play.judge();
    this.onChange();
  }

  /** @param {string} key */
  toggle(key) {
    if (!this.opened.delete(key)) this.opened.add(key);
    this.onChange();
  }

  /**
   * @param {Block} question
   * @param {string} option
   */
  answer(question, option) {
    this.play.answers.set(keyOf(question), option);
    this.refresh();
  }

  /** @param {Block} task */
  async showMe(task, isFromStart = false) {
    if (this.solving || this.play.isHeld(task)) return;
    [this.solving, this.stuck] = [keyOf(task), undefined];
    this.onChange();
    await nextTask();
    if (this.#isClosed) return;
    await (isFromStart ? this.play.catchUp(task) : this.play.solve(task));
    await nextTask();
    if (this.#isClosed) return;
    this.play.judge();
    [this.solving, this.stuck] = [undefined, this.play.isDone(task) || this.play.isHeld(task) ? undefined : keyOf(task)];
    this.refresh();
  }

  replay(lines = this.draft) {
    this.draft = lines;
    this.play.open(lines.split("\n"));
    this.onChange();
    this.#judgeSoon();
  }

  /** Freeing the stage ends its work, so a solution that is waiting on it never goes on. */
  close() {
    this.#isClosed = true;
    clearTimeout(this.#timer);
    this.play.stage.free();
  }
}
