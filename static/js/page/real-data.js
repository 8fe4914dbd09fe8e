// The choice between a capture's real data and stand-ins for it. It starts at stand-ins, and is not remembered.
import { withStandIns } from "../outgoing.js";
import { element } from "./dom.js";

/**
 * @param {import("../page.js").App} app
 * @param {import("../link.js").Spec} real
 * @param {() => unknown} onchange
 */
export function realDataChoice({ wasm, text, keeper }, real, onchange) {
  const safe = real.script === undefined ? real : withStandIns(wasm, real, keeper.linesAfter(real.script));
  const about = element("p", { className: "muted" }, text("share.stand_ins"));
  const box = element("input", { type: "checkbox" });
  box.onchange = () => {
    [about.textContent, about.className] = box.checked ? [text("share.real_included"), "warning"] : [text("share.stand_ins"), "muted"];
    onchange();
  };
  const root = element("div", { className: "real-data", hidden: safe === real }, about, element("label", { className: "option" }, box, text("share.include_real")));
  return { root, spec: () => (box.checked ? real : safe) };
}
