import assert from "node:assert/strict";
import { test } from "node:test";
import { excerpt } from "../../static/js/course/excerpt.js";

test("a long report is cut to the lines that are talked about, and only if there are some", () => {
  const report = "# Stats\na:1\nexpired_keys:2\nevicted_keys:3\nb:4\nc:5\ndb0:keys=6,expires=7";
  assert.equal(excerpt(report, "expired_keys + evicted_keys > 0"), "…\nexpired_keys:2\nevicted_keys:3\n…");
  assert.equal(excerpt(report, "expires = 7"), "…\ndb0:keys=6,expires=7");
  assert.equal(excerpt(report, "nothing here"), report);
  assert.equal(excerpt("a:1\nb:2", "a"), "a:1\nb:2");
});
