// Prints the files that some parts add to an embed, with those that the first one's example needs. Run it in a built site:
//   node scripts/split/files.js LANGUAGE PART…
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const [lang, ...parts] = process.argv.slice(2);
const { code, topics } = JSON.parse(readFileSync("figure/parts.json", "utf8"));
const wasm = await import(pathToFileURL("figure/keyspace-lab.js").href);
wasm.initSync({ module: readFileSync("figure/keyspace-lab_bg.wasm") });
/** @param {string} part */
const filesOf = (part) => [...code[part], ...(topics[part] ?? []).map((/** @type {string} */ topic) => `${lang}.${topic}.txt`)];
console.log([...new Set([...parts, ...wasm.partsFor(wasm.exampleOf(parts[0]))].flatMap(filesOf))].join(" "));
