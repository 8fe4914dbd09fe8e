// What can be checked in the prose without playing: its numbers, its links, and that the languages match.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { keyOf, nameOf, only } from "../../static/js/course/lesson.js";

/** Digits that are not part of a name, such as `user:1` or p99. */
const NUMBER = /(?<![A-Za-z_\d.]|[A-Za-z][:-])\d+(?:,\d{3})*(?:\.\d+)?/g;
const VERSION = /Redis \d+(\.\d+)*/g;

const numbersIn = (text) => (text.match(NUMBER) ?? []).map((number) => Number(number.replaceAll(",", "")));

/** The numbers that the plan runs, or has the test check. A wrong option's check vouches for nothing. */
function vouchedFor(lesson) {
  const items = lesson.blocks.flatMap((block) => [block, ...block.items]);
  const texts = [...only(items, "do", "check", "or", "fact", "right").map(({ text }) => text), ...only(items, "source").map(nameOf)];
  return new Set(texts.flatMap(numbersIn));
}

function proseMistakes(lesson, path, source) {
  const [known, mistakes] = [vouchedFor(lesson), []];
  // A myth's claim and a wrong option's label are meant to be false.
  const falsehoods = lesson.blocks.flatMap((block) => (block.word === "myth" ? [keyOf(block)] : only(block.items, "wrong").map((item) => `${keyOf(block)}/option ${nameOf(item)}`)));
  let [parent, isFalse, hasBegun] = ["", false, false];
  for (const [index, line] of readFileSync(path, "utf8").split("\n").entries()) {
    const [, level, name] = line.match(/^(###?) (.*\S)/) ?? [];
    if (level === "##") parent = name;
    if (level) [isFalse, hasBegun] = [falsehoods.includes(level === "##" ? name : `${parent}/${name}`), false];
    else if (line.trim() === "") isFalse &&= !hasBegun;
    else hasBegun = true;
    for (const [, id] of line.matchAll(/\]\(#\/learn\/([^)?]+)/g)) {
      if (!existsSync(join(source, `${id}.plan`))) mistakes.push(`${path}:${index + 1}: there is no lesson ${id}`);
    }
    if (level || isFalse) continue;
    const words = line.replace(/\]\([^)]*\)|^ *\d+\. |\{[\w-]+\}/g, " ").replace(VERSION, "");
    for (const number of numbersIn(words).filter((number) => !known.has(number))) {
      mistakes.push(`${path}:${index + 1}: nothing in the plan runs or checks the number ${number}`);
    }
  }
  return mistakes;
}

/**
 * @param {Record<string, object | undefined>} versions The compiled lesson in each language.
 * @returns {string[]}
 */
export function wordingMistakes(id, versions, source) {
  const parts = new Set(Object.values(versions).flatMap((lesson) => Object.keys(lesson?.prose ?? {})));
  return Object.entries(versions).flatMap(([language, lesson]) => {
    const path = join(source, language, `${id}.md`);
    if (!lesson) return [`${path}:1: this file is missing, or does not compile`];
    const missing = [...parts].filter((key) => !(key in lesson.prose)).map((key) => `${path}:1: another language has \`${key}\``);
    return [...missing, ...proseMistakes(lesson, path, source)];
  });
}
