// A compiled lesson, and how to read it. lessonc/ writes these files.

/** @typedef {{ word: string, text: string, line: number }} Item */
/** @typedef {Item & { items: Item[] }} Block */
/** @typedef {string | [tag: string, attributes: Record<string, string>, ...children: any[]]} ProseNode */
/** @typedef {{ id: string, title: string, section: string, minutes: number | null }} Summary */
/** @typedef {Summary & { blocks: Block[], prose: Record<string, ProseNode[] | undefined> }} Lesson */

/** @param {Item} item */
export const nameOf = (item) => item.text.split(" ")[0];

/** What follows the name. @param {Item} item */
export const restOf = (item) => item.text.slice(nameOf(item).length).trim();

/** The block's part of the prose. @param {Block} block */
export const keyOf = (block) => (block.word === "app" ? "app" : `${block.word} ${nameOf(block)}`);

/**
 * @template {Item} T
 * @param {T[]} items
 * @param {string[]} words
 */
export const only = (items, ...words) => items.filter(({ word }) => words.includes(word));

/**
 * @param {Item[]} items
 * @param {string} word
 * @returns {string | undefined}
 */
export const setting = (items, word) => only(items, word)[0]?.text;

/** @param {Block} [block] */
export const linesOf = (block) => only(block?.items ?? [], "do").map(({ text }) => text);

/** @param {Summary} lesson */
export const isPage = (lesson) => lesson.section === "reference";

/** @param {Lesson} lesson */
export const seedOf = (lesson) => Number(setting(lesson.blocks, "seed") ?? 1);

/** An incident's "Show me". @param {Lesson} lesson */
export const shownFix = (lesson) => only(lesson.blocks, "fix").find((fix) => restOf(fix) === "passes");

/** The seeds that the test plays: two for each case. @param {Lesson} lesson */
export const seedsOf = (lesson) => Array.from({ length: Math.max(1, 2 * only(lesson.blocks, "case").length) }, (_, round) => seedOf(lesson) + round);

/**
 * A seed with another cause. It is drawn, because going through the cases in turn would give the answer away.
 * @param {Lesson} lesson
 * @param {number} seed
 */
export function anotherSeed(lesson, seed) {
  const others = seedsOf(lesson).filter((other) => caseOf(lesson, other) !== caseOf(lesson, seed));
  return others[Math.floor(Math.random() * others.length)] ?? seed;
}

/**
 * The hidden cause that goes with a seed, if the lesson has any.
 * @param {Lesson} lesson
 * @param {number} seed
 * @returns {Block | undefined}
 */
export function caseOf(lesson, seed) {
  const cases = only(lesson.blocks, "case");
  return cases[Math.abs(seed) % cases.length];
}

/**
 * @param {Lesson} lesson
 * @param {Block} question
 * @param {number} seed
 */
export function optionsOf(lesson, question, seed) {
  if (only(question.items, "cases").length === 0) return only(question.items, "right", "wrong").map((item) => ({ name: nameOf(item), isRight: item.word === "right" }));
  return only(lesson.blocks, "case").map((block) => ({ name: nameOf(block), isRight: block === caseOf(lesson, seed) }));
}

/**
 * @param {ProseNode[]} [nodes]
 * @returns {string}
 */
export const plainText = (nodes = []) => nodes.map((node) => (typeof node === "string" ? node : plainText(node.slice(2)))).join("");
