// Paints a frame's SVG on a canvas. Loading it as an image would need `data:` in a content security policy's img-src.
// It knows just the elements and attributes that src/share/frame.rs writes.

/** @typedef {OffscreenCanvasRenderingContext2D} Pen */

/**
 * @param {Element} element
 * @param {string} name
 */
const number = (element, name, usual = 0) => Number(element.getAttribute(name) ?? usual);

/**
 * @param {Pen} pen
 * @param {Element} element
 * @param {() => void} fill
 * @param {() => void} stroke
 */
function ink(pen, element, fill, stroke) {
  const alpha = pen.globalAlpha;
  pen.lineWidth = number(element, "stroke-width", 1);
  pen.lineCap = /** @type {CanvasLineCap} */ (element.getAttribute("stroke-linecap") ?? "butt");
  pen.lineJoin = /** @type {CanvasLineJoin} */ (element.getAttribute("stroke-linejoin") ?? "miter");
  pen.setLineDash(element.getAttribute("stroke-dasharray")?.split(/[ ,]+/).map(Number) ?? []);
  for (const [paint, apply] of Object.entries({ fill, stroke })) {
    const colour = element.getAttribute(paint) ?? "none";
    if (colour === "none") continue;
    pen.fillStyle = pen.strokeStyle = colour;
    pen.globalAlpha = alpha * number(element, `${paint}-opacity`, 1);
    apply();
  }
  pen.globalAlpha = alpha;
}

/**
 * @param {Pen} pen
 * @param {Element} text
 */
function write(pen, text) {
  const y = number(text, "y");
  let x = number(text, "x");
  for (const piece of text.children.length > 0 ? text.children : [text]) {
    const [words, size] = [piece.textContent ?? "", number(piece, "font-size")];
    pen.font = `${piece.getAttribute("font-style") ?? ""} ${number(piece, "font-weight", 400)} ${size}px ${piece.getAttribute("font-family")}`;
    const { width } = pen.measureText(words);
    x -= { middle: width / 2, end: width }[piece.getAttribute("text-anchor") ?? ""] ?? 0;
    const fill = () => {
      pen.fillText(words, x, y);
      if (piece.getAttribute("text-decoration") === "line-through") pen.fillRect(x, y - size / 3, width, 1);
    };
    ink(pen, piece, fill, () => pen.strokeText(words, x, y));
    x += width;
  }
}

/** @param {Element} shape */
function outline(shape) {
  const path = new Path2D(shape.getAttribute("d") ?? "");
  const [x, y, width, height, rx, cx, cy, r] = ["x", "y", "width", "height", "rx", "cx", "cy", "r"].map((name) => number(shape, name));
  if (width > 0 && height > 0) path.roundRect(x, y, width, height, Math.max(rx, 0));
  if (r > 0) path.arc(cx, cy, r, 0, 2 * Math.PI);
  return path;
}

/**
 * @param {Pen} pen
 * @param {Element} element
 */
function draw(pen, element) {
  pen.save();
  pen.globalAlpha *= number(element, "opacity", 1);
  if (element.localName === "text") {
    write(pen, element);
  } else if (element.children.length > 0) {
    const [x = 0, y = 0] = element.getAttribute("transform")?.match(/-?[\d.]+/g)?.map(Number) ?? [];
    pen.translate(x, y);
    for (const child of element.children) draw(pen, child);
  } else {
    const path = outline(element);
    ink(pen, element, () => pen.fill(path), () => pen.stroke(path));
  }
  pen.restore();
}

/**
 * @param {string} svg
 * @param {number} scale
 */
export function paint(svg, scale) {
  const root = new DOMParser().parseFromString(svg, "image/svg+xml").documentElement;
  const canvas = new OffscreenCanvas(Math.floor(number(root, "width") * scale), Math.floor(number(root, "height") * scale));
  const pen = /** @type {Pen} */ (canvas.getContext("2d", { willReadFrequently: true }));
  pen.scale(scale, scale);
  draw(pen, root);
  return pen;
}
