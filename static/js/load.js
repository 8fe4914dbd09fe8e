// Fetches what any figure needs: the wasm, the stylesheet and the interface text.

/**
 * @param {string} path From the top of the site.
 * @returns {Promise<Response>}
 */
async function fetchFile(path) {
  const response = await fetch(new URL(`../${path}`, import.meta.url));
  if (!response.ok) throw new Error(`${path}: HTTP ${response.status}`);
  return response;
}

/** @param {string} path */
export const fetchText = async (path) => (await fetchFile(path)).text();

/**
 * @param {Promise<typeof import("../keyspace-lab.js")>} glue
 * @param {string} path
 */
async function loadWasm(glue, path) {
  const [wasm, response] = await Promise.all([glue, fetchFile(path)]);
  await wasm.default({ module_or_path: response });
  return wasm;
}

/**
 * @param {string[]} textFiles Names in text/.
 * @param {Promise<typeof import("../keyspace-lab.js")>} glue The module of one of the two builds.
 * @param {string} wasmPath Of the same build.
 */
export async function load(textFiles, glue, wasmPath) {
  const [wasm, css, ...texts] = await Promise.all([loadWasm(glue, wasmPath), fetchText("lab.css"), ...textFiles.map((name) => fetchText(`text/${name}`))]);
  // Adopted rather than linked or inline, so that it suits a shadow root and any host's content security policy.
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(css);
  return { wasm, css, sheet, language: new wasm.Language(texts.join("\n")) };
}
