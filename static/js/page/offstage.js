// Draws a figure of another run than the one on show, without showing it.
import { element } from "./dom.js";

const nextTask = () => new Promise((resolve) => setTimeout(resolve));

/**
 * @param {import("../page.js").App} app
 * @param {import("../link.js").Spec} spec
 * @returns {Promise<Element>}
 */
export async function figureOf({ wasm, speaker }, spec) {
  const stage = new wasm.Stage({ update() {}, settled() {} });
  const root = element("div");
  try {
    stage.open(spec);
    while (/^working:1$/m.test(stage.view())) await nextTask();
    const playground = stage.mountPlayground(root, speaker.speech.language);
    while (!root.querySelector(".figure")) await nextTask();
    const figure = /** @type {Element} */ (root.querySelector(".figure")?.cloneNode(true));
    playground.close();
    return figure;
  } finally {
    stage.free();
  }
}
