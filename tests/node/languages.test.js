// Every language has English's strings, and asks each for the same values.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";

const root = new URL("../../", import.meta.url);
const files = readdirSync(new URL("dist/text", root)).filter((name) => name.endsWith(".txt"));
const entries = (path) => [...readFileSync(new URL(path, root), "utf8").matchAll(/^([^#=\n]+) = (.*)$/gm)].map(([, key, template]) => [key, template]);
const unique = (found) => [...new Set(found)].sort();
/** Its values and its colours. A value that only picks a plural is English's own business. */
const shape = (template) => unique(template.match(/\{\w+\}|\[\w+\|/g) ?? []).join(" ");

for (const lang of unique(files.map((name) => name.split(".")[0])).filter((lang) => lang !== "en")) {
  test(`${lang} has the same strings as English`, () => {
    for (const name of files.filter((name) => name.startsWith("en."))) {
      const english = new Map([...entries(`dist/text/${name}`), ...(name === "en.txt" ? entries("src/lab/why.txt") : [])]);
      const own = entries(`dist/text/${lang}${name.slice(2)}`).filter(([key]) => !key.startsWith("said."));
      const keys = own.map(([key]) => key);
      assert.deepEqual({ missing: [...english.keys()].filter((key) => !keys.includes(key)), extra: keys.filter((key, at) => !english.has(key) || keys.indexOf(key) !== at) }, { missing: [], extra: [] }, name);
      assert.deepEqual(own.filter(([key, template]) => shape(template) !== shape(english.get(key))), [], name);
    }
  });
}
