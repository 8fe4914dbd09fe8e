// Frames into a GIF. Each holds only the pixels that differ from the one before, which is what keeps the file small.
import { applyPalette, GIFEncoder, quantize } from "../vendor/gifenc.js";
import { paint } from "./canvas.js";
import { download } from "./dom.js";

const SCALE = 1.5;
/** A frame's palette has entry 0 for "as before", then the commonest colours exactly, then averages for the edges. */
const FLAT_COLOURS = 20;
const EDGE_COLOURS = 43;

/** @param {number[]} pixels */
const bytesOf = (pixels) => new Uint8Array(Uint32Array.from(pixels).buffer);

/**
 * An average would leave a faint trail where a mark has moved over the background, so that always stays exact.
 * @param {number[]} pixels The first is of the background.
 */
function withPalette(pixels) {
  /** @type {Map<number, number>} */
  const counts = new Map([[pixels[0], Infinity]]);
  for (const pixel of pixels) counts.set(pixel, (counts.get(pixel) ?? 0) + 1);
  const flat = [...counts].sort((a, b) => b[1] - a[1]).slice(0, FLAT_COLOURS).map(([pixel]) => pixel);
  const exact = new Map(flat.map((pixel, nth) => [pixel, nth]));
  const edges = pixels.filter((pixel) => !exact.has(pixel));
  const colours = [...flat.map((pixel) => [...bytesOf([pixel]).subarray(0, 3)]), ...(edges.length > 0 ? quantize(bytesOf(edges), EDGE_COLOURS) : [])];
  const nearest = applyPalette(bytesOf(pixels), colours);
  return { palette: [[0, 0, 0], ...colours], entries: pixels.map((pixel, at) => 1 + (exact.get(pixel) ?? nearest[at])) };
}

export class GifWriter {
  #encoder = GIFEncoder();
  #before = new Uint32Array();

  /**
   * @param {string} svg
   * @param {number} ms
   */
  add(svg, ms) {
    const pen = paint(svg, SCALE);
    const { width, height } = pen.canvas;
    const [pixels, before] = [new Uint32Array(pen.getImageData(0, 0, width, height).data.buffer), this.#before];
    const places = [0];
    for (let at = 1; at < pixels.length; at++) if (pixels[at] !== before[at]) places.push(at);
    const { palette, entries } = withPalette(places.map((at) => pixels[at]));
    const indexed = new Uint8Array(pixels.length);
    places.forEach((at, nth) => (indexed[at] = entries[nth]));
    const leaveInPlace = 1;
    this.#encoder.writeFrame(indexed, width, height, { palette, delay: ms, transparent: before.length > 0, transparentIndex: 0, dispose: leaveInPlace });
    this.#before = pixels;
  }

  /** @param {string} name */
  save(name) {
    this.#encoder.finish();
    download(`${name}.gif`, new Blob([this.#encoder.bytes()], { type: "image/gif" }));
  }
}
