// One run, which one element has to itself or several share by name.
import { crashReport } from "../outgoing.js";
import { valuesOf } from "./inputs.js";
import { readElement } from "./spec.js";

/** @typedef {{ isOnScreen: boolean, changed(): void, complain(error?: unknown): void }} Watcher */

/**
 * Alone, an element opens on its `node`. In a shared run it is held to it instead, so that two can stand side by side.
 * @param {Element} element
 */
const openingNode = (element) => (element.getAttribute("run") ? undefined : readElement(element).spec.node);

/**
 * What the run depends on in the element that set it up.
 * @param {Element} element
 */
function setupOf(element) {
  const { seed, startMs, script, figure, autoplay, variants, view, steps } = readElement(element).spec;
  return JSON.stringify([seed, startMs, script ?? [figure], autoplay, variants, view, steps, openingNode(element)]);
}

/** @param {Element[]} elements */
const valuesIn = (elements) => valuesOf(elements.flatMap((element) => readElement(element).spec.inputs ?? []));

export class Run {
  /** @type {Set<Watcher>} */
  watchers = new Set();
  /**
   * The element whose set-up this is.
   * @type {Element | undefined}
   */
  source;
  #setup = "";
  #values = "";
  #isVisible = false;
  // A copy of the script outside the wasm, where it survives a trap.
  /** @type {string[]} */
  #header = [];
  /** @type {string[]} */
  #lines = [];
  /** @type {string | undefined} */
  #running;

  /**
   * The end of the queue of actions that wait for a part of the wasm.
   * @type {Promise<unknown> | undefined}
   */
  #waiting;

  /**
   * @param {typeof import("../../keyspace-lab.js").Stage} Stage
   * @param {import("./parts.js").Parts} parts
   * @param {(error: unknown) => void} onTrap
   */
  constructor(Stage, parts, onTrap) {
    /** @param {unknown} [error] */
    const complain = (error) => this.watchers.forEach((watcher) => watcher.complain(error));
    this.stage = new Stage({
      withParts: (wanted, then) => {
        if (!this.#waiting && parts.has(wanted)) return then();
        const waiting = Promise.all([parts.fetch(wanted), this.#waiting]).then(() => (complain(), then()), complain).catch(onTrap);
        this.#waiting = waiting;
        waiting.then(() => this.#waiting === waiting && (this.#waiting = undefined));
      },
      update: (kept, added, running) => {
        this.#lines.length = kept;
        for (const line of added) this.#lines.push(line);
        this.#running = running;
      },
      settled: () => this.watchers.forEach((watcher) => watcher.changed()),
    });
    this.stage.forCards();
    this.stage.setVisible(false);
  }

  /**
   * Whether it is yet to be opened, the page has since rewritten its set-up, or the reader has changed an input.
   * @param {Element[]} elements All that share the run.
   */
  needsOpening(elements) {
    if (!this.source) return true;
    return this.source.isConnected && (setupOf(this.source) !== this.#setup || JSON.stringify(valuesIn(elements)) !== this.#values);
  }

  /** @param {Element[]} elements All that share the run. */
  open(elements) {
    const members = elements
      .toSorted((a, b) => (a.compareDocumentPosition(b) & Node.DOCUMENT_POSITION_FOLLOWING ? -1 : 1))
      .map((element) => ({ element, ...readElement(element).spec }));
    const source = members.find(({ script }) => script !== undefined) ?? members[0];
    /**
     * @template {"seed" | "startMs" | "key" | "series" | "variants"} Name
     * @param {Name} name
     */
    const first = (name) => [source, ...members].find((member) => member[name] !== undefined)?.[name];
    const autoplay = members.some((member) => member.autoplay) && !matchMedia("(prefers-reduced-motion: reduce)").matches;
    const opening = { seed: first("seed"), startMs: first("startMs"), key: first("key"), series: first("series"), variants: first("variants"), script: source.script, node: openingNode(source.element), autoplay, view: source.view, values: valuesIn(elements) };

    // An author's variants and steps must not follow a set-up that the author never wrote.
    if (opening.variants || members.some(({ steps }) => steps)) opening.script ??= "";

    // A drawing's example is better than a console's, and one element's unknown figure must not stop the others.
    const figures = members.map(({ figure }) => figure).sort((a, b) => Number(a === "console") - Number(b === "console"));
    for (const [index, figure] of figures.entries()) {
      try {
        this.stage.open({ ...opening, figure });
        break;
      } catch (error) {
        if (error instanceof WebAssembly.RuntimeError || index === figures.length - 1) throw error;
      }
    }
    this.source = source.element;
    this.#setup = setupOf(source.element);
    this.#values = JSON.stringify(opening.values);
    this.#header = this.stage.savedScript().match(/^(#.*\n)*/)?.[0].split("\n").filter(Boolean) ?? [];
  }

  updateVisibility() {
    const isVisible = !document.hidden && [...this.watchers].some((watcher) => watcher.isOnScreen);
    if (isVisible !== this.#isVisible) this.stage.setVisible((this.#isVisible = isVisible));
  }

  /**
   * Does not call the stage, which may have trapped.
   * @param {import("../outgoing.js").Wasm} wasm
   */
  scriptSoFar(wasm) {
    return crashReport(wasm, [...this.#header, ...this.#lines].join("\n"), this.#running);
  }
}
