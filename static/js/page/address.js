// The address that links and snippets point at, and who can reach it. No DOM, so Node can test it.

/**
 * @param {string} base The site's folder, or the page itself.
 * @returns {URL | undefined} The playground's page, if that is a web or file address.
 */
export function pageAt(base) {
  const address = base.trim();
  if (!/^(https?|file):\/\//i.test(address) || !URL.canParse(address)) return undefined;
  const page = Object.assign(new URL(address), { hash: "", search: "", username: "", password: "" });
  if (!/\.html?$/i.test(page.pathname)) page.pathname = page.pathname.replace(/\/?$/, "/index.html");
  return page;
}

/**
 * @param {URL} page
 * @returns {"file" | "loopback" | "private" | "public"}
 */
export function reach({ protocol, hostname }) {
  const host = hostname.replace(/\.$/, "");
  if (protocol === "file:") return "file";
  if (/(^|\.)localhost$|^127(\.\d+){3}$|^0\.0\.0\.0$|^\[::1?\]$|^\[::ffff:7f..:/.test(host)) return "loopback";
  const isPrivateV4 = /^[\d.]+$/.test(host) && /^(10|192\.168|169\.254|172\.(1[6-9]|2\d|3[01])|100\.(6[4-9]|[7-9]\d|1[01]\d|12[0-7]))\./.test(host);
  const isPrivateV6 = /^\[f([cd].|e[89ab]).:/.test(host);
  const isLocalName = /^[^.[]+$|\.(local|lan|internal|home\.arpa)$/.test(host);
  return isPrivateV4 || isPrivateV6 || isLocalName ? "private" : "public";
}
