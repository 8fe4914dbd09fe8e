// One attempt at a lesson: its run, and which steps are done. It has no DOM, so the test plays lessons through it too.
import { field, judge } from "./check.js";
import { caseOf, keyOf, linesOf, only, optionsOf, plainText, seedOf, setting } from "./lesson.js";

/** @typedef {import("./lesson.js").Block} Block */
/** @typedef {import("./check.js").Witness} Witness */
/**
 * The moment at which a task was ticked. The tick shows while the run passes through it.
 * @typedef {object} Tick
 * @property {string} script Less a last ADVANCE, which grows as time passes.
 * @property {number} nowMs
 * @property {number} since The console entry from which the next task may count replies.
 * @property {string} [story] The story that the figure was playing. The tick waits until that is over or cut short.
 */

/** @type {(script: string, nowMs: number, since: number) => Tick} */
const tickAt = (script, nowMs, since) => ({ script: script.replace(/(^|\n)LAB ADVANCE \S+$/, ""), nowMs, since });

/**
 * Runs lines on `lab`, and gives the evidence that they leave.
 * @param {import("../../keyspace-lab.js").Lab} lab
 * @param {string[]} lines
 * @returns {Witness}
 */
export function demonstrate(lab, lines) {
  /** @type {[string, string][]} */
  const said = lines.map((line) => [line, lab.exec(line)]);
  return { fork: (side) => (side === 0 ? lab.fork() : undefined), said: () => said, view: () => "" };
}

export class Play {
  /** The option chosen for each question, by its key. @type {Map<string, string>} */
  answers = new Map();
  /** The application's lines as last replayed. @type {string[]} */
  app;
  /** How that replay did against each goal. Undefined while it runs. @type {import("./check.js").Verdict[] | undefined} */
  marks;
  /** The application's lines that were mistakes, counted from 1. @type {{ number: number, why: string }[]} */
  problems = [];
  /** @type {Map<string, Tick>} */
  #ticks = new Map();
  /** @type {Set<string>} */
  #ticked = new Set();
  /** Ticks that wait for the figure, since what follows them would give its ending away. @type {Set<string>} */
  #held = new Set();
  /** Ticks earned before a replay, which starts another run. @type {Set<string>} */
  #kept = new Set();
  #isOpening = false;
  #hasPassed = false;
  /** Where the opening ended. @type {Tick} */
  #start = { script: "", nowMs: 0, since: 0 };
  /** The script, outside the wasm, where it survives a trap. @type {string[]} */
  lines = [];
  #entriesJudged = 0;
  #scriptJudged = "";
  /** @type {(() => void)[]} */
  #waiting = [];

  /**
   * @param {typeof import("../../keyspace-lab.js").Stage} Stage
   * @param {import("./lesson.js").Lesson} lesson
   * @param {() => void} onSettled Called when the run has changed and is at rest, which is the time to `judge`.
   */
  constructor(Stage, lesson, seed = seedOf(lesson), onSettled = () => {}) {
    this.lesson = lesson;
    this.seed = seed;
    this.app = this.#script("app");
    /** @type {import("../../keyspace-lab.js").Recorder} */
    const recorder = {
      update: (kept, added) => {
        this.lines.length = kept;
        for (const line of added) this.lines.push(line);
      },
      settled: () => {
        // Reset runs an opening again that Stop had cut short.
        if (this.#isOpening && !this.isCutShort) this.#finishOpening();
        if (this.#number("working") === 0) for (const wake of this.#waiting.splice(0)) wake();
        onSettled();
      },
    };
    this.stage = new Stage(recorder);
  }

  /** @param {string} kind */
  #script = (kind) => linesOf(only(this.lesson.blocks, kind)[0]);

  /** @param {string} name */
  #number = (name) => Number(field([this.stage.view()], name));

  get steps() {
    return only(this.lesson.blocks, "predict", "task", "ask", "app", "text");
  }

  /** Stop was pressed before the opening was over, so nothing can be judged. */
  get isCutShort() {
    return this.#number("stopped") === 1;
  }

  /** How far the opening or a replay has got, in percent, while one runs. */
  get percent() {
    return this.#isOpening && this.#number("busy") ? this.#number("percent") : undefined;
  }

  get isSealed() {
    return only(this.lesson.blocks, "sealed", "case", "app").length > 0;
  }

  /** What runs before the application's lines. */
  get setup() {
    return [...this.#script("setup"), ...linesOf(caseOf(this.lesson, this.seed))];
  }

  get afterwards() {
    return this.#script("then");
  }

  get #variants() {
    const { blocks, prose } = this.lesson;
    return only(blocks, "variant").map((block) => ({ label: plainText(prose[keyOf(block)]), lines: linesOf(block).join("\n") }));
  }

  /** @param {import("./lesson.js").Lesson} lesson The same one, perhaps in another language. */
  translate(lesson) {
    this.lesson = lesson;
    this.#variants.forEach(({ label }, side) => this.stage.steer("label", label, side));
  }

  /** Runs everything from the start, with these as the application's lines. */
  open(app = this.app) {
    // The first line keeps the application's lines from being taken for another kind of text.
    const script = [`# keyspace-lab v=1 seed=${this.seed} start=1800000000000`, ...this.setup, ...app, ...this.afterwards].join("\n");
    const [figure, key, series] = ["figures", "key", "series"].map((word) => setting(this.lesson.blocks, word));
    this.#kept = new Set(this.#ticked);
    [this.app, this.marks, this.problems, this.#isOpening, this.#entriesJudged] = [app, undefined, [], true, 0];
    this.stage.open({ script, figure, key, series, variants: this.#variants, sealed: this.isSealed });
  }

  #finishOpening() {
    const view = this.stage.view();
    const lab = this.stage.fork(0);
    [this.#isOpening, this.#scriptJudged] = [false, lab?.script() ?? ""];
    this.#start = tickAt(this.#scriptJudged, lab?.nowMs() ?? 0, 0);
    lab?.free();
    const problems = [...view.matchAll(/^problem:(\d+) (.*)/gm)].map(([, number, why]) => ({ number: Number(number) - 1 - this.setup.length, why }));
    this.problems = problems.filter(({ number }) => number >= 1 && number <= this.app.length);
    const goals = only(this.lesson.blocks, "goal");
    if (goals.length === 0) return;
    this.marks = goals.map(({ items }) => judge(items, this.witness()));
    this.#hasPassed ||= this.marks.every(({ holds }) => holds);
  }

  /** Resolves once the run, and any comparison or race on show, has no work left. @returns {Promise<void>} */
  rest() {
    return new Promise((resolve) => (this.#number("working") === 0 ? resolve() : this.#waiting.push(resolve)));
  }

  /** @returns {Witness} */
  witness(since = 0) {
    /** @type {[string, string][] | undefined} */
    let said;
    return {
      fork: (side) => this.stage.fork(side),
      said: () => (said ??= this.stage.said(since).flatMap((line, at, all) => (at % 2 ? [] : [[line, all[at + 1].trimEnd()]]))),
      view: () => {
        const lab = this.stage.fork(0);
        const seconds = ((lab?.nowMs() ?? 0) - this.#start.nowMs) / 1000;
        lab?.free();
        return `${this.stage.view()}seconds:${seconds}`;
      },
    };
  }

  /** Brings the ticks up to date. Only the first open task is checked, so this costs little however long the lesson. */
  judge() {
    const lab = this.#isOpening || this.isCutShort || this.#number("busy") ? undefined : this.stage.fork(0);
    if (!lab) return;
    const [script, nowMs, entries] = [lab.script(), lab.nowMs(), this.#number("entries")];
    lab.free();
    // Going back is not an action whose replies could count.
    const actionStart = Math.min(this.#entriesJudged, entries);
    const isCleared = entries < this.#entriesJudged && script.startsWith(this.#scriptJudged);
    if (isCleared) for (const tick of this.#ticks.values()) tick.since = 0;
    [this.#entriesJudged, this.#scriptJudged, this.#ticked] = [entries, script, new Set(this.#kept)];
    this.#held.clear();
    const story = field([this.stage.view()], "story");
    /** @param {Tick} tick */
    const hasPassed = (tick) => script.startsWith(tick.script) && nowMs >= tick.nowMs;
    let since = 0;
    for (const step of this.steps) {
      const key = keyOf(step);
      if (step.word === "task" && !this.#kept.has(key)) {
        let tick = this.#ticks.get(key);
        if (!tick || !hasPassed(tick)) {
          // Scrubbing back into the set-up shows states that the learner did not bring about.
          if (!hasPassed(this.#start) || !judge(step.items, this.witness(since)).holds) return;
          // A reader who steps through the beats by hand may never reach the last.
          tick = { ...tickAt(script, nowMs, actionStart), story: this.#number("playing") ? story : undefined };
          this.#ticks.set(key, tick);
        }
        if (tick.story !== story) tick.story = undefined;
        (tick.story || this.#held.size > 0 ? this.#held : this.#ticked).add(key);
        since = tick.since;
      } else if (step.word !== "predict" && !this.isDone(step)) return;
    }
  }

  /** @param {Block} step */
  isDone(step) {
    const answer = this.answers.get(keyOf(step));
    if (step.word === "task") return this.#ticked.has(keyOf(step));
    if (step.word === "ask") return optionsOf(this.lesson, step, this.seed).some(({ name, isRight }) => isRight && name === answer);
    if (step.word === "app") return this.#hasPassed;
    return step.word === "text" || answer !== undefined;
  }

  /**
   * Whether a task has been done, and the figure is still showing what it did.
   * @param {Block} task
   */
  isHeld(task) {
    return this.#held.has(keyOf(task));
  }

  /** The step to do now, or undefined at the end. A prediction is passed over once the experiment has answered it. */
  get current() {
    return this.steps.find((step) => !this.isDone(step) && !(step.word === "predict" && this.isRevealed(step)));
  }

  /**
   * The steps between a prediction and the next, which are its experiment.
   * @param {Block} prediction
   */
  experimentOf(prediction) {
    const later = this.steps.slice(this.steps.indexOf(prediction) + 1);
    const first = later.findIndex(({ word }) => word !== "predict");
    const end = later.findIndex(({ word }, at) => at > first && word !== "task");
    return first < 0 ? [] : later.slice(first, end < 0 ? undefined : end);
  }

  /** @param {Block} prediction */
  isRevealed(prediction) {
    const experiment = this.experimentOf(prediction);
    return experiment.length > 0 ? experiment.every((step) => this.isDone(step)) : this.answers.has(keyOf(prediction));
  }

  /**
   * Does a task's solution as the learner would. A line with @ works one of the figure's controls.
   * @param {Block} task
   */
  async solve(task) {
    for (const piece of linesOf(task).join("\n").match(/^@.*|^[^@].*(\n[^@].*)*/gm) ?? []) {
      const [, control, text = ""] = piece.match(/^@(\w+) *(.*)/) ?? [];
      if (!control) this.stage.steer("run", piece, 0);
      else if (control === "variant") this.stage.steer(control, text.slice(2).split(/ +; +/).join("\n"), Number(text.startsWith("b")));
      else if (control === "round" || control === "victim") this.stage.steer(text === "last" ? "skip" : control, "", Number(text) - 1);
      else if (["figure", "key", "series"].includes(control)) this.stage.steer(control, text, 0);
      else throw new SyntaxError(`@${control} is not @figure, @key, @series, @round, @victim or @variant`);
      await this.rest();
    }
  }

  /**
   * Starts the run again and does every task up to this one, for when the learner has strayed too far for its solution.
   * @param {Block} task
   */
  async catchUp(task) {
    const tasks = only(this.steps, "task");
    const needed = tasks.slice(0, tasks.indexOf(task) + 1).filter((step) => !this.#kept.has(keyOf(step)));
    this.#ticked = new Set(this.#kept);
    this.#ticks.clear();
    this.#held.clear();
    this.open();
    await this.rest();
    for (const step of needed) {
      await this.solve(step);
      this.judge();
    }
  }
}
