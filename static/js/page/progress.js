// The course's progress in localStorage. It is kept in memory too, so the course works where nothing can be stored.
import { read, write } from "./storage.js";

/** @typedef {import("../../keyspace-lab.js").CourseProgress} Data */

const KEY = "keyspace-lab.progress";
/** Version 1 had only `done` and `answers`. */
const VERSION = 2;
/** In characters. A pasted capture must not take the room that the rest of the progress needs. */
const LONGEST_ATTEMPT = 200_000;

/** @param {unknown} texts */
const areTexts = (texts) => Array.isArray(texts) && texts.every((text) => typeof text === "string");
/** @param {any} answers */
const areAnswers = (answers) => answers.constructor === Object && areTexts(Object.values(answers));
/** @param {any} attempt As src/course/saved.rs writes it. */
const isAttempt = ({ seed, isFinished, hasPassed, answers, run, figure, variants, app, draft, kept }) =>
  Number.isSafeInteger(seed) &&
  [isFinished, hasPassed].every((flag) => typeof flag === "boolean") &&
  areAnswers(answers) &&
  [variants, kept, [figure, app ?? "", draft ?? ""]].every(areTexts) &&
  run.every((/** @type {any} */ { lines, task }) => areTexts(lines) && areTexts([task ?? ""]));
/** @param {any} data */
const isProgress = ({ done, answers, attempts = {}, latest = "" }) =>
  areTexts(done) && areTexts([latest]) && areAnswers(answers) && attempts.constructor === Object && Object.values(attempts).every(isAttempt);

export class Progress {
  /** It includes lessons that this copy does not have. @type {Data} */
  #data = { done: [], answers: {}, attempts: {} };
  /** The last change could not be stored. */
  #isAhead = false;
  #isWritable = true;
  #report;

  /** @param {(problem: "unreadable" | "newer" | "full" | "blocked") => void} report */
  constructor(report) {
    this.#report = report;
  }

  /** As it is stored now, which another tab may have changed. */
  read() {
    const { data, problem } = read(KEY, isProgress, VERSION);
    if (problem) this.#report(problem);
    this.#isWritable = !problem;
    const done = [...new Set([...(data?.done ?? []), ...this.#data.done])];
    return (this.#data = data && !this.#isAhead ? { attempts: {}, ...data, done } : { ...this.#data, done });
  }

  /** @param {(data: Data) => void} edit */
  #change(edit) {
    edit(this.read());
    const problem = this.#isWritable && write(KEY, { ...this.#data, v: VERSION });
    this.#isAhead = Boolean(problem);
    if (problem) this.#report(problem);
  }

  /**
   * @param {string} id
   * @param {import("../../keyspace-lab.js").SavedAttempt} [attempt] Without one, the stored one is forgotten.
   */
  save(id, attempt) {
    this.#change((data) => {
      data.latest = id;
      if (attempt?.isFinished && !data.done.includes(id)) data.done.push(id);
      if (!attempt) delete data.attempts[id];
      else if (JSON.stringify(attempt).length > LONGEST_ATTEMPT) this.#report("full");
      else data.attempts[id] = attempt;
    });
  }

  /**
   * @param {string} key
   * @param {string} [option] Without one, the answer is forgotten.
   */
  answer(key, option) {
    this.#change(({ answers }) => void (option === undefined ? delete answers[key] : (answers[key] = option)));
  }
}
