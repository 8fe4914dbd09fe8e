// Everything that is checked about one lesson. Run as a worker, it reviews each lesson that it is sent.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parentPort, workerData } from "node:worker_threads";
import { audit } from "./audit.js";
import { wordingMistakes } from "./wording.js";

export const lessonIds = (source) => readdirSync(source).flatMap((name) => name.match(/^(.*)\.plan$/)?.[1] ?? []);

/** @returns {Promise<string[]>} Mistakes, each with its file and line. */
export async function review(id, { source, compiled }, log, half) {
  const languages = readdirSync(source, { withFileTypes: true }).filter((entry) => entry.isDirectory());
  const read = (path) => (existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : undefined);
  const versions = Object.fromEntries(languages.map(({ name }) => [name, read(join(compiled, name, `${id}.json`))]));
  const lesson = Object.values(versions).find(Boolean);
  return [...(lesson ? await audit(lesson, source, log, half) : []), ...wordingMistakes(id, versions, source)];
}

parentPort?.on("message", async ({ id, half }) => parentPort.postMessage(await review(id, workerData, undefined, half)));
