// What surrounds the essay: the header in the reader's language, and a way back to their run and their lesson.
import { loadShelf, nextLesson } from "../lessons.js";
import { fetchText } from "../load.js";
import { element } from "./dom.js";
import { Progress } from "./progress.js";
import { latestWork } from "./runs.js";

const offers = element("p", { id: "welcome" });

/**
 * The page's texts, as they are written. Filling in a text's gaps takes the wasm, and these have none.
 * @param {string} lang
 */
async function plainTexts(lang) {
  const lines = (await fetchText(`text/${lang}.page.txt`)).matchAll(/^(\S+) = (.*)/gm);
  const texts = new Map(Array.from(lines, ([, key, words]) => [key, words]));
  return (/** @type {string} */ key) => texts.get(key) ?? key;
}

/** @param {string} lang */
async function lessonInHand(lang) {
  const progress = new Progress(() => {}).read();
  return progress.done.length + Object.keys(progress.attempts).length > 0 ? nextLesson(await loadShelf(lang), progress) : undefined;
}

/**
 * The playground restores the run that its history entry names.
 * @param {string} id
 * @param {Event} click
 */
function reopen(id, click) {
  click.preventDefault();
  history.pushState({ run: id }, "", "#/playground");
  dispatchEvent(new PopStateEvent("popstate"));
}

/**
 * @param {HTMLElement} root
 * @param {string} lang
 */
export async function welcome(root, lang) {
  const [text, run, lesson] = await Promise.all([plainTexts(lang), latestWork(), lessonInHand(lang)]);
  if (document.documentElement.lang !== lang) return;
  for (const part of document.querySelectorAll("body > header [data-text]")) part.textContent = text(part.getAttribute("data-text") ?? "");
  offers.replaceChildren();
  if (run) offers.append(element("a", { href: "#/playground", onclick: (click) => reopen(run.id, click) }, text("welcome.run")));
  if (lesson) offers.append(element("a", { href: `#/learn/${lesson.id}` }, `${text("welcome.lesson")} ${lesson.title}`));
  root.prepend(offers);
}
