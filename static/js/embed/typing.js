// Outside the shadow root a field looks like no field, so the host's shortcuts would take the reader's typing.

/** @param {Event} event */
function stopInFields(event) {
  if (event.target instanceof Element && event.target.matches("input, select, textarea")) event.stopPropagation();
}

/** @param {HTMLElement} frame */
export function keepTyping(frame) {
  for (const type of ["keydown", "keypress", "keyup"]) frame.addEventListener(type, stopInFields);
}
