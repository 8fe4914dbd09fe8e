// Runs and settings in localStorage. Each run has a key of its own, so that no tab or link writes over another's.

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
 */
/** @typedef {Run & { id: string, savedAt: number }} SavedRun */
/** @typedef {{ id: string, problem: "unreadable" | "newer" }} BadRun */

const VERSION = 1;
const RUN = "keyspace-lab.run.";
const BUSY = "keyspace-lab.busy.";
const SETTINGS = "keyspace-lab.settings";
/** Of each kind, so that no number of links or examples can push out the reader's own work. */
const RUNS_KEPT = 20;

/**
 * For plain data whose properties come in one order.
 * @param {unknown} a
 * @param {unknown} b
 */
export const isEqual = (a, b) => a === b || (typeof a === "object" && JSON.stringify(a) === JSON.stringify(b));

/** Ids sort by age. */
export const newId = () => `${Date.now().toString(36)}-${Math.random().toString(36).slice(2, 8)}`;

/** @param {string} id */
export const runKey = (id) => RUN + id;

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
const idsUnder = (prefix) => (quietly(Object.keys) ?? []).filter((key) => key.startsWith(prefix)).map((key) => key.slice(prefix.length));

/**
 * @param {string} key
 * @param {(data: any) => boolean} isValid
 * @returns {{ data?: any, problem?: BadRun["problem"] }} Neither, if nothing is stored.
 */
export function read(key, isValid) {
  const stored = quietly((storage) => storage.getItem(key));
  if (typeof stored !== "string") return {};
  try {
    const data = JSON.parse(stored);
    if (data.v > VERSION) return { problem: "newer" };
    return data.v === VERSION && isValid(data) ? { data } : { problem: "unreadable" };
  } catch {
    return { problem: "unreadable" };
  }
}

/**
 * @param {string} key
 * @param {object} data
 * @returns {"full" | "blocked" | undefined}
 */
export function write(key, data) {
  try {
    localStorage.setItem(key, JSON.stringify({ v: VERSION, ...data }));
  } catch (error) {
    return error instanceof DOMException && error.name === "QuotaExceededError" ? "full" : "blocked";
  }
}

/**
 * A run's lines as a saved script. The header also keeps a run of mistakes from being read as, say, a redis.conf.
 * @param {{ seed: number, startMs: number }} run
 * @param {string} script
 */
export const asFile = ({ seed, startMs }, script) => `# keyspace-lab v=1 seed=${seed} start=${startMs}\n${script}`;

/** @param {any} run */
const isRun = (run) =>
  ["own", "link"].includes(run.origin) &&
  [run.savedAt, run.seed, run.startMs].every(Number.isFinite) &&
  [run.figure, run.key ?? "", run.series ?? "", run.script ?? ""].every((part) => typeof part === "string") &&
  (run.variants ?? []).every((/** @type {any} */ variant) => typeof variant.label === "string" && typeof variant.lines === "string");

/**
 * @param {string} id
 * @returns {SavedRun | BadRun | undefined}
 */
export function readRun(id) {
  const { data, problem } = read(runKey(id), isRun);
  return problem ? { id, problem } : data && { ...data, id };
}

/**
 * @param {Run} a
 * @param {Run} b
 */
const startAlike = (a, b) => a.origin === b.origin && a.seed === b.seed && a.startMs === b.startMs;

/** Everything stored, the newest run first. */
function readRuns() {
  const all = idsUnder(RUN).flatMap((id) => readRun(id) ?? []);
  const runs = all.flatMap((run) => ("problem" in run ? [] : run)).sort((a, b) => b.savedAt - a.savedAt);
  return { runs, bad: all.flatMap((run) => ("problem" in run ? run : [])) };
}

/** The runs worth offering, the newest first, and those that cannot be read. */
export function savedRuns() {
  const { runs, bad } = readRuns();
  const work = runs.filter((run) => run.isWork);
  return { runs: work.filter((run) => run === work.find((other) => startAlike(run, other) && other.script === run.script && isEqual(other.variants, run.variants))), bad };
}

/**
 * @param {string} id
 * @param {Run} run
 */
export const writeRun = (id, run) => write(runKey(id), { ...run, savedAt: Date.now() });

/** @param {string} id */
export function removeRun(id) {
  quietly((storage) => storage.removeItem(runKey(id)));
  markBusy(id, false);
}

/** Drops what is over the limit: first the runs that a longer one contains, then the oldest. */
export function prune() {
  const { runs } = readRuns();
  for (const kind of ["own", "link", "visit"]) {
    const peers = runs.filter((run) => (run.isWork ? run.origin : "visit") === kind);
    if (peers.length <= RUNS_KEPT) continue;
    /** @param {SavedRun} run */
    const isContained = (run) => run.isWork && run !== peers[0] && peers.some((other) => startAlike(run, other) && other.script?.startsWith(`${run.script}\n`));
    const ranked = [...peers.filter((run) => !isContained(run)), ...peers.filter(isContained)];
    for (const { id } of ranked.slice(RUNS_KEPT)) removeRun(id);
  }
  const strayMarks = idsUnder(BUSY).filter((id) => !readRun(id));
  for (const id of strayMarks.sort().slice(0, -RUNS_KEPT)) markBusy(id, false);
}

/**
 * The mark is set before work and cleared after it, so a crash leaves it behind.
 * @param {string} id
 * @param {boolean} isBusy
 */
export function markBusy(id, isBusy) {
  quietly((storage) => (isBusy ? storage.setItem(BUSY + id, "1") : storage.removeItem(BUSY + id)));
}

/** @param {string} id */
export const wasLeftBusy = (id) => Boolean(quietly((storage) => storage.getItem(BUSY + id)));

/** @typedef {{ base: string, lang?: string }} Settings */

/** @returns {{ data?: Settings, problem?: BadRun["problem"] }} */
export const readSettings = () => read(SETTINGS, ({ base, lang = "" }) => typeof base === "string" && typeof lang === "string");

/** @param {Partial<Settings>} changes */
export function writeSettings(changes) {
  const { data, problem } = readSettings();
  if (!problem) write(SETTINGS, { base: "", ...data, ...changes });
}
