// The course map: every lesson in order, what is done, and where to go next.
import { element } from "../page/dom.js";
import { isPage } from "./lesson.js";
import { nextLesson, numberOf } from "./library.js";
import { box, link, mark } from "./prose.js";

/**
 * @param {import("./prose.js").Voice} voice
 * @param {import("./lesson.js").Summary[]} index
 * @param {Set<string>} done
 */
export function drawMap(voice, index, done) {
  const { text } = voice;
  const lessons = index.filter((lesson) => !isPage(lesson));
  const finished = lessons.filter(({ id }) => done.has(id));
  const next = nextLesson(index, done);

  /** @param {import("./lesson.js").Summary} lesson */
  function row(lesson) {
    const sign = done.has(lesson.id) ? mark(true, text("step.done")) : box("span", "sign numbered", isPage(lesson) ? "→" : String(numberOf(index, lesson)));
    const minutes = lesson.minutes ? text("map.minutes", { n: lesson.minutes }) : "";
    return box("li", "", link(voice, `#/learn/${lesson.id}`, lesson === next ? "next" : "", sign, box("span", "", lesson.title), box("span", "muted", minutes)));
  }
  const sections = [...new Set(index.map(({ section }) => section))].map((name) =>
    box("section", "", box("h3", "", text(`section.${name}`)), box("p", "muted", text(`section.${name}.about`)), box("ol", "", ...index.filter(({ section }) => section === name).map(row))),
  );
  const start = next && link(voice, `#/learn/${next.id}`, "button primary", text(finished.length > 0 ? "map.continue" : "map.start", { title: next.title }));
  return box(
    "div",
    "lab course leaf syllabus",
    element("h2", { tabIndex: -1 }, text("map.title")),
    box("p", "standfirst", text("map.about")),
    box("div", "controls", start, finished.length > 0 && box("span", "muted", text("map.done", { done: finished.length, n: lessons.length }))),
    box("div", "sections", ...sections),
  );
}
