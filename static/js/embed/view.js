// An element once the wasm has arrived: its card, and its share in a run.
import { mayHoldCapture, withoutPasswords, withStandIns } from "../outgoing.js";
import { keepFocus } from "./focus.js";
import { showFields, valuesOf } from "./inputs.js";
import { Parts } from "./parts.js";
import { PlaygroundLink } from "./playground-link.js";
import { Run } from "./run.js";
import { readElement } from "./spec.js";
import { crashNotice, isOurTrap, onUncaught, scriptBox } from "./trap.js";
import { keepTyping } from "./typing.js";

/** @typedef {(state: "waiting" | "ready" | "failed", ...notice: (string | Node)[]) => void} Show */

/** @type {Awaited<ReturnType<typeof import("./load.js").loadForFigures>>} */
let loaded;
/** @type {Set<Element>} */
let placed;
/** @type {Map<string | Element, Run>} */
const runs = new Map();
/** @type {Set<View>} */
const views = new Set();
/** @type {unknown} */
let trap;

/** @param {Element} element */
const runKey = (element) => element.getAttribute("run") || element;
/** @param {string | Element} key */
const sharers = (key) => [...placed].filter((element) => runKey(element) === key);

/**
 * All the lines that a run may open on.
 * @param {Element[]} elements
 */
function partsForSetUp(elements) {
  const specs = elements.map((element) => readElement(element).spec);
  const texts = specs.flatMap(({ figure, script = loaded.wasm.exampleOf(figure), variants = [] }) => [script, ...variants.map(({ lines }) => lines)]);
  const values = valuesOf(specs.flatMap(({ inputs = [] }) => inputs));
  return texts.flatMap((text) => loaded.wasm.partsFor(loaded.wasm.fillIn(text, values)));
}

function endUnusedRuns() {
  for (const [key, run] of runs) {
    if (run.watchers.size > 0 || sharers(key).length > 0) continue;
    runs.delete(key);
    if (!trap) run.stage.free();
  }
}

/**
 * For a button in the prose.
 * @param {string} name
 * @param {string} lines
 */
function runLines(name, lines) {
  try {
    if (!trap) runs.get(name)?.stage.run(lines);
  } catch (error) {
    crashIfTrap(error);
  }
}

/** @param {unknown} error */
function crashIfTrap(error) {
  if (trap || !isOurTrap(error, "figure/")) return;
  trap = error;
  views.forEach((view) => view.update());
  for (const run of runs.values()) {
    try {
      run.stage.setVisible(false);
    } catch {
      // The run that trapped has stopped already.
    }
  }
}

/**
 * @param {typeof loaded} files
 * @param {Set<Element>} elements Every element in the page, kept up to date by the caller.
 */
export function viewMaker(files, elements) {
  loaded = files;
  placed = elements;
  onUncaught(crashIfTrap);
  document.addEventListener("visibilitychange", () => trap || runs.forEach((run) => run.updateVisibility()));
  return { makeView: (/** @type {ConstructorParameters<typeof View>} */ ...parts) => new View(...parts), endUnusedRuns, runLines };
}

export class View {
  isOnScreen = false;
  #element;
  #frame;
  #show;
  #speech = loaded.speech;
  /** @type {{ run: Run, asked: string, root: HTMLElement, mounted: { free(): void }, link?: PlaygroundLink } | undefined} */
  #card;
  #screen = new IntersectionObserver((entries) => {
    this.isOnScreen = entries[entries.length - 1].isIntersecting;
    if (!trap) this.#card?.run.updateVisibility();
  });

  #beats = new MutationObserver(() => this.#element.toggleAttribute("playing", this.#frame.querySelector("[data-playing]") !== null));

  /**
   * @param {Element} element
   * @param {HTMLElement} frame In its shadow root.
   * @param {Show} show
   */
  constructor(element, frame, show) {
    this.#element = element;
    this.#frame = frame;
    this.#show = show;
    const { adoptedStyleSheets } = /** @type {ShadowRoot} */ (element.shadowRoot);
    if (!adoptedStyleSheets.includes(loaded.sheet)) adoptedStyleSheets.push(loaded.sheet);
    keepTyping(frame);
    keepFocus(frame);
    this.#screen.observe(frame);
    this.#beats.observe(frame, { subtree: true, attributeFilter: ["data-playing"] });
    views.add(this);
  }

  /** Draws what the element now asks for, keeping its run and card where they still fit. */
  update() {
    if (trap) return this.#fail(...crashNotice(trap, runs.get(runKey(this.#element))?.scriptSoFar(loaded.wasm)));
    const { spec, problems } = readElement(this.#element);
    const lang = loaded.pick([spec.lang]);
    if (lang !== this.#speech.lang) return this.#after(async () => (this.#speech = await loaded.speak(lang)));
    if (problems.length > 0) return this.#fail(problems.map(({ key, values }) => this.#speech.text(key, values)).join(" "));
    try {
      const key = runKey(this.#element);
      // The run opens in the figure of one of them, which may start work of its own.
      const figures = sharers(key).flatMap((element) => Parts.of(readElement(element).spec.figure));
      const parts = [...figures, ...partsForSetUp(sharers(key))];
      if (!loaded.parts.has(parts, lang)) return this.#after(() => loaded.parts.fetch(parts, lang));
      const run = runs.get(key) ?? new Run(loaded.wasm.Stage, loaded.parts, crashIfTrap);
      runs.set(key, run);
      if (run.needsOpening(sharers(key))) run.open(sharers(key));
      showFields(this.#element);
      const [isShared, { figure, series, buttons, show, caption, steps }] = [key !== this.#element, spec];
      const authored = { buttons, show, rows: spec.rows ? Number(spec.rows) : undefined, caption, steps, isBare: spec.controls === "none", hasInputs: Boolean(spec.inputs), isShared };
      this.#mount(run, { figure, key: spec.key, node: isShared ? spec.node : undefined, series, ...authored });
      endUnusedRuns();
    } catch (error) {
      crashIfTrap(error);
      if (!trap) this.#fail(this.#speech.text("embed.refused", { why: error instanceof Error ? error.message : String(error) }));
    }
  }

  /**
   * Tries again once something has been fetched.
   * @param {() => Promise<unknown>} fetch
   * @returns {Promise<unknown>}
   */
  async #after(fetch) {
    try {
      await fetch();
    } catch (error) {
      return views.has(this) && this.#fail(this.#speech.text("embed.refused", { why: String(error) }));
    }
    return views.has(this) && this.update();
  }

  /**
   * @param {Run} run
   * @param {Parameters<Run["stage"]["mountCard"]>[1]} wanted
   */
  #mount(run, wanted) {
    const asked = JSON.stringify([wanted, this.#speech.lang]);
    if (this.#card?.run === run && this.#card.asked === asked) return this.changed();
    this.#unmount();
    this.#show("waiting");
    const root = Object.assign(document.createElement("div"), { className: "mount", lang: this.#speech.lang });
    // A bad set-up line is reported only in the element that has it.
    root.classList.toggle("guest", run.source !== this.#element);
    const { source, lang } = this.#speech;
    const language = new loaded.wasm.Language(`${source}\n${loaded.parts.textOf(Parts.of(wanted.figure ?? ""), lang)}`);
    try {
      this.#card = { run, asked, root, mounted: run.stage.mountCard(root, wanted, language) };
    } finally {
      language.free();
    }
    run.watchers.add(this);
    run.updateVisibility();
    const drawing = new MutationObserver(() => {
      drawing.disconnect();
      if (this.#card?.root === root) this.#reveal(this.#card).catch(crashIfTrap);
    });
    drawing.observe(root, { childList: true });
  }

  /** @param {{ run: Run, root: HTMLElement, link?: PlaygroundLink }} card */
  async #reveal(card) {
    const describe = async () => {
      const real = withoutPasswords(loaded.wasm, card.run.stage.moment());
      if (mayHoldCapture(real)) await loaded.parts.fetch(["stand-ins"]);
      const { figure, lang, theme, node } = readElement(this.#element).spec;
      const moment = withStandIns(loaded.wasm, real);
      return { ...moment, figure: figure === "console" ? moment.figure : figure, lang, theme, node: this.#element.getAttribute("run") ? node : undefined };
    };
    const refuse = () => this.#show("ready", this.#speech.text("embed.too_long"), scriptBox(withStandIns(loaded.wasm, { script: card.run.stage.savedScript() }).script ?? ""));
    const anchor = /** @type {HTMLAnchorElement | null} */ (card.root.querySelector("[data-playground]"));
    if (anchor) await (card.link = new PlaygroundLink(anchor, describe, refuse)).write().catch(crashIfTrap);
    if (this.#card !== card) return;
    this.#frame.append(card.root);
    this.#show("ready");
  }

  /** @param {unknown} [error] Why a part could not be fetched. The run is kept, and the reader can try again. */
  complain(error) {
    if (this.#element.hasAttribute("ready")) this.#show("ready", ...(error ? [this.#speech.text("embed.no_part", { why: String(error) })] : []));
  }

  changed() {
    this.#card?.link?.changed();
  }

  /** @param {(string | Node)[]} notice */
  #fail(...notice) {
    this.#unmount();
    this.#show("failed", ...notice);
  }

  #unmount() {
    const card = this.#card;
    if (!card) return;
    this.#card = undefined;
    card.link?.close();
    card.root.remove();
    this.#element.removeAttribute("playing");
    card.run.watchers.delete(this);
    if (trap) return;
    card.mounted.free();
    card.run.updateVisibility();
  }

  close() {
    views.delete(this);
    this.#screen.disconnect();
    this.#beats.disconnect();
    this.#unmount();
  }
}
