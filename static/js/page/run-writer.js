// Saves one run again and again, from one page.
import { changeTo, newId, sharedChars } from "./run-format.js";
import { writeProblem } from "./storage.js";

/** A script up to this long is noted whole. Of a longer one, only what differs from the stored one fits. */
const NOTED_WHOLE_CHARS = 100_000;

export class RunWriter {
  id;
  /** Whether the latest save would be lost if the page went now. */
  isAtRisk = false;
  #runs;
  #name = newId();
  #basedOn;
  #savedAt;
  /** The script of the latest save, and how much of it is sure to be stored, whichever saves have finished. */
  #script;
  #storedChars;

  /**
   * @param {import("./runs.js").Runs} runs
   * @param {import("./run-format.js").SavedRun} [restored]
   */
  constructor(runs, restored) {
    this.#runs = runs;
    this.id = restored?.id ?? newId();
    this.#basedOn = restored?.savedAt;
    this.#savedAt = restored?.savedAt ?? 0;
    this.#script = restored?.script ?? "";
    // A run that was read from a note has not reached the database.
    this.#storedChars = restored && !("kept" in restored) ? this.#script.length : 0;
  }

  /**
   * Afterwards `id` may have changed.
   * @param {import("./run-format.js").Run} run
   * @returns {Promise<import("./storage.js").WriteProblem | undefined>}
   */
  async write(run) {
    const script = run.script ?? "";
    const savedAt = (this.#savedAt = Math.max(Date.now(), this.#savedAt + 1));
    const change = changeTo(run, { id: this.id, writer: this.#name, savedAt, basedOn: this.#basedOn });
    this.#storedChars = script.length > NOTED_WHOLE_CHARS ? Math.min(this.#storedChars, sharedChars(this.#script, script)) : 0;
    this.#script = script;
    const isNoted = this.#runs.note({ ...change, kept: this.#storedChars, added: run.script?.slice(this.#storedChars) });
    this.isAtRisk = run.isWork && !isNoted;
    try {
      const id = await this.#runs.commit(change);
      if (savedAt === this.#savedAt) [this.#storedChars, this.isAtRisk] = [script.length, false];
      if (id !== change.id && change.id === this.id) [this.id, this.#name] = [id, newId()];
      this.#basedOn = savedAt;
    } catch (error) {
      // A note is as good as a save: it is read like one, and stays until it can be committed.
      if (!isNoted) return writeProblem(error);
    }
  }
}
