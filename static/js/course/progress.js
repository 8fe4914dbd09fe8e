// What the reader has finished. It is kept in memory too, so the course works where nothing can be stored.
import { read, write } from "../page/storage.js";

const KEY = "keyspace-lab.progress";

/** @param {any} data */
const isProgress = ({ done, answers }) =>
  Array.isArray(done) && answers?.constructor === Object && [...done, ...Object.values(answers)].every((value) => typeof value === "string");

export class Progress {
  /** Ids of lessons, including any that this copy does not have. @type {Set<string>} */
  done = new Set();
  /** The first answer to each of a page's questions, by `page/question`. @type {Map<string, string>} */
  answers = new Map();
  /** The last change could not be stored. */
  #isAhead = false;
  #report;

  /** @param {(problem: "unreadable" | "newer" | "full" | "blocked") => void} [report] Without it, storage is not used. */
  constructor(report) {
    this.#report = report;
  }

  /** Takes in what is stored, which another tab may have changed. Returns whether it may be written over. */
  refresh() {
    if (!this.#report) return false;
    const { data, problem } = read(KEY, isProgress);
    if (problem) this.#report(problem);
    for (const id of data?.done ?? []) this.done.add(id);
    if (data && !this.#isAhead) this.answers = new Map(Object.entries(data.answers));
    return !problem;
  }

  /** @param {() => void} edit */
  change(edit) {
    const isWritable = this.refresh();
    edit();
    const problem = isWritable && write(KEY, { done: [...this.done], answers: Object.fromEntries(this.answers) });
    this.#isAhead = Boolean(problem);
    if (problem) this.#report?.(problem);
  }
}
