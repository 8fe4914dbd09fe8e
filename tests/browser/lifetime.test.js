// The lifetime figure in a post, and the lone console, which has no beats and so is not among the scenes of scenes.test.js.
import assert from "node:assert/strict";
import * as hooks from "node:test";
import { blog } from "./host.js";

const { test } = hooks;
const post = blog(hooks);

test("a press on a bar gives its key's history", async (t) => {
  const { page, figure } = await post(t, `<keyspace-lab figure="lifetime"></keyspace-lab>`);
  const { element, says, more, shows } = await figure().ready();
  // Rows move until the set-up has run and the stage is laid out for its width.
  await says(/otp:7 has 1 s left/);
  await element.locator('.lane[data-key="profile:3"]').click({ trial: true });
  const bar = await element.locator(".stretch.miss").boundingBox();
  await page.mouse.click(bar.x + bar.width / 2, bar.y + bar.height / 2);
  await says(/^profile:3 exists, and has no TTL/);
  await more();
  await shows(".life", /overwritten by SET from console, which dropped its TTL/);
});

test("an author's two variants run by themselves, and Play tells them from the start", async (t) => {
  const variant = (label, jitter) => `<pre data-variant="${label}">LAB FILL 200 TTL 30s JITTER ${jitter}\nLAB ADVANCE 45s</pre>`;
  const { figure } = await post(t, `<keyspace-lab figure="lifetime">${variant("plain", "0%")}${variant("spread", "30%")}</keyspace-lab>`);
  const { says, press } = await figure().ready();
  await says(/^plain: 200 keys died together, all within one second\. spread: at most \d\d keys died/);
  await press("Play");
  await says(/^These are two runs from the same start/);
});

test("rows makes a card shorter, and a wrong value gets a message", async (t) => {
  const { figure } = await post(t, ["", 'rows="1"', 'rows="0"'].map((rows, id) => `<keyspace-lab id="f${id}" figure="lifetime" ${rows}></keyspace-lab>`).join(""));
  const height = async (id) => (await (await figure(id).ready()).element.boundingBox()).height;
  assert.ok((await height("f1")) < (await height("f0")) - 100);
  await figure("f2").shows(".notice", /rows="0" must be a whole number/);
});

test("a lone console keeps to the height, the size of type and the parts of every figure", async (t) => {
  const cases = [{ kind: "console", width: 700, most: 420 }, { kind: "console", width: 360, most: 520 }];
  const body = cases.map(({ kind, width }) => `<keyspace-lab id="${kind}${width}" class="w${width}" figure="${kind}"></keyspace-lab>`).join("");
  const { figure } = await post(t, body, { css: ".w700 { width: 700px } .w360 { width: 360px }" });
  for (const { kind, width, most } of cases) {
    const { element, counts, finish } = await figure(kind + width).ready();
    for (const part of ["caption", "stage", "action", "more"]) await counts(`[part=${part}]`, 1);
    const { height } = await element.boundingBox();
    assert.ok(height <= most, `${kind} is ${height} px tall at ${width} px`);
    await element.locator("[part=action]").click();
    await finish();
    assert.equal((await element.boundingBox()).height, height, kind);
    const small = await element.locator(".card *:visible").evaluateAll((all) => all.filter((part) => part.firstChild instanceof Text && parseFloat(getComputedStyle(part).fontSize) < 12).map((part) => part.textContent));
    assert.deepEqual(small, [], kind);
  }
  const { type, logs, says } = figure("console700");
  await logs(/GET session:1\s+\(nil\)/);
  await type("SET k v EX 5");
  await logs(/SET k v EX 5\s+OK/);
  await says(/^k exists, with 5 s to live/);
});
