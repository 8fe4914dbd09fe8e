// Starts the playground. It is plain JavaScript so that it can still speak when the wasm cannot.
import { load } from "./load.js";

/** @type {string[]} */
const script = [];
/** @type {string | undefined} */
let running;

/** @type {import("../keyspace-lab.js").Recorder} */
const recorder = {
  update(kept, added, line) {
    script.length = kept;
    for (const text of added) script.push(text);
    running = line;
  },
  settled() {},
};

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * @param {"load" | "trap"} kind
 * @param {unknown} error
 */
function fail(kind, error) {
  const failure = byId("failure");
  if (!failure.hidden) return;
  document.querySelector("main")?.remove();
  for (const part of failure.querySelectorAll(`[data-when]:not([data-when=${kind}])`)) part.remove();
  byId("failure-reason").textContent = String(error);
  if (kind === "trap") {
    const text = [...script, ...(running ? [`# This line was running: ${running}`] : [])].join("\n");
    /** @type {HTMLTextAreaElement} */ (byId("failure-script")).value = text;
    byId("failure-save").setAttribute("href", URL.createObjectURL(new Blob([text], { type: "text/plain" })));
  }
  failure.hidden = false;
}

/** @param {unknown} error */
function failIfTrap(error) {
  if (error instanceof WebAssembly.RuntimeError) fail("trap", error);
}

async function start() {
  const { wasm, sheet, language } = await load(["en.txt", "en.page.txt"]);
  addEventListener("error", (event) => failIfTrap(event.error));
  addEventListener("unhandledrejection", (event) => failIfTrap(event.reason));

  document.adoptedStyleSheets = [sheet];

  const stage = new wasm.Stage(recorder);
  const route = () => stage.open(location.hash.startsWith("#/playground") ? { script: "" } : {});
  addEventListener("hashchange", route);
  route();
  byId("loading").remove();
  stage.mountPlayground(/** @type {HTMLElement} */ (document.querySelector("main")), language);
}

start().catch((error) => fail("load", error));
