// A control that goes while it has the focus would send the keyboard back to the top of the page.

/** No text fields, which would open a phone's keyboard. */
const CONTROLS = ":is(button, a, summary, [type=range], [tabindex]):not([tabindex='-1'], [aria-disabled])";

/** @param {Element} box */
const controlsIn = (box) => /** @type {HTMLElement[]} */ ([box, ...box.querySelectorAll(CONTROLS)].filter((one) => one.matches(CONTROLS) && one.checkVisibility()));

/**
 * Hands the focus to whatever has taken that control's place, or else to the one before it, in the smallest box that is left.
 * @param {HTMLElement} root
 */
export function keepFocus(root) {
  /** The boxes around the focus, innermost first, and its place in each. @type {[Element, number][]} */
  let around = [];
  const removals = new MutationObserver(() => {
    for (const [box, place] of around) {
      if (document.activeElement !== document.body) return;
      const controls = controlsIn(box);
      (controls[place] ?? controls.pop())?.focus({ preventScroll: true });
    }
  });
  root.addEventListener("focusin", (event) => {
    const held = /** @type {Element} */ (event.target);
    removals.disconnect();
    around = [];
    for (let box = held; box !== root && box.parentElement; ) {
      box = box.parentElement;
      around.push([box, controlsIn(box).filter((one) => held.compareDocumentPosition(one) & Node.DOCUMENT_POSITION_PRECEDING).length]);
      removals.observe(box, { childList: true });
    }
  });
  // Chromium also sends this just before a removal, so only afterwards is it known whether the user left.
  root.addEventListener("focusout", (event) => {
    const left = /** @type {Element} */ (event.target);
    queueMicrotask(() => left.isConnected && !root.matches(":focus-within") && removals.disconnect());
  });
}
