// After a trap the wasm cannot be trusted, even for its words, and every figure in the page shares it.

/**
 * The host page may run WebAssembly of its own, so the stack decides.
 * @param {unknown} error
 * @param {string} build How the paths of one build's files begin, from the top of the site.
 */
export function isOurTrap(error, build) {
  if (!(error instanceof WebAssembly.RuntimeError || error instanceof RangeError)) return false;
  const stack = error.stack ?? "";
  // A module served with the wrong type has no address in a stack.
  return stack.includes(new URL(`../../${build}`, import.meta.url).href) || (error instanceof WebAssembly.RuntimeError && !/https?:/.test(stack));
}

/**
 * Calls `hear` with whatever is thrown or rejected and not caught.
 * @param {(error: unknown) => void} hear
 * @param {AbortSignal} [signal]
 */
export function onUncaught(hear, signal) {
  addEventListener("error", (event) => hear(event.error), { signal });
  addEventListener("unhandledrejection", (event) => hear(event.reason), { signal });
}

/** @param {string} script */
export function scriptBox(script) {
  return Object.assign(document.createElement("textarea"), { value: script, readOnly: true, rows: 8, ariaLabel: "Your script so far" });
}

/**
 * @param {unknown} trap
 * @param {string | undefined} script
 */
export function crashNotice(trap, script) {
  const what = `Keyspace Lab has crashed (${trap}). Reload the page to start again.`;
  return script ? [`${what} This is your script so far, which you can paste into the playground:`, scriptBox(script)] : [what];
}
