// What the tests of links, storage, files and presenting have in common.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { eventually } from "./harness.js";

export const format = (name) => readFileSync(new URL(`../formats/${name}`, import.meta.url), "utf8").trim();
export const linkTo = (script) => `index.html#/playground?script=${encodeURIComponent(script)}`;
export const goTo = (page, address) => page.evaluate((hash) => void (location.hash = hash), address.slice(address.indexOf("#")));
export const notices = (page, pattern) => eventually(async () => assert.match(await page.locator("#notices").innerText(), pattern));

/** Asserts what a command replies. */
export async function replies({ page, type }, line, reply) {
  await type(line);
  await eventually(async () => {
    const exchange = page.locator(".exchange").last();
    assert.ok((await exchange.innerText()).includes(line));
    assert.equal(await exchange.locator(".reply").innerText(), reply);
  });
}

/** The run that every sample in tests/formats holds. */
export async function isSampleRun(tab) {
  await tab.counts('.figure[data-figure="sampling"]', 1);
  await replies(tab, "GET 인증:7", '"a+b & 100%"');
  await replies(tab, "EXPIRETIME 인증:7", "(integer) 1900000060");
  await replies(tab, "TTL 인증:7", "(integer) 55");
  await replies(tab, "DBSIZE", "(integer) 21");
}

export async function downloaded({ page, press }, button) {
  const [download] = await Promise.all([page.waitForEvent("download"), press(button)]);
  return readFileSync(await download.path());
}

/** Options that open a page with these items already in its storage. */
export const seeded = (items) => ({ prepare: (page) => page.addInitScript((items) => localStorage.length || Object.assign(localStorage, items), items) });

/** All that the site has stored, in the shape of tests/formats/storage-v2.json. */
export const stored = (page) =>
  page.evaluate(async () => {
    const notes = { ...localStorage };
    const database = await (await import("./js/vendor/idb.js")).openDB("keyspace-lab");
    const [summaries, ids, scripts] = await Promise.all([database.getAll("summaries"), database.getAllKeys("scripts"), database.getAll("scripts")]);
    database.close();
    return { localStorage: notes, indexedDB: { summaries, scripts: Object.fromEntries(ids.map((id, at) => [id, scripts[at]])) } };
  });

/** A MONITOR capture of so many SETs, each with a token of `size` bytes or more. */
export const capture = (sets, size = 0) =>
  Array.from({ length: sets }, (_, n) => `1700000000.${String(n).padStart(6, "0")} [0 203.0.113.77:50000] "SET" "session:ann${n}@example.com" "${`SECRET${n}`.padEnd(size, "x")}" "EX" "600"\n`).join("");

export async function openFile({ page, press }, text) {
  await press("Open…");
  await page.locator("input[type=file]").setInputFiles({ name: "monitor.log", mimeType: "text/plain", buffer: Buffer.from(text) });
  await page.locator("dialog").waitFor({ state: "detached" });
}

/** Gives a page `atRest()`. Long work and Yew's drawing both continue by timers without a delay, so it waits until none is left. */
export const watchWork = (page) =>
  page.addInitScript(() => {
    const [pending, { setTimeout, clearTimeout }, { port1, port2 }] = [new Set(), window, new MessageChannel()];
    window.setTimeout = (act, delay) => {
      const timer = setTimeout(() => (pending.delete(timer), act()), delay);
      if (!delay) pending.add(timer);
      return timer;
    };
    window.clearTimeout = (timer) => (pending.delete(timer), clearTimeout(timer));
    window.atRest = async () => {
      await new Promise((resolve) => ((port1.onmessage = resolve), port2.postMessage(0)));
      while (pending.size > 0) await new Promise((resolve) => setTimeout(resolve));
    };
  });
