// The QR code that hands the present moment to a room.
import { LinkError } from "../link.js";
import { addressField } from "./address-field.js";
import { element, showDialog } from "./dom.js";
import { realDataChoice } from "./real-data.js";
import { presentSpec } from "./share.js";
import { linkTo } from "./snippets.js";

/** The light border that scanners need, in modules. */
const QUIET_ZONE = 4;
const MODULE_PIXELS = 8;

/**
 * Black on white in both themes, since not every scanner reads the reverse.
 * @param {string[]} rows
 * @param {string} label
 */
function draw(rows, label) {
  const side = (rows.length + 2 * QUIET_ZONE) * MODULE_PIXELS;
  const canvas = element("canvas", { width: side, height: side, role: "img", ariaLabel: label });
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.fillStyle = "#fff";
  pen.fillRect(0, 0, side, side);
  pen.fillStyle = "#000";
  pen.scale(MODULE_PIXELS, MODULE_PIXELS);
  rows.forEach((row, y) => [...row].forEach((module, x) => module === "1" && pen.fillRect(QUIET_ZONE + x, QUIET_ZONE + y, 1, 1)));
  return canvas;
}

/** @param {import("../page.js").App} app */
export function showQrDialog(app) {
  const { text, wasm } = app;
  const realData = realDataChoice(app, presentSpec(app), refresh);
  const place = element("div", { className: "code-place" });
  const address = addressField(text, refresh);
  let edition = 0;

  async function refresh() {
    const [mine, page] = [++edition, address.page()];
    if (!page) return place.replaceChildren();
    const link = await linkTo(page, realData.spec(), true).catch((error) => (error instanceof LinkError ? undefined : Promise.reject(error)));
    if (mine !== edition) return;
    const rows = link && wasm.qrCode(link);
    place.replaceChildren(rows ? draw(rows, text("qr.label")) : element("p", { className: "warning", role: "alert" }, text("qr.too_long")));
  }

  showDialog(text, "qr", place, realData.root, address.root);
  refresh();
}
