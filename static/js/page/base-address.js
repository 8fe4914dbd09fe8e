// The base address, for the share dialog and the QR code.
import { pageAt, reach } from "./address.js";
import { element, labelled } from "./dom.js";
import { readSettings, writeSettings } from "./storage.js";

/** Outlasts the dialog even where storage is blocked. @type {string | undefined} */
let chosen;

/** @param {import("./dom.js").Text} text */
export function baseAddress(text) {
  const here = location.href.replace(/[?#].*/s, "").replace(/index\.html$/, "");
  let value = (chosen ?? readSettings().data?.base) || here;
  const page = () => pageAt(value.trim() || here);
  /** @param {string} [typed] Takes its place. */
  function read(typed) {
    value = typed ?? value;
    const address = page();
    if (address && typed !== undefined) writeSettings({ base: (chosen = value === here ? "" : value.trim()) });
    const kind = address ? reach(address) : "invalid";
    return { text: value, warning: kind === "public" ? "" : text(`address.${kind}`), isMild: kind === "private" };
  }
  return { page, read };
}

/**
 * @param {import("./dom.js").Text} text
 * @param {() => void} onChange
 */
export function addressField(text, onChange) {
  const { page, read } = baseAddress(text);
  const input = element("input", { type: "url", value: read().text, spellcheck: false });
  const note = element("p", { role: "status" });
  /** @param {ReturnType<typeof read>} address */
  const warn = ({ warning, isMild }) => Object.assign(note, { className: isMild ? "muted" : "warning", textContent: warning });
  input.oninput = () => {
    warn(read(input.value));
    onChange();
  };
  warn(read());
  return { page, root: element("div", { className: "column" }, labelled(text("address.label"), input), note) };
}
