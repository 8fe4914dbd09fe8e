// What a run becomes on its way out of the browser: no passwords, and stand-ins for a capture's data.

/** @typedef {Pick<typeof import("../keyspace-lab.js"), "fillIn" | "hidePasswords" | "hideRecordedPasswords" | "StandIns">} Wasm */
/** @typedef {import("./link.js").Spec} Spec */
/** @typedef {{ label: string, lines: string }[] | undefined} Controls Buttons or variants. */

/**
 * @param {Controls} controls
 * @param {(text: string) => string} rewrite
 */
const rewriteControls = (controls, rewrite) =>
  controls?.map(({ label, lines }) => {
    const rewritten = rewrite(lines);
    // A label is prose, but may repeat its lines.
    return { label: rewritten === lines ? label : rewrite(label), lines: rewritten };
  });

/**
 * A script has no passwords, but these are kept as they were written.
 * @param {Wasm} wasm
 * @param {Controls} controls
 */
export const hideInControls = (wasm, controls) => rewriteControls(controls, wasm.hidePasswords);

/**
 * @param {Wasm} wasm
 * @param {Spec} spec
 * @returns {Spec}
 */
export const withoutPasswords = (wasm, spec) => ({
  ...spec,
  steps: spec.steps && wasm.hidePasswords(spec.steps),
  buttons: hideInControls(wasm, spec.buttons),
  variants: hideInControls(wasm, spec.variants),
});

/**
 * @param {Spec} spec
 * @param {string} laterLines
 */
const textsOf = ({ script, steps, buttons, variants }, laterLines) => [`${script ?? ""}\n${laterLines}`, steps ?? "", ...[...(buttons ?? []), ...(variants ?? [])].map(({ lines }) => lines)];

/**
 * A capture's lines follow a LAB CLIENT, or have MONITOR's `[database address]`. Without either, an embed need not fetch the stand-ins.
 * @param {Spec} spec
 */
export const mayHoldCapture = (spec, laterLines = "") => textsOf(spec, laterLines).some((text) => /client|\[/i.test(text));

/**
 * @param {Wasm} wasm
 * @param {Spec} spec
 * @param {string} laterLines
 */
export const standInsFor = (wasm, spec, laterLines) => new wasm.StandIns(textsOf(spec, laterLines));

/**
 * @param {Wasm} wasm
 * @param {Spec} spec
 * @param {string} [laterLines] What the run holds beyond the moment that `spec` describes. Its key may be from there.
 * @returns {Spec} The very same object, if it holds no capture.
 */
export function withStandIns(wasm, spec, laterLines = "") {
  if (!mayHoldCapture(spec, laterLines)) return spec;
  const { script, key, steps, buttons, variants } = spec;
  const standIns = standInsFor(wasm, spec, laterLines);
  /** @param {string} text */
  const rewrite = (text) => standIns.text(text);
  const result = standIns.isEmpty
    ? spec
    : { ...spec, script: script && rewrite(script), steps: steps && rewrite(steps), key: key && standIns.key(key), buttons: rewriteControls(buttons, rewrite), variants: rewriteControls(variants, rewrite) };
  standIns.free();
  return result;
}

/**
 * A crash report. After a trap the wasm may not answer, and then the report stops short of any capture.
 * @param {Wasm} wasm
 * @param {string} script
 * @param {string} [running]
 */
export function crashReport(wasm, script, running) {
  let lines = (running ? `${script}\n${running}` : script).split("\n");
  try {
    lines = (withStandIns(wasm, { script: lines.join("\n") }).script ?? "").split("\n");
  } catch {
    const firstClient = lines.findIndex((line) => /^LAB CLIENT /i.test(line));
    if (firstClient >= 0) return lines.slice(0, firstClient).join("\n");
  }
  if (running) lines.push(`# This line was running: ${lines.pop()}`);
  return lines.join("\n");
}
