import assert from "node:assert/strict";
import { test } from "node:test";
import { pageAt, reach } from "../../static/js/page/address.js";
import { elementFor } from "../../static/js/page/snippets.js";

test("a base address may name the folder or the page", () => {
  for (const base of ["https://example.org/lab", " https://example.org/lab/ ", "https://me:secret@example.org/lab/index.html?x#/playground"]) {
    assert.equal(pageAt(base).href, "https://example.org/lab/index.html");
  }
  assert.equal(pageAt("file:///home/keyspace-lab.html").href, "file:///home/keyspace-lab.html");
  for (const base of ["", "example.org/lab", "localhost:8080", "javascript:alert(1)", "https://"]) assert.equal(pageAt(base), undefined, base);
});

test("an address is judged by who can reach it", () => {
  const hosts = {
    loopback: ["localhost:8080", "lab.localhost", "127.0.0.1", "127.1", "0.0.0.0", "[::1]", "[::ffff:127.0.0.1]"],
    private: ["10.1.2.3", "172.16.0.1", "172.31.0.1", "192.168.0.7:8080", "100.64.0.1", "[fd00::1]", "[fe80::1]", "laptop", "laptop.local"],
    public: ["example.org", "10.example.org", "127.0.0.1.example.org", "172.32.0.1", "203.0.113.7", "[2001:db8::1]"],
  };
  for (const [kind, names] of Object.entries(hosts)) for (const name of names) assert.equal(reach(pageAt(`http://${name}/`)), kind, name);
  assert.equal(reach(pageAt("file:///lab.html")), "file");
});

test("an element's script means nothing to HTML or to a site generator", () => {
  const snippet = elementFor(pageAt("https://example.org/"), { key: 'a"b', script: "SET {{k}} </pre>&`", buttons: [{ label: "<b>", lines: 'GET "k"\nPING' }] });
  assert.deepEqual(snippet.split("\n").slice(1), [
    '<keyspace-lab key="a&quot;b">',
    "<pre>",
    "SET &#123;&#123;k&#125;&#125; &lt;/pre&gt;&amp;&#96;",
    "</pre>",
    '<button data-run="GET &quot;k&quot;&#10;PING">&lt;b&gt;</button>',
    "</keyspace-lab>",
  ]);
});
