// What Node imports: the browser's module, with its wasm already loaded.
import { readFileSync } from "node:fs";
import { initSync } from "../dist/keyspace-lab.js";

initSync({ module: readFileSync(new URL("../dist/keyspace-lab_bg.wasm", import.meta.url)) });

export * from "../dist/keyspace-lab.js";
export { default } from "../dist/keyspace-lab.js";
