// The essay's part of the page. Its text is in index.html, in every language, so showing it takes no wasm.
import { byId } from "./dom.js";
import { languageWishes, rememberChoice } from "./language.js";

export const SITE_TITLE = "Keyspace Lab";

const root = byId("essay");
const articles = [root, ...Array.from(root.querySelectorAll("template"), ({ content }) => content)].map((holder) => /** @type {HTMLElement} */ (holder.querySelector("article")));
/** It exists once the playground or the course has loaded, and from then on it decides the language. */
const languageMenu = () => /** @type {HTMLSelectElement | null} */ (document.getElementById("language"));
let isShown = false;
/** How far down the reader was when they left. @type {number | undefined} */
let leftAt;

export const isEssayAddress = () => /^(#\/?read\/?(\?.*)?)?$/s.test(location.hash);

function wantedArticle() {
  const wishes = [languageMenu()?.value, ...languageWishes(), ...navigator.languages].map((tag) => tag?.toLowerCase().split(/[-_]/)[0]);
  return wishes.map((wish) => articles.find(({ lang }) => lang === wish)).find(Boolean) ?? articles[0];
}

export function showEssay() {
  const article = wantedArticle();
  if (!root.contains(article)) root.replaceChildren(article);
  document.documentElement.lang = article.lang;
  const theme = location.hash.match(/[?&]theme=(\w+)/)?.[1];
  if (theme) document.documentElement.dataset.theme = theme;
  document.title = article.querySelector("h1")?.textContent ?? SITE_TITLE;
  mark(true);
  if (!isShown && leftAt !== undefined) scrollTo(0, leftAt);
  isShown = true;
  // The essay reads as well without these.
  import("./welcome.js").then(({ welcome }) => welcome(root, article.lang)).catch(() => {});
}

export function hideEssay() {
  if (root.hidden) return;
  leftAt = isShown ? scrollY : 0;
  // Figures that the reader has played with keep their runs. Otherwise the page need not carry them.
  if (isShown) scrollTo(0, 0);
  else root.replaceChildren();
  isShown = false;
  document.title = SITE_TITLE;
  mark(false);
}

/** @param {boolean} isReading */
function mark(isReading) {
  root.hidden = !isReading;
  document.body.classList.toggle("is-reading", isReading);
  byId("to-essay").ariaCurrent = isReading ? "page" : null;
}

// Without JavaScript, such a link leads to the translation's own page.
root.addEventListener("click", (event) => {
  const link = event.target instanceof Element && event.target.closest("a[hreflang]");
  if (!(link instanceof HTMLAnchorElement) || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  rememberChoice(link.hreflang);
  const menu = languageMenu();
  if (menu) Object.assign(menu, { value: link.hreflang }).dispatchEvent(new Event("change"));
  showEssay();
  root.focus({ preventScroll: true });
});
