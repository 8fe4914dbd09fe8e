// Splits the embeds' wasm and texts, so that a page downloads only those figures that it shows. scripts/build-figure runs it:
//   node scripts/split/main.js dist/figure slots.json
// It works out which figures can reach each function, and binaryen's wasm-split does the rest. parts.json lists the result.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { LAB, MAIN, moduleOf, MORE, reach, STAND_INS, surveySource } from "./source.js";

/** Sizes are in lines of disassembly, which are about two bytes each. A smaller part is not worth a request. */
const SMALLEST_PART = 800;
/** The compiler merges equal functions under one of their names, so the name of a small one proves nothing. */
const SMALLEST_DISTINCTIVE = 300;
const commandTable = readFileSync(join(import.meta.dirname, "../../src/engine/commands/mod.rs"), "utf8");
const onDemand = [...(commandTable.match(/static ON_DEMAND[^;]*/)?.[0] ?? "").matchAll(/"(\w+)",\s*&\[([^\]]*)/g)];
/** The parts of the engine that `lab/parts.rs` asks for, and their commands. `collection` has handlers that several families share. */
const COMMANDS = [
  ...onDemand.map(([, part, list]) => [part, ...(list.match(/\w+(?=::COMMANDS)/g) ?? []), ...(["hashes", "collections"].includes(part) ? ["collection"] : [])]),
  ["newer", "fields", "increx", "msetex", "comparison"],
].map(([part, ...families]) => ({ part, pattern: new RegExp(`::engine::commands::(${families.join("|")})::`) }));
/** The functions that only such a part's lines lead to. Each is kept from being inlined. */
const WAYS_IN = Object.entries({
  newer: "set_version|expire_fields_in_order|expire_fields_by_sampling|stamp_change|sample_buckets|resume_twin|TimedHashes[^:]*::refile|Comparison[^:]*::holds",
  lua: "script_acts_as|script_may_write|store_script|run_script",
  payloads: "digest_values|digest_all",
  collections: "serve_blocked_clients",
  admin: "must_postpone|postpone|run_postponed",
  story: "why::text",
  traffic: "start_stream|run_traffic|continue_stream",
  readers: "(Capture|Conf|Listing)[^:]*::(prepare|read|finish)",
}).map(([part, names]) => ({ part, pattern: new RegExp(`^<?keyspace_lab[^:]*::.*::(${names})$`) }));
const RACE = /^<?keyspace_lab[^:]*::lab::race::(?!.*\b(drop|clone)\b)/;


const [folder, slotsFile] = process.argv.slice(2);
const wasm = join(folder, "keyspace-lab_bg.wasm");

function readFunctions() {
  const text = execFileSync("wasm-dis", [wasm], { encoding: "utf8", maxBuffer: 1 << 30 });
  /** @param {string} code @param {string} before */
  const names = (code, before) => Array.from(code.matchAll(new RegExp(String.raw`${before}\$(?:"([^"]*)"|([^\s()]+))`, "g")), (match) => match[1] ?? match[2]);
  const bodies = text.split("\n (func ").slice(1);
  const table = text.match(/^ \(elem .*?\(i32.const 1\)(.*)/m) ?? assert.fail("the table must begin as the linker left it");
  return {
    functions: new Map(bodies.map((body) => [names(body, "^")[0], { size: body.split("\n").length, calls: new Set(names(body, "call ")) }])),
    calledByPointer: names(table[1], " "),
    exported: Array.from(text.matchAll(/^ \(export "(\w+)" (\(func .*)/gm), ([, as, rest]) => ({ as, name: names(rest, " ")[0] })),
  };
}

const { functions, calledByPointer, exported } = readFunctions();
/** Calls to these are not followed. The session races only while the figure `race` is on show. */
const guarded = new Map([...functions].flatMap(([name, { size }]) => {
  const part = RACE.test(name) && size >= SMALLEST_DISTINCTIVE ? "race" : WAYS_IN.find(({ pattern }) => pattern.test(name))?.part;
  return part ? [[name, part]] : [];
}));
const { users, topics } = surveySource();
/** @param {string} name */
const calls = (name) => [...(functions.get(name)?.calls ?? [])].filter((callee) => !guarded.has(callee) || (RACE.test(name) && RACE.test(callee)));
/** @param {Iterable<string>} names */
const sizeOf = (names) => [...names].reduce((sum, name) => sum + (functions.get(name)?.size ?? 0), 0);
/** @param {string} name */
const modulesIn = (name) => name.split("keyspace_lab").flatMap((path) => (path.includes("::ui::scene") ? [] : moduleOf(path) ?? [])).filter((module) => users.get(module)?.includes(MAIN) === false);

/**
 * A function that is called by pointer, and that the main part names, goes by the module in its name.
 * @param {string} name
 */
function usersByName(name) {
  const reached = [...reach([name], calls)].filter((other) => !other.includes("drop_in_place"));
  const families = COMMANDS.filter(({ pattern }) => pattern.test(name));
  const isOfFamily = (/** @type {string} */ other) => families.some(({ pattern }) => pattern.test(other));
  if (families.length > 0) return sizeOf(reached.filter(isOfFamily)) < SMALLEST_DISTINCTIVE ? [MAIN] : families.map(({ part }) => part);
  if (/::ui::figures::\w+::more$/.test(name)) return [MORE];
  const modules = modulesIn(name);
  const own = reached.filter((other) => modulesIn(other).some((module) => modules.includes(module)));
  return sizeOf(own) < SMALLEST_DISTINCTIVE ? [MAIN] : modules.flatMap((module) => users.get(module) ?? []);
}

/** What data.js has worked out for certain. @type {Record<number, string[]>} */
const slots = JSON.parse(readFileSync(slotsFile, "utf8"));
const entries = [
  ...Array.from(guarded, ([name, user]) => ({ name, user })),
  // The first slot is left empty.
  ...calledByPointer.flatMap((name, index) => (slots[index + 1] ?? usersByName(name)).map((user) => ({ name, user }))),
  ...exported.map(({ as, name }) => ({ name, user: /^(__wbg_)?lab_/.test(as) ? LAB : as.includes("standins") ? STAND_INS : MAIN })),
];
const reached = [...new Set(entries.map(({ user }) => user))].sort().map((user) => {
  return { user, names: reach(entries.filter((entry) => entry.user === user).map(({ name }) => name), calls) };
});

/** The functions that the same users need make one part. @type {Map<string, string[]>} */
const groups = new Map();
for (const name of functions.keys()) {
  const needers = reached.filter(({ names }) => names.has(name)).map(({ user }) => user);
  const part = needers.filter((user) => user !== MORE).join("_") || MORE;
  if (needers.length > 0 && !needers.includes(MAIN)) groups.set(part, [...(groups.get(part) ?? []), name]);
}
const parts = [...groups].filter(([, names]) => sizeOf(names) >= SMALLEST_PART);

/** @param {string} part */
const fileOf = (part) => (part.includes("_") ? `shared-${parts.findIndex(([other]) => other === part)}` : part);
const manifest = join(folder, "manifest");
writeFileSync(manifest, parts.map(([part, names]) => `${fileOf(part)}\n${names.join("\n")}\n`).join("\n"));
execFileSync("wasm-split", [wasm, "--multi-split", "--manifest", manifest, "--out-prefix", `${folder}/`, "-o", wasm], { stdio: "inherit" });
rmSync(manifest);
/** @param {string} user */
const filesOf = (user) => parts.filter(([, names]) => names.some((name) => reached.find((other) => other.user === user)?.names.has(name))).map(([part]) => `${fileOf(part)}.wasm`);
/** @param {string} user */
const dataOf = (user) => [`${user}.data.wasm`].filter((file) => existsSync(join(folder, file)));
const code = Object.fromEntries(reached.map(({ user }) => [user, [...filesOf(user), ...dataOf(user)]]));
// Its first experiment runs unasked.
code.compare = [...new Set([...code.compare, ...code.traffic])];

const ownTopics = [...new Set(Object.values(topics).flat())];
for (const lang of Object.keys(JSON.parse(readFileSync(join(folder, "../text/languages.json"), "utf8")))) {
  const lines = readFileSync(join(folder, `../text/${lang}.txt`), "utf8").split("\n").filter((line) => /^\w/.test(line));
  // Any figure may name another.
  const topicOf = (/** @type {string} */ line) => ownTopics.find((topic) => line.startsWith(`${topic}.`) && !line.startsWith(`${topic}.tab `)) ?? MAIN;
  for (const topic of [MAIN, ...ownTopics]) writeFileSync(join(folder, `${lang}.${topic}.txt`), lines.filter((line) => topicOf(line) === topic).join("\n"));
}
writeFileSync(join(folder, "parts.json"), JSON.stringify({ code, topics }));
