// What the build makes besides the site: the single file, and the weight of a figure.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { copyFileSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import { dist, site } from "./harness.js";
import { figure } from "./host.js";
import { downloaded } from "./playground.js";

const open = site({ before, after });

test("the single file works alone, from disk, with no network", async (t) => {
  const folder = mkdtempSync(join(tmpdir(), "keyspace lab 실습 "));
  t.after(() => rmSync(folder, { recursive: true }));
  copyFileSync(join(dist, "keyspace-lab.html"), join(folder, "lab.html"));
  const address = pathToFileURL(join(folder, "lab.html")).href;
  const requests = new Set();
  const prepare = (page) => page.on("request", (request) => /^(data|blob):/.test(request.url()) || requests.add(request.url().split("#")[0]));
  const { page, type, logs, press } = await open(t, `${address}#/playground`, { offline: true, prepare });
  await type("SET 열쇠 v EX 10", "LAB ADVANCE 3s", "TTL 열쇠");
  await logs(/\(integer\) 7/);
  assert.ok(await page.evaluate(() => document.querySelector("link[rel=stylesheet]").sheet.cssRules.length > 0));
  await page.reload();
  await type("PTTL 열쇠");
  await logs(/\(integer\) 7000/);
  await press("Share / embed");
  await press("Edit the figure");
  await page.locator("dialog keyspace-lab[ready] svg.marks").waitFor();
  assert.ok((await page.locator("dialog [data-playground]").getAttribute("href")).startsWith(`${address}#/playground?`));
  assert.equal((await downloaded({ page, press }, "GIF")).toString("latin1", 0, 6), "GIF89a");
  await press("Close");
  await page.getByRole("link", { name: "Learn" }).click();
  await page.getByRole("link", { name: /^Start/ }).click();
  await page.getByRole("button", { name: "Show me" }).click();
  await page.locator(".task.done").waitFor();
  await page.getByRole("link", { name: "Read", exact: true }).click();
  const lazy = await figure(page, "lazy").ready();
  await lazy.press("GET otp:7");
  await lazy.says(/lazy expiry/);
  assert.deepEqual([...requests], [address]);
});

test("the build weighs exactly the files that a figure downloads", async (t) => {
  const body = `<link rel="icon" href="data:,"><script type="module" src="/lab/embed.js"></script><keyspace-lab figure="sampling console"></keyspace-lab>`;
  open.shared.server.pages["/post.html"] = { body };
  const requests = [];
  const prepare = (page) => page.on("request", (request) => requests.push(...request.url().split("/lab/").slice(1)));
  // Korean is the heaviest language.
  const { page } = await open(t, "/post.html", { prepare, locale: "ko" });
  await page.locator("keyspace-lab[ready]").waitFor();
  const { stdout } = spawnSync(join(dist, "../scripts/weigh"), [dist], { encoding: "utf8" });
  const own = stdout.match(/more for sampling and a console: (.*)/)[1].split(" ").map((file) => `figure/${file}`);
  assert.deepEqual(requests.sort(), [...Array.from(stdout.matchAll(/gzipped {2}(\S+)$/gm), (match) => match[1]), ...own].sort());
});
