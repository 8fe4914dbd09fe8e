// The Korean keeps to one glossary, and its phrase book keeps up with the lab's English messages.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

const root = join(import.meta.dirname, "../..");
const read = (path) => readFileSync(join(root, path), "utf8");
const filesIn = (folder, pattern) => readdirSync(join(root, folder), { recursive: true }).filter((name) => pattern.test(name)).map((name) => join(folder, name));

test("no Korean text has a spelling that the glossary rejects", () => {
  const rows = read("docs/lessons.md").split("### The Korean glossary")[1].split("\n#")[0].split("\n").filter((line) => line.startsWith("|")).slice(2);
  const rejected = rows.flatMap((row) => row.split("|")[3].split(",")).map((word) => word.trim()).filter(Boolean);
  assert.ok(rejected.includes("스냅숏"));
  const paths = [...filesIn("static/lessons/ko", /\.md$/), ...filesIn("static/text/ko", /\.txt$/), "static/essay/ko.md"];
  const found = paths.flatMap((path) => read(path).split("\n").flatMap((line, index) => rejected.filter((word) => line.includes(word)).map((word) => `${path}:${index + 1}: ${word}`)));
  assert.deepEqual(found, []);
});

test("the code still says every English message that the phrase book translates", () => {
  const code = filesIn("src", /\.rs$/).map(read).join("\n").replace(/\\\n\s*/g, "");
  const patterns = [...read("static/text/ko/figures/said.txt").matchAll(/^said\.\w+: (.*?) = /gm)].map(([, english]) => english);
  assert.ok(patterns.length > 100);
  // The code builds some messages sentence by sentence.
  const pieces = patterns.flatMap((english) => english.split(/\{\w+\}|[.:]/)).map((piece) => piece.trim());
  assert.deepEqual(pieces.filter((piece) => !code.includes(piece)), []);
});
