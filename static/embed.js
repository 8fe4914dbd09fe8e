// <keyspace-lab>, as docs/embedding.md describes it. This file holds the element's place, and fetches the rest when one nears the viewport.
// Safari 15 must get far enough through it to say that it is too old.
/* eslint no-restricted-syntax: ["error", "StaticBlock"] */

/** A browser with these two has all else that we use. page.css and embed.css ask the same. */
export const isTooOld = !CSS.supports("(color: light-dark(#fff, #fff)) and selector(:popover-open)");
const OLDEST = "Chrome 123, Firefox 125, Safari 17.5";

/** The widths above which a card has each of its layouts, in pixels. */
const LAYOUTS = [0, 380, 537, 600, 754];
/**
 * The pixels that each part takes in each layout, on its own example and with 13px type. A browser test measures them.
 * @type {Record<string, number[]>}
 */
const HEIGHTS = {
  card: [110, 90, 75, 75, 75],
  lesson: [1400, 1300, 1100, 1000, 886],
  console: [235, 235, 235, 235, 235],
  // What a console has besides, when it is alone.
  lone: [100, 100, 80, 80, 65],
};

/** These figures are all as tall as each other, whatever they show. */
const SCENES = ["dicts", "sampling", "eviction", "morris", "timeline", "compare", "race", "memory", "events", "topology", "lifetime", "flow", "why", "fields"];
/** The widths above which a card with only a scene has each of its heights. */
const SCENE_LAYOUTS = [0, 380, 446, 571, 579, 667];
const SCENE_HEIGHTS = [487.5, 500, 482.3, 447, 393, 377.4];
/** What that card has around its scene, and what a row of an author's buttons adds to it. */
const [EDGE, BUTTONS] = [29, 33];
/** Above this width a scene is laid out for a wide column. */
const WIDE_COLUMN = SCENE_LAYOUTS[4];
const WIDTHS = [...new Set([...LAYOUTS, ...SCENE_LAYOUTS])].sort((a, b) => a - b);

/**
 * @param {string[]} parts
 * @param {boolean} hasButtons
 * @param {number} width
 */
function heightOf(parts, hasButtons, width) {
  const [layout, sceneLayout] = [LAYOUTS, SCENE_LAYOUTS].map((widths) => widths.filter((least) => least <= width).length - 1);
  const scene = SCENE_HEIGHTS[sceneLayout];
  if (parts.length === 2 && SCENES.includes(parts[1])) return scene + (hasButtons ? BUTTONS : 0);
  return parts.reduce((sum, part) => sum + (SCENES.includes(part) ? scene - EDGE : (HEIGHTS[part]?.[layout] ?? 0)), 0);
}

// Adopted, because a content security policy may forbid <style>.
const sheet = document.adoptedStyleSheets && new CSSStyleSheet();
sheet?.replaceSync(`
:host { display: block; width: -moz-available; width: -webkit-fill-available; margin: 1.5em 0; }
:host([hidden]), [hidden], .frame > ::slotted(button) { display: none !important; }
:host([theme="light"]) .frame { color-scheme: light; }
:host([theme="dark"]) .frame { color-scheme: dark; }
:host([theme="auto"]) .frame { color-scheme: light dark; }
.frame { width: 100%; container-type: inline-size; }
.mount, .notice { all: initial; display: block; color-scheme: inherit; direction: ltr; visibility: inherit; }
.notice {
  padding: 12px 16px;
  border-left: 3px solid #d55e00;
  background: light-dark(#f1f3f7, #1d232d);
  color: light-dark(#1b2230, #e8ebf1);
  font: 14px / 1.4 system-ui, sans-serif;
  overflow-wrap: anywhere;
}
.frame > slot { display: block; overflow: auto; }
slot.waiting { box-sizing: border-box; padding: 0 20px; border: 1px solid #8885; border-radius: 14px; }
${WIDTHS.map((width) => `@container (width > ${width}px) { slot.waiting { height: var(--over-${width}); } .mount:not(:empty) { min-height: var(--least-${width}); } }`).join("")}
`);

/**
 * Every element in the page, drawn or not.
 * @type {Set<KeyspaceLab>}
 */
const placed = new Set();
/** @type {ReturnType<typeof loadRest> | undefined} */
let loading;
/** @type {Awaited<typeof loading>} */
let rest;

/** @param {Element} first Its language is fetched along with the wasm. */
async function loadRest(first) {
  const [{ viewMaker }, loaded] = await explained(() =>
    Promise.all([import("./js/embed/view.js"), import("./js/embed/load.js").then(({ loadForFigures }) => loadForFigures("embed", [first.closest("[lang]")?.getAttribute("lang")], first.getAttribute("figure") ?? ""))]),
  );
  return viewMaker(loaded, placed);
}

/**
 * Says why loading failed, if the page's policy is why.
 * @template T
 * @param {() => Promise<T>} load
 */
async function explained(load) {
  if (!globalThis.WebAssembly) throw new Error("this browser has no WebAssembly, or has it switched off");
  // A blocked request fails with no reason given; only this event has one.
  let missing = "";
  const { origin } = new URL(import.meta.url);
  addEventListener("securitypolicyviolation", ({ blockedURI, disposition, effectiveDirective }) => {
    if (disposition !== "enforce") return;
    if (blockedURI === "wasm-eval") missing ||= "'wasm-unsafe-eval' in script-src";
    if (blockedURI.startsWith(origin)) missing ||= `${origin} in ${effectiveDirective}`;
  });
  try {
    return await load();
  } catch (error) {
    await new Promise((resolve) => setTimeout(resolve, 100));
    throw missing ? new Error(`this page's Content Security Policy needs ${missing}`) : error;
  }
}

// Until the page is parsed, an element may lack its <pre>, and a run its set-up.
const parsed = new Promise((resolve) => {
  if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", resolve);
  else resolve(undefined);
});

/**
 * @param {string} tag
 * @param {object} properties
 */
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

export class KeyspaceLab extends HTMLElement {
  #frame = make("div", { className: "frame" });
  #notice = make("div", { className: "notice", role: "alert", hidden: true });
  #fallback = make("slot", { className: "waiting" });
  /** @type {{ update(): unknown, close(): void } | undefined} */
  #view;
  #isLesson = false;
  #changes = new MutationObserver(() => this.#update());
  #nearness = new IntersectionObserver(
    (entries) => entries.some((entry) => entry.isIntersecting) && this.#draw(),
    /** @type {IntersectionObserverInit} */ ({ rootMargin: "600px", scrollMargin: "600px" }),
  );

  constructor() {
    super();
    const root = this.attachShadow({ mode: "open" });
    root.adoptedStyleSheets = [sheet];
    root.append(this.#frame);
    this.#frame.append(this.#notice, this.#fallback);
    // The figure's own fields are in its shadow root, and so their events seem to come from the element itself.
    for (const type of ["input", "change"]) this.addEventListener(type, ({ target }) => target !== this && this.#view?.update());
  }

  /** @param {Event} click It may be on a button in the prose. */
  static async hear({ target }) {
    const button = target instanceof Element && target.closest("[data-lab][data-run]:not(keyspace-lab > *)");
    if (!button) return;
    const name = button.getAttribute("data-lab") ?? "";
    const sharers = [...placed].filter((element) => element.getAttribute("run") === name);
    if (sharers.length === 0) console.error(`No <keyspace-lab> has run="${name}" for`, button);
    // The button may be pressed before its figure has come near enough to be drawn.
    await Promise.all(sharers.map((element) => element.#view || element.#draw()));
    rest?.runLines(name, button.getAttribute("data-run") ?? "");
  }

  async connectedCallback() {
    // Removals go first, so that a new page does not inherit the old page's run of the same name.
    await null;
    await null;
    if (!this.isConnected || placed.has(this)) return;
    placed.add(this);
    // A copy of a drawn element comes with its `ready`.
    this.#show("waiting");
    this.#update();
    const attributeFilter = "figure seed start run key node series lesson lang theme autoplay view show rows controls height name value data-run data-variant data-steps".split(" ");
    this.#changes.observe(this, { attributeFilter, childList: true, characterData: true, subtree: true });
    this.#nearness.observe(this.#frame);
  }

  async disconnectedCallback() {
    // An element that is only being moved is back by then, and keeps its run.
    await null;
    if (this.isConnected || !placed.delete(this)) return;
    this.#changes.disconnect();
    this.#nearness.disconnect();
    this.#close();
  }

  #close() {
    this.#view?.close();
    this.#view = undefined;
    this.#show("waiting");
    rest?.endUnusedRuns();
  }

  #update() {
    const isLesson = Boolean(this.getAttribute("lesson"));
    if (isLesson !== this.#isLesson) {
      this.#isLesson = isLesson;
      this.#close();
      this.#nearness.observe(this.#frame);
    }
    const parts = isLesson ? ["lesson"] : ["card", ...(this.getAttribute("figure")?.toLowerCase().match(/\w+/g) ?? ["dicts"])];
    if (parts.join() === "card,console") parts.push("lone");
    // An author who has changed what is drawn can say how tall it is: on a phone, and in a wide column.
    const [narrow, wide = narrow] = this.getAttribute("height")?.match(/[\d.]+/g)?.map(Number) ?? [];
    for (const width of WIDTHS) {
      const stated = width < WIDE_COLUMN ? narrow : wide;
      const height = heightOf(parts, this.querySelector("button[data-run]") !== null, width);
      this.#fallback.style.setProperty(`--over-${width}`, stated ? `${stated}px` : `calc(${height / 13} * var(--lab-font-size, 13px))`);
      this.#frame.style.setProperty(`--least-${width}`, `${stated || 0}px`);
    }
    this.#view?.update();
  }

  async #draw() {
    this.#nearness.disconnect();
    if (isTooOld) return this.#show("failed", this.matches(":lang(ko)") ? `${OLDEST} 이상이 필요합니다.` : `This figure needs ${OLDEST} or later.`);
    try {
      const isLesson = this.#isLesson;
      const [{ makeView }] = await Promise.all([isLesson ? explained(() => import("./js/embed/lesson.js").then(({ viewMaker }) => viewMaker)) : (rest = await (loading ??= loadRest(this))), parsed]);
      if (!placed.has(this) || isLesson !== this.#isLesson) return;
      this.#view ??= makeView(this, this.#frame, this.#show);
      await this.#view.update();
    } catch (error) {
      this.#show("failed", `This figure could not load: ${error instanceof Error ? error.message : error}`);
    }
  }

  /** @type {import("./js/embed/view.js").Show} */
  #show = (state, ...notice) => {
    this.toggleAttribute("ready", state === "ready");
    this.toggleAttribute("failed", state === "failed");
    this.#fallback.hidden = state === "ready";
    this.#fallback.className = state;
    this.#notice.hidden = notice.length === 0;
    this.#notice.replaceChildren(...notice);
  };
}

document.addEventListener("click", KeyspaceLab.hear);
if (!customElements.get("keyspace-lab")) customElements.define("keyspace-lab", KeyspaceLab);
