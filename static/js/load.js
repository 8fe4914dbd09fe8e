// Fetches what any figure needs: the wasm, the stylesheet and the interface text.

/**
 * @typedef {object} Speech The interface text of one language.
 * @property {string} lang
 * @property {import("../keyspace-lab.js").Language} language
 * @property {import("./page/dom.js").Text} text
 * @property {string} source The files that it was read from.
 */
/** @typedef {(lang: string) => Promise<string>} FiguresText */
/** @typedef {(string | null | undefined)[]} Wishes Language tags, such as ko-KR, the most wanted first. */

/**
 * @param {string} path From the top of the site.
 * @returns {Promise<Response>}
 */
export async function fetchFile(path) {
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
 * @param {string[]} parts The text files to have besides the figures': "page" is text/en.page.txt.
 * @param {ReturnType<typeof loadWasm>} loadingWasm
 * @param {Wishes} wishes
 * @param {FiguresText} figuresText
 */
async function loadText(parts, loadingWasm, wishes, figuresText) {
  /** Each one's name for itself. @type {Record<string, string>} */
  const languages = await (await fetchFile("text/languages.json")).json();
  /** @type {Map<string, Promise<Speech>>} */
  const asked = new Map();

  /** @param {Wishes} wishes The browser's own come after them. */
  const pick = (wishes) => [...wishes, ...navigator.languages].map((tag) => tag?.toLowerCase().split(/[-_]/)[0] ?? "").find((lang) => Object.hasOwn(languages, lang)) ?? "en";

  /**
   * @param {string} lang
   * @returns {Promise<Speech>}
   */
  async function read(lang) {
    const [wasm, ...texts] = await Promise.all([loadingWasm, figuresText(lang), ...parts.map((part) => fetchText(`text/${lang}.${part}.txt`))]);
    const source = texts.join("\n");
    const language = new wasm.Language(source);
    return { lang, language, source, text: (key, values) => language.text(key, values) };
  }

  /** @param {string} lang A failure is not remembered, so asking again tries again. */
  function speak(lang) {
    const speech = asked.get(lang) ?? read(lang);
    asked.set(lang, speech);
    speech.catch(() => asked.delete(lang));
    return speech;
  }

  return { languages, pick, speak, speech: await speak(pick(wishes)) };
}

/**
 * @param {Promise<typeof import("../keyspace-lab.js")>} glue The module of one of the two builds.
 * @param {string} wasmPath Of the same build.
 * @param {string[]} parts
 * @param {Wishes} wishes
 * @param {FiguresText} figuresText
 */
export async function load(glue, wasmPath, parts, wishes, figuresText = (lang) => fetchText(`text/${lang}.txt`)) {
  const loadingWasm = loadWasm(glue, wasmPath);
  const [wasm, css, words] = await Promise.all([loadingWasm, fetchText("lab.css"), loadText(parts, loadingWasm, wishes, figuresText)]);
  // Adopted rather than linked or inline, so that it suits a shadow root and any host's content security policy.
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(css);
  return { wasm, sheet, ...words };
}
