// An element with `lesson`. Checks need copies of the run, so this loads the playground's build; figures never fetch it.
import { Attempt } from "../course/attempt.js";
import { LessonView } from "../course/lesson-view.js";
import { isPage } from "../course/lesson.js";
import { loadLesson, loadShelf } from "../course/library.js";
import { Progress } from "../course/progress.js";
import { box } from "../course/prose.js";
import { ReferenceView } from "../course/reference.js";
import { fetchText, load } from "../load.js";
import { keepFocus } from "./focus.js";
import { readElement } from "./spec.js";
import { crashNotice, isOurTrap, onUncaught } from "./trap.js";
import { keepTyping } from "./typing.js";

const HOME = new URL("../../index.html", import.meta.url).href;

const [loaded, css] = await Promise.all([load(import("../../keyspace-lab.js"), "keyspace-lab_bg.wasm", ["embed", "course"], [document.documentElement.lang]), fetchText("course.css")]);
const sheet = new CSSStyleSheet();
sheet.replaceSync(css);

/** It has the same methods as a figure's `View`. It stores nothing, since the storage would be the host's. */
class LessonElement {
  #mount = box("div", "mount embedded");
  /** @type {{ root: HTMLElement, close(): void } | undefined} */
  #view;
  /** @type {Attempt | undefined} */
  #attempt;
  #progress = new Progress();
  /** @type {Set<string>} */
  #opened = new Set();
  #asked = "";
  #closing = new AbortController();
  #screen = new IntersectionObserver((entries) => this.#attempt?.play.stage.setVisible(entries[entries.length - 1].isIntersecting));
  #element;
  #show;

  /**
   * @param {Element} element
   * @param {HTMLElement} frame In its shadow root.
   * @param {import("./view.js").Show} show
   */
  constructor(element, frame, show) {
    this.#element = element;
    this.#show = show;
    const { adoptedStyleSheets } = /** @type {ShadowRoot} */ (element.shadowRoot);
    if (!adoptedStyleSheets.includes(sheet)) adoptedStyleSheets.push(loaded.sheet, sheet);
    frame.append(this.#mount);
    keepTyping(frame);
    keepFocus(frame);
    onUncaught((error) => this.#failIfTrap(error), this.#closing.signal);
    this.#screen.observe(frame);
  }

  /** @param {unknown} error */
  #failIfTrap(error) {
    if (!isOurTrap(error, "keyspace-lab")) return;
    this.#show("failed", ...crashNotice(error, this.#attempt?.play.lines.join("\n")));
    this.#mount.remove();
    [this.#view, this.#attempt] = [undefined, undefined];
  }

  async update() {
    const { spec, problems } = readElement(this.#element);
    const asked = JSON.stringify([spec.lesson, spec.seed, spec.lang, problems]);
    if (asked === this.#asked) return;
    this.#asked = asked;
    try {
      const speech = await loaded.speak(loaded.pick([spec.lang]));
      const { text } = speech;
      if (problems.length > 0) throw new Error(problems.map(({ key, values }) => text(key, values)).join(" "));
      const shelf = await loadShelf(speech.lang);
      const lesson = await loadLesson(shelf, spec.lesson ?? "");
      if (asked !== this.#asked) return;
      if (!lesson) throw new Error(text("course.unknown_embed", { id: spec.lesson?.slice(0, 60) ?? "", ids: shelf.index.map(({ id }) => id).join(", ") }));
      const play = this.#attempt?.play;
      const isSame = play?.lesson.id === lesson.id && play.seed === (spec.seed ?? play.seed);
      this.#mount.lang = speech.lang;
      this.#draw({ ...speech, wasm: loaded.wasm, lang: shelf.lang, home: HOME }, shelf.index, lesson, spec.seed, !isSame);
      this.#show("ready");
    } catch (error) {
      if (asked !== this.#asked) return;
      this.#closeView();
      this.#show("failed", error instanceof Error ? error.message : String(error));
    }
  }

  /**
   * @param {import("../course/prose.js").Voice} voice
   * @param {import("../course/lesson.js").Summary[]} index
   * @param {import("../course/lesson.js").Lesson} lesson
   * @param {number | undefined} seed
   * @param {boolean} isAfresh
   */
  #draw(voice, index, lesson, seed, isAfresh) {
    this.#closeView();
    if (isAfresh) this.#closeAttempt();
    if (isPage(lesson)) {
      this.#view = new ReferenceView(voice, lesson, this.#progress, this.#opened);
    } else {
      this.#attempt ??= new Attempt(voice.wasm.Stage, lesson, seed);
      this.#attempt.play.translate(lesson);
      const restart = (/** @type {number} */ next) => {
        this.#draw(voice, index, lesson, next, true);
        this.#mount.querySelector("h2")?.focus();
      };
      this.#view = new LessonView(voice, this.#attempt, { index, restart });
    }
    this.#mount.append(this.#view.root);
  }

  #closeView() {
    this.#view?.close();
    this.#view = undefined;
  }

  #closeAttempt() {
    this.#attempt?.close();
    this.#attempt = undefined;
  }

  close() {
    this.#asked = "";
    this.#closing.abort();
    this.#screen.disconnect();
    this.#closeView();
    this.#closeAttempt();
    this.#mount.remove();
  }
}

/** @param {ConstructorParameters<typeof LessonElement>} parts */
export const makeView = (...parts) => new LessonElement(...parts);
