// Pictures of every figure at several sizes, for a person to look at. After scripts/build:
//   CHROMIUM=$(which chromium) node scripts/screenshots.js [pattern for file names]
import { launch, learner, serve } from "../tests/browser/harness.js";

const tabs = {
  dicts: "Dicts",
  sampling: "Sampling",
  eviction: "Eviction",
  morris: "LFU counter",
  flow: "Request flow",
  timeline: "Timeline",
  memory: "Memory",
  events: "Events",
  lifetime: "Lifetimes",
  why: "Why?",
  compare: "Compare",
  race: "Policies",
  topology: "Servers",
  fields: "Field TTLs",
};

/**
 * @param {string} figure
 * @param {number} keys
 * @returns {string[]}
 */
function scene(figure, keys) {
  if (keys === 0) return [];
  const share = (/** @type {number} */ part) => Math.round(keys * part);
  const fills = [`LAB FILL ${share(0.4)} PREFIX cart: TTL 1m JITTER 900%`, `LAB FILL ${share(0.3)} PREFIX otp: TTL 10s`, `LAB FILL ${share(0.3)} PREFIX user:`];
  const busy = ["LAB SUBSCRIBER worker", "CONFIG SET notify-keyspace-events Ex", ...fills, `LAB TRAFFIC web RATE 500 KEYS ${keys} PREFIX otp: OP cache-aside TTL 10s`, "LAB ADVANCE 15s"];
  return {
    dicts: ["DEBUG SET-ACTIVE-EXPIRE 0", ...fills, "LAB ADVANCE 40s", "TTL cart:1"],
    sampling: [...fills, "LAB ADVANCE 11s"],
    eviction: ["CONFIG SET maxmemory-policy allkeys-lru", `LAB FILL ${keys} OVER 5m`, `LAB FIT ${keys}`, `LAB FILL ${Math.min(30, keys)} PREFIX new: OVER 5s`],
    morris: ["CONFIG SET maxmemory-policy allkeys-lfu", ...fills, `${keys} GET user:1`, "LAB ADVANCE 3m"],
  }[figure] ?? busy;
}

const wanted = new RegExp(process.argv[2] ?? "");
const [server, browser] = [await serve(), await launch()];
for (const [figure, tab] of Object.entries(tabs)) {
  for (const keys of ["example", 0, 10, 500, 100_000]) {
    const looks = [1440, 360].flatMap((width) => ["light", "dark"].map((theme) => ({ width, theme, name: `${figure}-${keys}-${width}-${theme}` })));
    const shots = looks.filter(({ name }) => wanted.test(name));
    if (shots.length === 0) continue;
    const page = await browser.newPage({ reducedMotion: "reduce" });
    page.on("pageerror", console.error);
    await page.goto(`${server.url}index.html#/${keys === "example" ? "" : "playground"}`);
    await learner(page).show(tab);
    if (keys !== "example") await learner(page).type(...scene(figure, keys), "PING");
    if (keys !== "example") await learner(page).logs(/PONG/);
    await learner(page).counts("progress", 0);
    for (const { width, theme, name } of shots) {
      await page.setViewportSize({ width, height: width > 900 ? 900 : 740 });
      await page.emulateMedia({ colorScheme: theme });
      await page.screenshot({ path: `screenshots/${name}.png`, fullPage: true });
    }
    await page.close();
  }
}
await browser.close();
server.close();
