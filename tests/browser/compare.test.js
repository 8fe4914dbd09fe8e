// Two variants side by side, and the policy race.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, before, test } from "node:test";
import { blog } from "./host.js";
import { linkTo, replies } from "./playground.js";

const post = blog({ before, after });
const numbers = (text) => text.match(/\d[\d,]*/g).map((digits) => Number(digits.replaceAll(",", "")));

test("jitter lowers the origin's peak, and comparing leaves the run alone", async (t) => {
  const tab = await post.open(t, "index.html");
  await tab.show("Compare");
  await tab.says(/peaked at .* with same TTL, and at .* with 30% jitter/);
  const [same, jittered] = numbers(await tab.page.locator(".sentence").first().innerText());
  assert.ok(jittered < same, `${jittered} against ${same}`);
  await tab.press("Next: Mutex on a hot key");
  await tab.says(/with no guard, and at .* with a mutex/);
  await replies(tab, "DBSIZE", "(integer) 0");
});

test("an author's variants follow the set-up, and a bad line is named on its side", async (t) => {
  const element = (id, second) => `<keyspace-lab id="${id}" figure="compare" series="keys"><pre>LAB FILL 10</pre>
    <pre data-variant="few">LAB FILL 5 PREFIX a:\nLAB ADVANCE 1s</pre><pre data-variant="&lt;b>many">${second}\nLAB ADVANCE 1s</pre></keyspace-lab>`;
  const { figure } = await post(t, element("good", "LAB FILL 90 PREFIX a:") + element("bad", "LAB FILL lots"));
  await (await figure("good").ready()).says(/peaked at 15 with few, and at 100 with <b>many/);
  await (await figure("bad").ready()).shows(".second .problems", /^Line 1 \(LAB FILL lots\)/);
});

test("the race is led by Belady, and its advice can be applied", async (t) => {
  const { page, show, says, logs, counts } = await post.open(t, "index.html");
  await show("Policies");
  await says(/^For this traffic, try allkeys-/);
  await counts(".runners button", 11);
  assert.match(await page.locator(".race svg").first().getAttribute("aria-label"), /^allkeys-\w+(, \d+% with [\d.]+ [kM]B){6}$/);
  assert.match(await page.locator(".runners button").first().innerText(), /Belady/);
  await page.getByRole("button", { name: /^Set allkeys-/ }).click();
  await logs(/CONFIG SET maxmemory-policy allkeys-\w+ maxmemory \d+\s+OK/);
});

test("the race runs on a MONITOR capture", async (t) => {
  const capture = readFileSync(new URL("../samples/monitor.log", import.meta.url), "utf8");
  const { show, says, counts } = await post.open(t, linkTo(capture));
  await show("Policies");
  await says(/^Too short for advice: with only \d+ reads/);
  await counts(".runners button", 11);
});

test("the press on Run that ends an edit runs it, and Stop works at once", async (t) => {
  const { page, press, says } = await post.open(t, "index.html#?figure=compare&variant=a%0APING&variant=b%0APING");
  await page.getByText("Edit the variants").click();
  await page.getByRole("textbox", { name: /^Lines/ }).first().fill(`LAB TRAFFIC web RATE 100000${"\nLAB ADVANCE 30s".repeat(100)}`);
  await press("Run both");
  await says(/^Running both/);
  assert.equal(await page.locator(":focus").innerText(), "Run both");
  await press("Stop");
  await says(/^Stopped/);
  assert.deepEqual(await page.locator(".figure-foot button").allInnerTexts(), await page.locator(".primary:focus").allInnerTexts());
  assert.equal(await page.getByRole("button", { name: "Step", exact: true }).count(), 0, "there is nothing to step through");
  await press("Carry on");
  await says(/^Running both/);
});
