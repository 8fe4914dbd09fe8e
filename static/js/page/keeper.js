// Keeps the run on the stage saved. The tab's history entry names the stored run, which is how a reload finds it,
// and why a fresh visit to the same address does not.
import * as storage from "./storage.js";

/** @typedef {import("../../keyspace-lab.js").Opening} Opening */
/**
 * Where the run on the stage is stored. Whatever replaces the run gets a new slot, and leaves the old one as it was.
 * @typedef {object} Slot
 * @property {string} id
 * @property {storage.Run["origin"]} origin
 * @property {boolean} isWork Whether the run counts as work even while it is as it opened.
 * @property {boolean} isInAddress Whether the address alone would open it again.
 * @property {import("../../keyspace-lab.js").Moment} [opened] The run when its opening had finished.
 * @property {storage.Run} [saved]
 * @property {storage.Run} [longest]
 */

const SAVE_EVERY_MS = 1000;
/** Browsers give a site about five million characters in all. */
const MAX_SAVED_CHARS = 2_000_000;
/** Giving up more than this, by Undo or by acting at an earlier moment, leaves the longer run saved beside the shorter. */
const LINES_GIVEN_UP = 10;

/** @param {storage.Run} [run] */
const lineCount = (run) => run?.script?.split("\n").length ?? 0;

/**
 * @param {storage.Run} a
 * @param {storage.Run | storage.BadRun} [b]
 */
const isSame = (a, b) => Object.entries(a).every(([name, value]) => storage.isEqual(value, /** @type {any} */ (b)?.[name]));

/**
 * @param {storage.Run["origin"]} origin
 * @returns {Slot}
 */
const newSlot = (origin) => ({ id: storage.newId(), origin, isWork: false, isInAddress: false });

export class Keeper {
  /**
   * The script, outside the wasm, where it survives a trap. Scrubbing back does not shorten it.
   * @type {string[]}
   */
  #lines = [];
  #chars = 0;
  /** @type {string | undefined} */
  #running;
  #slot = newSlot("own");
  /** Takes over once the stage has accepted an opening. @type {Slot | undefined} */
  #next;
  #isMarkedBusy = false;
  #isSettled = false;
  #hasTrapped = false;
  #savedAtMs = -Infinity;
  /** @type {number | undefined} */
  #timer;
  #report;

  /**
   * @param {typeof import("../../keyspace-lab.js").Stage} Stage
   * @param {(problem: "full" | "blocked" | "too_big") => void} report
   */
  constructor(Stage, report) {
    this.#report = report;
    this.stage = new Stage({ update: (kept, added, running) => this.#update(kept, added, running), settled: () => this.#settled() });
    addEventListener("pagehide", () => this.#leave());
    document.addEventListener("visibilitychange", () => this.save());
    addEventListener("storage", (event) => event.key === storage.runKey(this.#slot.id) && event.newValue && this.save());
  }

  /**
   * Throws, and changes nothing, if the stage refuses.
   * @param {Opening} opening
   * @param {"own" | "link"} origin
   */
  openAddress(opening, origin) {
    this.#open(opening, { ...newSlot(origin), isInAddress: true });
  }

  /** @param {string} script */
  openText(script) {
    const { figure } = this.stage.moment();
    this.#open({ script, figure }, { ...newSlot("own"), isWork: true });
  }

  /** @param {storage.SavedRun} run */
  restore({ id, origin, isWork, seed, startMs, figure, key, series, variants, script }) {
    const saved = { origin, isWork, seed, startMs, figure, key, series, variants, script };
    const opening = { seed, startMs, figure, key, series, variants, script: script && storage.asFile(saved, script) };
    this.#open(opening, { id, origin, isWork, isInAddress: false, saved, longest: saved });
  }

  /**
   * @param {Opening} opening
   * @param {Slot} slot
   */
  #open(opening, slot) {
    this.#leave(false);
    this.#next = slot;
    try {
      this.stage.open(opening);
    } finally {
      this.#next = undefined;
    }
  }

  get id() {
    return this.#slot.id;
  }

  /** Saves what had been done before a trap, and returns it. */
  rescue() {
    this.#markBusy(true);
    this.#saveCopy();
    this.#hasTrapped = true;
    const script = [...this.#lines, ...(this.#running ? [`# This line was running: ${this.#running}`] : [])].join("\n");
    const run = this.#slot.opened ?? this.#slot.saved;
    return run ? storage.asFile(run, script) : script;
  }

  /**
   * @param {number} kept
   * @param {string[]} added
   * @param {string} [running]
   */
  #update(kept, added, running) {
    // Playing rewrites the last line on every frame, even if it is also the first.
    const isReplaced = kept === 0 && this.#lines.some((line, index) => index > 0 || !line.startsWith("LAB ADVANCE") || added.length === 0);
    if (this.#next) this.#moveTo(this.#next);
    else if (isReplaced) {
      this.#saveCopy();
      const { origin, saved } = this.#slot;
      this.#moveTo({ ...newSlot(origin), isWork: origin === "own" || Boolean(saved?.isWork) });
    }
    for (const line of this.#lines.splice(kept)) this.#chars -= line.length + 1;
    for (const line of added) {
      this.#lines.push(line);
      this.#chars += line.length + 1;
    }
    this.#running = running;
    if (running === undefined) return;
    this.#isSettled = false;
    this.#markBusy(true);
  }

  #settled() {
    if (this.#next) this.#moveTo(this.#next);
    this.#isSettled = true;
    if (!this.#slot.opened) this.#finishOpening();
    const waitMs = this.#savedAtMs + SAVE_EVERY_MS - performance.now();
    this.#timer ??= setTimeout(() => this.save(), Math.max(0, waitMs));
  }

  #finishOpening() {
    const opened = { ...this.stage.moment(), script: this.#lines.join("\n") };
    const { saved, origin, isWork } = this.#slot;
    // A replay that was stopped must not take the place of the whole.
    if (saved?.script !== undefined && saved.script !== opened.script) this.#moveTo({ ...newSlot(origin), isWork });
    if (!opened.isOwn || opened.script === "") this.#slot.origin = "own";
    this.#slot.opened = opened;
    // The mark may be one that a crash left.
    this.#isMarkedBusy = true;
    this.#markBusy(false);
  }

  /** @param {Slot} slot */
  #moveTo(slot) {
    this.#markBusy(false);
    [this.#slot, this.#next] = [slot, undefined];
  }

  /** @param {boolean} isBusy */
  #markBusy(isBusy) {
    if (isBusy === this.#isMarkedBusy) return;
    this.#isMarkedBusy = isBusy;
    storage.markBusy(this.id, isBusy);
    if (isBusy) this.#claimEntry();
  }

  #claimEntry() {
    if (history.state?.run !== this.id) history.replaceState({ run: this.id }, "");
  }

  #leave(ownsEntry = true) {
    this.save(ownsEntry);
    if (!this.#isSettled) this.#saveCopy();
  }

  /** @param {boolean} ownsEntry False once the tab has moved to another history entry. */
  save(ownsEntry = true) {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const { opened, origin, isWork, isInAddress, saved } = this.#slot;
    if (this.#hasTrapped || !this.#isSettled || !opened) return;
    this.#markBusy(false);
    this.#savedAtMs = performance.now();
    if (this.#chars > MAX_SAVED_CHARS) return this.#report("too_big");

    const { seed, startMs, figure, key, series, variants, isOwn, isBusy } = this.stage.moment();
    if (isBusy) return;
    const script = this.#lines.join("\n");
    const isAsOpened = script === opened.script;
    if (isAsOpened && figure === opened.figure && storage.isEqual(variants, opened.variants) && isInAddress && !saved) return;
    const run = { origin, isWork: isOwn && script !== "" && (isWork || !isAsOpened), seed, startMs, figure, key, series, variants };
    this.#write({ ...run, script: isAsOpened && !isOwn ? undefined : script });
    if (ownsEntry) this.#claimEntry();
  }

  /** Saves without asking the stage, which is at work or has trapped. What it was opening is still in the address or in storage. */
  #saveCopy() {
    const { saved, opened, origin, isWork } = this.#slot;
    const script = this.#lines.join("\n");
    if (this.#hasTrapped || !opened || script === opened.script || this.#chars > MAX_SAVED_CHARS) return;
    const { seed, startMs, figure, variants } = saved ?? opened;
    this.#write({ origin, isWork: saved?.isWork || isWork || opened.isOwn, seed, startMs, figure, key: saved?.key, series: saved?.series, variants, script });
  }

  /** @param {storage.Run} run */
  #write(run) {
    const { id, saved, longest } = this.#slot;
    const stored = storage.readRun(id);
    if (isSame(run, stored)) return;
    const isTaken = stored && !(saved && isSame(saved, stored));
    const isGivenUp = longest?.isWork && lineCount(longest) - lineCount(run) > LINES_GIVEN_UP;
    if (isGivenUp && !isTaken) storage.writeRun(id, longest);
    if (isTaken || isGivenUp) {
      const wasBusy = this.#isMarkedBusy;
      this.#moveTo({ ...this.#slot, id: storage.newId(), saved: undefined, longest: undefined, isInAddress: false });
      this.#markBusy(wasBusy);
    }

    const slot = this.#slot;
    const problem = storage.writeRun(slot.id, run);
    if (problem) return this.#report(problem);
    if (slot.saved?.isWork !== run.isWork) storage.prune();
    slot.saved = run;
    if (lineCount(run) >= lineCount(slot.longest)) slot.longest = run;
  }
}
