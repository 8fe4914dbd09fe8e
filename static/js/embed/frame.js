// embed.html: makes an element from the link, and tells the page around it how tall it is.
import "../../embed.js";
import { LANG_PART, LinkError, readQuery } from "../link.js";
import { elementOf } from "./element.js";

/** @param {unknown} error */
async function messageFor(error) {
  let textContent = `This link cannot be read: ${error}`;
  if (error instanceof LinkError) {
    const files = await import("./load.js").then(({ loadForFigures }) => loadForFigures("link", [location.href.match(LANG_PART)?.[0]])).catch(() => {});
    if (files) textContent = files.speech.text(error.key, error.values);
  }
  return Object.assign(document.createElement("p"), { role: "alert", textContent });
}

function reportHeight() {
  // A height is no secret, and a sandboxed frame cannot know who embeds it.
  parent.postMessage({ type: "keyspace-lab:height", height: Math.ceil(document.body.getBoundingClientRect().height) }, "*");
}

async function show() {
  const { hash, search } = location;
  const content = await readQuery(hash.replace(/^#\/?/, "") || search).then(elementOf, messageFor);
  if (hash !== location.hash) return;
  document.querySelector("main")?.replaceChildren(content);
  // A frame that is off screen gets no resize notices, so its first height is sent unasked.
  setTimeout(reportHeight);
}

// Unless the link names a language, the figure takes the page's.
document.documentElement.lang = navigator.language;
addEventListener("hashchange", show);
await show();
new ResizeObserver(reportHeight).observe(document.body);
