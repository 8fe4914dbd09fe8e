// Keeps the run on the stage saved. The tab's history entry names the stored run, which is how a reload finds it,
// and why a fresh visit to the same address does not.
import { crashReport, hideInControls } from "../outgoing.js";
import { asFile, beginningOf, lineCount, withBeginning } from "./run-format.js";
import { RunWriter } from "./run-writer.js";
import { Runs } from "./runs.js";
import { markBusy } from "./storage.js";

/** @typedef {import("../../keyspace-lab.js").Opening} Opening */
/** @typedef {import("./run-format.js").Run} Run */
/**
 * Where the run on the stage is stored. Whatever replaces the run gets a new slot, and leaves the old one as it was.
 * @typedef {object} Slot
 * @property {RunWriter} writer
 * @property {Run["origin"]} origin
 * @property {boolean} isWork Whether the run counts as work even while it is as it opened.
 * @property {boolean} [isLive] A followed run holds what programs sent, and is stored only if the reader saves a moment of it.
 * @property {boolean} isInAddress Whether the address alone would open it again.
 * @property {import("../../keyspace-lab.js").Moment} [opened] The run when its opening had finished.
 * @property {import("./run-format.js").Beginning} [beginning] Where Reset went when the stage was last asked.
 * @property {Run} [saved]
 * @property {boolean} [isUnsaved] Whether storage lacks `saved`, because the write failed or another tab replaced it.
 * @property {Run} [longest]
 */

const SAVE_EVERY_MS = 1000;
/** A big run is saved less often, so that saving stays a small share of the time. */
const CHARS_PER_EXTRA_MS = 2000;
/** Giving up more than this, by Undo or by acting at an earlier moment, leaves the longer run saved beside the shorter. */
const LINES_GIVEN_UP = 10;

/**
 * For plain data whose properties come in one order.
 * @param {unknown} a
 * @param {unknown} b
 */
const isEqual = (a, b) => a === b || (typeof a === "object" && JSON.stringify(a) === JSON.stringify(b));

/**
 * @param {Run} a
 * @param {Run} [b]
 */
const isSame = (a, b) => Object.entries(a).every(([name, value]) => isEqual(value, /** @type {any} */ (b)?.[name]));

export class Keeper {
  /**
   * The script, outside the wasm, where it survives a trap. Scrubbing back does not shorten it.
   * @type {string[]}
   */
  #lines = [];
  /** @type {string | undefined} */
  #running;
  #slot;
  /** Takes over once the stage has accepted an opening. @type {Slot | undefined} */
  #next;
  #isMarkedBusy = false;
  #isSettled = false;
  #hasTrapped = false;
  #nextSaveAtMs = 0;
  /** @type {number | undefined} */
  #timer;
  #report;
  #wasm;
  /** Those whose latest save has not reached storage. @type {Set<RunWriter>} */
  #writing = new Set();

  /**
   * @param {typeof import("../../keyspace-lab.js")} wasm
   * @param {(id: string, problem?: import("./storage.js").WriteProblem) => void} report Hears how each save of work ended.
   */
  constructor(wasm, report) {
    this.#wasm = wasm;
    this.#report = report;
    this.runs = new Runs(wasm);
    this.#slot = this.#newSlot("own");
    this.stage = new wasm.Stage({ update: (kept, added, running) => this.#update(kept, added, running), settled: () => this.#settled() });
    addEventListener("beforeunload", (event) => {
      this.#leave();
      if ([this.#slot.writer, ...this.#writing].some((writer) => writer.isAtRisk)) event.preventDefault();
    });
    addEventListener("pagehide", () => this.#leave());
    // A phone may end a hidden page without another word.
    document.addEventListener("visibilitychange", () => this.#leave());
    this.runs.onSavedElsewhere = (id) => id === this.id && this.#saveAgain();
  }

  /**
   * @param {Run["origin"]} origin
   * @returns {Slot}
   */
  #newSlot(origin) {
    return { writer: new RunWriter(this.runs), origin, isWork: false, isInAddress: false };
  }

  #saveAgain() {
    this.#slot.isUnsaved = true;
    this.save();
  }

  /** The stage's moment, less the passwords that its variants may have. */
  #moment() {
    const moment = this.stage.moment();
    return { ...moment, variants: hideInControls(this.#wasm, moment.variants) };
  }

  #noteBeginning() {
    const beginning = this.stage.beginning();
    return (this.#slot.beginning = { ...beginning, variants: hideInControls(this.#wasm, beginning.variants) ?? [] });
  }

  /**
   * Throws, and changes nothing, if the stage refuses.
   * @param {Opening} opening
   * @param {"own" | "link"} origin
   */
  openAddress(opening, origin) {
    this.#open(opening, { ...this.#newSlot(origin), isInAddress: true });
  }

  /** @param {Opening} opening */
  openLive(opening) {
    this.#open(opening, { ...this.#newSlot("own"), isLive: true });
  }

  /** @param {string} script */
  openText(script) {
    const { figure } = this.stage.moment();
    this.#open({ script, figure }, { ...this.#newSlot("own"), isWork: true });
  }

  /** @param {import("./run-format.js").SavedRun} run */
  restore(run) {
    const { origin, isWork, seed, startMs, figure, key, series, variants, script, beginning } = run;
    const saved = { origin, isWork, seed, startMs, figure, key, series, variants, script, beginning };
    const first = beginning && script !== undefined ? { seed, startMs, ...beginningOf(saved) } : undefined;
    const opening = { seed, startMs, figure, key, series, variants, script: script && asFile(saved, script), first };
    this.#open(opening, { writer: new RunWriter(this.runs, run), origin, isWork, isInAddress: false, saved, longest: saved });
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
    return this.#slot.writer.id;
  }

  /**
   * What the reader has scrubbed back from.
   * @param {string} script The run up to the moment on show.
   */
  linesAfter(script) {
    return this.#lines.slice(script ? lineCount(script) : 0).join("\n");
  }

  /** Saves what had been done before a trap, and returns it. */
  rescue() {
    this.#markBusy(true);
    this.#saveCopy();
    this.#hasTrapped = true;
    const script = crashReport(this.#wasm, this.#lines.join("\n"), this.#running);
    const run = this.#slot.opened ?? this.#slot.saved;
    return run ? asFile(run, script) : script;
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
      this.#moveTo({ ...this.#newSlot(origin), isWork: origin === "own" || Boolean(saved?.isWork) });
    }
    this.#lines.splice(kept);
    for (const line of added) this.#lines.push(line);
    this.#running = running;
    if (running === undefined) return;
    this.#isSettled = false;
    this.#markBusy(true);
  }

  #settled() {
    if (this.#next) this.#moveTo(this.#next);
    this.#isSettled = true;
    if (this.#slot.isLive) return this.#markBusy(false);
    if (!this.#slot.opened) this.#finishOpening();
    const waitMs = this.#nextSaveAtMs - performance.now();
    this.#timer ??= setTimeout(() => this.save(), Math.max(0, waitMs));
  }

  #finishOpening() {
    const opened = { ...this.#moment(), script: this.#lines.join("\n") };
    const { saved, origin, isWork } = this.#slot;
    // A replay that was stopped must not take the place of the whole.
    if (saved?.script !== undefined && saved.script !== opened.script) this.#moveTo({ ...this.#newSlot(origin), isWork });
    if (!opened.isOwn || opened.script === "") this.#slot.origin = "own";
    this.#slot.opened = opened;
    this.#noteBeginning();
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
    markBusy(this.id, isBusy);
    if (isBusy) this.#claimEntry();
  }

  #claimEntry() {
    if (history.state?.run !== this.id) history.replaceState({ ...history.state, run: this.id }, "");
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

    const { seed, startMs, figure, key, series, variants, hasOwnVariants, isOwn, isBusy } = this.#moment();
    if (isBusy) return;
    const script = this.#lines.join("\n");
    this.#nextSaveAtMs = performance.now() + SAVE_EVERY_MS + script.length / CHARS_PER_EXTRA_MS;
    const isAsOpened = script === opened.script;
    if (isAsOpened && figure === opened.figure && isEqual(variants, opened.variants) && isInAddress && !saved) return;
    const hasWork = hasOwnVariants ? isWork || !isAsOpened || !isEqual(variants, opened.variants) : script !== "" && (isWork || !isAsOpened);
    const run = { origin, isWork: isOwn && hasWork, seed, startMs, figure, key, series, variants };
    this.#write(withBeginning({ ...run, script: isAsOpened && !isOwn ? undefined : script }, this.#noteBeginning()));
    if (ownsEntry) this.#claimEntry();
  }

  /** Saves without asking the stage, which is at work or has trapped. What it was opening is still in the address or in storage. */
  #saveCopy() {
    const { saved, opened, beginning, origin } = this.#slot;
    const script = this.#lines.join("\n");
    if (this.#hasTrapped || !opened || !beginning || script === (saved?.script ?? opened.script)) return;
    const { seed, startMs, figure, variants } = saved ?? opened;
    this.#write(withBeginning({ origin, isWork: script !== "", seed, startMs, figure, key: saved?.key, series: saved?.series, variants, script }, beginning));
  }

  /** @param {Run} run */
  #write(run) {
    const { saved, longest, isUnsaved } = this.#slot;
    if (isSame(run, saved) && !isUnsaved) return;
    const lines = lineCount(run.script);
    if (longest?.isWork && lineCount(longest.script) - lines > LINES_GIVEN_UP) {
      this.#send(this.#slot, longest);
      const wasBusy = this.#isMarkedBusy;
      this.#moveTo({ ...this.#slot, writer: new RunWriter(this.runs), longest: undefined, isInAddress: false });
      this.#markBusy(wasBusy);
    }
    if (lines >= lineCount(this.#slot.longest?.script)) this.#slot.longest = run;
    this.#send(this.#slot, run);
  }

  /**
   * @param {Slot} slot
   * @param {Run} run
   */
  async #send(slot, run) {
    const { writer } = slot;
    const id = writer.id;
    [slot.saved, slot.isUnsaved] = [run, false];
    this.#writing.add(writer);
    const problem = await writer.write(run);
    if (slot.saved === run) this.#writing.delete(writer);
    if (problem) slot.isUnsaved = true;
    if (run.isWork) this.#report(id, problem);
    if (writer.id === id) return;
    // Another tab has gone on from the same run, and keeps its id.
    if (history.state?.run === id) history.replaceState({ run: writer.id }, "");
    if (slot !== this.#slot || !this.#isMarkedBusy) return;
    markBusy(id, false);
    markBusy(writer.id, true);
  }
}
