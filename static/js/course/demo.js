// A block's own lines, run on an empty server when the reader asks: a myth's test, or an answer's "See it happen".
import { excerpt } from "./excerpt.js";
import { keyOf, linesOf, plainText, seedOf, setting } from "./lesson.js";
import { demonstrate } from "./play.js";
import { action, box, link, prose } from "./prose.js";

/** @typedef {import("./prose.js").Voice} Voice */
/** @typedef {import("./lesson.js").Lesson} Lesson */
/** @typedef {import("./lesson.js").Block} Block */
/** @typedef {{ opened: Set<string>, toggle(key: string): void }} Folds */

/** A page is drawn many times, and the same lines always get the same replies. @type {WeakMap<Block, [string, string][]>} */
const transcripts = new WeakMap();

/**
 * @param {Voice} voice
 * @param {Lesson} lesson
 * @param {Block} block
 */
function transcriptOf({ wasm }, lesson, block) {
  if (!transcripts.has(block)) {
    const lab = new wasm.Lab({ seed: seedOf(lesson) });
    transcripts.set(block, demonstrate(lab, linesOf(block)).said());
    lab.free();
  }
  return transcripts.get(block) ?? [];
}

/**
 * @param {Voice} voice
 * @param {Lesson} lesson
 * @param {Block} block
 */
export function drawTranscript(voice, lesson, block) {
  const topics = [...block.items.filter(({ word }) => word !== "do").map(({ text }) => text), plainText(lesson.prose[`${keyOf(block)}/after`])].join(" ");
  const exchanges = transcriptOf(voice, lesson, block).map(([line, reply]) => {
    const shown = excerpt(reply, topics);
    return box("div", shown.includes("\n") ? "" : "brief", box("div", "sent", line), box("samp", reply.startsWith("(error)") ? "refused" : "", shown));
  });
  return Object.assign(box("div", "transcript", ...exchanges), { role: "group", ariaLabel: voice.text("demo.transcript") });
}

/**
 * @param {Voice} voice
 * @param {Lesson} lesson
 * @param {Block} block
 */
export function drawLinks(voice, lesson, block) {
  const [figure, id] = ["figures", "lesson"].map((word) => setting(block.items, word));
  const script = encodeURIComponent(`# keyspace-lab v=1 seed=${seedOf(lesson)} start=1800000000000\n${linesOf(block).join("\n")}`);
  const playground = `#/playground?v=1${figure ? `&figure=${encodeURIComponent(figure)}` : ""}&script=${script}`;
  return box("div", "onward", link(voice, playground, "", voice.text("demo.playground")), id && link(voice, `#/learn/${id}`, "", voice.text("demo.lesson")));
}

/**
 * A button that opens and closes the part with that key.
 * @param {Folds} folds
 * @param {string} key
 * @param {string} words
 */
export const fold = (folds, key, words, className = "") => Object.assign(action(key, className, () => folds.toggle(key), words), { ariaExpanded: String(folds.opened.has(key)) });

/**
 * @param {Voice} voice
 * @param {Lesson} lesson
 * @param {Block} myth
 * @param {Folds} folds
 */
export function drawMyth(voice, lesson, myth, folds) {
  const key = keyOf(myth);
  const outcome = folds.opened.has(key) ? [drawTranscript(voice, lesson, myth), prose(voice, lesson.prose[`${key}/after`]), drawLinks(voice, lesson, myth)] : [];
  const claim = prose(voice, lesson.prose[key], "claim");
  return box("section", "tile myth", box("p", "kicker", voice.text("myth.heard")), claim, box("div", "controls", fold(folds, key, voice.text("myth.run"))), ...outcome);
}
