// The built wasm, and what the tests need to put it beside a real Redis.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { RedisPort } from "../../bin/redis-port.js";
import { initSync, Lab } from "../../dist/keyspace-lab.js";

export const HOST = "127.0.0.1";
export const wasm = initSync({ module: readFileSync(new URL("../../dist/keyspace-lab_bg.wasm", import.meta.url)) });
export { Lab };

/** Options for a test that runs `program`. Without it the test is skipped, except under CI, where it fails. */
export function needs(program) {
  const missing = spawnSync(program, ["--version"]).error && !process.env.CI;
  return { skip: missing ? `${program} is not on PATH` : false, timeout: 120_000 };
}

/** Sends `requests`, and returns what is then waiting. */
export function ask(lab, id, requests) {
  lab.send(id, Buffer.from(requests));
  return Buffer.from(lab.receive(id)).toString();
}

/** Serves `lab` on a free loopback port until test `t` ends. */
export async function serve(t, lab) {
  const [{ server }, sockets] = [new RedisPort(lab, () => {}), []];
  await once(server.on("connection", (socket) => sockets.push(socket)).listen(0, HOST), "listening");
  t.after(() => {
    sockets.forEach((socket) => socket.destroy());
    server.close();
  });
  return server.address().port;
}

/** Runs a real redis-server on a free loopback port until test `t` ends. */
export async function startRedis(t) {
  const probe = createServer().listen(0, HOST);
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  const options = ["--bind", HOST, "--port", port, "--save", "", "--enable-debug-command", "yes"];
  const redis = spawn("redis-server", options, { cwd: tmpdir() });
  t.after(() => redis.kill());
  await new Promise((resolve, reject) => {
    let log = "";
    redis.stdout.on("data", (text) => (log += text).includes("Ready to accept") && resolve());
    redis.on("error", reject).on("exit", () => reject(new Error(log)));
  });
  return port;
}
