// A report such as INFO's is long, and a demonstration is about a line or two of it.

const LONGEST_WHOLE_REPLY = 6;

/**
 * The `name:value` lines whose names are in `topics`, with … for the rest. Any other reply stays whole.
 * @param {string} reply
 * @param {string} topics
 */
export function excerpt(reply, topics) {
  const [lines, names] = [reply.trimEnd().split(/\r?\n/), new Set(topics.match(/\w+/g))];
  /** @param {string} line */
  const isWanted = (line) => /^\w+:/.test(line) && Boolean(line.match(/\w+(?=[:=])/g)?.some((name) => names.has(name)));
  if (lines.length <= LONGEST_WHOLE_REPLY || !lines.some(isWanted)) return lines.join("\n");
  return lines.flatMap((line, at) => (isWanted(line) ? line : at === 0 || isWanted(lines[at - 1]) ? "…" : [])).join("\n");
}
