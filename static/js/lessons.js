// Fetches compiled lessons, each when it is first wanted.

/** @typedef {import("../keyspace-lab.js").Shelf} Shelf */
/** @typedef {{ id: string, title: string, blocks: { word: string }[] }} Lesson The wasm reads the rest. */

const FALLBACK = "en";
/** @type {Map<string, Promise<any>>} */
const files = new Map();

/**
 * @param {string} path
 * @returns {Promise<any>} A failure is not remembered, so asking again tries again.
 */
function fetchJson(path) {
  const read = async () => {
    const response = await fetch(new URL(`../lessons/${path}.json`, import.meta.url));
    if (!response.ok) throw new Error(`lessons/${path}.json: HTTP ${response.status}`);
    return response.json();
  };
  const file = files.get(path) ?? read();
  files.set(path, file);
  file.catch(() => files.delete(path));
  return file;
}

/**
 * @param {string} wanted
 * @returns {Promise<Shelf>} In English, if the course has no such language.
 */
export async function loadShelf(wanted) {
  const lang = (await fetchJson("languages")).includes(wanted) ? wanted : FALLBACK;
  return { lang, index: await fetchJson(`${lang}/index`) };
}

/**
 * @param {Shelf} shelf
 * @param {string} id
 * @returns {Promise<Lesson | undefined>}
 */
export const loadLesson = async ({ lang, index }, id) => (index.some((lesson) => lesson.id === id) ? fetchJson(`${lang}/${id}`) : undefined);

/**
 * Keeps a lesson's script outside the wasm, where it survives a trap.
 * @param {Map<string, string[]>} scripts
 * @param {string} id
 * @returns {import("../keyspace-lab.js").Recorder}
 */
export function recorderOf(scripts, id) {
  /** @type {string[]} */
  const lines = [];
  scripts.set(id, lines);
  return {
    update(kept, added) {
      lines.length = kept;
      for (const line of added) lines.push(line);
    },
    settled() {},
  };
}

/**
 * The lesson that was left unfinished, or else the one after the furthest that is done, since a reader may have skipped
 * what they knew. The front page asks this too, and has no wasm.
 * @param {Shelf} shelf
 * @param {import("../keyspace-lab.js").CourseProgress} progress
 */
export function nextLesson({ index }, { done, attempts, latest }) {
  const lessons = index.filter(({ section }) => section !== "reference");
  const open = lessons.filter(({ id }) => !done.includes(id));
  return open.find(({ id }) => id === latest && id in attempts) ?? lessons[lessons.findLastIndex(({ id }) => done.includes(id)) + 1] ?? open[0];
}

/**
 * Calls back once a page of the course is there. Yew may take several turns to draw a long one.
 * @param {Element} root
 * @param {() => boolean} isWanted
 * @param {() => void} then
 */
export function whenDrawn(root, isWanted, then) {
  requestAnimationFrame(() => isWanted() && (root.querySelector(".leaf h2, .bench .entry") ? then() : whenDrawn(root, isWanted, then)));
}
