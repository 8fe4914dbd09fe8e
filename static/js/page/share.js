// What the "Share / embed" dialog and the QR code need from the browser. The dialogs themselves are in src/ui/share.
import { describeIn } from "../embed/element.js";
import { standInsFor, withoutPasswords, withStandIns } from "../outgoing.js";
import { baseAddress } from "./base-address.js";
import { download, downloadScript } from "./dom.js";
import { explain } from "./failure.js";
import { asFile } from "./run-format.js";
import { elementFor, iframeFor, linkTo, linkToEdited } from "./snippets.js";

/** @typedef {import("../page.js").App} App */
/** @typedef {import("../link.js").Spec} Spec */

const WRITERS = { link: linkToEdited, compact: (/** @type {URL} */ page, /** @type {Spec} */ spec) => linkTo(page, spec, true), element: elementFor, iframe: iframeFor };
/** Past this, some chat and mail programs cut a link. */
const SAFE_LINK_CHARS = 2000;
/** A text area with more than this makes the page crawl. */
const MAX_SNIPPET_CHARS = 500_000;
const PNG_SCALE = 2;

/**
 * English is named only if the address names it, so that most links open in their reader's language.
 * @param {App} app
 */
const langOf = ({ speaker: { speech }, router }) => (speech.lang !== "en" || router.link.lang ? speech.lang : undefined);

/**
 * The present moment, with whatever the link that opened it said about how to show it.
 * @param {App} app
 * @returns {Spec}
 */
function presentSpec(app) {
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
export function showShareDialog(app, asQrCode = false) {
  const { text, keeper, wasm, speaker, dialogs } = app;
  const { route } = app.course;
  /** @type {Spec} */
  const real = route ? { lesson: route.id, seed: route.seed, lang: langOf(app) } : presentSpec(app);
  const laterLines = route ? "" : keeper.linesAfter(real.script ?? "");
  const safe = withStandIns(wasm, real, laterLines);
  const [file, address] = [keeper.stage.savedScript(), baseAddress(text)];

  /**
   * @param {import("../../keyspace-lab.js").ShareOrder} order
   * @returns {Spec}
   */
  function specOf({ isReal, withConsole, edits }) {
    const given = Object.entries(edits).filter(([, part]) => part !== undefined);
    return { ...(isReal ? real : safe), ...Object.fromEntries(given), figure: withConsole ? `${real.figure} console` : real.figure };
  }

  /** @type {import("../../keyspace-lab.js").ShareHost} */
  const host = {
    copy,
    address: address.read,
    async write(kind, order, height) {
      const page = kind === "element" || kind === "iframe" ? address.lastingPage() : address.page();
      try {
        const snippet = page ? await WRITERS[kind](page, specOf(order), height) : "";
        if (kind === "element" && snippet.length > MAX_SNIPPET_CHARS) return { text: "", warning: text("share.too_long") };
        const isLong = kind === "link" && snippet.length > SAFE_LINK_CHARS;
        return { text: snippet, warning: isLong ? text("share.long", { n: snippet.length.toLocaleString("en") }) : "" };
      } catch (error) {
        return { text: "", warning: explain(text, error) };
      }
    },
    async preview(holder, order) {
      await import("../../embed.js");
      describeIn(holder.firstElementChild ?? holder.appendChild(document.createElement("keyspace-lab")), specOf(order));
    },
    saveScript(isReal) {
      const { seed = 0, startMs = 0, script } = safe;
      downloadScript(isReal || safe === real ? file : asFile({ seed, startMs }, `${script}\n`));
    },
    saveSvg: (name, svg) => download(`${name}.svg`, new Blob([svg], { type: "image/svg+xml" })),
    savePng: async (name, svg) => download(`${name}.png`, await (await import("./canvas.js")).paint(svg, PNG_SCALE).canvas.convertToBlob()),
    beginGif: async () => new (await import("./gif.js")).GifWriter(),
    closed: () => dialogs.clear(),
  };
  const standIns = safe === real ? new wasm.StandIns([]) : standInsFor(wasm, real, laterLines);
  dialogs.showShare(keeper.stage, host, speaker.speech.language, route ? [] : [...new Set([real, safe])], standIns, asQrCode);
}
