// The base address, for the share dialog and the QR code.
import { pageAt, reach } from "./address.js";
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
  /** What a post loads must not change under it, so a site that has its releases gives the newest. */
  function lastingPage() {
    const [address, release] = [page(), document.querySelector("meta[name=newest-release]")?.getAttribute("content")];
    return address && release && address.href === pageAt(here)?.href ? new URL(`${release}index.html`, address) : address;
  }
  return { page, lastingPage, read };
}
