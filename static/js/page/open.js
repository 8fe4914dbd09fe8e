// Bringing your own: the Open dialog, and dropping a file on the page. Nothing here uses the network.
import { button, controls, element, labelled, showDialog } from "./dom.js";
import { explain } from "./failure.js";
import { savedList } from "./saved-list.js";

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

/** @param {App} app */
export function showOpenDialog(app) {
  const { text, router } = app;
  const problem = element("p", { className: "warning", role: "alert" });
  /** @param {() => Promise<string> | string} read */
  async function open(read) {
    try {
      router.openText(await read());
      dialog.close();
    } catch (error) {
      problem.textContent = explain(text, error);
    }
  }

  const picker = element("input", { type: "file", multiple: true, hidden: true });
  picker.onchange = async () => {
    const files = [...(picker.files ?? [])];
    if (files.length > 0) await open(() => readFiles(app, files));
    picker.value = "";
  };
  const pasted = element("textarea", { rows: 6, spellcheck: false, wrap: "off", placeholder: "redis> SET coupon 10 EX 60" });
  const readPasted = () => (pasted.value.trim() ? pasted.value : Promise.reject(new Error(text("open.nothing_pasted"))));
  const pick = button(text("open.pick"), () => picker.click(), "primary");
  const dialog = showDialog(
    text,
    "open",
    element("p", {}, text("open.about")),
    controls(pick, picker, element("span", { className: "muted" }, text("open.or_drop"))),
    labelled(text("open.paste"), pasted),
    controls(button(text("open.run_pasted"), () => open(readPasted))),
    problem,
    savedList(app, () => dialog.close()),
  );
  pick.focus();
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
    document.querySelector("dialog")?.close();
    const files = [...(event.dataTransfer?.files ?? [])];
    try {
      if (files.length > 0) router.openText(await readFiles(app, files));
    } catch (error) {
      notices.show("file", "alert", explain(text, error));
    }
  });
}
