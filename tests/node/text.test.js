// The code and the English text must agree, key for key. languages.test.js holds the other languages to English.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

const root = join(import.meta.dirname, "../..");
const read = (path) => readFileSync(join(root, path), "utf8");
const readAll = (folder, pattern) => readdirSync(join(root, folder), { recursive: true }).filter((name) => pattern.test(name)).map((name) => read(join(folder, name)));
const captures = (text, pattern) => [...text.matchAll(pattern)].map((match) => match[1]);

const keys = [...readAll("static/text/en", /\.txt$/), read("src/lab/why.txt")].flatMap((file) => captures(file, /^([^#=\n]+?) *=/gm));
const sections = new Set(keys.map((key) => key.split(".")[0]));

/** A comment or a unit test that names a text does not use it. */
const withoutAsides = (source) => source.replace(/^#\[cfg\(test\)\]\nmod \w+ \{[^]*/m, "").replace(/^\s*\/\/.*/gm, "");
const code = [...readAll("src", /(?<!\btests)\.rs$/), ...readAll("static", /\.(js|html)$/), read("index.html")].map(withoutAsides).join("\n");

/** What `pattern` captures in the code. It must find something. */
function find(pattern, within = code) {
  const found = captures(within, pattern);
  assert.notEqual(found.length, 0, `the code no longer has ${pattern}`);
  return found;
}
/** The strings in the part of the code that `pattern` captures. */
const strings = (pattern) => find(pattern).flatMap((part) => captures(part, /"([^"]*)"/g));
/** The last string in each row of a Rust table. */
const lastColumn = (pattern) => find(/"([^"]*)"\),/g, find(pattern)[0]);

const figures = () => find(/About \{\s*name: "(\w+)"/g);
const tables = () => find(/\.table\(\s*"(\w+)"/g);
const trafficOptions = () => find(/^ +\((".*)\),$/gm, find(/const OPTIONS: \[\(&str, &str, &\[&str\]\)([^]*?)\n\];/g)[0]).map((row) => captures(row, /"([^"]*)"/g));
const readProblems = () => strings(/\{(.*)\} ReadProblem/g);
const courseSections = () => find(/"(\w+)"/g, find(/const SECTIONS: .* = (.*)/g, read("lessonc/src/compile/plan.rs"))[0]);

/**
 * Each template from which the code builds keys, as it is written there, and what can fill its gap.
 * The fillings are read from the code's own tables, so a row that is dropped there leaves its text unused here.
 */
const FILLINGS = {
  "{}.tab": figures,
  // Only the figures in the menu are described.
  "{}.about": () => figures().slice(Number(find(/const CORE_FIGURES: usize = (\d+)/g)[0])),
  "term.{name}": () => find(/terms: "(.*?)"/g).flatMap((terms) => terms.split(" ")),
  "series.{}": () => lastColumn(/const ALL: \[\(Series, &str\)([^]*?)\n\];/g),
  "thread.{name}": () => lastColumn(/const KINDS: \[\(Series,([^]*?)\n\];/g),
  "table.{id}": tables,
  "table.{id}_unused": tables,
  "variant.{label}": () => find(/sides: (\[\[.*)/g).flatMap((sides) => captures(sides, /\["([^"]*)"/g)),
  "traffic.{}": () => trafficOptions().map(([name]) => name.toLowerCase()),
  "{key}.{choice}": () => trafficOptions().flatMap(([name, , ...choices]) => choices.map((choice) => `traffic.${name.toLowerCase()}.${choice}`)),
  "address.${kind}": () => [...strings(/@returns \{(.*)\}\s*\*\/\s*export function reach/g).filter((kind) => kind !== "public"), ...strings(/reach\(address\) : (.*)/g)],
  "storage.${problem}": () => [...readProblems(), ...strings(/\{(.*)\} WriteProblem/g)],
  "progress.${problem}": () => strings(/\(problem: (".*")\) => void\} report/g),
  "saved.${problem}": readProblems,
  "saved.${origin}": () => strings(/@property \{(".*")\} origin/g),
  "section.{name}": courseSections,
  "section.{name}.about": courseSections,
};

const isInSection = (text) => sections.has(text.match(/^(\w+)\./)?.[1]);
const templates = [...new Set([...captures(code, /format!\(\s*"([\w.]*\{[\w.{}]*)"/g), ...captures(code, /`([\w.]*\$\{[^`]*)`/g)])].filter((template) => isInSection(template) || template in FILLINGS);
const built = templates.flatMap((template) => FILLINGS[template]?.().map((filling) => template.replace(/\$?\{.*\}/, filling)) ?? []);
const whole = captures(code, /"(\w+\.[\w.-]+)(?=")/g).filter((text) => isInSection(text) && !/\.(css|js|json|html|txt|rs)$/.test(text));
// scripts/assemble lists the languages by this one.
const named = new Set([...whole, ...built, "language.name"]);

test("this test knows every way in which the code builds a key", () => {
  assert.deepEqual(templates.filter((template) => !(template in FILLINGS)), []);
});

test("every text that the code names exists, once", () => {
  // A label such as LRU is the same in every language, and needs no text.
  assert.deepEqual([...named].filter((key) => !keys.includes(key) && !key.startsWith("variant.")), []);
  assert.deepEqual(keys.filter((key, at) => keys.indexOf(key) !== at), []);
});

test("every text is used", () => {
  assert.deepEqual(keys.filter((key) => !named.has(key)), []);
});
