#!/usr/bin/env node
// Serves the built site, to this machine or to a room.
import { existsSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { siteServer } from "./server.js";

const EVERYWHERE = "0.0.0.0";
const USAGE = `Usage: keyspace-lab [--host [address]] [--port number]

Serves the Keyspace Lab playground until you press Ctrl+C.

  --host           Let others on your network open it. Without this, only this machine can.
  --host address   Listen on that address only.
  --port number    8080 unless given. 0 picks a free one.
  --help           Show this.`;

/**
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  console.error(`keyspace-lab: ${message}`);
  process.exit(1);
}

function readOptions() {
  // parseArgs has no optional values.
  const args = process.argv.slice(2).map((arg, at, all) => (arg === "--host" && /^-|^$/.test(all[at + 1] ?? "") ? `--host=${EVERYWHERE}` : arg));
  try {
    return parseArgs({ args, options: { host: { type: "string" }, port: { type: "string", short: "p" }, help: { type: "boolean", short: "h" } } }).values;
  } catch (error) {
    fail(`${error instanceof Error ? error.message : error}\n\n${USAGE}`);
  }
}

/** @param {import("node:net").AddressInfo} listening */
function announce({ address, port }) {
  /** @param {string} host */
  const url = (host) => `http://${host.includes(":") ? `[${host}]` : host}:${port}/`;
  const isEverywhere = address === EVERYWHERE || address === "::";
  const lines = [`Keyspace Lab is at ${url(isEverywhere ? "127.0.0.1" : address)}`];
  if (isEverywhere) {
    const room = Object.values(networkInterfaces()).flatMap((list) => list?.filter((each) => each.family === "IPv4" && !each.internal) ?? []);
    lines.push(...room.map((each) => `For the room:      ${url(each.address)}`));
    lines.push(room.length ? "Open that address yourself too, so that links and QR codes use it." : "For the room: no address, because this machine is on no network.");
  } else if (!host) lines.push("Only this machine can open it. Add --host to serve a room.");
  console.log([...lines, `To take away:      ${join(site, "keyspace-lab.html")}`, "Press Ctrl+C to stop."].join("\n"));
}

const { host, port = "8080", help } = readOptions();
const site = fileURLToPath(new URL("../dist", import.meta.url));
if (help) {
  console.log(USAGE);
} else {
  if (!/^\d+$/.test(port) || Number(port) > 65535) fail(`--port must be a number from 0 to 65535, not "${port}"`);
  if (!existsSync(join(site, "index.html"))) fail(`there is no built site in ${site}. Run scripts/build, or install again with npm's scripts allowed`);
  const server = siteServer(site);
  server.on("error", (/** @type {NodeJS.ErrnoException} */ error) => {
    fail(error.code === "EADDRINUSE" ? `port ${port} is in use. Choose another with --port` : `cannot listen there: ${error.message}`);
  });
  server.listen(Number(port), host || "127.0.0.1", () => announce(/** @type {import("node:net").AddressInfo} */ (server.address())));
}
