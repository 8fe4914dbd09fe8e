// For authors. `node scripts/lesson.js ID…` compiles the course, plays those lessons, and prints every reply,
// measurement and mistake. With --quiet it prints only the mistakes. It needs a built dist/.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { lessonIds, review } from "../tests/course/review.js";

process.chdir(join(import.meta.dirname, ".."));
const folders = { source: "static/lessons", compiled: "dist/lessons" };
const ids = process.argv.slice(2).filter((word) => word !== "--quiet");
const log = process.argv.includes("--quiet") ? undefined : console.log;
const known = lessonIds(folders.source);
if (ids.length === 0 || ids.some((id) => !known.includes(id))) {
  console.error(`usage: node scripts/lesson.js [--quiet] ID…\nlessons: ${known.join(" ")}`);
  process.exit(2);
}

process.exitCode = spawnSync("scripts/compile-lessons", ["dist"], { stdio: "inherit" }).status ?? 1;
for (const id of ids) {
  const startedMs = performance.now();
  const mistakes = await review(id, folders, log);
  console.log(["", ...mistakes, `${id}: ${mistakes.length} mistakes, ${((performance.now() - startedMs) / 1000).toFixed(1)} s`].join("\n"));
  if (mistakes.length > 0) process.exitCode = 1;
}
