// Several servers: the picker, a link that opens on one, and two elements side by side.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { eventually } from "./harness.js";
import { blog, figure } from "./host.js";
import { linkTo, replies } from "./playground.js";

const post = blog({ before, after });
const LAGGING = "SET otp 1 EX 5\nLAB REPLICA copy LAG 2s\nLAB ADVANCE 6s";

test("a link opens on a replica, the picker leaves it, and Undo brings back a replaced world", async (t) => {
  const tab = await post.open(t, `${linkTo(LAGGING)}&node=copy`);
  const picker = tab.page.getByRole("combobox", { name: "Server" });
  await tab.says(/waits for its master's DEL/);
  await replies(tab, "DBSIZE", "(integer) 1");
  await tab.more();
  await tab.press("Add a key without");
  await tab.counts(".reply.error", 0);
  await picker.selectOption({ index: 0 });
  await replies(tab, "EXISTS otp", "(integer) 0");
  await replies(tab, "DBSIZE", "(integer) 1");
  await tab.type("LAB CLUSTER 1");
  await tab.counts(".node-picker", 0);
  await tab.press("Undo");
  await eventually(async () => assert.deepEqual(await picker.locator("option").allInnerTexts(), ["master", "copy · replica of master"]));
});

test("elements that share a run each keep to their node, and an unknown one is reported", async (t) => {
  const { page } = await post(
    t,
    `<keyspace-lab id="a" run="r" node="master"><pre>${LAGGING}</pre></keyspace-lab>
     <keyspace-lab id="b" run="r" node="copy"></keyspace-lab>
     <keyspace-lab id="c" run="r" node="nosuch"></keyspace-lab>`,
  );
  const [master, copy, unknown] = ["a", "b", "c"].map((id) => figure(page, id));
  await copy.ready();
  await copy.says(/waits for its master's DEL/);
  await master.says(/the active cycle, found otp dead/);
  await unknown.ready();
  await unknown.shows(".problems.own", /no node is named 'nosuch'/);
});
