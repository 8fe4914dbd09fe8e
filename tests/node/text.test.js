// The page's code and its text file must agree.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

const root = join(import.meta.dirname, "../..");
const sources = readdirSync(join(root, "src/ui"), { recursive: true }).filter((name) => name.endsWith(".rs"));
const code = sources.map((name) => readFileSync(join(root, "src/ui", name), "utf8")).join("\n");
const keys = readFileSync(join(root, "dist/text/en.txt"), "utf8").match(/^[a-z_.]+(?= = )/gm);

test("every text that the code names exists, once", () => {
  const sections = new Set(keys.map((key) => key.split(".")[0]));
  const named = code.match(/(?<=")[a-z]+\.[a-z_.]+(?=")/g).filter((key) => sections.has(key.split(".")[0]));
  assert.deepEqual(named.filter((key) => !keys.includes(key)), []);
  assert.equal(new Set(keys).size, keys.length);
});

test("every text is used", () => {
  // Some keys are put together from a figure's, a table's, a ranking's or an option's name.
  const lowered = code.toLowerCase();
  const isUsed = (key) => code.includes(`"${key}"`) || lowered.includes(`"${key.split(".").at(-1).replace(/_unused$/, "")}"`);
  assert.deepEqual(keys.filter((key) => !isUsed(key)), []);
});

test("every text that the course names exists, and every one is named", () => {
  const scripts = readdirSync(join(root, "static/js"), { recursive: true }).filter((name) => name.endsWith(".js"));
  const source = scripts.map((name) => readFileSync(join(root, "static/js", name), "utf8")).join("\n");
  const courseKeys = readFileSync(join(root, "dist/text/en.course.txt"), "utf8").match(/^[a-z_.]+(?= = )/gm);
  const sectionOf = (key) => key.split(".")[0];
  const named = source.match(/(?<=")[a-z]+\.[a-z_.]+(?=")/g).filter((key) => !key.endsWith(".css") && courseKeys.map(sectionOf).includes(sectionOf(key)));
  assert.deepEqual(named.filter((key) => !courseKeys.includes(key)), []);
  assert.deepEqual(courseKeys.filter((key) => !named.includes(key) && !source.includes(`\`${sectionOf(key)}.\${`)), []);
});
