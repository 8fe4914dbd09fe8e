// The field that sets the base address, for the share dialog and the QR code.
import { pageAt, reach } from "./address.js";
import { element, labelled } from "./dom.js";
import { readSettings, writeSettings } from "./storage.js";

/** Outlasts the dialog even where storage is blocked. @type {string | undefined} */
let chosen;

/**
 * @param {import("./dom.js").Text} text
 * @param {() => void} onChange
 */
export function addressField(text, onChange) {
  const here = location.href.replace(/[?#].*/s, "").replace(/index\.html$/, "");
  const value = (chosen ?? readSettings().data?.base) || here;
  const input = element("input", { type: "url", value, placeholder: here, spellcheck: false });
  const warning = element("p", { role: "status" });
  const page = () => pageAt(input.value.trim() || here);
  function warn() {
    const address = page();
    const kind = address ? reach(address) : "invalid";
    warning.className = kind === "private" ? "muted" : "warning";
    warning.textContent = kind === "public" ? "" : text(`address.${kind}`);
  }
  input.oninput = () => {
    if (page()) writeSettings({ base: (chosen = input.value === here ? "" : input.value.trim()) });
    warn();
    onChange();
  };
  warn();
  return { page, root: element("div", { className: "column" }, labelled(text("address.label"), input), warning) };
}
