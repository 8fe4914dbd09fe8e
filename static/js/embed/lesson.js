// An element with `lesson`. Checks need copies of the run, so this loads the playground's build; figures never fetch it.
import { loadLesson, loadShelf, recorderOf, whenDrawn } from "../lessons.js";
import { fetchText, load } from "../load.js";
import { keepFocus } from "./focus.js";
import { readElement } from "./spec.js";
import { crashNotice, isOurTrap, onUncaught } from "./trap.js";
import { keepTyping } from "./typing.js";

const HOME = new URL("../../index.html", import.meta.url).href;

/** @type {Awaited<ReturnType<typeof load>>} */
let loaded;
const sheet = new CSSStyleSheet();

/** It has the same methods as a figure's `View`. It stores nothing, since the storage would be the host's. */
class LessonElement {
  #mount = Object.assign(document.createElement("div"), { className: "mount embedded" });
  /** @type {import("../../keyspace-lab.js").CourseProgress} */
  #progress = { done: [], answers: {}, attempts: {} };
  /** @type {Map<string, string[]>} */
  #scripts = new Map();
  /** None after a trap, or once closed. @type {import("../../keyspace-lab.js").CoursePages | undefined} */
  #pages = new loaded.wasm.CoursePages(this.#mount, {
    home: HOME,
    recorder: () => recorderOf(this.#scripts, ""),
    save() {},
    answer: (key, option) => void (option === undefined ? delete this.#progress.answers[key] : (this.#progress.answers[key] = option)),
    restart: (seed) => {
      this.#draw(seed);
      whenDrawn(this.#mount, () => this.#mount.isConnected, () => this.#mount.querySelector("h2")?.focus());
    },
  });
  /** @type {(seed?: number) => void} */
  #draw = () => {};
  #asked = "";
  #closing = new AbortController();
  #screen = new IntersectionObserver((entries) => this.#pages?.setVisible(entries[entries.length - 1].isIntersecting));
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
    this.#show("failed", ...crashNotice(error, this.#scripts.get("")?.join("\n")));
    this.#mount.remove();
    this.#pages = undefined;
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
      this.#mount.lang = speech.lang;
      this.#draw = (seed) => this.#pages?.show(speech.language, shelf, this.#progress, lesson, seed);
      this.#draw(spec.seed);
      this.#show("ready");
    } catch (error) {
      if (asked !== this.#asked) return;
      this.#pages?.hide();
      this.#show("failed", error instanceof Error ? error.message : String(error));
    }
  }

  close() {
    this.#asked = "";
    this.#closing.abort();
    this.#screen.disconnect();
    this.#pages?.free();
    this.#pages = undefined;
    this.#mount.remove();
  }
}

async function loadForLessons() {
  const [files, css] = await Promise.all([load(import("../../keyspace-lab.js"), "keyspace-lab_bg.wasm", ["embed", "course"], [document.documentElement.lang]), fetchText("course.css")]);
  loaded = files;
  sheet.replaceSync(css);
  return { makeView: (/** @type {ConstructorParameters<typeof LessonElement>} */ ...parts) => new LessonElement(...parts) };
}

// Not a top-level await, which Safari does not wait for when a second element imports this.
export const viewMaker = loadForLessons();
