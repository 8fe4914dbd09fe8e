// After a trap the wasm cannot be trusted, even for its words, and every figure in the page shares it.

const OURS = new URL("../../figure/keyspace-lab", import.meta.url).href;

/**
 * The host page may run WebAssembly of its own, so the stack decides.
 * @param {unknown} error
 */
export function isOurTrap(error) {
  if (!(error instanceof WebAssembly.RuntimeError || error instanceof RangeError)) return false;
  const stack = error.stack ?? "";
  // A module served with the wrong type has no address in a stack.
  return stack.includes(OURS) || (error instanceof WebAssembly.RuntimeError && !/https?:/.test(stack));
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
