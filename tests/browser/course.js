// What the tests of the course's pages have in common.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { dist, eventually } from "./harness.js";

export const compiled = (id, lang = "en") => JSON.parse(readFileSync(join(dist, `lessons/${lang}/${id}.json`), "utf8"));

const plainText = (nodes) => nodes.map((node) => (typeof node === "string" ? node : plainText(node.children))).join("");
export const only = (items, kind) => items.filter(({ word }) => word === kind);
export const nameOf = ({ text }) => text.split(" ")[0];
export const keyOf = (block) => `${block.word} ${nameOf(block)}`;
export const linesOf = (block) => only(block.items, "do").map(({ text }) => text);
export const caseOf = ({ blocks }, seed = 1) => only(blocks, "case")[seed % only(blocks, "case").length];

/** A learner in a lesson. Controls are found by their names, which are the same in every language. */
export function pupil(scope) {
  const control = (name) => scope.locator(`.course button[name="${name}"]`);
  /** A tick waits for the figure's story, so this skips to the end of that, and leaves the focus where it is. */
  const ticks = (count) =>
    eventually(async () => {
      await scope.locator(".watching button").evaluateAll((buttons) => buttons.forEach((button) => button.click()));
      assert.equal(await scope.locator(".task.done").count(), count);
    });
  return {
    control,
    ticks,
    reads: (selector, prose) => eventually(async () => assert.ok((await scope.locator(selector).last().textContent()).includes(plainText(prose.slice(0, 1))))),
    /** Answers every question correctly, and asks to be shown every task. */
    async followAlong({ blocks }, hidden) {
      let done = 0;
      for (const { word, text, items } of blocks) {
        if (word === "predict" || word === "ask") await control(`${word} ${text}/${items.find((item) => item.word === "right")?.text.split(" ")[0] ?? hidden}`).click();
        if (word !== "task") continue;
        await control(`task ${text}/show`).click();
        await ticks(++done);
      }
    },
  };
}
