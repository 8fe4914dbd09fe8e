// Stock Firefox and WebKit. Playwright drives only its own patched builds, so this speaks WebDriver.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { eventually } from "./harness.js";

/** A reason to skip. CI must not skip, so there the test runs and fails. */
const lacks = (programs, advice) => !process.env.CI && programs.some((program) => spawnSync(program, ["--help"]).error) && `needs ${programs.join(" and ")} on PATH; ${advice}`;

/** Firefox's own services would go round the proxy. */
const prefs = {
  "network.dns.disabled": true,
  "network.trr.mode": 5,
  "network.proxy.failover_direct": false,
  "network.proxy.allow_bypass": false,
  "network.captive-portal-service.enabled": false,
  "network.connectivity-service.enabled": false,
  "services.settings.server": "data:,",
};

/** `launch` is given a function that starts a program, and a port. It starts the driver there, and returns what to ask of it. */
export const firefox = {
  name: "Firefox",
  skip: lacks(["geckodriver"], "scripts/test installs it and Firefox with conda"),
  async launch(start, port) {
    start("geckodriver", ["--host", "127.0.0.1", "--port", port, "--websocket-port", "0"], { MOZ_CRASHREPORTER_DISABLE: "1", MOZ_REMOTE_SETTINGS_DEVTOOLS: "1" });
    return { "moz:firefoxOptions": { args: ["-headless"], prefs } };
  },
};

export const webkit = {
  name: "WebKit",
  skip: lacks(["WebKitWebDriver", "Xvfb"], "on Debian, sudo apt-get install webkit2gtk-driver xvfb"),
  async launch(start, port) {
    // It has no headless mode. Xvfb takes a free display, and prints its number.
    let display = "";
    start("Xvfb", ["-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1440x1080x24"]).stdout.on("data", (text) => (display += text));
    await eventually(() => assert.match(display, /^\d+\n/, "Xvfb did not start"));
    // There is no GPU, and no desktop to talk to.
    const env = { DISPLAY: `:${display.trim()}`, GDK_BACKEND: "x11", WEBKIT_DISABLE_COMPOSITING_MODE: "1", NO_AT_BRIDGE: "1", DBUS_SESSION_BUS_ADDRESS: "disabled:" };
    start("WebKitWebDriver", ["--host=127.0.0.1", `--port=${port}`], env);
    return {};
  },
};

/** WebKit's driver cannot choose its own. */
async function freePort() {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return String(port);
}

/** Opens a window, for as long as the test `t` lasts. `proxy` is a local server's origin: all but loopback traffic goes there, and so reaches nothing. */
export async function drive({ launch }, t, proxy) {
  const home = mkdtempSync(join(tmpdir(), "keyspace-lab-browser-"));
  const programs = [];
  function start(program, args, env) {
    const child = spawn(program, args, { stdio: ["ignore", "pipe", "ignore"], env: { ...process.env, XDG_CACHE_HOME: home, XDG_DATA_HOME: home, ...env } });
    programs.unshift(child);
    child.stdout.resume();
    return child;
  }
  const port = await freePort();
  let base = `http://127.0.0.1:${port}`;
  async function send(method, path, body) {
    const response = await fetch(base + path, { method, headers: { "content-type": "application/json" }, body: body && JSON.stringify(body) });
    const { value } = await response.json();
    if (!response.ok) throw new Error(`${path}: ${value.error}: ${value.message}`);
    return value;
  }
  t.after(async () => {
    if (base.includes("/session/")) await send("DELETE", "").catch(() => {});
    for (const child of programs) if (child.kill()) await once(child, "exit");
    rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  });

  const options = await launch(start, port);
  await eventually(() => send("GET", "/status"));
  const { host } = new URL(proxy);
  const alwaysMatch = { proxy: { proxyType: "manual", httpProxy: host, sslProxy: host, noProxy: ["127.0.0.1"] }, ...options };
  const { sessionId, capabilities } = await send("POST", "/session", { capabilities: { alwaysMatch } });
  base += `/session/${sessionId}`;
  await send("POST", "/window/rect", { width: 1280, height: 900 });

  const run = (action, ...args) => send("POST", "/execute/sync", { script: `return (${action})(...arguments)`, args });
  const act = async (verb, body, find, ...args) => send("POST", `/element/${Object.values(await run(find, ...args))[0]}/${verb}`, body);
  return {
    run,
    version: capabilities.browserVersion,
    go: (url) => send("POST", "/url", { url }),
    reload: () => send("POST", "/refresh", {}),
    enterFrame: () => send("POST", "/frame", { id: 0 }),
    screenshot: async () => Buffer.from(await send("GET", "/screenshot"), "base64"),
    /** `find` runs in the page and returns the element. */
    click: (find, ...args) => act("click", {}, find, ...args),
    type: (text, find, ...args) => act("value", { text }, find, ...args),
  };
}
