// An incident's last step: the application's lines to edit, and how their replay did against the pass marks.
import { element } from "../page/dom.js";
import { fold } from "./demo.js";
import { keyOf, linesOf, nameOf, only, shownFix } from "./lesson.js";
import { action, box, label, mark, prose } from "./prose.js";

/** @typedef {import("./prose.js").Voice} Voice */
/** @typedef {import("./attempt.js").Attempt} Attempt */
/** @typedef {import("./lesson.js").Block} Block */

/** A whole INFO reply is no measurement to put in a table. */
const LONGEST_MEASUREMENT = 24;

/** @type {(measured: number | string | undefined) => string} */
function figure(measured = "") {
  if (typeof measured === "number") return measured.toLocaleString("en", { maximumFractionDigits: Math.abs(measured) < 10 ? 2 : 1 });
  return measured.length > LONGEST_MEASUREMENT ? "" : measured.replace("(integer) ", "");
}

/** @type {(voice: Voice, attempt: Attempt) => HTMLElement} */
function drawMarks(voice, { play }) {
  const [{ text }, { lesson, marks, percent }] = [voice, play];
  const rows = only(lesson.blocks, "goal").map((goal, place) => {
    const verdict = marks?.[place];
    const sign = verdict ? mark(verdict.holds, text(verdict.holds ? "repair.met" : "repair.missed")) : box("span", "sign open");
    return box("tr", "", box("td", "", sign, box("span", "", ...label(voice, lesson.prose[keyOf(goal)]))), box("td", verdict?.holds ? "good" : "bad", figure(verdict?.measured)));
  });
  const missed = marks?.filter(({ holds }) => !holds).length;
  const summary = missed === undefined ? text(play.isCutShort ? "repair.stopped" : "repair.running") : missed > 0 ? text("repair.fails", { n: missed, of: rows.length }) : text("repair.passes");
  const problems = play.problems.map(({ number, why }) => box("p", "rebuttal", text("repair.problem", { number, why })));
  const fix = marks && only(lesson.blocks, "fix").find((block) => linesOf(block).join("\n") === play.app.join("\n").trim());
  return box(
    "section",
    `outcome marks ${missed === undefined ? "unasked" : missed > 0 ? "wrong" : "right"}`,
    box("p", "", box("strong", "", summary), percent !== undefined && element("progress", { max: 100, value: percent, ariaLabel: text("repair.running") })),
    ...problems,
    box("table", "", box("tr", "", box("th", "", text("repair.goal")), box("th", "", text("repair.measured"))), ...rows),
    fix && prose(voice, lesson.prose[`${keyOf(fix)}/after`]),
  );
}

/**
 * In several parts, so that a replay's progress does not disturb the editor.
 * @param {Voice} voice
 * @param {Attempt} attempt
 * @param {Block} app
 */
export function drawRepair(voice, attempt, app) {
  const [{ text }, { lesson }] = [voice, attempt.play];
  const editor = element("textarea", { className: "editor", value: attempt.draft, spellcheck: false, autocapitalize: "off", ariaLabel: text("repair.lines") });
  editor.rows = Math.max(5, ...only(lesson.blocks, "app", "fix").map((block) => linesOf(block).length + 2));
  editor.oninput = () => (attempt.draft = editor.value);
  editor.onkeydown = (event) => void (event.key === "Enter" && (event.ctrlKey || event.metaKey) && attempt.replay());
  /** @param {Block} block */
  const tryLines = (block) => () => attempt.replay(linesOf(block).join("\n"));

  const fixes = only(lesson.blocks, "fix");
  // In the plan's order, the one that passes would always come first.
  const proposals = fixes.toSorted((a, b) => (nameOf(a) < nameOf(b) ? -1 : 1)).map((fix) => action(keyOf(fix), "answer", tryLines(fix), box("span", "", ...label(voice, lesson.prose[keyOf(fix)]))));
  const head = box("section", "step", box("h3", "lead-in", text("step.app")), prose(voice, lesson.prose.app));
  if (app === attempt.play.current) Object.assign(head, { ariaCurrent: "step", tabIndex: -1 });
  return [
    head,
    editor,
    box(
      "div",
      "controls",
      action("app/replay", "primary", () => attempt.replay(), text("repair.replay")),
      fold(attempt, "app", text("step.hint")),
      action("app/show", "", tryLines(shownFix(lesson) ?? app), text("step.show")),
      action("app/original", "quiet", tryLines(app), text("repair.original")),
    ),
    attempt.opened.has("app") && prose(voice, lesson.prose["app/hint"], "clue"),
    drawMarks(voice, attempt),
    box("div", "proposals", fold(attempt, "fixes", text("repair.proposals"), "quiet"), attempt.opened.has("fixes") && box("div", "choices", ...proposals)),
  ];
}
