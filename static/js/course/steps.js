// A lesson's steps, as far as the learner has got.
import { fold } from "./demo.js";
import { keyOf, linesOf, only, optionsOf, plainText } from "./lesson.js";
import { action, box, label, mark, prose } from "./prose.js";
import { drawObjection, drawOptions } from "./question.js";
import { drawRepair } from "./repair.js";

/** @typedef {import("./prose.js").Voice} Voice */
/** @typedef {import("./attempt.js").Attempt} Attempt */
/** @typedef {import("./lesson.js").Block} Block */
/** @typedef {{ toConsole: () => void, toBench: () => void }} Ways */

/**
 * @param {Attempt} attempt
 * @param {Block} block
 * @returns {import("./question.js").Question}
 */
function questionOf(attempt, block) {
  const { play } = attempt;
  const isClosed = block.word === "ask" ? play.isDone(block) : play.isRevealed(block);
  return {
    lesson: play.lesson,
    block,
    options: optionsOf(play.lesson, block, play.seed),
    chosen: play.answers.get(keyOf(block)),
    marked: isClosed ? "all" : block.word === "ask" ? "chosen" : "none",
    choose: (option) => attempt.answer(block, option),
  };
}

/** @type {(voice: Voice, attempt: Attempt, step: Block) => HTMLElement} */
function drawQuestion(voice, attempt, step) {
  const [question, key, words] = [questionOf(attempt, step), keyOf(step), attempt.play.lesson.prose];
  const parts = [box("h3", "", voice.text(`step.${step.word}`)), prose(voice, words[key]), drawOptions(voice, question)];
  if (step.word === "predict") {
    parts.push(question.marked === "none" && question.chosen !== undefined && box("p", "muted", voice.text("step.noted")));
  } else if (question.marked === "all") {
    parts.push(prose(voice, words[`${key}/after`]));
  } else {
    parts.push(question.chosen !== undefined && (drawObjection(voice, question) || box("p", "rebuttal", voice.text("question.again"))));
    if (words[`${key}/hint`]) parts.push(box("div", "controls", fold(attempt, key, voice.text("step.hint"))), attempt.opened.has(key) && prose(voice, words[`${key}/hint`], "clue"));
  }
  return box("section", "step tile", ...parts);
}

/**
 * It comes after the experiment, where the learner is reading by then.
 * @type {(voice: Voice, attempt: Attempt, prediction: Block) => HTMLElement}
 */
function drawOutcome(voice, attempt, prediction) {
  const question = questionOf(attempt, prediction);
  const [key, words] = [keyOf(prediction), question.lesson.prose];
  const right = question.options.find(({ isRight }) => isRight)?.name;
  const verdict = question.chosen === undefined ? "unasked" : question.chosen === right ? "right" : "wrong";
  const head = box("p", "", box("strong", "", voice.text(`outcome.${verdict}`)), " ", ...label(voice, words[`${key}/option ${right}`]));
  return box("section", `outcome ${verdict}`, head, drawObjection(voice, question), prose(voice, words[`${key}/after`]));
}

/**
 * The instruction's code blocks, if they are lines of the solution. Nobody should have to retype those.
 * @param {Block} task
 * @param {import("./lesson.js").ProseNode[]} instruction
 */
function givenLines(task, instruction = []) {
  const code = plainText(instruction.filter((node) => node[0] === "pre")).trim();
  return code.split("\n").every((line) => linesOf(task).includes(line)) && code;
}

/** @type {(voice: Voice, attempt: Attempt, task: Block, ways: Ways) => HTMLElement} */
function drawTask(voice, attempt, task, { toConsole, toBench }) {
  const [{ play }, { text }, key] = [attempt, voice, keyOf(task)];
  const words = play.lesson.prose;
  const parts = [prose(voice, words[key])];
  if (play.isDone(task)) return box("section", "step task done", mark(true, text("step.done")), box("div", "", ...parts, prose(voice, words[`${key}/after`], "aside")));
  if (task === play.current) {
    const showMe = action(`${key}/show`, "", () => attempt.showMe(task), text("step.show"));
    if (attempt.solving || play.isHeld(task) || play.percent !== undefined) showMe.ariaDisabled = "true";
    const given = givenLines(task, words[key]) || "";
    const runGiven = () => {
      play.stage.steer("run", given, 0);
      toBench();
    };
    const run = given !== "" && action(`${key}/run`, "", runGiven, text("step.run"));
    parts.push(box("div", "controls", run, fold(attempt, key, text("step.hint")), showMe, action(`${key}/console`, "quiet to-console", toConsole, text("step.console"))));
    parts.push(attempt.opened.has(key) && prose(voice, words[`${key}/hint`], "clue"));
    if (play.isHeld(task)) parts.push(box("p", "watching", text("step.watch"), action(`${key}/skip`, "quiet", () => play.stage.steer("skip", "", 0), text("step.skip"))));
    if (attempt.stuck === key) parts.push(box("div", "clue", box("p", "", text("step.stuck")), action(`${key}/again`, "", () => attempt.showMe(task, true), text("step.catch_up"))));
  }
  return box("section", "step task", box("span", "sign open"), box("div", "", ...parts));
}

/**
 * The current step, and the tasks that follow it directly. Those would give away a sealed lesson's cause, or the answer
 * to a prediction that has not been made yet.
 * @param {import("./play.js").Play} play
 */
function shownSteps(play) {
  const { steps, current, isSealed } = play;
  const next = current ? steps.indexOf(current) + 1 : steps.length;
  const tellsTooMuch = (/** @type {Block} */ task) => isSealed || (current?.word === "predict" && !play.isDone(task));
  const hidden = steps.findIndex((step, place) => place >= next && (step.word !== "task" || tellsTooMuch(step)));
  return hidden < 0 ? steps : steps.slice(0, hidden);
}

/**
 * @param {Voice} voice
 * @param {Attempt} attempt
 * @param {Ways} ways
 */
export function drawSteps(voice, attempt, ways) {
  const { play } = attempt;
  const [steps, current] = [shownSteps(play), play.current];
  return steps.flatMap((step, place) => {
    if (step.word === "app") return drawRepair(voice, attempt, step);
    if (step.word === "text") return [prose(voice, play.lesson.prose[keyOf(step)])];
    const drawn = step.word === "task" ? drawTask(voice, attempt, step, ways) : drawQuestion(voice, attempt, step);
    if (step === current) Object.assign(drawn, { ariaCurrent: "step", tabIndex: -1 });
    const heading = step.word === "task" && steps[place - 1]?.word !== "task" && box("h3", "lead-in", voice.text(play.isSealed ? "step.investigate" : "step.try"));
    const settled = only(steps, "predict").filter((prediction) => (play.experimentOf(prediction).at(-1) ?? prediction) === step && play.isRevealed(prediction));
    return [heading, drawn, ...settled.map((prediction) => drawOutcome(voice, attempt, prediction))];
  });
}
