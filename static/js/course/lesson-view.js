// A lesson on show: its words and steps beside the bench, which has the live figure and the console.
import { element } from "../page/dom.js";
import { drawMyth, fold } from "./demo.js";
import { anotherSeed, keyOf, only, plainText } from "./lesson.js";
import { numberOf } from "./library.js";
import { action, box, link, prose, redraw } from "./prose.js";
import { drawSteps } from "./steps.js";

/**
 * What a lesson needs from the page or the element around it.
 * @typedef {object} Host
 * @property {import("./lesson.js").Summary[]} index
 * @property {(seed: number) => void} restart
 * @property {() => void} [finished] Called once, when the last step is done.
 */

export class LessonView {
  #guide = element("article", { className: "guide" });
  /** Where the words are above the bench rather than beside it, this keeps the current step in sight. */
  #reminder = action("reminder", "reminder", () => this.#goToCurrent());
  #announcer = element("div", { className: "unseen", role: "status" });
  #bench = box("div", "bench-mount");
  /** The current step's key as last drawn, or "" at the end. @type {string | undefined} */
  #position;
  #voice;
  #attempt;
  #host;
  #mounted;

  /**
   * @param {import("./prose.js").Voice} voice
   * @param {import("./attempt.js").Attempt} attempt
   * @param {Host} host
   */
  constructor(voice, attempt, host) {
    this.#voice = voice;
    this.#attempt = attempt;
    this.#host = host;
    const kind = only(attempt.play.lesson.blocks, "app").length > 0 ? "lesson incident" : "lesson";
    this.root = box("div", "lab course lesson-frame", box("div", kind, this.#guide, box("div", "workplace", this.#reminder, this.#bench, this.#consoleSwitch())), this.#announcer);
    this.#guide.lang = voice.lang;
    this.#mounted = attempt.play.stage.mountPlayground(this.#bench, voice.language);
    attempt.play.stage.setVisible(true);
    attempt.onChange = () => this.#draw();
    this.#draw();
  }

  /** A long reply, such as INFO's, needs more room than the console has under a figure. */
  #consoleSwitch() {
    const { opened } = this.#attempt;
    const input = element("input", { type: "checkbox", checked: opened.has("console"), onchange: () => this.#attempt.toggle("console") });
    return box("label", "tall-console", input, this.#voice.text("lesson.tall_console"));
  }

  #draw() {
    const [voice, attempt] = [this.#voice, this.#attempt];
    const { lesson, current } = attempt.play;
    const toConsole = () => /** @type {HTMLElement | null} */ (this.#bench.querySelector(".entry input"))?.focus();
    const hasFocus = redraw(this.#guide, [...this.#head(), ...drawSteps(voice, attempt, { toConsole, toBench: this.#toBench }), ...this.#ending(), this.#foot()]);
    const editor = this.#guide.querySelector("textarea");
    if (editor && editor.value !== attempt.draft) editor.value = attempt.draft;
    if (!hasFocus) this.#currentElement()?.focus({ preventScroll: true });

    if (attempt.solving) this.#toBench();

    const position = current ? keyOf(current) : "";
    if (position === this.#position) return;
    const words = current ? plainText(lesson.prose[position]?.slice(0, 1)) : voice.text("lesson.finished");
    this.#reminder.replaceChildren(box("strong", "", voice.text(current ? `step.${current.word}` : "step.done")), " ", words);
    if (this.#position !== undefined) {
      this.#announcer.textContent = this.#reminder.textContent;
      requestAnimationFrame(() => this.#follow());
    }
    this.#position = position;
    if (!current) this.#host.finished?.();
  }

  /** Where the bench is below the words, a line sent from among them would otherwise run out of sight. */
  #toBench = () => void requestAnimationFrame(() => this.#guide.offsetWidth === this.#bench.offsetWidth && this.#bench.parentElement?.scrollIntoView());

  #currentElement = () => /** @type {HTMLElement | null} */ (this.#guide.querySelector("[aria-current=step]") ?? this.#guide.querySelector(".explanation"));

  #goToCurrent() {
    this.#currentElement()?.focus({ preventScroll: true });
    this.#currentElement()?.scrollIntoView({ block: "center" });
  }

  /** Scrolls the words alone, as far as shows the new step without losing what the last one led to. */
  #follow() {
    const [guide, step] = [this.#guide, this.#currentElement()];
    if (!step) return;
    const last = this.#attempt.play.current?.word === "app" ? (guide.querySelector(".marks") ?? step) : step;
    const bottom = /** @type {HTMLElement} */ (last).offsetTop + last.clientHeight + guide.clientHeight / 8;
    const top = Math.min(bottom - guide.clientHeight, step.offsetTop - guide.clientHeight / 3);
    if (top > guide.scrollTop) guide.scrollTo({ top });
  }

  #head() {
    const [voice, { play }] = [this.#voice, this.#attempt];
    const [{ text }, { lesson, percent }] = [voice, play];
    const n = numberOf(this.#host.index, lesson);
    const place = text(lesson.section === "incidents" ? "lesson.incident" : "lesson.place", { section: text(`section.${lesson.section}`), n, minutes: lesson.minutes ?? 0 });
    const steps = only(play.steps, "task", "ask", "app");
    const done = steps.filter((step) => play.isDone(step));
    const pips = Object.assign(box("span", "pips", ...steps.map((step) => box("i", done.includes(step) ? "good" : ""))), { role: "img", ariaLabel: text("lesson.steps", { done: done.length, n: steps.length }) });
    const isFirstRun = play.current?.word !== "app" && play.current !== undefined;
    return [
      box("p", "kicker", box("span", "", place), pips),
      element("h2", { tabIndex: -1 }, lesson.title),
      prose(voice, lesson.prose.intro),
      isFirstRun && percent !== undefined && box("p", play.isSealed ? "clue curtain" : "clue", text("lesson.preparing"), element("progress", { max: 100, value: percent, ariaLabel: text("lesson.preparing") })),
      isFirstRun && play.isCutShort && box("p", "clue", text("lesson.stopped")),
    ];
  }

  #ending() {
    const [voice, attempt] = [this.#voice, this.#attempt];
    const { lesson, current, seed, isSealed } = attempt.play;
    const skip = current && box("div", "skip", fold(attempt, "explain", voice.text(isSealed ? "lesson.give_up" : "lesson.skip"), "quiet"));
    if (current && !attempt.opened.has("explain")) return [skip];
    const explanation = Object.assign(box("section", "explanation", box("h3", "", voice.text("lesson.explain")), prose(voice, lesson.prose.explain)), { tabIndex: -1 });
    const another = only(lesson.blocks, "case").length > 0 && box("div", "controls", action("another", "", () => this.#host.restart(anotherSeed(lesson, seed)), voice.text("lesson.another")));
    return [skip, another, explanation, ...only(lesson.blocks, "myth").map((myth) => drawMyth(voice, lesson, myth, attempt))];
  }

  #foot() {
    const [voice, { index, restart }] = [this.#voice, this.#host];
    const [{ text }, { lesson, current, seed }] = [voice, this.#attempt.play];
    const place = index.findIndex(({ id }) => id === lesson.id);
    const [back, next] = [index[place - 1], index[place + 1]];
    const again = action("restart", "quiet", () => restart(seed), text("lesson.restart"));
    if (voice.home) return box("div", "lesson-foot", again, link(voice, "#/learn", "", text("lesson.course")));
    const onward = current ? text("lesson.next") : next && text("lesson.next_is", { title: next.title });
    const links = [link(voice, back ? `#/learn/${back.id}` : "#/learn", "button", text("lesson.back")), next && link(voice, `#/learn/${next.id}`, current ? "button" : "button primary", onward)];
    return Object.assign(box("nav", current ? "lesson-foot midway" : "lesson-foot", ...links, again), { ariaLabel: text("lesson.others") });
  }

  /** The attempt lives on, and can be shown again. */
  close() {
    this.#attempt.onChange = () => {};
    this.#attempt.play.stage.setVisible(false);
    this.#mounted.close();
    this.root.remove();
  }
}
