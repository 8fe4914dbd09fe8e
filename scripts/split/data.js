// Takes the constants that only one part can reach out of the linked wasm, which wasm-split cannot do. scripts/build-figure runs it:
//   node scripts/split/data.js linked.wasm folder
// The folder gets rest.wasm, a NAME.data.wat for each part, and slots.json: the parts that call through each table slot.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readLinked } from "./linked.js";
import { MORE, reach, surveySource } from "./source.js";

/** @typedef {import("./linked.js").Item} Item */

/** Less than this is not worth a request. */
const SMALLEST_BYTES = 600;
/** The functions that run only once a part has arrived, by their mangled names, in which each word follows its length. */
const WAYS_IN = [
  ...Object.keys(surveySource().topics).map((figure) => ({ part: figure, pattern: new RegExp(`5scene${figure.length}${figure}4tell$`) })),
  { part: MORE, pattern: /2ui7figures\d+[a-z]+4more$/ },
  { part: "story", pattern: /3lab3why4text$/ },
  { part: "lua", pattern: /6Server(12store_script|10run_script)$/ },
];

const [linked, folder] = process.argv.slice(2);
const wasm = readFileSync(linked);
const { items, linkerSections } = readLinked(wasm);

const isWayIn = (/** @type {Item} */ { name }) => WAYS_IN.some(({ pattern }) => pattern.test(name));
const shared = reach(items.filter(({ isExported }) => isExported), ({ names }) => [...names].filter((item) => !isWayIn(item)));
const parts = WAYS_IN.map(({ part, pattern }) => {
  return { part, reached: reach(items.filter(({ name }) => pattern.test(name)), ({ names }) => [...names].filter((item) => !shared.has(item))) };
});
const usersOf = (/** @type {Item} */ item) => (shared.has(item) ? [] : parts.filter(({ reached }) => reached.has(item)).map(({ part }) => part));

const constants = items.filter(({ address }) => address !== undefined);
const overlaps = (/** @type {Item} */ a, /** @type {Item | undefined} */ b) => b && a.start < b.end && b.start < a.end;
const movable = constants.filter((item, index) => !overlaps(item, constants[index - 1]) && !overlaps(item, constants[index + 1]));
for (const { part } of parts) {
  const own = movable.filter((item) => usersOf(item).join() === part);
  if (own.reduce((sum, { start, end }) => sum + end - start, 0) < SMALLEST_BYTES) continue;
  const segments = own.map(({ address, start, end }, index) => {
    const bytes = wasm.toString("hex", start, end).replace(/../g, "\\$&");
    wasm.fill(0, start, end);
    return own[index - 1]?.end === start ? ` "${bytes}"` : `)\n(data (i32.const ${address}) "${bytes}"`;
  });
  writeFileSync(join(folder, `${part}.data.wat`), `(module (import "" "memory" (memory 0)${segments.join("")}))`);
}

const kept = [...linkerSections, { start: wasm.length }].map(({ start }, index) => wasm.subarray(linkerSections[index - 1]?.end ?? 0, start));
writeFileSync(join(folder, "rest.wasm"), Buffer.concat(kept));
const slots = items.filter((item) => item.slot && usersOf(item).length > 0).map((item) => [item.slot, usersOf(item)]);
writeFileSync(join(folder, "slots.json"), JSON.stringify(Object.fromEntries(slots)));
