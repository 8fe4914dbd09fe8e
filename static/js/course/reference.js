// A page without a run of its own: the self-check, the myths or the cheat sheet.
import { element } from "../page/dom.js";
import { drawLinks, drawMyth, drawTranscript, fold } from "./demo.js";
import { keyOf, nameOf, only, optionsOf, seedOf } from "./lesson.js";
import { action, box, link, prose, redraw } from "./prose.js";
import { drawObjection, drawOptions } from "./question.js";

/** @typedef {import("./lesson.js").Block} Block */

export class ReferenceView {
  #voice;
  #page;
  #progress;

  /**
   * @param {import("./prose.js").Voice} voice
   * @param {import("./lesson.js").Lesson} page
   * @param {import("./progress.js").Progress} progress
   * @param {Set<string>} opened The keys of its open parts, which outlive this drawing.
   */
  constructor(voice, page, progress, opened) {
    this.#voice = voice;
    this.#page = page;
    this.#progress = progress;
    this.opened = opened;
    this.root = element("article", { className: `lab course leaf ${only(page.blocks, "sheet").length > 0 ? "sheet" : "reading"}`, lang: voice.lang });
    this.#draw();
  }

  /** @param {string} key */
  toggle(key) {
    if (!this.opened.delete(key)) this.opened.add(key);
    this.#draw();
  }

  /** @param {Block} block */
  #answerKey = (block) => `${this.#page.id}/${nameOf(block)}`;

  /**
   * @param {Block} block
   * @returns {import("./question.js").Question}
   */
  #questionOf(block) {
    const options = optionsOf(this.#page, block, seedOf(this.#page));
    // A stored answer may name an option that the page no longer has.
    const chosen = options.find(({ name }) => name === this.#progress.answers.get(this.#answerKey(block)))?.name;
    const choose = (/** @type {string} */ option) => this.#change(() => this.#progress.answers.set(this.#answerKey(block), option));
    return { lesson: this.#page, block, options, chosen, marked: chosen === undefined ? "none" : "all", choose };
  }

  /** @param {() => void} edit */
  #change(edit) {
    this.#progress.change(edit);
    this.#draw();
  }

  /**
   * @param {Block} block
   * @param {number} n
   */
  #drawQuestion(block, n) {
    const [voice, page, key, question] = [this.#voice, this.#page, keyOf(block), this.#questionOf(block)];
    const parts = [box("p", "kicker", voice.text("check.number", { n })), prose(voice, page.prose[key], "claim"), drawOptions(voice, question)];
    if (question.chosen !== undefined) {
      parts.push(drawObjection(voice, question), prose(voice, page.prose[`${key}/after`]));
      parts.push(box("div", "controls", fold(this, key, voice.text("check.see")), drawLinks(voice, page, block)), this.opened.has(key) && drawTranscript(voice, page, block));
    }
    return box("section", "tile", ...parts);
  }

  /** @param {Block[]} blocks */
  #drawScore(blocks) {
    const answered = blocks.map((block) => this.#questionOf(block)).filter(({ chosen }) => chosen !== undefined);
    const right = answered.filter(({ options, chosen }) => options.some(({ name, isRight }) => isRight && name === chosen)).length;
    const clear = () => {
      this.opened.clear();
      this.#change(() => blocks.forEach((block) => this.#progress.answers.delete(this.#answerKey(block))));
      this.root.querySelector("h2")?.focus();
    };
    const score = this.#voice.text("check.score", { right, answered: answered.length, n: blocks.length });
    return answered.length > 0 && box("div", "tally", box("strong", "", score), action("clear", "quiet", clear, this.#voice.text("check.again")));
  }

  #draw() {
    const [voice, page] = [this.#voice, this.#page];
    const questions = only(page.blocks, "ask");
    const parts = only(page.blocks, "ask", "myth", "text").map((block) => {
      if (block.word === "text") return prose(voice, page.prose[keyOf(block)]);
      return block.word === "myth" ? drawMyth(voice, page, block, this) : this.#drawQuestion(block, questions.indexOf(block) + 1);
    });
    const isSheet = this.root.classList.contains("sheet");
    redraw(this.root, [
      box("div", "kicker", link(voice, "#/learn", "", voice.text("lesson.map")), isSheet && action("print", "", () => print(), voice.text("sheet.print"))),
      element("h2", { tabIndex: -1 }, page.title),
      prose(voice, page.prose.intro, "standfirst"),
      ...(isSheet ? [box("div", "columns", ...parts)] : parts),
      prose(voice, page.prose.explain),
      this.#drawScore(questions),
    ]);
  }

  close() {
    this.root.remove();
  }
}
