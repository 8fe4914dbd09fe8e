// Starts `keyspace-lab live` for a test.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { connect } from "node:net";
import { join } from "node:path";

export const HOST = "127.0.0.1";

export async function startLive(t, args = [], command = join(import.meta.dirname, "../../bin/keyspace-lab.js")) {
  const server = spawn(process.execPath, [command, "live", "--port", "0", "--redis-port", "0", ...args]);
  t.after(() => server.kill());
  const said = String((await once(server.stdout, "data"))[0]);
  const [port, redisPort] = ["http", "redis"].map((scheme) => Number(said.match(`${scheme}://127\\.0\\.0\\.1:(\\d+)`)[1]));
  /** Sends inline requests on a new connection, and gives all that comes back until it closes. */
  async function talk(requests) {
    const socket = connect(redisPort, HOST);
    socket.write(`${requests}\r\nQUIT\r\n`);
    return Buffer.concat(await socket.toArray()).toString().replace(/\+OK\r\n$/, "");
  }
  return { server, said, port, redisPort, talk, page: `http://${HOST}:${port}/#/live`, redis: `redis://${HOST}:${redisPort}` };
}
