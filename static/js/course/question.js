// A question's options, as lessons and the self-check both draw them.
import { keyOf } from "./lesson.js";
import { action, box, label, mark, prose } from "./prose.js";

/**
 * @typedef {object} Question
 * @property {import("./lesson.js").Lesson} lesson
 * @property {import("./lesson.js").Block} block
 * @property {{ name: string, isRight: boolean }[]} options
 * @property {string | undefined} chosen
 * @property {"none" | "chosen" | "all"} marked Which options show whether they are right. With all, the question is closed.
 * @property {(option: string) => void} choose
 */

/**
 * @param {import("./prose.js").Voice} voice
 * @param {Question} question
 */
export function drawOptions(voice, { lesson, block, options, chosen, marked, choose }) {
  const key = keyOf(block);
  const buttons = options.map(({ name, isRight }) => {
    const isMarked = name === chosen ? marked !== "none" : marked === "all" && isRight;
    const sign = isMarked ? [mark(isRight, voice.text(isRight ? "question.right" : "question.wrong"))] : [];
    const className = isMarked ? `answer ${isRight ? "good" : "bad"}` : "answer";
    const words = box("span", "", ...label(voice, lesson.prose[`${key}/option ${name}`]));
    const button = action(`${key}/${name}`, className, () => marked === "all" || choose(name), ...sign, words);
    button.ariaPressed = String(name === chosen);
    if (marked === "all") button.ariaDisabled = "true";
    return button;
  });
  return Object.assign(box("div", "choices", ...buttons), { role: "group", ariaLabel: voice.text("question.options") });
}

/**
 * What the lesson says against the chosen option, if it is wrong.
 * @param {import("./prose.js").Voice} voice
 * @param {Question} question
 */
export function drawObjection(voice, { lesson, block, options, chosen }) {
  const isWrong = options.some(({ name, isRight }) => name === chosen && !isRight);
  return isWrong && prose(voice, lesson.prose[`${keyOf(block)}/option ${chosen}`]?.slice(1), "rebuttal");
}
