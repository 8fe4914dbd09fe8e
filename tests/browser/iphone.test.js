// What only an iPhone would show, checked by its cause.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { site } from "./harness.js";

const open = site({ before, after });

test("no field has type under 16 px, which makes the page zoom in", async (t) => {
  const { page, more, press } = await open(t, "index.html#?figure=compare", { viewport: { width: 360, height: 740 }, isMobile: true, hasTouch: true });
  async function check(selector) {
    await page.locator(selector).first().waitFor({ state: "attached" });
    const fields = page.locator("select, textarea, input:not([type=range], [type=checkbox], [type=radio], [type=file])");
    assert.deepEqual(await fields.evaluateAll((all) => all.filter((one) => parseFloat(getComputedStyle(one).fontSize) < 16).map((one) => one.outerHTML)), []);
  }
  await more();
  await check(".editors textarea");
  await press("Share / embed");
  await press("Edit the figure");
  await check(".draft");
  await press("Close");
  await page.locator("#to-server").click();
  await check("#my-server textarea");
});
