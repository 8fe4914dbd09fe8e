import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { deflateRawSync, inflateRawSync } from "node:zlib";
import { LinkError, MAX_LINK_CHARS, MAX_SCRIPT_BYTES, readQuery, writeQuery } from "../../static/js/link.js";

const read = (path) => readFileSync(new URL(path, import.meta.url), "utf8");
const messages = read("../../static/text/en/link.txt");
const lines = (count, line) => Array.from({ length: count }, (_, index) => line(index)).join("\n");
const longScript = lines(200, (index) => `SET key:${index} 값 EX ${index + 1}`);
const pack = (bytes) => deflateRawSync(bytes).toString("base64url");

/** Also checks that the message exists, and is given the values that it names. */
function refused(promise, key) {
  return assert.rejects(promise, (error) => {
    assert.ok(error instanceof LinkError, error);
    assert.equal(error.key, key);
    const template = messages.split("\n").find((line) => line.startsWith(`${key} = `));
    assert.deepEqual([...template.matchAll(/\{(\w+)\}/g)].map((match) => match[1]).sort(), Object.keys(error.values).sort());
    return true;
  });
}

test("a link carries whatever an element can, and only characters that are safe anywhere", async () => {
  const spec = {
    seed: Number.MAX_SAFE_INTEGER, startMs: 0, figure: "sampling console", key: "a+b &c", node: "master", series: "keys", lesson: "ttl", lang: "ko", theme: "dark", autoplay: true,
    script: `SET "<b>&end=1#?" '100% (한글) 😀'\r\nLAB FILL 9 TTL 1s JITTER +-20%`,
    buttons: [{ label: "+1 s", lines: "LAB ADVANCE 1s\nDBSIZE" }, { label: "Ping", lines: "PING" }],
    variants: [{ label: "30% & more", lines: "LAB FILL 9 TTL 1s JITTER 30%\nLAB ADVANCE 2s" }, { label: "as it is", lines: "" }],
  };
  const query = await writeQuery(spec);
  assert.match(query, /^[\w%&=:.-]+$/);
  assert.deepEqual(await readQuery(query), spec);
});

test("every part is optional, and an empty script is not a missing one", async () => {
  for (const spec of [{}, { script: "" }, { seed: 0 }, { seed: -1 }, { figure: "dicts" }, { script: "a+b" }]) assert.deepEqual(await readQuery(await writeQuery(spec)), spec);
  assert.deepEqual(await readQuery(""), {});
  assert.deepEqual(await readQuery("autoplay&utm_source=mail&"), { autoplay: true });
});

test("a plus written by hand is a plus, and a form-encoded link works too", async () => {
  const script = "LAB FILL 9 TTL 1s JITTER +-20%";
  assert.deepEqual(await readQuery("script=LAB%20FILL%209 TTL 1s JITTER +-20%25"), { script });
  assert.deepEqual(await readQuery(String(new URLSearchParams({ script, key: "a b" }))), { script, key: "a b" });
  assert.deepEqual(await readQuery("figure=dicts+console&key=a+b"), { figure: "dicts console", key: "a+b" });
});

test("a long script travels as raw deflate in base64url", async () => {
  const parts = new URLSearchParams(await writeQuery({ script: longScript }));
  assert.equal(parts.get("script"), null);
  assert.equal(inflateRawSync(Buffer.from(parts.get("z"), "base64url")).toString(), longScript);
  assert.deepEqual(await readQuery(`z=${pack(longScript)}`), { script: longScript });
});

test("a generated link that is cut anywhere says so, but may be edited", async () => {
  for (const script of ["SET 키 v EX 10\nTTL 키", longScript]) {
    const query = await writeQuery({ seed: 7, figure: "dicts", script });
    for (let end = query.indexOf("sealed") + 6; end < query.lastIndexOf("end") + 3; end++) await refused(readQuery(query.slice(0, end)), "link.cut_off");
  }
  assert.deepEqual(await readQuery((await writeQuery({ script: "GET long" })).replace("long", "k")), { script: "GET k" });
});

test("a compressed script that is cut or damaged says so", async () => {
  const packed = pack(longScript);
  for (const z of ["", "*", packed.slice(0, 200), packed.slice(0, 201), packed.slice(0, -4), pack(Buffer.of(0xff))]) await refused(readQuery(`z=${z}`), "link.damaged");
});

test("each slip of the hand gets its own message", async () => {
  const slips = {
    "script=LAB FILL 9 JITTER 20%": "link.stray_percent",
    "script=JITTER 20%%0APING": "link.stray_percent",
    "script=GET %ED%95": "link.not_text",
    "script=SET k a&b": "link.stray_ampersand",
    "seed=1.5": "link.not_a_number",
    "seed=9007199254740992": "link.not_a_number",
    "start=noon": "link.not_a_number",
    "v=one": "link.not_a_number",
    "script=PING&z=AwA": "link.two_scripts",
    "button=Go": "link.bare_button",
    "v=2&sealed=1&script=%&what": "link.newer",
  };
  for (const [query, key] of Object.entries(slips)) await refused(readQuery(query), key);
});

test("size is capped, both in reading and in writing", async () => {
  await refused(readQuery(`script=${"a".repeat(MAX_LINK_CHARS)}`), "link.too_long");
  assert.equal((await readQuery(`z=${pack(Buffer.alloc(MAX_SCRIPT_BYTES, "a"))}`)).script.length, MAX_SCRIPT_BYTES);
  await refused(readQuery(`z=${pack(Buffer.alloc(MAX_SCRIPT_BYTES + 1, "a"))}`), "link.too_big");
  await refused(writeQuery({ script: "a".repeat(MAX_SCRIPT_BYTES + 1) }), "link.too_big");
  await refused(writeQuery({ script: lines(15_000, (index) => createHash("sha256").update(String(index)).digest("hex")) }), "link.too_long");
});
