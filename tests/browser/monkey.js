// What the monkey does inside the page. Playwright sends each function over by itself, so none can call another.

/** Presses random controls and types random lines. It keeps the page's time, so a seed always makes the same run. */
export async function romp({ seed, steps, lines }) {
  const below = (limit) => Math.floor(((seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647) * limit);
  const pick = (choices) => choices[below(choices.length)];
  const words = { K: () => pick(["a", "b", "key:1", "otp:7", "키", '"<b> x"']), V: () => pick(["1", "x", "-1", '""', "1e99", "\\"]), N: () => 1 + below(60) };
  const set = (field, value) => ((field.value = value), ["input", "change"].forEach((type) => field.dispatchEvent(new Event(type, { bubbles: true }))));
  const input = document.querySelector(".console input");
  const within = (place) => [...document.querySelectorAll(`.playground ${place} :is(button:not([aria-disabled]), select, input, textarea, summary)`)];
  const nameOf = (control) => (control.ariaLabel ?? control.labels?.[0]?.firstChild.textContent ?? control.textContent).replace(/[\d.,]+/g, "").trim();
  const startsOver = (control) => /^(Reset|Start empty|Load the example)$/.test(control.textContent);
  const figure = () => document.querySelector(".figure").dataset.figure;
  const pressed = [];

  await window.atRest();
  const [real, realDate, slices, frames] = [{ setTimeout, clearTimeout, requestAnimationFrame, cancelAnimationFrame }, Date.now, new Map(), new Map()];
  // The clock moves each time that it is read, unless the reader is a timer, whose turn comes by chance.
  let msPerRead = 0;
  window.ms ??= 0;
  performance.now = () => (window.ms += msPerRead);
  // Yew puts off drawing by the date.
  Date.now = ((now) => () => now)(Date.now());
  let lastId = 0;
  const hold = (queue, act) => (queue.set(--lastId, act), lastId);
  function release(queue, id) {
    const act = queue.get(id);
    if (queue.delete(id)) act();
  }
  window.setTimeout = (act, delay) => (delay ? real.setTimeout.call(window, act, delay) : hold(slices, act));
  window.clearTimeout = (id) => slices.delete(id) || real.clearTimeout.call(window, id);
  window.requestAnimationFrame = (act) => hold(frames, act);
  window.cancelAnimationFrame = (id) => frames.delete(id) || real.cancelAnimationFrame.call(window, id);

  /** Acts, and waits for the drawing. */
  async function timed(act) {
    msPerRead = 2;
    act();
    msPerRead = 0;
    await new Promise((resolve) => scheduler.postTask(resolve));
  }

  /** Then lets a frame pass and the work end, unless it is long enough to offer Stop. Some trials are left to finish. */
  async function doAndWait(act) {
    const isPatient = below(8) === 0;
    await timed(act);
    for (const id of [...frames.keys()]) await timed(() => release(frames, id));
    while (slices.size > 0) {
      const stop = document.querySelector(`${isPatient ? ".transport" : ".playground"} .working button:not([aria-disabled])`);
      if (stop) pressed.push(`${stop.closest(".figure") ? figure() : "page"}: Stop`);
      await timed(() => (stop?.click(), release(slices, slices.keys().next().value)));
    }
  }

  function step() {
    let place = pick([...Array(8).fill("console"), ...Array(8).fill(".figure"), ".transport", ".transport", ".stage-bar", ".stage-bar"]);
    // These two run again after every change, which takes a while.
    if (["compare", "race"].includes(figure()) && below(3) === 0) place = ".tabs";
    if (place === "console") {
      set(input, pick(lines).replace(/\b[KV]\b|\bN(?=m?s?\b)/g, (letter) => words[letter]()));
      return input.form.requestSubmit();
    }
    // Most of a scene's controls are under More, which closes whenever the figure changes.
    const more = document.querySelector(".playground [part=more][aria-expanded=false]");
    if (place === ".figure" && more && below(2) === 0) return more.click();
    const control = pick(within(place).filter((control) => !startsOver(control) || below(4) === 0));
    if (!control.matches("[data-key]")) pressed.push(`${place === ".figure" ? figure() : "page"}: ${nameOf(control)}`);
    if (control.matches("select")) set(control, pick(control.options).value);
    else if (control.matches("[type=range]")) set(control, below(Number(control.max) + 1));
    else if (control.matches("textarea, [type=text], [type=number]")) set(control, pick(Object.values(words))());
    else control.click();
  }

  // Layout and painting would take two thirds of the time. Every element is still made.
  document.querySelector("main").style.display = "none";
  for (let done = 0; done < steps; done++) await doAndWait(step);
  await doAndWait(() => document.querySelector(".pause")?.click());
  Object.assign(window, real);
  Date.now = realDate;
  document.querySelector("main").style.display = "";
  return pressed;
}

/** Enters lines without typing them. The browser keeps a DOM node for each edit of a field, for its own Undo. */
export async function enter(lines) {
  const input = document.querySelector(".console input");
  for (const line of lines) {
    input.value = line;
    input.form.requestSubmit();
  }
  await window.atRest();
}

/** The bytes that the wasm has in use, and the JavaScript objects that it holds. */
export async function heldByWasm() {
  const { memory, __wbindgen_malloc: take, __wbindgen_free: giveBack, __wbindgen_externrefs: table } = await (await import("./keyspace-lab.js")).default();
  // Wasm memory never shrinks, so its size says little. What is in use is what cannot be taken without making it grow.
  const [HEADER, blocks] = [4, []];
  let [free, size] = [0, 0];
  for (const bytes of [65_536, 1024, 64, 16]) {
    for (size = memory.buffer.byteLength; memory.buffer.byteLength === size; free += bytes) blocks.push([take(bytes - HEADER, 1), bytes - HEADER]);
  }
  for (const [at, bytes] of blocks) giveBack(at, bytes, 1);
  // The strings in the table are names of fields, each kept from its first use.
  const objects = Array.from({ length: table.length }, (_, index) => table.get(index)).filter((held) => held instanceof Object);
  // Yew keeps one blank element of each tag that it has ever drawn, to copy from.
  const blanks = new Set(objects.filter((held) => held instanceof HTMLElement && !held.isConnected).map((held) => held.tagName)).size;
  // wasm-bindgen has a word for each slot of that table, which stays as long as the largest page needed.
  return { bytes: size - free - 4 * table.length, objects: objects.length - blanks, blanks };
}
