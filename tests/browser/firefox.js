// Stock Firefox through geckodriver. Playwright drives only its own patched build, so this speaks WebDriver.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";

/** A reason to skip. CI must not skip, so there the test runs and fails. */
export const noFirefox = !process.env.CI && spawnSync("geckodriver", ["--version"]).error && "no geckodriver on PATH; scripts/test installs it and Firefox with conda";

/** `proxy` is a local server's origin. All but loopback traffic goes there, so Firefox's own services reach nothing. */
export async function firefox(t, proxy) {
  const driver = spawn("geckodriver", ["--host", "127.0.0.1", "--port", "0", "--websocket-port", "0"], {
    stdio: ["ignore", "pipe", "ignore"],
    env: { ...process.env, MOZ_CRASHREPORTER_DISABLE: "1", MOZ_REMOTE_SETTINGS_DEVTOOLS: "1" },
  });
  let base;
  async function send(method, path, body) {
    const response = await fetch(base + path, { method, headers: { "content-type": "application/json" }, body: body && JSON.stringify(body) });
    const { value } = await response.json();
    if (!response.ok) throw new Error(`${path}: ${value.message}`);
    return value;
  }
  t.after(async () => {
    if (base?.includes("/session/")) await send("DELETE", "").catch(() => {});
    driver.kill();
  });
  await once(driver, "spawn");
  base = `http://${String(await once(driver.stdout, "data")).match(/127\.0\.0\.1:\d+/)[0]}`;
  driver.stdout.resume();

  const { host } = new URL(proxy);
  const prefs = {
    "network.dns.disabled": true,
    "network.trr.mode": 5,
    "network.proxy.failover_direct": false,
    "network.proxy.allow_bypass": false,
    "network.captive-portal-service.enabled": false,
    "network.connectivity-service.enabled": false,
    "services.settings.server": "data:,",
  };
  const alwaysMatch = { proxy: { proxyType: "manual", httpProxy: host, sslProxy: host }, "moz:firefoxOptions": { args: ["-headless"], prefs } };
  base += `/session/${(await send("POST", "/session", { capabilities: { alwaysMatch } })).sessionId}`;

  const run = (action, ...args) => send("POST", "/execute/sync", { script: `return (${action})(...arguments)`, args });
  const act = async (verb, body, find, ...args) => send("POST", `/element/${Object.values(await run(find, ...args))[0]}/${verb}`, body);
  return {
    run,
    go: (url) => send("POST", "/url", { url }),
    screenshot: async () => Buffer.from(await send("GET", "/screenshot"), "base64"),
    /** `find` runs in the page and returns the element. */
    click: (find, ...args) => act("click", {}, find, ...args),
    type: (text, find, ...args) => act("value", { text }, find, ...args),
  };
}
