// Choosing a language, and changing it midway.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { eventually } from "./harness.js";
import { blog } from "./host.js";
import { notices, replies } from "./playground.js";

const post = blog({ before, after });
const choose = (page, label) => page.locator("#language").selectOption({ label });

test("the browser's language is chosen, and a switch keeps the run and is remembered", async (t) => {
  const tab = await post.open(t, "index.html#/playground", { locale: "ko-KR" });
  await tab.type("SET k v EX 10");
  await tab.says(/^SET 명령이 k 키에 만료 시각/);
  assert.equal(await tab.page.getAttribute("html", "lang"), "ko");
  await choose(tab.page, "English");
  await tab.says(/^SET gave k a deadline/);
  await tab.shows("#places", /Learn/);
  await replies(tab, "TTL k", "(integer) 10");
  await tab.page.reload();
  await tab.says(/deadline/);
});

test("a link's language comes before the browser's, and one that is not on offer does not", async (t) => {
  await (await post.open(t, "index.html#/playground?lang=ko")).says(/^서버에 키가 없습니다/);
  await (await post.open(t, "index.html#/playground?lang=xx", { locale: "fr" })).says(/^The server is empty/);
  await (await post.open(t, "embed.html#?script=", { locale: "ko" })).says(/^서버에 키가 없습니다/);
});

test("a language that cannot be fetched is reported, and the page carries on", async (t) => {
  const { page, says } = await post.open(t, undefined, { prepare: (page) => page.route("**/ko.txt", (route) => route.fulfill({ status: 503 })) });
  await choose(page, "한국어");
  await notices(page, /could not be loaded: text\/ko.txt: HTTP 503/);
  await says(/^The server is empty/);
  assert.equal(await page.inputValue("#language"), "en");
});

test("an element speaks its post's language or its own, and keeps its run when that changes", async (t) => {
  const element = (more) => `<keyspace-lab figure="dicts console" ${more}><pre></pre></keyspace-lab>`;
  const { figure, requests } = await post(t, `<div lang="ko-KR">${element('id="a"')}<p class="gap"></p>${element('id="b" lang="en"')}</div>`);
  const first = await figure("a").ready();
  await first.type("SET k v");
  await first.says(/^SET 명령이 k 키를 저장했습니다/);
  assert.deepEqual(requests.filter((url) => url.includes("/text/en")), []);
  await first.element.evaluate((element) => element.setAttribute("lang", "en"));
  await first.says(/^SET wrote k/);
  await (await figure("b").ready()).says(/^The server is empty/);
});

test("a lesson's variants change language with it, also behind Reset", async (t) => {
  const { page } = await post.open(t, "index.html#/learn/mass-expiry");
  const named = (pattern) => eventually(async () => assert.match(await page.locator("#course .marks .pin.alive text").last().textContent(), pattern));
  await page.locator("#course [role=tab]", { hasText: "Compare" }).click();
  await named(/^[ -~]+$/);
  await choose(page, "한국어");
  await named(/[가-힣]/);
  await page.getByRole("button", { name: "초기화" }).click();
  await named(/[가-힣]/);
});
