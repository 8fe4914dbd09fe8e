// The timeline and memory figures, and the real speed.
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import * as hooks from "node:test";
import { eventually, learner, site } from "./harness.js";

const { test } = hooks;
const open = site(hooks);
const linkTo = (script, rest = "figure=timeline") => `index.html#/playground?${rest}&script=${encodeURIComponent(script)}`;
const lanes = (page, pattern) => eventually(async () => assert.match((await page.locator(".marks g.halo:not(.muted)").allTextContents()).join("|"), pattern));

async function download(page) {
  await learner(page).more();
  const [file] = await Promise.all([page.waitForEvent("download"), page.getByRole("link", { name: "Download CSV" }).click()]);
  return readFile(await file.path(), "utf8");
}

test("a spike is announced, and lands as a stampede", async (t) => {
  const { page, says, press, shows, more } = await open(t, "index.html#?figure=timeline");
  await says(/^3,000 keys will expire together, in 3 s/);
  await lanes(page, /^Queries sent to the database\|Queries waiting/);
  await press("Let them expire");
  await says(/queries piled up/);
  await says(/^That was a stampede/);
  await lanes(page, /^Queries sent to the database\|Queries waiting/);
  await more();
  await shows(".flags", /rule of thumb/);
});

test("the mouse, the keyboard and a finger read earlier values and marks", async (t) => {
  const script = "LAB FILL 10\nLAB ADVANCE 5s\nLAB FILL 70 PREFIX b\nLAB ADVANCE 5s";
  const { page } = await open(t, linkTo(script, "figure=timeline&series=keys"), { hasTouch: true });
  const drawn = (pattern) => eventually(async () => assert.match((await page.locator(".marks text").allTextContents()).join("|"), pattern));
  await drawn(/\|peak 80\|/);
  const slider = page.getByRole("slider", { name: /Read the chart/ });
  const { width } = await slider.boundingBox();
  await slider.hover({ position: { x: width * 0.255, y: 30 } });
  await drawn(/\+00:00:02.600\|.*\|10\|/);
  await page.mouse.move(0, 0);
  await drawn(/\|peak 80\|/);
  await slider.press("Home");
  await slider.press("ArrowRight");
  await eventually(async () => assert.equal(await slider.getAttribute("aria-valuetext"), "+00:00:00.200, Keys 10"));
  await slider.tap({ position: { x: width * 0.505, y: 30 } });
  await drawn(/00:00:05.*LAB FILL 70 PREFIX b/);
});

test("chosen series survive a reload, and a quiet start is left out", async (t) => {
  const { page, type, more } = await open(t, linkTo("LAB FILL 50 TTL 1h\nLAB ADVANCE 3604s", "figure=timeline&series=dead,nonsense,keys"));
  const reachesBack = (pattern) => eventually(async () => assert.match(await page.locator(".marks g.muted text").last().textContent(), pattern));
  await lanes(page, /^Dead keys\|Keys$/);
  await reachesBack(/^(8|10) s ago/);
  await more();
  await page.getByText("Choose series").click();
  await page.getByRole("switch", { name: "Used memory" }).click();
  await page.getByRole("switch", { name: "Dead keys" }).click();
  await type("PING");
  await page.reload();
  await lanes(page, /^Keys\|Used memory$/);
  await more();
  await page.getByRole("combobox", { name: "Show" }).selectOption("the whole run");
  await reachesBack(/^[456]0 min ago/);
});

test("the CSV has a row for each bucket, and no typed line opens a formula", async (t) => {
  const { page, type } = await open(t, linkTo("LAB FILL 3"));
  await type("=SET 1+1", "LAB ADVANCE 100ms", 'SET 열쇠 "a,b;@c"', "-2 GET a", "LAB ADVANCE 200ms");
  const rows = (await download(page)).split("\r\n");
  assert.match(rows[0], /^\ufeffseconds,keys,memory \(bytes\),.*,lines$/);
  assert.equal(rows.length, 5);
  assert.match(rows[1], /^0\.100,3,.*,"'=SET 1\+1"$/);
  assert.match(rows[2], /^0\.200,4,.*,"SET 열쇠 ""a,b;'@c""\n'-2 GET a"$/);
  assert.equal(rows[3].split(",").length, rows[0].split(",").length);
});

test("a card takes its series, and exports", async (t) => {
  const { page } = await open(t, "embed.html#?figure=timeline&series=throughput");
  await lanes(page, /^Requests answered[^|]*$/);
  await learner(page).counts("progress", 0);
  assert.match(await download(page), /\r\n6\.000,3\d{3},/);
  await learner(page).counts("[style]:is(.figure *)", 0);
});

test("RSS stays up after keys go, and comes down some time after all have", async (t) => {
  const script = "LAB FILL 1200 PREFIX user: SIZE 600\nLAB FILL 7000 PREFIX page: SIZE 1200 TTL 10s JITTER 50%\nLAB ADVANCE 9s";
  const { more, says, press, shows, type } = await open(t, `${linkTo(script)}&figure=memory`);
  await says(/Keys that start with page: take more/);
  await press("Wait 5 s");
  await says(/left holes/);
  await press("Delete all keys");
  await says(/down to 88\d kB.*about ten seconds/);
  await type("LAB ADVANCE 1m");
  await says(/^With no keys.*10\.4 MB/);
  await type("LAB FILL 20000 PREFIX <b>:");
  await more();
  await shows(".shares", /<b>:\s+about/);
});

test("the transport owns up to a speed that it cannot reach", async (t) => {
  const { page, press, shows, counts } = await open(t, linkTo("LAB TRAFFIC web RATE 100000"));
  await page.getByRole("combobox", { name: "Speed" }).selectOption("600×");
  await press("Play");
  await shows(".transport", /really [\d.]+×/);
  await press("Pause");
  await counts(".behind", 0);
});
