// Bringing your own: what the Open dialog (src/ui/dialog) needs from the browser, and dropping a file on the page.
// Nothing here uses the network.
import { element } from "./dom.js";
import { explain } from "./failure.js";
import { wasLeftBusy } from "./storage.js";

/** @typedef {import("../page.js").App} App */

/** The importer judges what stands between form feeds as a file of its own. */
const FILE_BREAK = "\n\f\n";

/**
 * @param {App} app
 * @param {File} file
 */
async function readFile({ text }, file) {
  const values = { name: file.name };
  const bytes = await file.arrayBuffer().catch(() => Promise.reject(new Error(text("open.unreadable", values))));
  let script;
  try {
    script = new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch (cause) {
    throw new Error(text("open.not_utf8", values), { cause });
  }
  if (!script.trim()) throw new Error(text("open.empty", values));
  return script;
}

/**
 * @param {App} app
 * @param {File[]} files
 */
async function readFiles(app, files) {
  const [limit, size] = [app.wasm.importLimitBytes(), files.reduce((sum, file) => sum + file.size, 0)];
  const values = { name: files.map((file) => file.name).join(" + "), size: (size / 2 ** 20).toFixed(1), limit: limit / 2 ** 20 };
  if (size > limit) throw new Error(app.text("open.too_big", values));
  return (await Promise.all(files.map((file) => readFile(app, file)))).join(FILE_BREAK);
}

const closeDialog = () => document.querySelector("dialog")?.close();

/** @param {App} app */
async function savedRows({ text, keeper }) {
  keeper.save();
  const { runs, bad } = await keeper.runs.list();
  /** @param {import("./run-format.js").Summary} run */
  function describe({ id, lines, lastLine, savedAt, origin }) {
    const when = new Date(savedAt).toLocaleString(document.documentElement.lang, { dateStyle: "medium", timeStyle: "short" });
    const facts = [text(`saved.${origin}`, { when, n: lines }), ...(wasLeftBusy(id) ? [text("saved.crashed")] : [])];
    return { id, lastLine, about: facts.join(" · ") };
  }
  return [...runs.filter(({ id, isWork }) => isWork && id !== keeper.id).map(describe), ...bad.map(({ id, problem }) => ({ id, about: text(`saved.${problem}`) }))];
}

/** @param {App} app */
export function showOpenDialog(app) {
  const { text, router, keeper, dialogs, speaker } = app;
  /** @param {Promise<string> | string} script */
  async function open(script) {
    try {
      router.openText(await script);
      closeDialog();
    } catch (error) {
      return explain(text, error);
    }
  }

  /** @type {import("../../keyspace-lab.js").OpenHost} */
  const host = {
    openText: open,
    async openFiles(picker) {
      const files = [...(picker.files ?? [])];
      const problem = files.length > 0 ? await open(readFiles(app, files)) : undefined;
      picker.value = "";
      return problem;
    },
    saved: () => savedRows(app),
    restore: (id) => (closeDialog(), router.openSaved(id)),
    // Where there is no database, there was only a note to delete.
    remove: (id) => keeper.runs.remove(id).catch(() => {}),
    closed: () => dialogs.clear(),
  };
  dialogs.showOpen(host, speaker.speech.language);
}

/** @param {App} app */
export function acceptDrops(app) {
  const { text, router, notices } = app;
  const cover = element("div", { className: "lab drop-cover" }, text("open.drop"));
  /** @param {DragEvent} event */
  const hasFiles = (event) => event.dataTransfer?.types.includes("Files");
  // Entering a child comes before leaving its parent, so only the count tells when the page has been left.
  let depth = 0;
  addEventListener("dragenter", (event) => hasFiles(event) && ++depth && document.body.append(cover));
  addEventListener("dragleave", (event) => hasFiles(event) && (depth = Math.max(0, depth - 1)) === 0 && cover.remove());
  addEventListener("dragover", (event) => hasFiles(event) && event.preventDefault());
  addEventListener("drop", async (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    depth = 0;
    cover.remove();
    closeDialog();
    const files = [...(event.dataTransfer?.files ?? [])];
    try {
      if (files.length > 0) router.openText(await readFiles(app, files));
    } catch (error) {
      notices.show("file", "alert", explain(text, error));
    }
  });
}
