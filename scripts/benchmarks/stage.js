// A run as a page drives it in Chromium: in slices, with traces and checkpoints, but with nothing drawn.

/** Runs in the page. @param {string} folder */
async function start(folder) {
  const wasm = await import(`${folder}keyspace-lab.js`);
  const main = await wasm.default();
  const listing = folder.endsWith("/figure/") ? await (await fetch(`${folder}parts.json`)).json() : { code: {} };
  for (const part of new Set(Object.values(listing.code).flat())) await WebAssembly.instantiateStreaming(fetch(folder + part), { "": main });
  let settled;
  const stage = new wasm.Stage({ update() {}, settled: () => settled() });
  globalThis.runLines = (lines) =>
    new Promise((resolve) => {
      settled = resolve;
      stage.load(lines.join("\n"));
    });
}

/**
 * Each is a new page, whose code is as cold as a reader's.
 * @param {import("playwright-core").Browser} browser
 * @param {string} folder The address of the site, or of its small build.
 */
export async function openStage(browser, folder) {
  const page = await browser.newPage();
  await page.goto(`${folder}keyspace-lab.d.ts`);
  await page.evaluate(start, folder);
  const session = await page.context().newCDPSession(page);
  await session.send("Performance.enable");
  return {
    /** @param {string[]} lines */
    run: (lines) => page.evaluate((lines) => globalThis.runLines(lines), lines),
    /** The main thread's. */
    cpuMs: async () => 1000 * (await session.send("Performance.getMetrics")).metrics.find(({ name }) => name === "ThreadTime").value,
    close: () => page.close(),
  };
}
