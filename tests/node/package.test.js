// The packed tarball, installed in an empty folder. It packs the site that is already built.
import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { gunzipSync } from "node:zlib";
import { startLive } from "./live.js";

const root = join(import.meta.dirname, "../..");
const scratch = mkdtempSync(join(tmpdir(), "keyspace-lab-"));
const [source, folder] = [join(scratch, "source"), join(scratch, "user")];
const run = (program, args, cwd = folder) => execFileSync(program, args, { cwd, encoding: "utf8", stdio: "pipe" }).trim();
const command = join(folder, "node_modules/.bin/keyspace-lab");

before(() => {
  // A copy, with a build script that only leaves a mark.
  for (const name of ["package.json", "bin", "dist", "scripts/prepare"]) cpSync(join(root, name), join(source, name), { recursive: true });
  writeFileSync(join(source, "scripts/build"), "#!/bin/sh\ntouch built\n", { mode: 0o755 });
  mkdirSync(folder);
  writeFileSync(join(folder, "package.json"), "{}");
  const tarball = run("npm", ["pack", "--silent", "--pack-destination", scratch], source);
  run("npm", ["install", "--offline", "--no-audit", "--no-fund", join(scratch, tarball)]);
});
after(() => rmSync(scratch, { recursive: true }));

async function serve(t, ...args) {
  const server = spawn(command, [...args, "--port", "0"], { cwd: folder });
  t.after(() => server.kill());
  const said = String((await once(server.stdout, "data"))[0]);
  const port = said.match(/http:\/\/127\.0\.0\.1:(\d+)\//)[1];
  // Unlike fetch, this sends the path as it is written.
  async function ask(path, method = "GET", headers = {}) {
    const [response] = await once(request({ host: "127.0.0.1", port, path, method, headers }).end(), "response");
    return { status: response.statusCode, headers: response.headers, body: Buffer.concat(await response.toArray()) };
  }
  return { said, port, ask };
}

test("Node imports a Lab that is ready, and the browser's form works too", () => {
  const use = `const lab = new Lab({ seed: 2 }); console.log(lab.load("> SET k v EX 9\\nOK").split("\\n")[0], lab.exec("TTL k"));`;
  const bytes = `(await import("node:fs")).readFileSync(new URL(import.meta.resolve("keyspace-lab/keyspace-lab_bg.wasm")))`;
  for (const start of [
    `import { Lab } from "keyspace-lab";`,
    `import init, { Lab } from "keyspace-lab"; await init();`,
    `import { initSync, Lab } from "keyspace-lab/keyspace-lab.js"; initSync({ module: ${bytes} });`,
  ]) {
    assert.equal(run("node", ["--input-type=module", "-e", start + use]), "Loaded a console listing: 1 line used. (integer) 9");
  }
  assert.match(run("node", ["-p", `fs.readFileSync(require.resolve("keyspace-lab/embed.js"), "utf8")`]), /customElements/);
});

test("Lab is typed", () => {
  const lines = [`import { Lab } from "keyspace-lab";`, `const reply: string = new Lab({ seed: 1 }).load("PING");`, `new Lab().exec(reply.length);`];
  writeFileSync(join(folder, "use.mts"), lines.join("\n"));
  const args = ["--noEmit", "--strict", "--module", "nodenext", "--target", "esnext", "use.mts"];
  const { stdout } = spawnSync(join(root, "node_modules/.bin/tsc"), args, { cwd: folder, encoding: "utf8" });
  assert.match(stdout, /^use\.mts\(3,\d+\): error TS2345[^\n]*\n$/);
});

test("the command serves the site to any origin, and nothing else", async (t) => {
  const { said, port, ask } = await serve(t);
  assert.match(said, /Only this machine/);
  for (const [path, file, type] of [
    ["/?a=b", "index.html", "text/html; charset=utf-8"],
    ["/embed.js", "embed.js", "text/javascript; charset=utf-8"],
    ["/keyspace-lab_bg.wasm", "keyspace-lab_bg.wasm", "application/wasm"],
    ["/text/en%2Etxt", "text/en.txt", "text/plain; charset=utf-8"],
  ]) {
    const { status, headers, body } = await ask(path);
    assert.deepEqual([status, headers["content-type"], headers["access-control-allow-origin"]], [200, type, "*"]);
    assert.ok(body.equals(readFileSync(join(root, "dist", file))), path);
  }
  for (const path of ["/../package.json", "/%2e%2e%2fpackage.json", "/..\\package.json", "/%", "/%00", "/js", "//"]) {
    assert.equal((await ask(path)).status, 404, path);
  }
  assert.equal((await ask("/", "POST")).status, 405);
  assert.match(spawnSync(command, ["--port", port], { encoding: "utf8" }).stderr, /is in use/);
});

test("the command compresses for those who accept it, and does not send again what they have", async (t) => {
  const { ask } = await serve(t);
  const file = readFileSync(join(root, "dist/figure/keyspace-lab_bg.wasm"));
  const get = (headers) => ask("/figure/keyspace-lab_bg.wasm", "GET", headers);
  const { headers, body } = await get({ "accept-encoding": "br, gzip;q=0.8" });
  assert.deepEqual([headers["content-encoding"], headers.vary, headers["content-type"]], ["gzip", "accept-encoding", "application/wasm"]);
  assert.ok(body.length < file.length / 2 && gunzipSync(body).equals(file));
  for (const accepted of ["identity", "gzip;q=0, br"]) assert.ok((await get({ "accept-encoding": accepted })).body.equals(file), accepted);
  assert.equal((await get({ "if-none-match": headers.etag })).status, 304);
  assert.equal((await get({ "if-none-match": 'W/"other"' })).status, 200);
});

test("--host prints the room's address", async (t) => {
  const { said, ask } = await serve(t, "--host");
  assert.match(said, /For the room: +(http:\/\/\d|no address)/);
  assert.equal((await ask("/")).status, 200);
});

test("the command explains itself and its refusals", () => {
  assert.match(run("npx", ["--offline", "keyspace-lab", "--help"]), /^Usage: keyspace-lab/);
  for (const [args, reason] of [[["--port", "70000"], /0 to 65535/], [["--prot"], /--prot[^]*Usage/]]) {
    const { status, stderr } = spawnSync(command, args, { encoding: "utf8" });
    assert.equal(status, 1);
    assert.match(stderr, reason);
  }
});

test("prepare builds for a pack that needs it, but not for the project's own install", () => {
  const hasBuilt = () => existsSync(join(source, "built"));
  assert.ok(!hasBuilt());
  rmSync(join(source, "dist"), { recursive: true });
  const manifest = JSON.parse(readFileSync(join(source, "package.json"), "utf8"));
  writeFileSync(join(source, "package.json"), JSON.stringify({ ...manifest, devDependencies: {} }));
  for (const verb of ["install", "ci"]) run("npm", [verb, "--offline", "--no-audit"], source);
  assert.ok(!hasBuilt());
  run("npm", ["pack", "--dry-run"], source);
  assert.ok(hasBuilt());
});

test("the installed command explains a server", () => {
  const input = readFileSync(new URL("../trouble/no-limit.1.txt", import.meta.url));
  assert.match(execFileSync(process.execPath, [command, "explain"], { input, encoding: "utf8" }), /`no-limit`/);
});

test("the installed command runs a live port", async (t) => {
  const live = await startLive(t, ["--paused"], command);
  assert.equal(await live.talk("EVAL \"return redis.call('INCR', 'n')\" 0"), ":1\r\n");
  assert.match(await (await fetch(live.page)).text(), /Keyspace Lab/);
});
