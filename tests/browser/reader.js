// What a reader does and sees in a browser from webdriver.js. A selector that begins with a <keyspace-lab> goes on in its shadow root.
import assert from "node:assert/strict";
import { eventually } from "./harness.js";

const ENTER = "\uE007";

/** Runs in the page: the first visible element that matches, and has this text if one is given. */
function find(selector, text) {
  const [first, ...rest] = selector.split(" ");
  const shadow = document.querySelector(first)?.shadowRoot;
  const matches = shadow ? shadow.querySelectorAll(rest.join(" ")) : document.querySelectorAll(selector);
  const found = [...matches].find((one) => one.checkVisibility() && (!text || one.textContent.trim() === text));
  if (!found) throw new Error(`no ${selector} ${text ?? ""} ${shadow?.querySelector(".notice").textContent ?? ""}`);
  return found;
}

/** Runs in the page. WebKit's driver has no downloads, so this reads the next link that would start one. */
function catchDownload() {
  window.file = null;
  async function read(event) {
    if (!event.target.download) return;
    event.preventDefault();
    const reading = new FileReader();
    reading.onload = () => (window.file = reading.result.split(",")[1]);
    reading.readAsDataURL(await (await fetch(event.target.href)).blob());
  }
  window.onclick = read;
  // The window does not hear a link that is outside the document.
  HTMLAnchorElement.prototype.click = function () {
    this.onclick = read;
    HTMLElement.prototype.click.call(this);
  };
}

export function reader(browser) {
  const { run, reload, enterFrame } = browser;
  const click = (selector, text) => eventually(() => browser.click(find, selector, text));
  const shows = (selector, pattern) =>
    eventually(async () => {
      const text = await run((element) => element.value ?? element.textContent, await run(find, selector));
      assert.match(text, pattern);
      return text;
    });
  return {
    run,
    reload,
    enterFrame,
    click,
    shows,
    async open(address) {
      // Otherwise an address that differs only in its hash would load nothing.
      await browser.go("about:blank");
      await browser.go(address);
    },
    async replies(line, reply, within = "") {
      await eventually(() => run(find, `${within}.entry input`));
      await browser.type(line + ENTER, find, `${within}.entry input`);
      await eventually(async () => {
        const exchange = await run(find, `${within}.exchange:last-child`);
        const [typed, replied] = await run((exchange) => [exchange.textContent, exchange.querySelector(".reply")?.textContent], exchange);
        assert.ok(typed.includes(line), typed);
        assert.equal(replied, reply);
      });
    },
    /** Presses a button or a link, and returns the file that it saves. */
    async saved(name) {
      await run(catchDownload);
      await click(":is(button,a)", name);
      return eventually(async () => Buffer.from((await run(() => window.file)) ?? assert.fail(`${name} saved nothing`), "base64"));
    },
  };
}
