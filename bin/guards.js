// Who may read a live run, and who may type into it.
import { BlockList, isIP } from "node:net";
import { hostname } from "node:os";

/** @typedef {import("node:http").IncomingMessage} Request */

const LOOPBACK = new BlockList();
LOOPBACK.addSubnet("127.0.0.0", 8);
LOOPBACK.addAddress("::1", "ipv6");

/** @param {string} name */
export const isLoopback = (name) => name === "localhost" || (isIP(name) > 0 && LOOPBACK.check(name, isIP(name) === 6 ? "ipv6" : "ipv4"));

/** @param {Request} request */
const hostOf = ({ headers }) => headers.host?.toLowerCase().match(/^(?:\[([\da-f:.]+)\]|([\w.-]+))(?::\d+)?$/)?.slice(1).join("") ?? "";

/**
 * Another site can point a name of its own at this machine, and a browser then takes the two for one origin.
 * @param {Request} request
 * @param {string} [room] The address given to --host.
 */
export function isOwnHost(request, room) {
  const [host, machine] = [hostOf(request), hostname().toLowerCase()];
  return isLoopback(host) || (room !== undefined && (isIP(host) > 0 || [room.toLowerCase(), machine, `${machine}.local`].includes(host)));
}

/**
 * A browser says where a request comes from, and no page can change that.
 * @param {Request} request
 */
export const isOwnOrigin = ({ headers }) =>
  [undefined, `http://${headers.host}`].includes(headers.origin) && [undefined, "same-origin", "none"].includes(/** @type {string | undefined} */ (headers["sec-fetch-site"]));

/**
 * A tunnel or a proxy connects from this machine too, but on behalf of others.
 * @param {Request} request
 */
export const mayType = (request) =>
  isLoopback(request.socket.remoteAddress ?? "") && isLoopback(hostOf(request)) && !["forwarded", "x-forwarded-for"].some((name) => name in request.headers);
