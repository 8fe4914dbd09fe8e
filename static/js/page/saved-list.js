// The list of saved runs, in the Open dialog.
import { button, element } from "./dom.js";
import { wasLeftBusy } from "./storage.js";

/**
 * It fills itself once the runs have been read.
 * @param {import("../page.js").App} app
 * @param {() => void} close
 */
export function savedList({ text, router, keeper }, close) {
  const section = element("section", { className: "saved-runs", hidden: true });
  /**
   * @param {string} id
   * @param {HTMLElement} summary
   * @param {HTMLElement[]} actions
   */
  function row(id, summary, ...actions) {
    const remove = button(text("saved.delete"), () => (remove.textContent === text("saved.delete") ? (remove.textContent = text("saved.really")) : removeRow()), "quiet");
    const item = element("li", {}, summary, ...actions, remove);
    function removeRow() {
      // Where there is no database, there was only a note to delete.
      keeper.runs.remove(id).catch(() => {});
      item.closest("dialog")?.querySelector("button")?.focus();
      item.remove();
    }
    return item;
  }

  /** @param {import("./run-format.js").Summary} run */
  function runRow({ id, lines, lastLine, savedAt, origin }) {
    const when = new Date(savedAt).toLocaleString(document.documentElement.lang, { dateStyle: "medium", timeStyle: "short" });
    const facts = [text(`saved.${origin}`, { when, n: lines }), ...(wasLeftBusy(id) ? [text("saved.crashed")] : [])];
    const summary = element("span", {}, element("code", {}, lastLine), element("span", { className: "muted" }, facts.join(" · ")));
    return row(id, summary, button(text("saved.open"), () => (close(), router.openSaved(id))));
  }

  keeper.save();
  keeper.runs.list().then(({ runs, bad }) => {
    const rows = runs.filter(({ id, isWork }) => isWork && id !== keeper.id).map(runRow);
    rows.push(...bad.map(({ id, problem }) => row(id, element("span", { className: "muted" }, text(`saved.${problem}`)))));
    section.append(element("h3", {}, text("saved.title")), element("ul", { className: "saved" }, ...rows));
    section.hidden = rows.length === 0;
  });
  return section;
}
