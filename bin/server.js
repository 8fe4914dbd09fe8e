// A server for one folder of static files.
import { readdirSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { extname, join } from "node:path";

const TEXT = "text/plain; charset=utf-8";
/** @type {Record<string, string>} */
const TYPES = {
  ".css": "text/css; charset=utf-8",
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".json": "application/json",
  ".md": TEXT,
  ".png": "image/png",
  ".svg": "image/svg+xml",
  ".txt": TEXT,
  ".wasm": "application/wasm",
};

/**
 * Each file's address and its place on disk. Symbolic links are left out.
 * @param {string} folder
 * @returns {[string, string][]}
 */
function filesIn(folder, prefix = "/") {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const [address, file] = [prefix + entry.name, join(folder, entry.name)];
    if (entry.isDirectory()) return filesIn(file, `${address}/`);
    return entry.isFile() ? [[address, file]] : [];
  });
}

/** @param {string} target */
function addressOf(target) {
  try {
    return decodeURIComponent(target.replace(/\?.*/s, "")).replace(/\/$/, "/index.html");
  } catch {
    return "";
  }
}

/**
 * @param {string} folder
 * @returns {import("node:http").RequestListener}
 */
export function siteListener(folder) {
  // A request only ever picks from this list, so none can name a file outside the folder.
  const files = new Map(filesIn(folder));
  return async (request, response) => {
    /** @type {(status: number, type: string, body: string | Buffer) => void} */
    const answer = (status, type, body) => {
      response.writeHead(status, {
        "content-type": type,
        "content-length": Buffer.byteLength(body),
        // A page on another origin fetches the modules and the wasm.
        "access-control-allow-origin": "*",
        "cache-control": "no-cache",
        "x-content-type-options": "nosniff",
        allow: "GET, HEAD",
      });
      response.end(body);
    };
    if (request.method !== "GET" && request.method !== "HEAD") return answer(405, TEXT, "Only GET and HEAD\n");
    const file = files.get(addressOf(request.url ?? ""));
    const body = file && (await readFile(file).catch(() => undefined));
    if (file && body) answer(200, TYPES[extname(file)] ?? "application/octet-stream", body);
    else answer(404, TEXT, "Not found\n");
  };
}
