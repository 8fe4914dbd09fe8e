// The console's line editor and notes.
import assert from "node:assert/strict";
import * as hooks from "node:test";
import { eventually, onStage, site } from "./harness.js";

const { test } = hooks;
const open = site(hooks);
const holds = (input, value) => eventually(async () => assert.equal(await input.inputValue(), value));

test("replies are exact, with notes beside them", async (t) => {
  const { page, type, logs, counts } = await open(t);
  await type('SET "a b" "x\\ty" EX 10', '2 GET "a b"', "GTE k", 'GET "open', "LAB ADVANCE 1s");
  await logs(/time is standing still[^]*did you mean GET\?[^]*a quote is left open[^]*LAB ADVANCE 1s\s*not Redis/);
  assert.deepEqual(await page.locator(".log .reply").allTextContents(), [
    "OK",
    '"x\\ty"\n"x\\ty"',
    "(error) ERR unknown command 'GTE', with args beginning with: 'k' ",
    "Invalid argument(s)",
    "OK",
  ]);
  await counts(".badge", 1);
});

test("Tab completes commands, keys and options, and a hint shows what may follow", async (t) => {
  const { page, type, input, shows } = await open(t);
  await type("SET session:1 v");
  for (const [typed, completed] of [["persi", "PERSIST "], ["GET se", "GET session:1 "], ["SET k v keep", "SET k v KEEPTTL "], ["lab adv", "lab ADVANCE "]]) {
    await input.fill(typed);
    await input.press("Tab");
    await holds(input, completed);
  }
  await input.fill("EXPIRE session:1 ");
  await shows(".hint", /seconds \[NX\|XX\|GT\|LT\]$/);
  await input.press("Escape");
  await input.press("Tab");
  assert.notEqual(await page.evaluate(() => document.activeElement.ariaLabel), "Redis command");
});

test("the arrows go through the history and back to the draft", async (t) => {
  const { type, input } = await open(t);
  await type("PING", "DBSIZE");
  await input.fill("GET dra");
  for (const [key, line] of [["ArrowUp", "DBSIZE"], ["ArrowUp", "PING"], ["ArrowUp", "PING"], ["ArrowDown", "DBSIZE"], ["ArrowDown", "GET dra"]]) {
    await input.press(key);
    await holds(input, line);
  }
});

test("a paste of several lines runs them all", async (t) => {
  const { page, input, logs } = await open(t, undefined, { permissions: ["clipboard-read", "clipboard-write"] });
  await input.focus();
  await page.evaluate(() => navigator.clipboard.writeText("SET a 1\r\n\r\nINCR a\r\nGET a\r\n"));
  await input.press("ControlOrMeta+V");
  await logs(/OK[^]*\(integer\) 2[^]*"2"$/);
  await holds(input, "");
});

test("Enter during Korean composition submits nothing", async (t) => {
  const { page, input, counts, logs } = await open(t);
  const devtools = await page.context().newCDPSession(page);
  await input.pressSequentially("SET 키 ");
  await devtools.send("Input.imeSetComposition", { text: "값", selectionStart: 1, selectionEnd: 1 });
  await devtools.send("Input.dispatchKeyEvent", { type: "rawKeyDown", key: "Enter", code: "Enter", windowsVirtualKeyCode: 229 });
  await devtools.send("Input.insertText", { text: "값" });
  await holds(input, "SET 키 값");
  await counts(".exchange", 0);
  await input.press("Enter");
  await logs(/SET 키 값\s+OK/);
  await counts(onStage("키"), 1);
});

test("the console can subscribe and still type", async (t) => {
  const { type, logs } = await open(t);
  await type("CONFIG SET notify-keyspace-events Ex", "SUBSCRIBE __keyevent@0__:expired", "SET k v PX 10", "LAB ADVANCE 1s");
  await logs(/"message"\n2\) "__keyevent@0__:expired"\n3\) "k"/);
});

test("huge replies and lines are cut, and say so", async (t) => {
  const { type, logs } = await open(t);
  await type("LAB FILL 20000", "KEYS *");
  await logs(/the rest of this reply is not shown$/);
  await type("100000 GET key:1");
  await logs(/the same reply 100,000 times$/);
  await type("LAB FILL 99999999999");
  await logs(/limit of 3000000 keys/);
});

test("on a phone, completions and history can be tapped, and the sentence stays in sight", async (t) => {
  const { page, input, type, shows, says } = await open(t, undefined, { viewport: { width: 360, height: 400 }, hasTouch: true, isMobile: true });
  for (const name of ["autocorrect", "autocapitalize", "autocomplete"]) assert.equal(await input.getAttribute(name), "off");
  await type("SET k v EX 5");
  await says(/SET gave k a deadline/);
  await shows(".echo", /SET gave k a deadline/);
  const sentence = await page.locator(".echo").boundingBox();
  assert.ok(sentence.y >= 0 && sentence.y + sentence.height <= 400);
  await page.locator(".suggestions").getByText("SET k v EX 5").tap();
  await holds(input, "SET k v EX 5");
  await input.fill("pers");
  await page.locator(".suggestions").getByText("PERSIST").tap();
  await holds(input, "PERSIST ");
});

test("on a phone, a press is not lost to the console shrinking", async (t) => {
  for (const address of ["index.html#/", "index.html#/learn/deadline"]) {
    const { page, input, logs } = await open(t, address, { viewport: { width: 360, height: 740 } });
    await input.click();
    await page.evaluate("scrollTo(0, 1e6)");
    await page.getByRole("button", { name: "+1 min" }).click({ delay: 50 });
    await logs(/LAB ADVANCE 1m/);
  }
});

test("a replica's console does not suggest a write", async (t) => {
  const { input, type } = await open(t);
  assert.match(await input.getAttribute("placeholder"), /SET/);
  await type("LAB REPLICA copy", "LAB NODE copy");
  await eventually(async () => assert.equal(await input.getAttribute("placeholder"), "type a command here"));
});
