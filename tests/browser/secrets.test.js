// Passwords and a capture's data, on every way out of the browser.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, before, test } from "node:test";
import { readQuery, writeQuery } from "../../static/js/link.js";
import { eventually, onStage, site } from "./harness.js";
import { capture, downloaded, openFile, replies, stored } from "./playground.js";

const open = site({ before, after });
const REAL = /SECRET|example\.com|203\.0\.113/;
const unpacked = async (link) => JSON.stringify(await readQuery(link.replace(/^[^?]*\?/, "")));

/** What the open Share dialog gives, with any compressed script unpacked. */
async function shared(tab) {
  const texts = {};
  for (const [kind, start] of [["Link", /^http/], ["Element", /^<script/], ["Iframe", /^<iframe/]]) {
    await tab.page.getByRole("radio", { name: kind }).check();
    const field = tab.page.getByRole("textbox", { name: kind, exact: true });
    await eventually(async () => assert.match(await field.inputValue(), start));
    texts[kind] = await field.inputValue();
  }
  const frame = texts.Iframe.match(/src="(.*?)"/)[1].replaceAll("&amp;", "&");
  return { link: texts.Link, all: [await unpacked(texts.Link), texts.Element, await unpacked(frame), String(await downloaded(tab, "Save the script"))] };
}

async function csv({ page, more }) {
  await more();
  const [file] = await Promise.all([page.waitForEvent("download"), page.getByRole("link", { name: "Download CSV" }).click()]);
  return readFileSync(await file.path(), "utf8");
}

async function crashReport({ page, shows }) {
  await page.evaluate(() => void setTimeout(() => Promise.reject(new WebAssembly.RuntimeError("unreachable"))));
  await shows("#failure", /crashed/);
  return page.locator("#failure-script").inputValue();
}

const withPasswords = () =>
  writeQuery({
    script: "redis> AUTH hunter2\nOK\nredis> SET a 1",
    buttons: [{ label: "AUTH hunter2", lines: "AUTH hunter2" }],
    variants: [{ label: "One", lines: "CONFIG SET requirepass hunter2" }, { label: "Two", lines: "LAB ADVANCE 1s" }],
  });

test("no password is left in the address, storage, anything shared or a crash report", async (t) => {
  const tab = await open(t, `index.html#/playground?${await withPasswords()}`, { mayFail: true });
  await tab.type("HELLO 2 AUTH default hunter2", "LAB ADVANCE 1s", "hunter2", "LAB ADVANCE 1s");
  await tab.type("CONFIG SET masterauth hunter2");
  await tab.logs(/masterauth \*{7}/);
  await tab.input.press("ArrowUp");
  assert.equal(await tab.input.inputValue(), "CONFIG SET masterauth *******");
  await tab.show("Timeline");
  const table = await csv(tab);
  await tab.press("Share / embed");
  assert.equal(await tab.page.getByLabel("Include the real data").isVisible(), false);
  const { all } = await shared(tab);
  await eventually(async () => assert.match(JSON.stringify(await stored(tab.page)), /HELLO/));
  for (const text of [await unpacked(tab.page.url()), JSON.stringify(await stored(tab.page)), table, ...all, await crashReport(tab)]) {
    assert.match(text, /AUTH (default )?\*{7}/);
    assert.doesNotMatch(text, /hunter2/);
  }
});

test("an embedded figure's link has no password and no captured data", async (t) => {
  const variants = [{ label: "One", lines: "AUTH hunter2" }, { label: "Two", lines: "GET session:ann1@example.com" }];
  const { page } = await open(t, `embed.html#?${await writeQuery({ script: capture(3), key: "session:ann1@example.com", variants })}`);
  const link = page.locator("[data-playground]");
  await eventually(async () => assert.match(await unpacked(await link.getAttribute("href")), /(SET session:.*){3}/));
  assert.doesNotMatch(await unpacked(await link.getAttribute("href")), new RegExp(`hunter2|${REAL.source}`));
});

test("a capture leaves as stand-ins, also after a reload, unless the real data is asked for", async (t) => {
  const tab = await open(t, undefined, { mayFail: true });
  await openFile(tab, capture(5));
  await tab.type("LAB ADVANCE 1s", "PERSIST session:ann1@example.com", "LAB ADVANCE 1s");
  await tab.page.reload();
  await replies(tab, "GET session:ann1@example.com", '"SECRET1"');
  await tab.show("Timeline");
  const table = await csv(tab);
  await tab.press("Share / embed");
  const { link, all } = await shared(tab);
  for (const text of [table, ...all]) {
    assert.match(text, /PERSIST session:/);
    assert.doesNotMatch(text, REAL);
  }
  const other = await open(t, link);
  await replies(other, `TTL ${(await readQuery(link.split("?")[1])).key}`, "(integer) -1");

  await tab.page.getByLabel("Include the real data").check();
  for (const text of (await shared(tab)).all) assert.match(text, /SECRET1/);
  await tab.press("Close");
  await tab.press("Present");
  await tab.press("QR code");
  assert.equal(await tab.page.getByLabel("Include the real data").isChecked(), false);
  const report = await crashReport(tab);
  assert.match(report, /PERSIST session:/);
  assert.doesNotMatch(report, REAL);
});

test("pictures, steps, sliders and captions are made from the stand-ins", async (t) => {
  const tab = await open(t);
  await openFile(tab, capture(5));
  await tab.counts(onStage("session:ann1@example.com"), 1);
  await tab.press("Share / embed");
  await tab.press("Edit the figure");
  const dialog = tab.page.getByRole("dialog");
  await dialog.getByLabel("Include the real data").check();
  for (const name of ["Sliders", "Steps"]) await dialog.getByRole("group", { name }).getByRole("checkbox", { name: /ann4|^EX 600/ }).last().check();
  for (const name of ["Caption", "Caption for step 1", "Label"]) await dialog.getByRole("textbox", { name, exact: true }).fill("See session:ann1@example.com, SECRET2. AUTH hunter2");
  assert.match(String(await downloaded(tab, "SVG")), /ann1/);
  await dialog.getByLabel("Include the real data").uncheck();
  const svg = String(await downloaded(tab, "SVG"));
  assert.match(svg, /See session:aaa/);
  for (const text of [svg, ...(await shared(tab)).all]) assert.doesNotMatch(text, /ann\d|SECRET|hunter2/);
});
