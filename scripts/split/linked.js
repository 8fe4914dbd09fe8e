// Reads what the linker knows: every function and constant, and which others each one names.
// The format is in LINKING.md of WebAssembly's tool-conventions.
import assert from "node:assert/strict";

const SECTION = { custom: 0, export: 7, element: 9, code: 10, data: 11 };
const SYMBOL = { function: 0, data: 1, section: 3 };
const SYMBOL_TABLE = 8;
const [UNDEFINED, NAMED] = [0x10, 0x40];
/** The kinds of relocation that carry an addend, and the one that names a type and no symbol. */
const WITH_ADDEND = new Set([3, 4, 5, 8, 9, 11, 21]);
const OF_TYPE = 6;

/**
 * A function or a constant. `start` and `end` are places in the file.
 * @typedef {{ name: string, start: number, end: number, names: Set<Item>, isExported?: boolean, address?: number, slot?: number }} Item
 */

class Reader {
  /** @param {Buffer} bytes */
  constructor(bytes, at = 0) {
    this.bytes = bytes;
    this.at = at;
  }

  number() {
    for (let value = 0, scale = 1; ; scale *= 128) {
      const byte = this.bytes[this.at++];
      value += (byte & 127) * scale;
      if (byte < 128) return value;
    }
  }

  /** A length, and so many bytes. */
  span() {
    const length = this.number();
    return { start: this.at, end: (this.at += length) };
  }

  text() {
    const { start, end } = this.span();
    return this.bytes.toString("utf8", start, end);
  }

  /** A segment's flags, and its place as `i32.const N; end`. */
  offset() {
    this.at += 2;
    return [this.number(), this.at++][0];
  }

  /** @template T @param {(index: number) => T} read */
  list(read) {
    return Array.from({ length: this.number() }, (_, index) => read(index));
  }
}

/**
 * @param {Buffer<ArrayBuffer>} wasm As linked with --emit-relocs.
 */
export function readLinked(wasm) {
  /** @type {{ key: number | string, head: number, start: number, end: number, reader: Reader }[]} */
  const sections = [];
  for (const file = new Reader(wasm, 8); file.at < wasm.length; ) {
    const [head, id, { start, end }] = [file.at, file.number(), file.span()];
    const reader = new Reader(wasm, start);
    sections.push({ key: id === SECTION.custom ? reader.text() : id, head, start, end, reader });
  }
  const section = (/** @type {number | string} */ key) => sections.find((each) => each.key === key) ?? assert.fail(`no section ${key}`);
  const [code, data, exported, elements, linking] = [SECTION.code, SECTION.data, SECTION.export, SECTION.element, "linking"].map((key) => section(key).reader);

  const imported = WebAssembly.Module.imports(new WebAssembly.Module(wasm)).filter(({ kind }) => kind === "function").length;
  /** @type {Item[]} */
  const functions = code.list(() => ({ name: "", ...code.span(), names: new Set() }));
  const segments = data.list(() => ({ address: data.offset(), ...data.span() }));
  for (const [, kind, index] of exported.list(() => [exported.span().start, exported.number(), exported.number()])) {
    if (kind === SYMBOL.function) functions[index - imported].isExported = true;
  }
  const [, firstSlot] = [elements.number(), elements.offset()];
  elements.list((index) => Object.assign(functions[elements.number() - imported] ?? {}, { slot: firstSlot + index }));

  /** @returns {Item | undefined} */
  function readSymbol() {
    const [kind, flags] = [linking.number(), linking.number()];
    if (kind === SYMBOL.data) {
      const name = linking.text();
      if (flags & UNDEFINED) return undefined;
      const [segment, offset, size] = [segments[linking.number()], linking.number(), linking.number()];
      return segment && { name, start: segment.start + offset, end: segment.start + offset + size, address: segment.address + offset, names: new Set() };
    }
    const index = linking.number();
    const name = kind !== SYMBOL.section && (!(flags & UNDEFINED) || flags & NAMED) ? linking.text() : "";
    const own = kind === SYMBOL.function ? functions[index - imported] : undefined;
    return own && Object.assign(own, { name });
  }
  for (linking.number(); linking.number() !== SYMBOL_TABLE; ) linking.span();
  linking.number();
  const symbols = linking.list(readSymbol);
  const items = [...new Set([...functions, ...symbols.flatMap((symbol) => symbol ?? [])])].sort((a, b) => a.start - b.start);

  for (const [name, id] of /** @type {const} */ ([["reloc.CODE", SECTION.code], ["reloc.DATA", SECTION.data]])) {
    const [{ reader }, { start }] = [section(name), section(id)];
    let first = 0;
    reader.number();
    reader.list(() => {
      const [kind, at, named] = [reader.number(), start + reader.number(), symbols[reader.number()]];
      if (WITH_ADDEND.has(kind)) reader.number();
      while (items[first].end <= at) first++;
      // Two symbols may stand for the same bytes.
      for (let index = first; items[index]?.start <= at; index++) if (named && kind !== OF_TYPE) items[index].names.add(named);
    });
  }
  const isOwn = (/** @type {{ key: number | string }} */ { key }) => key === "linking" || String(key).startsWith("reloc.");
  return { items, linkerSections: sections.filter(isOwn).map(({ head, end }) => ({ start: head, end })) };
}
