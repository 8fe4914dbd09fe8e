// The small things that are kept in localStorage: settings, the marks of work in progress, and records for others.

/** @typedef {"unreadable" | "newer"} ReadProblem */
/** @typedef {"full" | "blocked"} WriteProblem */

const BUSY = "keyspace-lab.busy.";
const SETTINGS = "keyspace-lab.settings";

/**
 * Where storage is blocked, even naming it throws.
 * @template T
 * @param {(storage: Storage) => T} use
 */
function quietly(use) {
  try {
    return use(localStorage);
  } catch {
    return undefined;
  }
}

/** @param {string} prefix */
export const idsUnder = (prefix) => (quietly(Object.keys) ?? []).filter((key) => key.startsWith(prefix)).map((key) => key.slice(prefix.length));

/**
 * @param {any} data A record, whose `v` is the version of its format.
 * @param {(data: any) => boolean} isValid
 * @returns {{ data?: any, problem?: ReadProblem }}
 */
export function check(data, isValid, newestVersion = 1) {
  try {
    if (data.v > newestVersion) return { problem: "newer" };
    return data.v >= 1 && isValid(data) ? { data } : { problem: "unreadable" };
  } catch {
    return { problem: "unreadable" };
  }
}

/**
 * @param {string} key
 * @param {(data: any) => boolean} isValid
 * @returns {ReturnType<typeof check>} Neither data nor a problem, if nothing is stored.
 */
export function read(key, isValid, newestVersion = 1) {
  const stored = quietly((storage) => storage.getItem(key));
  if (typeof stored !== "string") return {};
  try {
    return check(JSON.parse(stored), isValid, newestVersion);
  } catch {
    return { problem: "unreadable" };
  }
}

/**
 * @param {unknown} error
 * @returns {WriteProblem}
 */
export const writeProblem = (error) => (error instanceof DOMException && error.name === "QuotaExceededError" ? "full" : "blocked");

/**
 * @param {string} key
 * @param {object} data In version 1 of its format, unless it has a `v`.
 * @returns {WriteProblem | undefined}
 */
export function write(key, data) {
  try {
    localStorage.setItem(key, JSON.stringify({ v: 1, ...data }));
  } catch (error) {
    return writeProblem(error);
  }
}

/** @param {string} key */
export const remove = (key) => quietly((storage) => storage.removeItem(key));

/**
 * The mark is set before work and cleared after it, so a crash leaves it behind.
 * @param {string} id
 * @param {boolean} isBusy
 */
export function markBusy(id, isBusy) {
  quietly((storage) => (isBusy ? storage.setItem(BUSY + id, "1") : storage.removeItem(BUSY + id)));
}

export const busyIds = () => idsUnder(BUSY);

/** @param {string} id */
export const wasLeftBusy = (id) => Boolean(quietly((storage) => storage.getItem(BUSY + id)));

/** @typedef {{ base: string, lang?: string }} Settings */

/** @returns {{ data?: Settings, problem?: ReadProblem }} */
export const readSettings = () => read(SETTINGS, ({ base, lang = "" }) => typeof base === "string" && typeof lang === "string");

/** @param {Partial<Settings>} changes */
export function writeSettings(changes) {
  const { data, problem } = readSettings();
  if (!problem) write(SETTINGS, { base: "", ...data, ...changes });
}
