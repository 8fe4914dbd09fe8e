// The figure as a PNG. The browser draws a copy of it, with its stylesheet, inside an SVG image.
import { element } from "./dom.js";

const SCALE = 2;
/** The same on any screen, and wide enough for every figure's side-by-side layout. */
const WIDTH = 880;
/** An image is drawn at the first instant of its animations. */
const STILL = ".picture *, .picture ::before, .picture ::after { animation: none !important; transition: none !important; }";

/**
 * @param {Element} figure
 * @param {string} credit
 */
function copyOf(figure, credit) {
  const copy = /** @type {HTMLElement} */ (figure.cloneNode(true));
  // What a field holds is not in its markup.
  const fields = figure.querySelectorAll("input");
  copy.querySelectorAll("input").forEach((field, index) => field.setAttribute("value", fields[index].value));
  for (const control of copy.querySelectorAll(".figure-foot, .scene-foot, .more, .controls, button.quiet")) control.remove();
  copy.querySelector("p")?.style.setProperty("min-height", "0");
  copy.append(element("div", { className: "muted" }, credit));

  const { theme } = document.documentElement.dataset;
  const isDark = theme === "dark" || (theme !== "light" && matchMedia("(prefers-color-scheme: dark)").matches);
  const frame = element("div", { className: "lab picture" }, copy);
  Object.assign(frame.style, { width: `${WIDTH}px`, padding: "24px", colorScheme: isDark ? "dark" : "light" });
  return frame;
}

/**
 * @param {Element} figure
 * @param {string} css
 * @param {string} credit
 * @returns {Promise<Blob>}
 */
export async function picture(figure, css, credit) {
  const frame = copyOf(figure, credit);
  document.body.append(frame);
  const height = frame.offsetHeight;
  frame.remove();

  frame.prepend(element("style", {}, css, STILL));
  // XML cannot hold control characters, and a key's name can.
  const markup = new XMLSerializer().serializeToString(frame).toWellFormed().replace(/[^\t\n\r -\ufffd]/g, "\ufffd");
  const size = `width="${WIDTH * SCALE}" height="${height * SCALE}" viewBox="0 0 ${WIDTH} ${height}"`;
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" ${size}><foreignObject width="${WIDTH}" height="${height}">${markup}</foreignObject></svg>`;
  // A blob: address would taint the canvas.
  const image = element("img", { src: `data:image/svg+xml,${encodeURIComponent(svg)}` });
  await image.decode();

  const canvas = new OffscreenCanvas(WIDTH * SCALE, height * SCALE);
  canvas.getContext("2d")?.drawImage(image, 0, 0);
  return canvas.convertToBlob({ type: "image/png" });
}
