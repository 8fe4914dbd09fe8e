// Plays every lesson, incident and page, two at a time. `node scripts/lesson.js ID` shows one in detail.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, describe, test } from "node:test";
import { Worker } from "node:worker_threads";
import { lessonIds } from "../course/review.js";

const root = join(import.meta.dirname, "../..");
const workerData = { source: join(root, "static/lessons"), compiled: join(root, "dist/lessons") };
const WORKERS = 2;

describe("the course is what the engine does", { concurrency: WORKERS }, () => {
  const idle = [];
  after(() => Promise.all(idle.map((worker) => worker.terminate())));
  // Incidents take longest, so they go first, each in two halves.
  const isIncident = (id) => /^section incidents/m.test(readFileSync(join(workerData.source, `${id}.plan`), "utf8"));
  const ids = lessonIds(workerData.source).sort((a, b) => isIncident(b) - isIncident(a));
  for (const { id, half } of ids.flatMap((id) => (isIncident(id) ? ["steps", "fixes"].map((half) => ({ id, half })) : { id }))) {
    test(half ? `${id}: ${half}` : id, async () => {
      const worker = idle.pop() ?? new Worker(join(root, "tests/course/review.js"), { workerData });
      worker.postMessage({ id, half });
      const [mistakes] = await once(worker, "message");
      idle.push(worker);
      assert.deepEqual(mistakes, []);
    });
  }
});
