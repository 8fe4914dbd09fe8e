// For authors. `node scripts/lesson.js ID…` compiles the course, plays those lessons, and prints every reply,
// measurement and mistake. With --quiet it prints only the mistakes.
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";

process.chdir(join(import.meta.dirname, ".."));
const ids = process.argv.slice(2).filter((word) => word !== "--quiet");
const known = readdirSync("static/lessons").flatMap((name) => name.match(/^(.*)\.plan$/)?.[1] ?? []);
if (ids.length === 0 || ids.some((id) => !known.includes(id))) {
  console.error(`usage: node scripts/lesson.js [--quiet] ID…\nlessons: ${known.join(" ")}`);
  process.exit(2);
}

if (existsSync("dist")) spawnSync("scripts/compile-lessons", ["dist"]);
const env = { ...process.env, LESSONS: ids.join(" "), ...(process.argv.includes("--quiet") ? {} : { TRANSCRIPT: "1" }) };
const test = ["test", "--quiet", "--test", "course", "--", "--nocapture", "the_course_is_what_the_engine_does", "wandering"];
process.exitCode = spawnSync("cargo", test, { env, stdio: "inherit" }).status ?? 1;
