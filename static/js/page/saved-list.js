// The list of saved runs, in the Open dialog.
import { button, element } from "./dom.js";
import * as storage from "./storage.js";

/**
 * @param {import("../page.js").App} app
 * @param {() => void} close
 */
export function savedList({ text, router, keeper }, close) {
  keeper.save();
  const { runs, bad } = storage.savedRuns();
  /**
   * @param {string} id
   * @param {HTMLElement} summary
   * @param {HTMLElement[]} actions
   */
  function row(id, summary, ...actions) {
    const remove = button(text("saved.delete"), () => (remove.textContent === text("saved.delete") ? (remove.textContent = text("saved.really")) : removeRow()), "quiet");
    const item = element("li", {}, summary, ...actions, remove);
    function removeRow() {
      storage.removeRun(id);
      item.closest("dialog")?.querySelector("button")?.focus();
      item.remove();
    }
    return item;
  }
  const rows = runs.filter(({ id }) => id !== keeper.id).map(({ id, script = "", savedAt, origin }) => {
    const lines = script.split("\n");
    const when = new Date(savedAt).toLocaleString(document.documentElement.lang, { dateStyle: "medium", timeStyle: "short" });
    const facts = [text(`saved.${origin}`, { when, n: lines.length }), ...(storage.wasLeftBusy(id) ? [text("saved.crashed")] : [])];
    const summary = element("span", {}, element("code", {}, lines[lines.length - 1].slice(0, 120)), element("span", { className: "muted" }, facts.join(" · ")));
    return row(id, summary, button(text("saved.open"), () => (close(), router.openSaved(id))));
  });
  rows.push(...bad.map(({ id, problem }) => row(id, element("span", { className: "muted" }, text(`saved.${problem}`)))));
  return element("section", { className: "saved-runs", hidden: rows.length === 0 }, element("h3", {}, text("saved.title")), element("ul", { className: "saved" }, ...rows));
}
