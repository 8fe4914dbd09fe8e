// A Redis port for a `Lab`: each socket is one of its connections.
import { createServer } from "node:net";

/** @typedef {import("./lab.js").Lab} Lab */

export class RedisPort {
  /** @type {Map<number, import("node:net").Socket>} */
  #sockets = new Map();
  #lab;

  /**
   * @param {Lab} lab
   * @param {() => void} beforeRequests
   */
  constructor(lab, beforeRequests) {
    this.#lab = lab;
    this.server = createServer({ noDelay: true }, (socket) => {
      const id = lab.connect();
      this.#sockets.set(id, socket);
      socket.on("data", (bytes) => {
        beforeRequests();
        lab.send(id, bytes);
        this.flush();
      });
      socket.on("drain", () => this.#deliver(id));
      socket.on("error", () => socket.destroy());
      socket.on("close", () => {
        this.#sockets.delete(id);
        lab.disconnect(id);
      });
      this.#deliver(id);
    });
  }

  /** Call it after anything that may have given a connection something to read. */
  flush() {
    for (const id of this.#lab.takeReady()) this.#deliver(id);
  }

  /** @param {number} id */
  #deliver(id) {
    const [socket, isOpen] = [this.#sockets.get(id), this.#lab.isConnected(id)];
    // What a client is slow to read stays in the server, where it takes memory as it would in Redis.
    if (!socket?.writable || (isOpen && socket.writableNeedDrain)) return;
    const bytes = this.#lab.receive(id);
    if (!isOpen) socket.end(bytes, () => socket.destroy());
    else if (bytes.length > 0) this.#writeSoon(socket, bytes);
  }

  /**
   * Replies leave together once all waiting requests are read, as in Redis. Waking a client for each one costs more than running it.
   * @param {import("node:net").Socket} socket
   * @param {Uint8Array} bytes
   */
  #writeSoon(socket, bytes) {
    socket.cork();
    socket.write(bytes);
    setImmediate(() => socket.uncork());
  }
}
