// An author's mistake must be caught, and must name its file and line.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after, test } from "node:test";
import { audit } from "../course/audit.js";
import { review } from "../course/review.js";

const root = join(import.meta.dirname, "../..");
/** Each is a copy of a sound lesson with one edit: the file, the text, its replacement, and what must be said of that line. */
const MISTAKES = {
  "unknown-block": ["plan", "minutes 4", "minuets 4", /`minuets` is not one of/],
  "unreadable-check": ["plan", "check TTL cart:17 => -1", "check TTL cart:17 => minus one", /is not a number/],
  "mistyped-setup": ["plan", "SET theme dark", "SETT theme dark", /unknown command/],
  "false-prediction": ["plan", "right minus-two TTL session:1 => -2", "right minus-two TTL session:1 => -3", /does not hold: measured -2/],
  "ticked-at-the-start": ["plan", "task persist\n  check TTL cart:17", "task persist\n  check TTL theme", /ticked before its solution/],
  "useless-solution": ["plan", "task persist\n  check TTL cart:17 => -1", "task persist\n  check TTL cart:17 => -2", /does not tick/],
  "source-in-the-docs": ["plan", "minutes 4", "source 4 docs/lessons.md minutes\nminutes 4", /Rust in src\/ or JSON in tests\/measured\//],
  "source-by-a-detour": ["plan", "minutes 4", "source 1 src/../lessonc/src/main.rs 1\nminutes 4", /Rust in src\/ or JSON in tests\/measured\//],
  "source-in-a-comment": ["plan", "minutes 4", "source 20 src/engine/expire/active.rs looks at about\nminutes 4", /outside a comment/],
  "unchecked-number": ["en", "lasts 30 seconds", "lasts 31 seconds", /the number 31/],
  "unknown-fact": ["ko", "{left}", "{right}", /no `fact \{right\}/],
  "dead-link": ["en", "(:alive)", "(#/learn/nowhere)", /no lesson nowhere/],
};

const site = mkdtempSync(join(tmpdir(), "lessons-"));
after(() => rmSync(site, { recursive: true }));
const source = join(site, "source");
const pathOf = (part, id) => (part === "plan" ? `${id}.plan` : `${part}/${id}.md`);
const original = (part) => readFileSync(join(root, "static/lessons", pathOf(part, "deadline")), "utf8");
for (const [id, [edited, from, to]] of Object.entries(MISTAKES)) {
  for (const part of ["plan", "en", "ko"]) {
    const path = join(source, pathOf(part, id));
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, (part === edited ? original(part).replace(from, to) : original(part)).replace(/\]\(#\/learn\/(?!nowhere)/g, "](https://example.org/"));
  }
}
const compiler = spawnSync(join(root, "scripts/compile-lessons"), [site, source], { encoding: "utf8" });

test("a mistake fails the build", () => assert.equal(compiler.status, 1));

for (const [id, [part, from, , message]] of Object.entries(MISTAKES)) {
  test(id, async () => {
    const place = `${join(source, pathOf(part, id))}:${original(part).split(from)[0].split("\n").length}: `;
    const said = [...compiler.stderr.split("\n"), ...(await review(id, { source, compiled: join(site, "lessons") }))];
    assert.ok(said.some((line) => line.startsWith(place) && message.test(line)), `expected ${place}${message} in:\n${said.filter((line) => line.includes(id)).join("\n")}`);
  });
}

test("a fix that is listed as failing, but passes, is caught", async () => {
  const lesson = JSON.parse(readFileSync(join(root, "dist/lessons/en/vanishing-logins.json"), "utf8"));
  const [passing, failing] = lesson.blocks.filter(({ word }) => word === "fix");
  failing.items = passing.items;
  assert.deepEqual(await audit(lesson, join(root, "static/lessons"), undefined, "fixes"), [`${join(root, "static/lessons/vanishing-logins.plan")}:${failing.line}: this fix passes`]);
});
