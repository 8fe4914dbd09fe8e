// What is stored about a run, in each version of the format.
import { hideInControls } from "../outgoing.js";

/**
 * @typedef {object} Run
 * @property {"own" | "link"} origin
 * @property {boolean} isWork False for an example or link that was only looked at, which is stored just for a reload.
 * @property {number} seed
 * @property {number} startMs
 * @property {string} figure
 * @property {string} [key]
 * @property {string} [series]
 * @property {{ label: string, lines: string }[]} [variants]
 * @property {string} [script] An untouched example has none.
 * @property {StoredBeginning} [beginning] Where Reset goes. Without it, that is the end of the script.
 */
/** @typedef {import("../../keyspace-lab.js").Beginning} Beginning */
/**
 * Its script is the first `shared` characters of the run's saved script, and then `rest`. An example has neither.
 * @typedef {Omit<Beginning, "script"> & { shared?: number, rest?: string }} StoredBeginning
 */
/**
 * All but the script, which may be many megabytes and is read only to open the run.
 * `writer` stands for the page that saved it, and each of that page's saves has a later `savedAt` than the one before.
 * @typedef {Omit<Run, "script"> & { v: number, id: string, writer: string, savedAt: number, lines: number, lastLine: string }} Summary
 */
/** @typedef {Summary & { script?: string }} SavedRun */
/** @typedef {{ id: string, problem: import("./storage.js").ReadProblem }} BadRun */
/**
 * One save. The script is the first `kept` characters of the stored one, and then `added`.
 * `basedOn` is the `savedAt` of the version that the writer restored, which it may therefore replace.
 * @typedef {Summary & { basedOn?: number, kept: number, added?: string }} Change
 */

export const VERSION = 2;
const LAST_LINE_CHARS = 120;

/** Ids sort by age. */
export const newId = () => `${Date.now().toString(36)}-${Math.random().toString(36).slice(2, 8)}`;

/**
 * A run's lines as a saved script. The header also keeps a run of mistakes from being read as, say, a redis.conf.
 * @param {{ seed: number, startMs: number }} run
 * @param {string} script
 */
export const asFile = ({ seed, startMs }, script) => `# keyspace-lab v=1 seed=${seed} start=${startMs}\n${script}`;

/** @param {string} [script] */
export function lineCount(script) {
  if (script === undefined) return 0;
  let lines = 1;
  for (let at = script.indexOf("\n"); at >= 0; at = script.indexOf("\n", at + 1)) lines++;
  return lines;
}

/**
 * @param {string} a
 * @param {string} b
 */
export function sharedChars(a, b) {
  let [low, high] = [0, Math.min(a.length, b.length)];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (a.slice(low, middle) === b.slice(low, middle)) low = middle;
    else high = middle - 1;
  }
  return low;
}

/**
 * A beginning may be as big as its run, so only what differs is stored. Little does, unless the reader has gone back into it.
 * @param {Run} run
 * @param {Beginning} beginning
 * @returns {Run}
 */
export function withBeginning(run, { script, ...beginning }) {
  if (script === undefined) return { ...run, beginning };
  const shared = sharedChars(script, asFile(run, run.script ?? ""));
  return { ...run, beginning: { ...beginning, shared, rest: script.slice(shared) } };
}

/**
 * @param {Run} run
 * @returns {Beginning | undefined}
 */
export function beginningOf(run) {
  if (!run.beginning) return undefined;
  const { shared, rest, ...beginning } = run.beginning;
  return { ...beginning, script: rest === undefined ? undefined : asFile(run, run.script ?? "").slice(0, shared) + rest };
}

/**
 * The save of a whole run.
 * @param {Run} run
 * @param {Pick<Change, "id" | "writer" | "savedAt" | "basedOn">} stamp
 * @returns {Change}
 */
export function changeTo({ script, ...run }, stamp) {
  const lastLine = script?.slice(script.lastIndexOf("\n") + 1).slice(0, LAST_LINE_CHARS) ?? "";
  return { ...run, ...stamp, v: VERSION, lines: lineCount(script), lastLine, kept: 0, added: script };
}

/** @param {any} view A run or its beginning. */
const isView = (view) =>
  [view.figure, view.key ?? "", view.series ?? "", view.rest ?? ""].every((part) => typeof part === "string") &&
  (view.variants ?? []).every((/** @type {any} */ variant) => typeof variant.label === "string" && typeof variant.lines === "string");

/** @param {any} run In version 1, a whole run. Since then, a summary or a change. */
export const isValid = (run) =>
  ["own", "link"].includes(run.origin) &&
  [run.savedAt, run.seed, run.startMs, run.kept ?? 0, run.beginning?.shared ?? 0].every(Number.isFinite) &&
  [run.script ?? "", run.added ?? ""].every((part) => typeof part === "string") &&
  (run.v === 1 || [run.id, run.writer, run.lastLine].every((part) => typeof part === "string")) &&
  [run, run.beginning ?? run].every(isView);

/**
 * Version 1 kept each run whole in localStorage, with any passwords that had been typed.
 * @param {import("../outgoing.js").Wasm} wasm
 * @param {string} id
 * @param {Run & { savedAt: number }} old
 */
export function fromVersion1(wasm, id, { script, variants, savedAt, ...run }) {
  // It did not count an example whose buttons had been pressed as work.
  const isWork = run.isWork || (run.origin === "own" && Boolean(script));
  const clean = { ...run, isWork, script: script && wasm.hideRecordedPasswords(script), variants: hideInControls(wasm, variants) };
  return changeTo(clean, { id, writer: `${id}-v1`, savedAt });
}
