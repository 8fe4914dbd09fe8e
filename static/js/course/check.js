// A check is `QUESTION => EXPECTATION`, as docs/lessons.md describes. The page and the test both judge with this.

/**
 * What a check may look at.
 * @typedef {object} Witness
 * @property {(side: number) => import("../../keyspace-lab.js").Lab | undefined} fork
 * @property {() => [line: string, reply: string][]} said What the learner ran, oldest first.
 * @property {() => string} view `name:value` lines.
 */
/** @typedef {{ holds: boolean, measured?: number | string }} Verdict */
/** @typedef {(witness: Witness) => Verdict} Check */

const NUMBER = String.raw`-?\d+(?:\.\d+)?`;
/** How far from the stated number `about` reaches. */
const ABOUT = 0.1;
/** @type {Record<string, (a: number, b: number) => boolean>} */
const COMPARISONS = {
  "=": (a, b) => a === b,
  "!=": (a, b) => a !== b,
  "<": (a, b) => a < b,
  "<=": (a, b) => a <= b,
  ">": (a, b) => a > b,
  ">=": (a, b) => a >= b,
  about: (a, b) => Math.abs(a - b) <= ABOUT * Math.abs(b),
};
/** @type {Record<string, (a: number, b: number) => number>} */
const OPERATORS = { "+": (a, b) => a + b, "-": (a, b) => a - b, "*": (a, b) => a * b, "/": (a, b) => a / b };

/**
 * The latest `name:value` or `name=value` in the replies.
 * @param {string[]} replies
 * @param {string} name
 */
export function field(replies, name) {
  const pattern = new RegExp(String.raw`(?:^|[\s,:"]|\\n)${name}[:=]([^\s,"\\]*)`, "g");
  return [...replies.join("\n").matchAll(pattern)].at(-1)?.[1];
}

/** A reply without redis-cli's dress. @param {string} reply */
const bare = (reply) => reply.trim().replace(/^\((?:integer|double)\) |^"(.*)"$/s, "$1").replace(/^\((nil)\)$/, "$1");

/**
 * @param {string[]} replies
 * @param {string} name
 * @returns {string | undefined}
 */
function valueOf(replies, name) {
  const last = replies.at(-1) ?? "";
  if (name === "reply") return bare(last);
  if (name === "count") return String(last.match(/^ {0,8}\d+\) /gm)?.length ?? 0);
  const [, kind, place] = name.match(/^(reply|item)(\d+)$/) ?? [];
  if (!kind) return field(replies, name);
  const found = (kind === "reply" ? replies : last.split("\n").map((line) => line.replace(/^( *\d+\) )+/, "")))[Number(place) - 1];
  return found && bare(found);
}

/**
 * Arithmetic over numbers and names.
 * @param {string} text
 * @returns {(replies: string[]) => number}
 */
function parseSum(text) {
  const tokens = text.match(new RegExp(String.raw`${NUMBER}|\w+|\S`, "g")) ?? [];
  /** @returns {(replies: string[]) => number} */
  const term = () => {
    const token = tokens.shift() ?? "";
    if (/^-?\d/.test(token)) return () => Number(token);
    if (/^\w/.test(token)) return (replies) => Number(valueOf(replies, token)?.replace(/%$/, "") || NaN);
    const inner = token === "(" ? sum() : undefined;
    if (!inner || tokens.shift() !== ")") throw new SyntaxError(`cannot read "${text}" as arithmetic`);
    return inner;
  };
  /** @type {(signs: string[], operand: typeof term) => typeof term} */
  const chain = (signs, operand) => () => {
    let total = operand();
    while (signs.includes(tokens[0] ?? "")) {
      const [left, apply, right] = [total, OPERATORS[tokens.shift() ?? ""], operand()];
      total = (replies) => apply(left(replies), right(replies));
    }
    return total;
  };
  const sum = chain(["+", "-"], chain(["*", "/"], term));
  const whole = sum();
  if (tokens.length > 0) throw new SyntaxError(`cannot read "${text}" as arithmetic`);
  return whole;
}

/**
 * @param {string} text
 * @returns {(replies: string[]) => Verdict}
 */
function parseExpectation(text) {
  const [, not, pattern, flags] = text.match(/^(not )?\/(.*)\/([a-z]*)$/) ?? [];
  if (pattern !== undefined) {
    const regex = new RegExp(pattern, `m${flags}`);
    return (replies) => ({ holds: regex.test(replies.at(-1) ?? "") !== Boolean(not), measured: replies.at(-1) });
  }
  const [, name = "reply", isNot, word] = text.match(/^(?:(\w+) )?is (not )?(.+)$/) ?? [];
  if (word !== undefined || /^(nil|OK|".*")$/.test(text)) {
    return (replies) => {
      const measured = valueOf(replies, name);
      return { holds: measured !== undefined && (measured === bare(word ?? text)) !== Boolean(isNot), measured };
    };
  }
  const [, left, sign, right] = (new RegExp(`^${NUMBER}$`).test(text) ? `= ${text}` : text).match(/^(?:(.+?) )?(!=|[<>]=?|=|about) (.+)$/) ?? [];
  if (!sign) throw new SyntaxError(`"${text}" is not a number, a comparison, nil, OK, "text", NAME is WORD or /pattern/`);
  const [measure, limit] = [parseSum(left ?? "reply"), parseSum(right)];
  return (replies) => {
    const [measured, wanted] = [measure(replies), limit(replies)];
    if (Number.isNaN(measured) || Number.isNaN(wanted)) return { holds: false, measured: replies.at(-1) };
    return { holds: COMPARISONS[sign](measured, wanted), measured };
  };
}

/**
 * Runs the lines on copies, so the run never knows.
 * @param {string[]} lines
 * @param {Witness} witness
 */
function ask(lines, witness) {
  const replies = [];
  let lab;
  try {
    for (const line of lines) {
      const side = ["@run", "@a", "@b"].indexOf(line);
      if (line === "@view") {
        replies.push(witness.view());
        continue;
      }
      if (side >= 0) lab?.free();
      if (side >= 0 || !lab) lab = witness.fork(Math.max(0, side));
      if (!lab) return undefined;
      if (side < 0) replies.push(lab.exec(line));
    }
    return replies;
  } finally {
    lab?.free();
  }
}

/**
 * Throws a SyntaxError that says what is wrong.
 * @param {string} text
 * @returns {Check}
 */
export function parseCheck(text) {
  const [, saw, question, expected] = text.match(/^(?:\{\S+\} +)?(saw )?(.+?)(?: +=> +(.+))?$/) ?? [];
  if (!question || !(saw || expected)) throw new SyntaxError("a check is `LINE => EXPECTATION` or `saw LINE`");
  const judge = parseExpectation(expected ?? String.raw`not /^\(error\)/`);
  if (!saw) {
    const lines = question.split(/ +; +/);
    const unknown = lines.find((line) => /^@(?!(run|a|b|view)$)/.test(line));
    if (unknown) throw new SyntaxError(`${unknown} is not @view, @a, @b or @run`);
    return (witness) => {
      const replies = ask(lines, witness);
      return replies ? judge(replies) : { holds: false };
    };
  }
  const glob = question.replace(/[.+?^${}()[\]\\]/g, "\\$&").replaceAll("*", ".*").replace(/ *\| */g, "|");
  const pattern = new RegExp(String.raw`^(?:\d+ )?(?:${glob})$`, "i");
  return (witness) => {
    const matching = witness.said().filter(([line]) => pattern.test(line.replace(/["']/g, "").trim().replace(/\s+/g, " ")));
    const verdicts = matching.map(([, reply]) => judge([reply]));
    return verdicts.find(({ holds }) => holds) ?? verdicts.at(-1) ?? { holds: false };
  };
}

/**
 * Every `check` must hold, unless one of the `or` lines under it does. Gives the first check's measurement.
 * @param {import("./lesson.js").Item[]} items
 * @param {Witness} witness
 * @returns {Verdict}
 */
export function judge(items, witness) {
  /** @type {Verdict | undefined} */
  let first;
  let holds = true;
  for (const { word, text } of items) {
    if (word === "check" && !holds) break;
    if (word !== "check" && (word !== "or" || holds)) continue;
    const verdict = parseCheck(text)(witness);
    first ??= verdict;
    holds = verdict.holds;
  }
  return { holds, measured: first?.measured };
}
