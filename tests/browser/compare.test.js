// Two variants side by side, and the policy race.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, before, test } from "node:test";
import { blog } from "./host.js";
import { linkTo, replies } from "./playground.js";

const post = blog({ before, after });

test("an experiment plays one side and then the other, and leaves the run alone", async (t) => {
  const tab = await post.open(t, "index.html#/");
  await tab.show("Compare");
  await tab.says(/^An application keeps 500 keys/);
  await tab.press("Run both");
  await tab.says(/^With jitter/);
  await tab.press("Next: One popular key");
  await tab.shows(".sentence", /^One popular key/);
  await tab.says(/^With a mutex/);
  await replies(tab, "DBSIZE", "(integer) 0");
});

test("an edited experiment keeps its new label, and still runs alone, after a reload", async (t) => {
  const { page, says, more, shows } = await post.open(t, "index.html#?figure=compare&script=LAB%20FILL%205");
  await more();
  await page.getByText("Edit the variants").click();
  const lines = page.getByRole("textbox", { name: /^Lines/ }).last();
  await lines.fill((await lines.inputValue()).replace("30%", "100%"));
  await lines.blur();
  await shows(".sentence", /with same TTL, and at .* with JITTER 100%/);
  await page.reload();
  await says(/with JITTER 100%/);
  assert.match(await page.locator("[part=stage]").textContent(), /Run alone/);
});

test("an author's variants follow the set-up, and a bad line is named on its side", async (t) => {
  const element = (id, second) => `<keyspace-lab id="${id}" figure="compare" series="keys"><pre>LAB FILL 10</pre>
    <pre data-variant="few">LAB FILL 5 PREFIX a:\nLAB ADVANCE 1s</pre><pre data-variant="&lt;b>many">${second}\nLAB ADVANCE 1s</pre></keyspace-lab>`;
  const { figure } = await post(t, element("good", "LAB FILL 90 PREFIX a:") + element("bad", "LAB FILL lots"));
  await (await figure("good").ready()).says(/peaked at 15 with few, and at 100 with <b>many/);
  await (await figure("bad").ready()).says(/^Line 1 of “<b>many” \(LAB FILL lots\)/);
});

test("the race draws four lines, lists all eleven under More, and its advice can be applied", async (t) => {
  const { page, show, says, logs, counts, more, press } = await post.open(t, "index.html#/");
  await show("Policies");
  await says(/^When memory is full/);
  await press("Compare the policies");
  await says(/^For this traffic, try allkeys-/);
  await counts(".marks .area", 4);
  await more();
  await counts(".runners button", 11);
  assert.match(await page.locator(".runners button").first().innerText(), /Belady/);
  await press("noeviction");
  await counts(".marks .area", 5);
  await press("Use the best settings");
  await logs(/CONFIG SET maxmemory-policy allkeys-\w+ maxmemory \d+\s+OK/);
});

test("the race runs on a MONITOR capture", async (t) => {
  const capture = readFileSync(new URL("../samples/monitor.log", import.meta.url), "utf8");
  const { show, says, counts } = await post.open(t, linkTo(capture));
  await show("Policies");
  await says(/^Too short for advice: with only \d+ reads/);
  await counts(".marks .area", 4);
});

test("the press on Run that ends an edit runs it, and Stop works at once", async (t) => {
  const { page, press, says, more } = await post.open(t, "index.html#?figure=compare&variant=a%0APING&variant=b%0APING");
  await more();
  await page.getByText("Edit the variants").click();
  await page.getByRole("textbox", { name: /^Lines/ }).first().fill(`LAB TRAFFIC web RATE 100000${"\nLAB ADVANCE 30s".repeat(100)}`);
  await press("Run both");
  await says(/^Running both/);
  assert.equal(await page.locator(":focus").innerText(), "Run both");
  await press("Stop");
  await says(/^Stopped/);
  assert.deepEqual(await page.locator(".scene-foot :is(.primary, .aside button)").allInnerTexts(), ["Carry on"]);
  assert.equal(await page.locator(".scene-foot :focus").count(), 1, "the focus stays near the button that went");
  assert.equal(await page.getByRole("button", { name: "Step", exact: true }).count(), 0, "there is nothing to step through");
  await press("Carry on");
  await says(/^Running both/);
  await page.getByRole("textbox", { name: /^Lines/ }).first().fill("LAB FILL 1000 TTL 1s\nLAB ADVANCE 2s");
  await press("Run both");
  await says(/ peaked at .* with b\.$/);
});
