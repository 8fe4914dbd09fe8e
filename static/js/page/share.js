// The "Share / embed" dialog. It shares the moment at which it opened, even if the run plays on behind it.
import { withoutPasswords } from "../outgoing.js";
import { addressField } from "./address-field.js";
import { button, controls, download, downloadScript, element, showDialog } from "./dom.js";
import { explain } from "./failure.js";
import { figureOf } from "./offstage.js";
import { picture } from "./picture.js";
import { realDataChoice } from "./real-data.js";
import { asFile } from "./run-format.js";
import { elementFor, iframeFor, linkTo } from "./snippets.js";

/** @typedef {import("../page.js").App} App */

const WRITERS = { link: linkTo, element: elementFor, iframe: iframeFor };
/** Past this, some chat and mail programs cut a link. */
const SAFE_LINK_CHARS = 2000;
/** A text area with more than this makes the page crawl. */
const MAX_SNIPPET_CHARS = 500_000;

/**
 * English is named only if the address names it, so that most links open in their reader's language.
 * @param {App} app
 */
const langOf = ({ speaker: { speech }, router }) => (speech.lang !== "en" || router.link.lang ? speech.lang : undefined);

/**
 * The present moment, with whatever the link that opened it said about how to show it.
 * @param {App} app
 * @returns {import("../link.js").Spec}
 */
export function presentSpec(app) {
  const { seed, startMs, script, figure, key, series, variants, view } = app.keeper.stage.moment();
  const { theme, buttons } = app.router.link;
  return withoutPasswords(app.wasm, { seed, startMs, script, figure, key, lang: langOf(app), theme, series, view, buttons, variants });
}

/**
 * @param {HTMLTextAreaElement} field
 * @returns {Promise<boolean>} If not, the text is left selected.
 */
async function copy(field) {
  try {
    await navigator.clipboard.writeText(field.value);
    return true;
  } catch {
    // Plain http has no clipboard API.
    field.focus();
    field.select();
    return document.execCommand("copy");
  }
}

/** @param {App} app */
export function showShareDialog(app) {
  const { text, keeper, css } = app;
  const { route } = app.course;
  /** @type {import("../link.js").Spec} */
  const real = route ? { lesson: route.id, seed: route.seed, lang: langOf(app) } : presentSpec(app);
  const realData = realDataChoice(app, real, refresh);
  const file = keeper.stage.savedScript();
  const figure = /** @type {Element} */ (document.querySelector("main .figure")?.cloneNode(true));
  /** @type {keyof typeof WRITERS} */
  let kind = "link";
  let edition = 0;

  const about = element("p", { className: "muted" });
  const output = element("textarea", { rows: 5, readOnly: true, spellcheck: false });
  const problem = element("p", { className: "warning", role: "alert" });
  const status = element("span", { role: "status" });
  const copyButton = button("", async () => (status.textContent = text((await copy(output)) ? "share.copied" : "share.selected")), "primary");
  const withConsole = element("input", { type: "checkbox", checked: true, onchange: refresh });
  const consoleChoice = element("label", { className: "option" }, withConsole, text("share.with_console"));
  const address = addressField(text, refresh);

  async function refresh() {
    const [mine, page, spec] = [++edition, address.page(), realData.spec()];
    about.textContent = text(`share.${route && kind === "link" ? "lesson" : kind}.about`);
    copyButton.textContent = text(`share.${kind}.copy`);
    output.ariaLabel = text(`share.${kind}`);
    consoleChoice.hidden = kind === "link" || Boolean(route);
    let [snippet, message] = ["", ""];
    try {
      const figures = !consoleChoice.hidden && withConsole.checked && spec.figure !== "console" ? `${spec.figure} console` : spec.figure;
      if (page) snippet = await WRITERS[kind](page, { ...spec, figure: figures });
      if (kind === "element" && snippet.length > MAX_SNIPPET_CHARS) [snippet, message] = ["", text("share.too_long")];
      if (kind === "link" && snippet.length > SAFE_LINK_CHARS) message = text("share.long", { n: snippet.length.toLocaleString("en") });
    } catch (error) {
      message = explain(text, error);
    }
    if (mine !== edition) return;
    [output.value, problem.textContent, status.textContent, copyButton.disabled] = [snippet, message, "", snippet === ""];
  }

  async function exportPicture() {
    const spec = realData.spec();
    try {
      download(`keyspace-lab-${spec.figure}.png`, await picture(spec === real ? figure : await figureOf(app, spec), css, text("share.credit")));
    } catch (error) {
      problem.textContent = text("share.no_picture", { reason: explain(text, error) });
    }
  }

  function exportScript() {
    const spec = realData.spec();
    const { seed = 0, startMs = 0, script } = spec;
    downloadScript(spec === real ? file : asFile({ seed, startMs }, `${script}\n`));
  }

  const kinds = /** @type {(keyof typeof WRITERS)[]} */ (Object.keys(WRITERS)).map((name) => {
    const onchange = () => ((kind = name), refresh());
    return element("label", { className: "option" }, element("input", { type: "radio", name: "kind", checked: name === kind, onchange }), text(`share.${name}`));
  });
  const files = [element("h3", {}, text("share.as_file")), controls(button(text("share.save"), exportScript), button(text("share.picture"), exportPicture))];
  const dialog = showDialog(
    text,
    "share",
    element("div", { className: "kinds", role: "radiogroup", ariaLabel: text("share.as") }, ...kinds),
    about,
    realData.root,
    output,
    problem,
    controls(copyButton, consoleChoice, status),
    address.root,
    ...(route ? [] : files),
  );
  if (route) dialog.querySelector("h2")?.replaceChildren((dialog.ariaLabel = text("share.lesson.title")));
  copyButton.focus();
  refresh();
}
