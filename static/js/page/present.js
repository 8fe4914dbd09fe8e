// Presenter mode: large type, and keys that step through the script.
import { button, element } from "./dom.js";
import { showShareDialog } from "./share.js";

/** @type {Record<string, 1 | -1 | undefined>} */
const STEPS = { PageDown: 1, PageUp: -1, " ": 1, ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 };
const USES_ARROWS = "input, textarea, select, [role=tab], [role=slider], [role=log], .menu *";
const USES_SPACE = "input:not([type=range]), textarea, select, button:not([role=tab]), summary";

/**
 * A remote sends PageUp and PageDown wherever the focus is, so those always step.
 * @param {string} key
 */
const belongsToFocus = (key) => !key.startsWith("Page") && document.activeElement?.matches(key === " " ? USES_SPACE : USES_ARROWS);

/**
 * Escape first clears a half-typed line, or closes what is open.
 * @param {EventTarget | null} target
 */
const usesEscape = (target) => (target instanceof HTMLInputElement && target.type === "text" && target.value !== "") || document.querySelector(":popover-open, [role=menu]:not([hidden])");

/**
 * @param {import("../page.js").App} app
 * @param {HTMLElement} opener Gets the focus back.
 */
export function present(app, opener) {
  const { text, keeper, course } = app;
  const stage = course.route ? course.pages : keeper.stage;
  const main = /** @type {HTMLElement} */ (document.querySelector("main:not([hidden])"));
  // With the focus on a button, Space would press it rather than step.
  const rest = () => main.focus({ preventScroll: true });
  const showQr = () => (rest(), showShareDialog(app, true));
  const keys = element("span", { className: "muted" }, text("present.keys"));
  // It stands in for the page's header, which is hidden.
  const title = element("h1", { className: "unseen" }, "Keyspace Lab");
  const bar = element("header", { id: "presenter", className: "lab" }, title, keys, button(text("present.qr"), showQr), button(text("present.leave"), leave));

  /**
   * A button that has the focus only because it was clicked. Space is not meant for it.
   * @type {Element | null}
   */
  let clicked = null;
  /** @param {MouseEvent} event */
  const onClick = ({ detail }) => (clicked = detail > 0 && document.activeElement?.matches("button, summary") ? document.activeElement : null);

  /** @param {KeyboardEvent} event */
  function onKey(event) {
    if (!bar.isConnected || event.isComposing || event.altKey || event.ctrlKey || event.metaKey || document.querySelector("dialog[open]")) return;
    if (event.key === "Tab") clicked = null;
    if (event.key === "Escape") return usesEscape(event.target) || leave();
    if (event.key === " " && event.target === clicked) rest();
    const step = event.key === " " && event.shiftKey ? -1 : STEPS[event.key];
    if (!step || belongsToFocus(event.key)) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.key === " ") stage.presentBeat(step, app.speaker.speech.language);
    else stage.present(step);
  }

  /** @param {boolean} isOn */
  function set(isOn) {
    document.body.classList.toggle("is-presenting", isOn);
    stage.setPresenting(isOn);
  }

  function leave() {
    removeEventListener("click", onClick);
    removeEventListener("keydown", onKey, true);
    removeEventListener("popstate", leave);
    bar.remove();
    set(false);
    opener.focus();
  }

  addEventListener("click", onClick);
  addEventListener("keydown", onKey, true);
  addEventListener("popstate", leave);
  main.before(bar);
  set(true);
  rest();
}
