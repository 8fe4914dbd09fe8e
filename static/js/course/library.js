// Fetches compiled lessons, each when it is first wanted.
import { isPage } from "./lesson.js";

/** @typedef {import("./lesson.js").Lesson} Lesson */
/** @typedef {import("./lesson.js").Summary} Summary */
/** @typedef {{ lang: string, index: Summary[] }} Shelf One language's lessons, in the course's order. */

const FALLBACK = "en";
/** @type {Map<string, Promise<any>>} */
const files = new Map();

/**
 * @param {string} path
 * @returns {Promise<any>} A failure is not remembered, so asking again tries again.
 */
function fetchJson(path) {
  const read = async () => {
    const response = await fetch(new URL(`../../lessons/${path}.json`, import.meta.url));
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
 * Lessons are numbered through the course, and incidents among themselves.
 * @param {Summary[]} index
 * @param {Summary} lesson
 */
export function numberOf(index, { id, section }) {
  return 1 + index.filter((other) => (other.section === "incidents") === (section === "incidents")).findIndex((other) => other.id === id);
}

/**
 * The one after the furthest that is finished, since a reader may have skipped what they knew.
 * @param {Summary[]} index
 * @param {Set<string>} done
 */
export function nextLesson(index, done) {
  const lessons = index.filter((lesson) => !isPage(lesson));
  return lessons[lessons.findLastIndex(({ id }) => done.has(id)) + 1] ?? lessons.find(({ id }) => !done.has(id));
}
