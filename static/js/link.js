// The part of a link after its "?". docs/sharing.md lists the parts. No DOM and no wasm, so Node can use it too.

/**
 * @typedef {object} Spec
 * @property {number} [seed]
 * @property {number} [startMs]
 * @property {string} [script]
 * @property {string} [figure]
 * @property {string} [key]
 * @property {boolean} [autoplay]
 * @property {string} [lang]
 * @property {string} [theme]
 * @property {string} [node]
 * @property {string} [series]
 * @property {string} [lesson]
 * @property {string} [view]
 * @property {string} [show]
 * @property {string} [rows]
 * @property {string} [controls]
 * @property {string} [caption]
 * @property {string} [steps]
 * @property {Input[]} [inputs]
 * @property {{ label: string, lines: string }[]} [buttons]
 * @property {{ label: string, lines: string }[]} [variants]
 */

/**
 * @typedef {object} Input An author's `<input>` or `<select>`.
 * @property {string} name
 * @property {string} label
 * @property {string} type That of the input, or "select".
 * @property {string} value
 * @property {string} [unit] Follows the value in a command.
 * @property {string} [min]
 * @property {string} [max]
 * @property {string} [step]
 * @property {boolean} [isTicked]
 * @property {{ value: string, text: string }[]} [options]
 */

const VERSION = 1;
/** Of each kind: buttons, inputs and variants. */
export const MAX_CONTROLS = 50;
export const MAX_STEPS = 200;
const MAX_OPTIONS = 200;
/** A link must not be able to ask its reader for a password or a file. */
const INPUT_TYPES = ["range", "number", "text", "checkbox", "radio", "select"];
/** Browsers refuse addresses from about twice this length. */
export const MAX_LINK_CHARS = 500_000;
export const MAX_SCRIPT_BYTES = 4 << 20;
/** A shorter script stays readable in its link. */
const COMPRESS_FROM_CHARS = 600;
/** Deflate expands about a thousandfold at most, so one slice cannot overshoot the cap by much. */
const SLICE_BYTES = 1024;
const TEXT_PARTS = /** @type {const} */ (["figure", "key", "node", "series", "lesson", "lang", "theme", "view", "show", "rows", "controls", "caption", "steps"]);
const LABELLED_PARTS = /** @type {const} */ (["button", "variant"]);
const FLAGS = ["autoplay", "sealed", "end"];

/** Finds the language in an address, even in one that cannot otherwise be read. */
export const LANG_PART = /(?<=[?&]lang=)[\w-]+/;

export class LinkError extends Error {
  /**
   * @param {string} key Of the message in text/en.link.txt.
   * @param {Record<string, string>} values
   */
  constructor(key, values = {}) {
    super(key);
    this.key = key;
    this.values = values;
  }
}

const tooLong = () => new LinkError("link.too_long", { limit: MAX_LINK_CHARS.toLocaleString("en") });
const tooBig = () => new LinkError("link.too_big", { limit: String(MAX_SCRIPT_BYTES >> 20) });
/** @param {string} text */
const excerpt = (text) => (text.length > 40 ? `${text.slice(0, 40)}…` : text);

/**
 * Also escapes what would end a link in Markdown or an HTML attribute.
 * @param {string} text
 */
function encode(text) {
  const encoded = encodeURIComponent(text.toWellFormed()).replaceAll("%3A", ":");
  return encoded.replace(/[!'()*~]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
}

/**
 * @param {string} name
 * @param {string} text
 */
function decode(name, text) {
  const stray = text.search(/%(?![0-9a-f]{2})/i);
  if (stray >= 0) throw new LinkError("link.stray_percent", { name, near: text.slice(Math.max(0, stray - 12), stray + 3) });
  try {
    return decodeURIComponent(text);
  } catch {
    throw new LinkError("link.not_text", { name });
  }
}

/** @param {Blob} script */
async function deflate(script) {
  const bytes = new Uint8Array(await new Response(script.stream().pipeThrough(new CompressionStream("deflate-raw"))).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

/** @param {string} base64url */
async function inflate(base64url) {
  try {
    const bytes = Uint8Array.from(atob(base64url.replaceAll("-", "+").replaceAll("_", "/")), (char) => char.charCodeAt(0));
    if (bytes.length === 0) throw new LinkError("link.damaged");
    let offset = 0;
    const slices = new ReadableStream({
      pull: (stream) => (offset < bytes.length ? stream.enqueue(bytes.subarray(offset, (offset += SLICE_BYTES))) : stream.close()),
    });
    const reader = slices.pipeThrough(new DecompressionStream("deflate-raw")).getReader();
    const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
    for (let script = "", size = 0; ; ) {
      const { value } = await reader.read();
      if (!value) return script + decoder.decode();
      if ((size += value.length) > MAX_SCRIPT_BYTES) {
        reader.cancel().catch(() => {});
        throw tooBig();
      }
      script += decoder.decode(value, { stream: true });
    }
  } catch (error) {
    throw error instanceof LinkError ? error : new LinkError("link.damaged");
  }
}

/**
 * @param {string} script
 * @param {boolean} isCompact
 */
async function scriptPart(script, isCompact) {
  const blob = new Blob([script]);
  if (blob.size > MAX_SCRIPT_BYTES) throw tooBig();
  const plain = `script=${encode(script)}`;
  if (!isCompact && plain.length < COMPRESS_FROM_CHARS) return plain;
  const packed = `z=${await deflate(blob)}`;
  return packed.length < plain.length ? packed : plain;
}

/**
 * @param {(unknown[] | undefined)[]} kinds
 * @param {string} [steps]
 */
function checkCounts(kinds, steps = "") {
  if (kinds.some((controls = []) => controls.length > MAX_CONTROLS)) throw new LinkError("link.many_controls", { limit: String(MAX_CONTROLS) });
  if (steps.split("\n").filter((line) => line.trim()).length > MAX_STEPS) throw new LinkError("link.many_steps", { limit: String(MAX_STEPS) });
}

/**
 * @param {string} json
 * @returns {Input}
 */
function readInput(json) {
  /** @param {unknown} value */
  const text = (value) => (typeof value === "string" || typeof value === "number" ? String(value) : undefined);
  try {
    const { name, label = name, type = "text", value = "", unit, min, max, step, isTicked, options } = JSON.parse(json);
    if (text(name) && INPUT_TYPES.includes(type) && !(options?.length > MAX_OPTIONS)) {
      const choices = options?.map((/** @type {{ value: unknown, text: unknown }} */ option) => ({ value: text(option.value), text: text(option.text ?? option.value) }));
      const input = { name: text(name), label: text(label) ?? "", type, value: text(value) ?? "", unit: text(unit), min: text(min), max: text(max), step: text(step), isTicked, options: choices };
      return /** @type {Input} */ (Object.fromEntries(Object.entries(input).filter(([, part]) => part !== undefined)));
    }
  } catch {
    // It gets the same message as any other that describes no input.
  }
  throw new LinkError("link.bad_input", { near: excerpt(json), types: INPUT_TYPES.join(", "), limit: String(MAX_OPTIONS) });
}

/**
 * @param {Spec} spec
 * @param {boolean} isCompact Whether length matters more than being readable, as in a QR code.
 * @returns {Promise<string>} Without the "?". Throws a LinkError rather than write what `readQuery` would refuse for its size.
 */
export async function writeQuery(spec, isCompact = false) {
  checkCounts([spec.buttons, spec.variants, spec.inputs], spec.steps);
  const parts = [`v=${VERSION}`];
  if (spec.seed !== undefined) parts.push(`seed=${spec.seed}`);
  // `sealed` promises an `end`. That shows a lost tail, and unlike a length or checksum it survives editing by hand.
  const isSealed = Boolean(spec.script || spec.buttons?.length || spec.variants?.length || spec.steps || spec.inputs?.length);
  if (isSealed) parts.push("sealed=1");
  if (spec.startMs !== undefined) parts.push(`start=${spec.startMs}`);
  for (const name of TEXT_PARTS) {
    const value = spec[name];
    if (typeof value === "string") parts.push(`${name}=${encode(value)}`);
  }
  if (spec.autoplay) parts.push("autoplay=1");
  for (const name of LABELLED_PARTS) {
    for (const { label, lines } of spec[`${name}s`] ?? []) parts.push(`${name}=${encode(`${label.replaceAll("\n", " ")}\n${lines}`)}`);
  }
  for (const input of spec.inputs ?? []) parts.push(`input=${encode(JSON.stringify(input))}`);
  if (spec.script !== undefined) parts.push(await scriptPart(spec.script, isCompact));
  if (isSealed) parts.push("end=1");
  const query = parts.join("&");
  if (query.length > MAX_LINK_CHARS) throw tooLong();
  return query;
}

/**
 * @param {string} name
 * @param {string} text
 */
function wholeNumber(name, text) {
  if (!/^-?\d+$/.test(text) || !Number.isSafeInteger(Number(text))) throw new LinkError("link.not_a_number", { name, value: excerpt(text) });
  return Number(text);
}

/**
 * @param {string} query
 * @returns {Promise<Spec>} Only the parts that the link has. Throws a LinkError.
 */
export async function readQuery(query) {
  if (query.length > MAX_LINK_CHARS) throw tooLong();
  const parts = query.replace(/^\?/, "").split("&").filter(Boolean).map((part) => {
    const at = part.indexOf("=");
    return at < 0 ? { name: part } : { name: part.slice(0, at), value: part.slice(at + 1) };
  });
  /** @param {string} name */
  const find = (name) => parts.findLast((part) => part.name === name);

  const version = wholeNumber("v", find("v")?.value ?? String(VERSION));
  if (version > VERSION) throw new LinkError("link.newer", { version: String(version), known: String(VERSION) });
  if (find("sealed") && !find("end")) throw new LinkError("link.cut_off");
  // Parts with unknown names are ignored, since sites add their own. Anything else is a piece of the part before it.
  const piece = parts.find(({ name, value }) => (value === undefined ? !FLAGS.includes(name) : !/^[\w.-]+$/.test(name)));
  if (piece) throw new LinkError("link.stray_ampersand", { near: excerpt(piece.name) });
  if (find("script") && find("z")) throw new LinkError("link.two_scripts");

  // A "+" is itself, as in `JITTER +-20%25`. But lines with pluses and no space at all were written by URLSearchParams or the like.
  const isFormEncoded = !/%20| /.test(query) && parts.some(({ name, value }) => ["script", "steps", "caption", ...LABELLED_PARTS].includes(name) && value?.includes("+"));
  /** @type {Spec} */
  const spec = {};
  for (const { name, value = "" } of parts) {
    const text = () => decode(name, isFormEncoded || name === "figure" || name === "show" ? value.replaceAll("+", " ") : value);
    const textPart = TEXT_PARTS.find((known) => known === name);
    if (textPart) spec[textPart] = text();
    else if (name === "seed") spec.seed = wholeNumber(name, value);
    else if (name === "start") spec.startMs = wholeNumber(name, value);
    else if (name === "autoplay") spec.autoplay = value !== "0" && value !== "false";
    else if (name === "script") spec.script = text();
    else if (name === "input") (spec.inputs ??= []).push(readInput(text()));
    else if (name === "button" || name === "variant") {
      const [label, ...lines] = text().split("\n");
      if (lines.length === 0) throw new LinkError(name === "button" ? "link.bare_button" : "link.bare_variant", { label: excerpt(label) });
      (spec[`${name}s`] ??= []).push({ label, lines: lines.join("\n") });
    }
  }
  checkCounts([spec.buttons, spec.variants, spec.inputs], spec.steps);
  const packed = find("z")?.value;
  if (packed !== undefined) spec.script = await inflate(decode("z", packed));
  return spec;
}
