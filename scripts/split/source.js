// Which figures use which modules and texts, by reading the source.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** What every embed needs. */
export const MAIN = "main";
/** Parts that are no figure. The page asks for each by name before it can be reached. */
export const [MORE, PROMPT, STAND_INS, LAB] = ["more", "prompt", "stand-ins", "lab"];

const source = join(import.meta.dirname, "../../src");

/**
 * All that can be reached from some starts.
 * @template T
 * @param {Iterable<T>} starts
 * @param {(from: T) => Iterable<T>} next
 */
export function reach(starts, next) {
  const seen = new Set(starts);
  for (const from of seen) for (const to of next(from)) seen.add(to);
  return seen;
}

/**
 * Which module that draws a path belongs to, as `scene::dicts` or `ui::figures::dicts`.
 * @param {string} path
 */
export const moduleOf = (path) => path.match(/\b(?:scene|ui::figures)::(?!mod\b)[a-z_]+|\bui::(?:console|traffic_form)/)?.[0];

/** For each module that draws, the parts that use it. For each figure, the figures whose texts it uses. */
export function surveySource() {
  const figures = [...readFileSync(join(source, "ui/figures/mod.rs"), "utf8").matchAll(/tell: scene::(\w+)::tell/g)].map(([, name]) => name);
  const files = readdirSync(source, { recursive: true, encoding: "utf8" }).filter((file) => file.endsWith(".rs"));
  /** @param {string} file */
  const pathOf = (file) => file.replace(/(\/mod)?\.rs$/, "").split("/");
  /** @param {string[]} path */
  const owner = (path) => (path[0] === "ui" && path[1] === "scene" ? undefined : moduleOf(path.join("::"))) ?? MAIN;
  /** @type {Map<string, string[]>} */
  const imports = new Map(files.map((file) => [owner(pathOf(file)), []]));
  /** The first word of each key of a text that a module names. @type {Map<string, string[]>} */
  const topics = new Map([...imports.keys()].map((module) => [module, []]));
  for (const file of files) {
    const [here, code] = [pathOf(file), readFileSync(join(source, file), "utf8")];
    // The session holds the ready-made pairs, but only `compare` says their words.
    topics.get(file === "session/pairs.rs" ? "scene::compare" : owner(here))?.push(...Array.from(code.matchAll(/"(\w+)\.[a-z{]/g), ([, topic]) => topic));
    for (const [, start, rest] of code.matchAll(/\b(crate::|(?:super::)+|(?=scene::))((?:\w+::)*(?:\{[^;]*\}|\w+))/g)) {
      const base = start.startsWith("super") ? here.slice(0, -start.split("super").length + 1) : [];
      const [stem, listed = ""] = rest.split(/\{(.*)/s);
      const paths = listed ? listed.split(",").map((item) => stem + item.trim()) : [stem];
      imports.get(owner(here))?.push(...paths.map((path) => owner([...base, ...path.split("::")])));
    }
  }
  // The table of figures and the card name these, but call only those that they are asked for.
  const onRequest = [...figures.flatMap((name) => [`scene::${name}`, `ui::figures::${name}`]), "ui::console"];
  imports.set(MAIN, imports.get(MAIN)?.filter((module) => !onRequest.includes(module)) ?? []);
  const starts = {
    ...Object.fromEntries(figures.map((name) => [name, [`scene::${name}`]])),
    console: ["scene::console", "ui::console"],
    [PROMPT]: ["ui::console"],
    [MAIN]: [MAIN],
    [MORE]: [...imports.keys()],
  };
  const used = Object.entries(starts).map(([user, modules]) => ({ user, modules: reach(modules, (module) => imports.get(module) ?? []) }));
  /** @param {string[]} modules */
  const topicsOf = (modules) => new Set([...reach(modules, (module) => imports.get(module) ?? [])].flatMap((module) => topics.get(module) ?? []));
  const ownTopics = figures.filter((figure) => !topicsOf([MAIN, "ui::console"]).has(figure));
  return {
    users: new Map([...imports.keys()].map((module) => [module, used.filter(({ modules }) => modules.has(module)).map(({ user }) => user)])),
    topics: Object.fromEntries(figures.map((name) => [name, ownTopics.filter((topic) => topicsOf([`scene::${name}`, `ui::figures::${name}`]).has(topic))])),
  };
}
