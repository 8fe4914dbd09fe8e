// What the My server page (src/ui/diagnosis.rs) needs from the browser. The pasted text stays in that page.
import { writeQuery } from "../link.js";
import { byId } from "./dom.js";

export const SERVER_ADDRESS = "#/server";

/** @type {import("../../keyspace-lab.js").ServerHost} */
const host = {
  async openRun(script, figure, series, sides) {
    const variants = sides.length > 0 ? [0, 2].map((at) => ({ label: sides[at], lines: sides[at + 1] })) : undefined;
    location.hash = `#/playground?${await writeQuery({ script, series, variants, figure })}`;
  },
  copy: async (text) => navigator.clipboard?.writeText(text).then(() => true, () => false) ?? false,
};

/** @type {import("../../keyspace-lab.js").MyServer | undefined} */
let page;

/**
 * @param {typeof import("../../keyspace-lab.js")} wasm
 * @param {import("./speaker.js").Speaker} speaker
 * @param {string} [text] In place of what is there.
 */
export function drawServerPage(wasm, { speech }, text) {
  page ??= new wasm.MyServer(byId("my-server"), host, speech.language);
  page.show(speech.language, text);
}
