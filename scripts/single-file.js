// Ends keyspace-lab.html. It gives each packed file an address under lab:/, and makes import and fetch find it there.
{
  /** @type {Record<string, string>} */
  const TYPES = { css: "text/css", js: "text/javascript", png: "image/png", svg: "image/svg+xml", wasm: "application/wasm" };
  const ROOT = "lab:/";

  /** @type {Map<string, { bytes: Uint8Array<ArrayBuffer>, type: string }>} */
  const files = new Map();
  for (const packed of document.querySelectorAll("script[data-path]")) {
    const path = packed.getAttribute("data-path") ?? "";
    const bytes = Uint8Array.from(atob(packed.textContent ?? ""), (char) => char.charCodeAt(0));
    files.set(new URL(path, ROOT).href, { bytes, type: TYPES[path.replace(/.*\./, "")] ?? "text/plain" });
    packed.remove();
  }

  // The small build is not packed, so the essay's figures run on a second copy of the playground's.
  for (const name of ["keyspace-lab.js", "keyspace-lab_bg.wasm"]) {
    const file = files.get(ROOT + name);
    if (file) files.set(`${ROOT}figure/${name}`, file);
  }
  files.set(`${ROOT}figure/parts.json`, { bytes: new TextEncoder().encode('{"code":{}}'), type: "application/json" });

  const realFetch = fetch;
  globalThis.fetch = async (resource, options) => {
    if (!String(resource).startsWith(ROOT)) return realFetch(resource, options);
    const file = files.get(String(resource));
    return file ? new Response(file.bytes, { headers: { "content-type": file.type } }) : new Response(null, { status: 404 });
  };

  /** @type {Record<string, string>} */
  const imports = {};
  for (const [address, { bytes, type }] of files) {
    if (type !== TYPES.js) continue;
    // Nothing can be relative to a data: URL.
    const source = new TextDecoder()
      .decode(bytes)
      .replace(/(\b(?:from|import)\s*\(?\s*)(["'])(\.\.?\/[^"']+)\2/g, (_, before, quote, path) => before + quote + new URL(path, address) + quote)
      .replaceAll("import.meta.url", JSON.stringify(address));
    imports[address] = `data:${type};charset=utf-8,${encodeURIComponent(`${source}\n//# sourceURL=${address}`)}`;
  }

  /** @type {(type: string, textContent: string) => void} */
  const addScript = (type, textContent) => document.head.append(Object.assign(document.createElement("script"), { type, textContent }));
  addScript("importmap", JSON.stringify({ imports }));
  for (const link of document.querySelectorAll("link[data-href]:not([rel$=preload])")) {
    const file = files.get(new URL(link.getAttribute("data-href") ?? "", ROOT).href);
    if (file) link.setAttribute("href", URL.createObjectURL(new Blob([file.bytes], { type: file.type })));
  }
  for (const script of document.querySelectorAll("script[data-src]")) {
    addScript("module", `import "${new URL(script.getAttribute("data-src") ?? "", ROOT)}";`);
  }
}
