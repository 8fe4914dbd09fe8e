// `keyspace-lab explain`: prints a diagnosis of the text in some files, or on standard input.
import { readFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { diagnose } from "./lab.js";

const LINE_END = Buffer.from("\n");

/**
 * @param {string[]} files With none, or for "-", standard input.
 * @param {boolean} asJson
 */
export async function explain(files, asJson) {
  if (files.length === 0 && process.stdin.isTTY) throw new Error("name some files, or pipe the text in, as in: redis-cli INFO ALL | keyspace-lab explain");
  const texts = [];
  for (const file of files.length > 0 ? files : ["-"]) texts.push(await (file === "-" ? buffer(process.stdin) : readFile(file)), LINE_END);
  const { markdown, ...result } = diagnose(Buffer.concat(texts));
  process.stdout.write(asJson ? `${JSON.stringify(result, null, 2)}\n` : markdown);
}
