import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { eventually, learner, site } from "./harness.js";
import { capture, downloaded, format, goTo, isSampleRun, linkTo, notices, openFile, replies, seeded, stored } from "./playground.js";

const open = site({ before, after });
/** Wide enough for the page to say whose run it is. */
const WIDE = { viewport: { width: 1600, height: 900 } };
const isSaved = (page, pattern) =>
  eventually(async () => {
    await page.locator(".playground").waitFor();
    assert.match(JSON.stringify((await stored(page)).indexedDB), pattern);
  });
const version1 = (script, more) => JSON.stringify({ v: 1, origin: "own", isWork: true, seed: 1, startMs: 0, figure: "dicts", script, savedAt: 1, ...more });

/** Options that open a page on what `stored` gave. */
const restored = (sample) => ({
  async prepare(page) {
    await page.goto(`${open.shared.server.url}embed.html`);
    await page.evaluate(async ({ localStorage: notes, indexedDB: { summaries, scripts } }) => {
      Object.assign(localStorage, notes);
      const upgrade = (database) => (database.createObjectStore("summaries", { keyPath: "id" }), database.createObjectStore("scripts"));
      const database = await (await import("./js/vendor/idb.js")).openDB("keyspace-lab", 1, { upgrade });
      for (const summary of summaries) await Promise.all([database.put("summaries", summary), database.put("scripts", scripts[summary.id], summary.id)]);
    }, sample);
  },
});

/** Makes every write to IndexedDB fail from now on, as one does when the page goes or the disk is full. */
function refuseWrites() {
  IDBObjectStore.prototype.put = () => {
    throw new DOMException("", "QuotaExceededError");
  };
}

/** A fresh visit in the same browser. */
async function visit(context, address = "index.html#/playground") {
  const page = await context.newPage();
  await page.goto(open.shared.server.url + address);
  return { page, ...learner(page) };
}

test("storage-v1.json still opens", async (t) => {
  const tab = await open(t, undefined, seeded(JSON.parse(format("storage-v1.json"))));
  await tab.press("Back to my run");
  await isSampleRun(tab);
  await tab.press("Share / embed");
  assert.equal(await tab.page.getByLabel("Where others find").inputValue(), "https://example.org/lab/");
  assert.deepEqual(Object.keys((await stored(tab.page)).localStorage).filter((key) => key.includes("run.mjm0a1b2")), []);
});

test("storage-v2.json still opens", async (t) => {
  const tab = await open(t, undefined, restored(JSON.parse(format("storage-v2.json"))));
  await tab.press("Back to my run");
  await isSampleRun(tab);
  // It does not say how it began, so Reset keeps all of it.
  await tab.type("FLUSHALL");
  await tab.press("Reset");
  await isSampleRun(tab);
});

test("a run from version 1 loses its passwords, and stays if it cannot be moved", async (t) => {
  const variants = [{ label: "a", lines: "redis> AUTH hunter2" }, { label: "b", lines: "" }];
  const items = { "keyspace-lab.run.a": version1("SET a 1\nAUTH hunter2\nCONFIG SET requirepass hunter2", { variants }) };
  for (const hinder of [() => {}, refuseWrites]) {
    const tab = await open(t, undefined, { prepare: (page) => Promise.all([seeded(items).prepare(page), page.addInitScript(hinder)]) });
    await tab.press("Back to my run");
    await tab.logs(/AUTH \*{7}/);
    await replies(tab, "GET a", '"1"');
    assert.doesNotMatch(JSON.stringify(await stored(tab.page)), /hunter2/);
  }
});

test("pressing buttons is work, which another tab, Undo and a reload all keep", async (t) => {
  const tab = await open(t, "index.html#/", WIDE);
  await tab.shows(".stage-bar", /Example run/);
  await tab.press("+1 s");
  await tab.page.locator("[part=action]").click();
  await tab.press("+1 s");
  await tab.show("Eviction");
  await tab.logs(/otp:7/);
  await tab.press("Undo");
  await tab.page.reload();
  await tab.logs(/otp:7[^]*LAB ADVANCE/);
  assert.doesNotMatch(await tab.page.locator(".stage-bar").innerText(), /Example run/);
  await notices((await visit(tab.page.context())).page, /A run of yours is saved/);
});

test("an example that plays by itself is still an example", async (t) => {
  const tab = await open(t, "index.html#?autoplay=1", WIDE);
  await tab.press("Pause");
  await tab.shows(".stage-bar", /Example run/);
});

test("a capture of many megabytes is saved, and so is a line typed as the page goes", async (t) => {
  const tab = await open(t);
  await openFile(tab, capture(1000, 8000));
  await tab.logs(/Loaded a MONITOR capture/);
  await eventually(async () => assert.ok(await tab.page.evaluate(async () => (await (await import("./js/vendor/idb.js")).openDB("keyspace-lab")).count("scripts"))));
  await tab.page.evaluate(refuseWrites);
  await tab.type("SET last 1");
  await tab.page.reload();
  await tab.logs(/SET last 1/);
  await replies(tab, "DBSIZE", "(integer) 1001");
  await tab.counts(".notice", 0);
});

test("leaving asks first if a big run has not been saved", async (t) => {
  const tab = await open(t);
  await tab.input.waitFor();
  await tab.page.evaluate(refuseWrites);
  await openFile(tab, capture(1000, 8000));
  await notices(tab.page, /not saved, because this browser's storage is full/);
  const [question] = await Promise.all([tab.page.waitForEvent("dialog"), tab.page.close({ runBeforeUnload: true })]);
  assert.equal(question.type(), "beforeunload");
  await question.dismiss();
});

test("a reload restores the run, however it began", async (t) => {
  for (const [address, keys] of [["index.html#/playground", 2], [linkTo("SET linked 1"), 3], ["index.html#/", 6]]) {
    const tab = await open(t, address);
    await tab.type("SET a 1 EX 100", "LAB ADVANCE 1s", "SET b 2");
    await tab.show("Eviction");
    await tab.page.reload();
    await tab.counts('.figure[data-figure="eviction"]', 1);
    await replies(tab, "TTL a", "(integer) 99");
    await replies(tab, "DBSIZE", `(integer) ${keys}`);
    await tab.counts(".notice", 0);
  }
});

test("Reset goes to the same place after a reload, and after a second one", async (t) => {
  const place = async ({ page }) => [await page.locator(".figure").getAttribute("data-figure"), await page.locator(".clock .time").innerText(), await page.locator(".stage-bar").innerText(), await page.locator(".exchange").allTextContents()];
  const goOn = (tab) => tab.type("LAB ADVANCE 1s", "SET mine 1");
  const branchEarly = async (tab) => (await tab.page.getByRole("slider").press("Home"), tab.type("SET mine 1"));
  const link = linkTo("SET a 1\nLAB ADVANCE 5s");
  for (const [address, lines, work] of [["index.html#/", 6, goOn], ["index.html#/playground", 0, goOn], [link, 2, goOn], [link, 2, branchEarly]]) {
    const tab = await open(t, address, WIDE);
    await tab.says(/^(?!Setting)/);
    await tab.counts(".exchange", lines);
    const opened = await place(tab);
    for (const reloads of [2, 1]) {
      await work(tab);
      for (let done = 0; done < reloads; done++) {
        await tab.page.reload();
        await tab.logs(/SET mine 1/);
      }
      await tab.press("Reset");
      await eventually(async () => assert.deepEqual(await place(tab), opened));
    }
  }
});

test("mistakes that look like a redis.conf are still mistakes after a reload", async (t) => {
  const tab = await open(t);
  await tab.type("maxmemory 100mb", "maxmemory-policy allkeys-lru");
  await tab.page.reload();
  await tab.counts(".reply.error", 2);
  await replies(tab, "CONFIG GET maxmemory", '1) "maxmemory"\n2) "0"');
});

test("an example is still an example after a reload, and is not offered as the reader's", async (t) => {
  const tab = await open(t, "index.html#/", WIDE);
  await tab.show("Sampling");
  await tab.says(/^Some of these keys are past their deadline/);
  await tab.page.reload();
  await tab.says(/^Some of these keys are past their deadline/);
  await tab.shows(".stage-bar", /Example run/);
  const fresh = await visit(tab.page.context());
  await fresh.input.waitFor();
  await fresh.counts(".notice", 0);
});

test("links, examples and fresh visits leave the reader's own run, even when typed in", async (t) => {
  const tab = await open(t);
  await tab.type("SET first 1", "SET mine 1");
  await tab.press("Load the example");
  await tab.show("Sampling");
  await goTo(tab.page, linkTo("SET theirs 1"));
  await notices(tab.page, /Your own is still saved/);
  await replies(tab, "MSET mine 2 more 1", "OK");
  await tab.press("Back to my run");
  await replies(tab, "GET mine", '"1"');
  await tab.page.reload();
  await replies(tab, "DBSIZE", "(integer) 2");
  await tab.page.goBack();
  await tab.logs(/MSET/);

  const fresh = await visit(tab.page.context());
  await replies(fresh, "DBSIZE", "(integer) 0");
  await fresh.press("Back to my run");
  await replies(fresh, "GET mine", '"1"');
});

test("no number of runs pushes out any work, and only what was just looked at is forgotten", async (t) => {
  const run = (age) => version1(`SET run ${age}`, { origin: age % 3 ? "link" : "own", isWork: age % 3 < 2, savedAt: age });
  const tab = await open(t, linkTo("PING"), seeded(Object.fromEntries(Array.from({ length: 75 }, (_, age) => [`keyspace-lab.run.${age}`, run(age)]))));
  await tab.type("SET newest 1");
  await isSaved(tab.page, /newest/);
  await eventually(async () => assert.equal((await stored(tab.page)).indexedDB.summaries.length, 51 + 20));
  await tab.press("Open…");
  await tab.counts(".saved li", 50);
  await tab.page.getByRole("button", { name: "Restore" }).last().click();
  await tab.logs(/SET run 0/);
});

test("two tabs that go on from one run each keep their own", async (t) => {
  const first = await open(t);
  await first.type("SET shared 1");
  await isSaved(first.page, /shared/);
  const second = await visit(first.page.context());
  await second.press("Back to my run");
  await second.logs(/shared/);
  await second.type("SET tab second");
  await isSaved(second.page, /tab second/);
  await eventually(async () => assert.equal((await stored(first.page)).indexedDB.summaries.length, 2));
  await first.page.reload();
  await replies(first, "MGET shared tab", '1) "1"\n2) (nil)');
  await second.page.reload();
  await replies(second, "GET tab", '"second"');
});

test("the Open dialog lists the other saved runs, to restore or delete", async (t) => {
  const tab = await open(t);
  for (const name of ["older", "newer"]) {
    await tab.type(`SET ${name} 1`, `GET ${name}`);
    await tab.press("Start empty");
  }
  await tab.press("Open…");
  await tab.shows(".saved", /GET newer[^]*2 lines[^]*GET older/);
  await tab.page.getByRole("button", { name: "Delete" }).first().click();
  await tab.press("Really delete");
  await tab.press("Restore");
  await tab.logs(/GET older/);
  await replies(tab, "KEYS *", '1) "older"');
  assert.doesNotMatch(JSON.stringify(await stored(tab.page)), /newer/);
});

test("stopping a restore, or scrubbing back, does not shorten the saved run", async (t) => {
  const script = "SET first 1\nLAB FILL 2900000\nSET last 1";
  const items = { "keyspace-lab.run.a": version1(script) };
  const tab = await open(t, undefined, seeded(items));
  await tab.press("Back to my run");
  await tab.press("Stop");
  await tab.type("SET after 1");
  await isSaved(tab.page, /SET after/);
  assert.equal((await stored(tab.page)).indexedDB.scripts.a, script);

  await tab.press("Start empty");
  await tab.type("SET a 1", "SET b 1");
  await tab.page.getByRole("slider").press("Home");
  await tab.page.reload();
  await replies(tab, "DBSIZE", "(integer) 2");
});

test("after a trap, a reload asks before it restores", async (t) => {
  const tab = await open(t, undefined, { mayFail: true });
  await tab.type("SET a 1", "SET b 2");
  await tab.page.evaluate(() => void setTimeout(() => Promise.reject(new WebAssembly.RuntimeError("unreachable"))));
  await tab.shows("#failure", /crashed/);
  for (let reloads = 0; reloads < 2; reloads++) {
    await tab.page.reload();
    await notices(tab.page, /this run crashed/);
    await tab.counts(".exchange", 0);
  }
  const rescued = String(await downloaded(tab, "Save the script"));
  await tab.press("Restore the run");
  await tab.logs(/SET b 2/);
  await tab.page.reload();
  await tab.press("Share / embed");
  assert.equal(`${rescued}\n`, String(await downloaded(tab, "Save the script")));
  await tab.press("Close");
  await replies(tab, "DBSIZE", "(integer) 2");
});

test("a run whose tab died in the middle of work is offered with a warning", async (t) => {
  const tab = await open(t);
  await tab.type("SET a 1");
  await isSaved(tab.page, /SET a 1/);
  await tab.type("LAB FILL 2900000");
  await tab.counts("progress", 1);
  // A tab that dies gets no chance to tidy up, so it leaves exactly what is stored now.
  const next = await open(t, undefined, restored(await stored(tab.page)));
  await notices(next.page, /may have crashed/);
  await next.press("Back to my run");
  await next.logs(/SET a 1/);
  await replies(next, "DBSIZE", "(integer) 1");
});

test("a link that was left in the middle of work asks before it runs again", async (t) => {
  const tab = await open(t, linkTo("LAB FILL 2900000"));
  await tab.counts("progress", 1);
  await tab.page.reload();
  await notices(tab.page, /this link crashed/);
  await tab.counts("progress", 0);
  await tab.press("Open it anyway");
  await tab.counts("progress", 1);
});

test("blocked or full storage is said at every change, and the page works", async (t) => {
  const block = () => ["localStorage", "indexedDB"].forEach((name) => Object.defineProperty(window, name, { get: () => { throw new DOMException("", "SecurityError"); } }));
  const fill = () => {
    for (let size = 1 << 23; size >= 1; size >>= 1) {
      try {
        localStorage.setItem(`other.${size}`, "x".repeat(size));
      } catch {
        // A smaller piece may still fit.
      }
    }
  };
  for (const [hinder, message] of [[`(${block})()`, /does not let the page store/], [`(${fill})(); (${refuseWrites})()`, /storage is full/]]) {
    const tab = await open(t, undefined, { prepare: (page) => page.addInitScript(hinder) });
    await tab.type("SET a 1");
    await notices(tab.page, message);
    await tab.press("Dismiss");
    await replies(tab, "INCR a", "(integer) 2");
    await notices(tab.page, message);
    await tab.press("Dismiss");
    await tab.press("Start empty");
    await tab.type("SET b 1");
    await notices(tab.page, message);
  }
});

test("what is unreadable or newer is reported and left untouched", async (t) => {
  for (const [value, message] of [['{"v":1,"scr', /cannot be read/], ['{"v":1,"script":7}', /cannot be read/], ['{"v":3}', /newer Keyspace Lab/]]) {
    const items = { "keyspace-lab.run.a": value, "keyspace-lab.settings": value };
    const tab = await open(t, undefined, seeded(items));
    await notices(tab.page, message);
    await tab.type("SET a 1");
    await tab.press("Share / embed");
    await tab.page.getByLabel("Where others find").fill("https://example.org/");
    await isSaved(tab.page, /SET a 1/);
    const now = (await stored(tab.page)).localStorage;
    for (const key of Object.keys(items)) assert.equal(now[key], value);
  }
});

test("a burst of changes is saved once", async (t) => {
  const tab = await open(t);
  await tab.input.waitFor();
  await tab.page.evaluate(() => {
    const { setItem } = Storage.prototype;
    window.saves = 0;
    Storage.prototype.setItem = function (key, value) {
      window.saves += key.includes(".run.");
      setItem.call(this, key, value);
    };
    const second = [...document.querySelectorAll("button")].find((button) => button.textContent === "+1 s");
    for (let click = 0; click < 50; click++) second.click();
  });
  await isSaved(tab.page, /LAB ADVANCE 50s/);
  assert.equal(await tab.page.evaluate(() => window.saves), 1);
});
