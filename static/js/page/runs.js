// The saved runs. They live in IndexedDB, which has room for a capture but cannot finish a write once the page has gone.
// So each save is first noted in localStorage, which is immediate, and whoever next reads the runs finishes it.
import { openDB } from "../vendor/idb.js";
import { fromVersion1, isValid, VERSION } from "./run-format.js";
import * as storage from "./storage.js";

/** @typedef {import("./run-format.js").Change} Change */
/** @typedef {import("./run-format.js").Summary} Summary */
/** @typedef {import("./run-format.js").BadRun} BadRun */

const NOTE = "keyspace-lab.run.";
/** Examples and links that were only looked at. Work is never dropped. */
const VISITS_KEPT = 20;

/** @param {any} database */
function upgrade(database) {
  database.createObjectStore("summaries", { keyPath: "id" });
  database.createObjectStore("scripts");
}

/**
 * @param {Change} change
 * @param {string} [stored]
 */
const scriptAfter = ({ kept, added }, stored = "") => (added === undefined ? undefined : stored.slice(0, kept) + added);

/** @returns {Promise<{ id: string } | undefined>} The run that was last worked on. This only looks, and so needs no wasm. */
export async function latestWork() {
  const noted = storage.idsUnder(NOTE).map((id) => ({ id, ...storage.read(NOTE + id, isValid, VERSION).data }));
  const readAll = async () => {
    if (!(await indexedDB.databases()).some(({ name }) => name === "keyspace-lab")) return [];
    const database = await openDB("keyspace-lab", 1, /** @type {any} */ ({ upgrade }));
    return database.getAll("summaries").finally(() => database.close());
  };
  const stored = (await readAll().catch(() => [])).filter((/** @type {unknown} */ summary) => storage.check(summary, isValid, VERSION).data);
  const work = [...noted, ...stored].filter(({ isWork }) => isWork).sort((a, b) => b.savedAt - a.savedAt);
  return work.find(({ origin }) => origin === "own") ?? work[0];
}

export class Runs {
  /** Called with the id of a run that another tab has saved. @type {(id: string) => void} */
  onSavedElsewhere = () => {};
  #wasm;
  #tabs = new BroadcastChannel("keyspace-lab.runs");
  /** @type {Promise<any> | undefined} */
  #connection;

  /** @param {import("../outgoing.js").Wasm} wasm */
  constructor(wasm) {
    this.#wasm = wasm;
    this.#tabs.onmessage = ({ data }) => this.onSavedElsewhere(data);
  }

  /** Opens it again after a failure, or after the browser has closed it. */
  async #database() {
    const forget = () => void (this.#connection = undefined);
    const blocking = () => (this.#connection?.then((database) => database.close()), forget());
    try {
      return await (this.#connection ??= openDB("keyspace-lab", 1, /** @type {any} */ ({ upgrade, blocking, terminated: forget })));
    } catch (error) {
      forget();
      throw error;
    }
  }

  /**
   * Notes a save at once, so that it survives the page.
   * @param {Change} change
   * @returns {boolean} Whether there was room.
   */
  note(change) {
    return !storage.write(NOTE + change.writer, change);
  }

  /**
   * Rejects if the browser refuses.
   * @param {Change} change
   * @returns {Promise<string>} The run's id. It is a new one if another tab has saved its own version under the old.
   */
  async commit(change, noteId = change.writer) {
    const { basedOn, kept, added, ...summary } = change;
    const transaction = (await this.#database()).transaction(["summaries", "scripts"], "readwrite");
    const [summaries, scripts] = [transaction.objectStore("summaries"), transaction.objectStore("scripts")];
    async function write() {
      const stored = await summaries.get(change.id);
      const isTaken = stored && stored.writer !== change.writer && stored.savedAt !== basedOn;
      const id = isTaken ? change.writer : change.id;
      const replaced = isTaken ? await summaries.get(id) : stored;
      if (replaced?.writer === change.writer && replaced.savedAt >= change.savedAt) return id;
      const script = kept > 0 ? scriptAfter(change, await scripts.get(replaced ? id : change.id)) : added;
      await scripts.put(script, id);
      await summaries.put({ ...summary, id });
      return id;
    }
    const [id] = await Promise.all([write(), transaction.done]);
    if (storage.read(NOTE + noteId, isValid, VERSION).data?.savedAt <= change.savedAt) storage.remove(NOTE + noteId);
    this.#tabs.postMessage(id);
    return id;
  }

  /** Commits every note, and so moves version 1's runs too. Returns those that have to stay, the oldest first. */
  async #finishNotes() {
    /** @type {{ noteId: string, change: Change }[]} */
    const notes = [];
    /** @type {BadRun[]} */
    const bad = [];
    for (const noteId of storage.idsUnder(NOTE)) {
      const { data, problem } = storage.read(NOTE + noteId, isValid, VERSION);
      if (problem) bad.push({ id: noteId, problem });
      if (!data) continue;
      const change = data.v === 1 ? fromVersion1(this.#wasm, noteId, data) : data;
      // Its passwords go now, even if it cannot be moved.
      if (data.v === 1) storage.write(NOTE + noteId, change);
      notes.push({ noteId, change });
    }
    /** @type {typeof notes} */
    const left = [];
    for (const note of notes.sort((a, b) => a.change.savedAt - b.change.savedAt)) await this.commit(note.change, note.noteId).catch(() => left.push(note));
    return { left, bad };
  }

  /** Every run, the newest first, and those that cannot be read. */
  async list() {
    const { left, bad } = await this.#finishNotes();
    /** @type {Map<string, Summary>} */
    const runs = new Map();
    for (const summary of await this.#database().then((database) => database.getAll("summaries")).catch(() => [])) {
      const { problem } = storage.check(summary, isValid, VERSION);
      if (problem) bad.push({ id: summary.id, problem });
      else runs.set(summary.id, summary);
    }
    for (const { change } of left) runs.set(change.id, change);
    return { runs: [...runs.values()].sort((a, b) => b.savedAt - a.savedAt), bad };
  }

  /**
   * @param {string} id
   * @returns {Promise<import("./run-format.js").SavedRun | undefined>}
   */
  async read(id) {
    const change = (await this.#finishNotes()).left.findLast(({ change }) => change.id === id)?.change;
    const readBoth = async () => {
      const transaction = (await this.#database()).transaction(["summaries", "scripts"]);
      return Promise.all(["summaries", "scripts"].map((name) => transaction.objectStore(name).get(id)));
    };
    const [summary, script] = await readBoth().catch(() => []);
    if (change && (change.kept === 0 || summary)) return { ...change, script: scriptAfter(change, script) };
    return storage.check(summary, isValid, VERSION).data && { ...summary, script };
  }

  /** @param {string} id */
  async remove(id) {
    for (const noteId of storage.idsUnder(NOTE)) {
      if (noteId === id || storage.read(NOTE + noteId, isValid, VERSION).data?.id === id) storage.remove(NOTE + noteId);
    }
    storage.markBusy(id, false);
    const transaction = (await this.#database()).transaction(["summaries", "scripts"], "readwrite");
    await Promise.all([transaction.objectStore("summaries").delete(id), transaction.objectStore("scripts").delete(id), transaction.done]);
  }

  /** Forgets the oldest of the examples and links that were only looked at. */
  async forgetOldVisits() {
    const { runs } = await this.list();
    for (const { id } of runs.filter((run) => !run.isWork).slice(VISITS_KEPT)) await this.remove(id);
    const strayMarks = storage.busyIds().filter((id) => !runs.some((run) => run.id === id));
    for (const id of strayMarks.sort().slice(0, -VISITS_KEPT)) storage.markBusy(id, false);
  }
}
