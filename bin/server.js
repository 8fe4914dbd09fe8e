// A server for one folder of static files.
import { readdirSync } from "node:fs";
import { readFile, stat } from "node:fs/promises";
import { extname, join } from "node:path";
import { promisify } from "node:util";
import { gzip } from "node:zlib";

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

/** @param {import("node:http").IncomingMessage} request */
const takesGzip = (request) => /\bgzip\b(?!\s*;\s*q=0(\.0*)?\s*(,|$))/i.test(String(request.headers["accept-encoding"]));

/**
 * @param {string} folder
 * @returns {import("node:http").RequestListener}
 */
export function siteListener(folder) {
  // A request only ever picks from this list, so none can name a file outside the folder.
  const files = new Map(filesIn(folder));
  /** A whole room asks for the same files, so each is compressed once. @type {Map<string, { etag: string, body: Promise<Buffer> }>} */
  const compressed = new Map();

  /** @type {(file: string, etag: string) => Promise<Buffer>} */
  function gzipped(file, etag) {
    const known = compressed.get(file);
    if (known?.etag === etag) return known.body;
    const body = readFile(file).then((bytes) => promisify(gzip)(bytes, { level: 9 }));
    compressed.set(file, { etag, body });
    body.catch(() => compressed.delete(file));
    return body;
  }

  return async (request, response) => {
    /** @type {(status: number, headers: Record<string, string>, body?: string | Buffer) => void} */
    const answer = (status, headers, body) => {
      response.writeHead(status, {
        ...(body !== undefined && { "content-type": TEXT, "content-length": Buffer.byteLength(body) }),
        // A page on another origin fetches the modules and the wasm.
        "access-control-allow-origin": "*",
        "cache-control": "no-cache",
        "x-content-type-options": "nosniff",
        vary: "accept-encoding",
        allow: "GET, HEAD",
        ...headers,
      });
      response.end(body);
    };
    if (request.method !== "GET" && request.method !== "HEAD") return answer(405, {}, "Only GET and HEAD\n");
    const file = files.get(addressOf(request.url ?? "")) ?? "";
    try {
      const { size, mtimeMs, ctimeMs } = await stat(file);
      // npm gives every file that it packs the same date.
      const etag = `W/"${size}-${Math.max(mtimeMs, ctimeMs)}"`;
      if (request.headers["if-none-match"] === etag) return answer(304, { etag });
      const headers = { etag, "content-type": TYPES[extname(file)] ?? "application/octet-stream" };
      if (takesGzip(request)) answer(200, { ...headers, "content-encoding": "gzip" }, await gzipped(file, etag));
      else answer(200, headers, await readFile(file));
    } catch {
      answer(404, {}, "Not found\n");
    }
  };
}
