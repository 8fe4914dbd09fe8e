import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, before, test } from "node:test";
import { eventually, site, stopAtFirstProgress } from "./harness.js";
import { downloaded, format, isSampleRun, linkTo, notices, replies } from "./playground.js";

const open = site({ before, after });
const sample = (name) => readFileSync(new URL(`../samples/${name}`, import.meta.url));

async function pick({ page, press }, buffer) {
  await press("Open…");
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), press("Choose a file")]);
  await chooser.setFiles({ name: "mine.txt", mimeType: "text/plain", buffer });
  await page.locator("dialog").waitFor({ state: "detached" });
}

/** Each file is its text, its bytes, or a number of bytes. */
async function drop({ page, input }, ...files) {
  await input.waitFor();
  const dataTransfer = await page.evaluateHandle((files) => {
    const transfer = new DataTransfer();
    for (const file of files) transfer.items.add(new File([typeof file === "string" ? file : new Uint8Array(file)], "<b>mine.txt"));
    return transfer;
  }, files);
  await page.dispatchEvent(".log", "dragenter", { dataTransfer });
  assert.ok(await page.getByText("Drop the file").isVisible());
  await page.dispatchEvent(".log", "drop", { dataTransfer });
}

test("a picked capture opens as a new run, without the network, and Undo brings back the old one", async (t) => {
  const tab = await open(t, linkTo("SET old 1"));
  await tab.logs(/SET old/);
  const requests = [];
  tab.page.on("request", (request) => requests.push(request.url()));
  await pick(tab, sample("monitor.log"));
  await tab.logs(/MONITOR/);
  assert.doesNotMatch(await tab.page.getByRole("log").innerText(), /SET old/);
  assert.match(tab.page.url(), /#\/playground$/);
  await tab.press("Undo");
  await replies(tab, "KEYS *", '1) "old"');
  assert.deepEqual(requests.filter((url) => !url.endsWith("icon.svg")), []);
});

test("a dropped redis.conf is applied, and survives a reload", async (t) => {
  const tab = await open(t, "index.html#/");
  await drop(tab, String(sample("redis.conf")));
  await tab.logs(/maxmemory-policy/);
  await tab.page.reload();
  const policy = /"maxmemory-policy"\s+2\) "(.+)"/.exec(sample("redis.conf.effective.txt"))[1];
  await replies(tab, "CONFIG GET maxmemory-policy", `1) "maxmemory-policy"\n2) "${policy}"`);
});

test("a redis.conf and a capture are dropped together, in either order", async (t) => {
  const files = ["maxmemory 950000\nmaxmemory-policy allkeys-lru", String(sample("warm-cache.log"))];
  for (const order of [files, files.toReversed()]) {
    const tab = await open(t);
    await drop(tab, ...order);
    await tab.logs(/Loaded a redis.conf and a MONITOR capture[^]*Inferred: \d+ keys/);
    await tab.input.fill("INFO stats");
    await tab.input.press("Enter");
    await tab.logs(/evicted_keys:[1-9]/);
  }
});

test("a capture pasted while traffic runs is what Policies races, and a short one gets no advice", async (t) => {
  const tab = await open(t, "index.html#/");
  await tab.show("Policies");
  await tab.press("Compare the policies");
  await tab.says(/^For this traffic/);
  await tab.input.evaluate((input, text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text", text);
    input.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
  }, String(sample("warm-cache.log")));
  await tab.says(/^Too short for advice: near the end/);
  await tab.more();
  await tab.shows(".race", /2,500 reads/);
  assert.equal(await tab.page.getByRole("button", { name: "Use the best settings" }).count(), 0);
});

test("one line with a prompt runs from the console", async (t) => {
  const tab = await open(t);
  await tab.input.fill("me@box:~$ redis-cli -p 6380 RPUSH l a b > /dev/null");
  await tab.input.press("Enter");
  await replies(tab, "LLEN l", "(integer) 2");
});

test("a pasted listing runs its commands and not its replies", async (t) => {
  const tab = await open(t);
  await tab.press("Open…");
  await tab.press("Open the text");
  await tab.shows("dialog", /Paste some text first/);
  await tab.page.getByLabel("Or paste the text").fill(String(sample("blog-console-paste.txt")));
  await tab.press("Open the text");
  await replies(tab, "GET theme:color", '"#ff8800"');
  assert.doesNotMatch(await tab.page.getByRole("log").innerText(), /unknown command/);
});

test("a saved script opens with its seed and start time", async (t) => {
  const author = await open(t, format("link-v1-plain.txt"));
  await author.press("Share / embed");
  const file = await downloaded(author, "Save the script");
  const reader = await open(t, "index.html#/playground?figure=sampling");
  await pick(reader, file);
  await isSampleRun(reader);
});

test("a file that cannot be opened is refused by name, and changes nothing", async (t) => {
  const tab = await open(t, linkTo("SET old 1"));
  await tab.input.waitFor();
  const limit = await tab.page.evaluate(async () => (await import("./keyspace-lab.js")).importLimitBytes());
  await drop(tab, " \n");
  await notices(tab.page, /<b>mine\.txt is empty/);
  await drop(tab, "PING", [...Buffer.from("SET a café", "latin1")]);
  await notices(tab.page, /<b>mine\.txt is not UTF-8 text/);
  await tab.page.evaluate(() => void (File.prototype.arrayBuffer = () => new Promise(() => {})));
  await drop(tab, limit + 1);
  await notices(tab.page, new RegExp(`too big[^]*limit is ${limit / 2 ** 20} MiB`));
  await replies(tab, "KEYS *", '1) "old"');
});

test("a 200,000-line capture shows progress, can be stopped, and can finish", async (t) => {
  const line = (n) => `${(1_798_220_204 + n / 1000).toFixed(6)} [0 127.0.0.1:50000] "SET" "key:${n}" "v"`;
  const capture = Buffer.from(Array.from({ length: 200_000 }, (_, n) => line(n)).join("\n"));
  const tab = await open(t);
  await stopAtFirstProgress(tab.page);
  await pick(tab, capture);
  await tab.logs(/stopped/i);
  await replies(tab, "EXISTS key:0 key:199999", "(integer) 1");
  await pick(tab, capture);
  await eventually(() => tab.logs(/200000 lines used/), 120_000);
  await tab.counts("progress", 0);
  await replies(tab, "DBSIZE", "(integer) 200000");
});
