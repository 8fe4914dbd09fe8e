#!/usr/bin/env node
// Serves the built site, to this machine or to a room, and with `live` a Redis port as well. Or explains a server.
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:http";
import { networkInterfaces } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { siteListener } from "./server.js";

const EVERYWHERE = "0.0.0.0";
const HERE = "127.0.0.1";
const USAGE = `Usage: keyspace-lab [--host [address]] [--port number]
       keyspace-lab live [--host [address]] [--port number] [--redis-port number] [--paused]
       keyspace-lab explain [--json] [file…]

Serves the Keyspace Lab playground until you press Ctrl+C.
With live it also opens a Redis port, and the page shows whatever talks to that port.
With explain it says what is wrong with a real server, from its INFO, CONFIG GET and SLOWLOG GET in files or on standard input.

  --host                Let others on your network open the page. Without this, only this machine can.
  --host address        Listen on that address only.
  --port number         The page's port: 8080 unless given. 0 picks a free one.
  --redis-port number   The Redis port, which only this machine can reach: 6380 unless given. 0 picks a free one.
  --paused              Move the clock only for LAB ADVANCE. Otherwise it follows the real time.
  --json                Print the explanation as JSON, and not as Markdown.
  --help                Show this.`;

/**
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  console.error(`keyspace-lab: ${message}`);
  process.exit(1);
}

function readOptions() {
  const [isLive, isExplain] = ["live", "explain"].map((word) => process.argv[2] === word);
  // parseArgs has no optional values.
  const args = process.argv.slice(isLive || isExplain ? 3 : 2).map((arg, at, all) => (arg === "--host" && /^-|^$/.test(all[at + 1] ?? "") ? `--host=${EVERYWHERE}` : arg));
  const [text, flag] = /** @type {const} */ ([{ type: "string" }, { type: "boolean" }]);
  try {
    const options = { host: text, port: { ...text, short: "p" }, "redis-port": text, paused: flag, json: flag, help: { ...flag, short: "h" } };
    const { values, positionals } = parseArgs({ args, options, allowPositionals: isExplain });
    if (!isLive && (values.paused || values["redis-port"])) throw new Error("--paused and --redis-port are for keyspace-lab live");
    if (isExplain ? values.host || values.port : values.json) throw new Error("--json is for keyspace-lab explain, which takes no --host or --port");
    return { ...values, isLive, files: isExplain ? positionals : undefined };
  } catch (error) {
    fail(`${error instanceof Error ? error.message : error}\n\n${USAGE}`);
  }
}

/**
 * @param {import("node:net").Server} server
 * @param {string} host
 * @param {string} port
 * @param {string} option The one that chooses that port.
 */
async function listen(server, host, port, option) {
  if (!/^\d+$/.test(port) || Number(port) > 65535) fail(`${option} must be a number from 0 to 65535, not "${port}"`);
  await once(server.listen(Number(port), host), "listening").catch((/** @type {NodeJS.ErrnoException} */ error) => {
    fail(error.code === "EADDRINUSE" ? `port ${port} is in use. Choose another with ${option}` : `cannot listen there: ${error.message}`);
  });
  // Running out of file handles loses one connection, and need not lose the run.
  server.on("error", (error) => console.error(`keyspace-lab: ${error.message}`));
  return /** @type {import("node:net").AddressInfo} */ (server.address());
}

/** @type {(host: string, port: number) => string} */
const url = (host, port) => `http://${host.includes(":") ? `[${host}]` : host}:${port}/`;
/** @param {string} address */
const isEverywhere = (address) => address === EVERYWHERE || address === "::";

/** @param {string[]} urls */
const forTheRoom = (urls) => (urls.length > 0 ? urls : ["no address, because this machine is on no network."]).map((each) => `For the room:      ${each}`);

/** @param {import("node:net").AddressInfo} listening */
function roomUrls({ address, port }) {
  const own = Object.values(networkInterfaces()).flatMap((list) => list?.filter((each) => each.family === "IPv4" && !each.internal) ?? []);
  return (isEverywhere(address) ? own.map((each) => each.address) : [address]).map((each) => url(each, port));
}

async function serveSite() {
  const listening = await listen(createServer(siteListener(site)), host || HERE, port, "--port");
  const lines = [`Keyspace Lab is at ${url(isEverywhere(listening.address) ? HERE : listening.address, listening.port)}`];
  if (isEverywhere(listening.address)) {
    const urls = roomUrls(listening);
    lines.push(...forTheRoom(urls), ...(urls.length > 0 ? ["Open that address yourself too, so that links and QR codes use it."] : []));
  } else if (!host) lines.push("Only this machine can open it. Add --host to serve a room.");
  return [...lines, `To take away:      ${join(site, "keyspace-lab.html")}`];
}

async function serveLive() {
  const run = new (await import("./live.js")).LiveRun(paused);
  const listener = run.listener(siteListener(site), host);
  const listening = await listen(createServer(listener), host || HERE, port, "--port");
  const isHere = listening.address === HERE;
  // Typing takes an address that only this machine has.
  if (!isHere && !isEverywhere(listening.address)) await listen(createServer(listener), HERE, String(listening.port), "--port");
  const redis = await listen(run.redisServer, HERE, redisPort, "--redis-port");
  return [
    `Watch it at        ${url(HERE, listening.port)}#/live`,
    `Talk to it at      redis://${HERE}:${redis.port}`,
    paused ? "The clock is paused. LAB ADVANCE moves it." : "The clock follows the real time.",
    ...(isHere
      ? ["Only this machine can open the page. Add --host to let a room watch."]
      : [...forTheRoom(roomUrls(listening).map((each) => `${each}#/live`)), "They see all that your programs send, and cannot type."]),
  ];
}

const { isLive, files, json = false, host, port = "8080", "redis-port": redisPort = "6380", paused = false, help } = readOptions();
const site = fileURLToPath(new URL("../dist", import.meta.url));
if (help) {
  console.log(USAGE);
} else {
  if (!existsSync(join(site, "index.html"))) fail(`there is no built site in ${site}. Run scripts/build, or install again with npm's scripts allowed`);
  if (files) await (await import("./explain.js")).explain(files, json).catch((/** @type {Error} */ error) => fail(error.message));
  else console.log([...(await (isLive ? serveLive() : serveSite())), "Press Ctrl+C to stop."].join("\n"));
}
