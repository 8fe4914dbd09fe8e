// The demonstrations in docs/presenting.md, run as written. Each must give what the guide tells the presenter to expect.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Lab } from "./lab.js";

const guide = readFileSync(new URL("../../docs/presenting.md", import.meta.url), "utf8");

/** @type {(report: string, name: string) => string | undefined} */
const field = (report, name) => report.match(new RegExp(`^${name}:(\\d+)`, "m"))?.[1];

/** @param {string} heading */
const linesUnder = (heading) => guide.split(`### ${heading}\n`)[1].split("```")[1].trim().split("\n");

/**
 * Runs a demonstration, and returns the replies to the lines that start with `start`.
 * @param {Lab} lab
 * @param {string} heading
 * @param {string} start
 */
function repliesTo(lab, heading, start) {
  const said = linesUnder(heading).map((line) => ({ line, reply: lab.exec(line) }));
  return said.filter(({ line }) => line.startsWith(start)).map(({ reply }) => reply);
}

test("a dead key is counted until it is read", () => {
  assert.deepEqual(repliesTo(new Lab(), "Is it gone?", "DBSIZE"), ["(integer) 2", "(integer) 1"]);
});

test("the one-time code has an idle time of its own, which a shared integer would not", () => {
  const lab = new Lab();
  for (const line of linesUnder("Is it gone?").filter((line) => line.startsWith("SET"))) lab.exec(line);
  assert.equal(lab.exec("OBJECT IDLETIME otp:7"), "(integer) 0");
});

test("a full server refuses two writes, and evicts pages for the third", () => {
  const lab = new Lab();
  const [byDefault, underVolatile, underAllkeys] = repliesTo(lab, "A full server", "SET");
  assert.match(byDefault, /OOM/);
  assert.match(underVolatile, /OOM/);
  assert.equal(underAllkeys, "OK");
  assert.ok(Number(field(lab.exec("INFO stats"), "evicted_keys")) > 1);
});

test("thousands of requests time out without jitter, and none with it", () => {
  const [together, , spread] = repliesTo(new Lab(), "Everything at once", "LAB STATS");
  assert.ok(Number(field(together, "timeouts")) >= 2000, together);
  assert.equal(field(spread, "timeouts"), "0");
});
