// Plays one compiled lesson as a learner would, and lists what is not as its plan and prose claim.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { judge, parseCheck } from "../../static/js/course/check.js";
import { caseOf, isPage, keyOf, linesOf, nameOf, only, optionsOf, restOf, seedOf, seedsOf, setting, shownFix } from "../../static/js/course/lesson.js";
import { demonstrate, Play } from "../../static/js/course/play.js";
import { Lab, Stage } from "../../dist/keyspace-lab.js";
import "../node/lab.js";

/** A mistake in a line itself, as opposed to a refusal that a lesson may want to show. */
const MISTYPED = /^\(error\) ERR (unknown (sub)?command|wrong number of arg|syntax error|usage|.*not modelled|.*; usage)|^Invalid argument/i;
/** A check runs up to several times a second on the learner's page. */
const DEAR_LINE = /^(KEYS|LAB (ADVANCE|FILL))\b/i;
/** Only code or a real server's measurement can prove a number. Our own prose would merely repeat it. */
const EVIDENCE = /^(src\/[\w/-]+\.rs|tests\/measured\/[\w/-]+\.json)$/;

const checkOf = (item) => (item.word === "right" || item.word === "wrong" ? restOf(item) : item.text);
const checksIn = (items) => only(items, "check", "or", "fact", "right", "wrong").filter(checkOf);
const brief = (measured) => String(measured ?? "nothing").replace(/\s+/g, " ").slice(0, 200);

class Audit {
  mistakes = [];

  constructor(lesson, source, log) {
    Object.assign(this, { lesson, source, log });
  }

  complain(item, why) {
    this.mistakes.push(`${join(this.source, this.lesson.id)}.plan:${item.line}: ${why}`);
  }

  /** Each must hold, except that a wrong option's must not. */
  expect(items, witness) {
    for (const item of checksIn(items)) {
      const { holds, measured } = parseCheck(checkOf(item))(witness);
      this.log(`  ${holds ? "holds" : "FALSE"}: ${item.word} ${item.text}   [${brief(measured)}]`);
      if (holds === (item.word === "wrong")) this.complain(item, `${holds ? "this wrong option is what happens" : "this does not hold"}: measured ${brief(measured)}`);
    }
  }

  measure(items, witness) {
    for (const item of only(items, "check", "or")) {
      const { holds, measured } = parseCheck(item.text)(witness);
      this.log(`  ${holds ? "holds" : "false"}: ${item.word} ${item.text}   [${brief(measured)}]`);
    }
  }

  transcribe(block, said) {
    for (const [line, reply] of said) {
      this.log(`> ${line}\n${reply.split("\n").slice(0, 60).join("\n").replace(/^/gm, "    ")}`);
      if (MISTYPED.test(reply)) this.complain(block, `${line}: ${reply}`);
    }
  }

  checkSyntax() {
    for (const block of this.lesson.blocks) {
      for (const item of checksIn([block, ...block.items])) {
        try {
          parseCheck(checkOf(item));
        } catch (error) {
          this.complain(item, error.message);
        }
        const lines = item.text.split(" => ")[0].split(/ +; +/);
        if (block.word === "case" && lines.some((line) => /^(LAB|@)/i.test(line))) this.complain(item, "a case must be told apart by real Redis commands");
        if (block.word === "task" && item.word !== "fact" && lines.some((line) => DEAR_LINE.test(line))) this.log(`note: line ${item.line} runs after every action, so keep its keyspace small`);
      }
      for (const item of only(block.items, "lesson")) {
        if (!existsSync(join(this.source, `${item.text}.plan`))) this.complain(item, `there is no lesson ${item.text}`);
      }
    }
    for (const block of only(this.lesson.blocks, "source")) this.checkSource(block);
  }

  checkSource(block) {
    const [, number, path = "", phrase] = block.text.match(/^(\S+) +(\S+) +(.+)/) ?? [];
    if (!EVIDENCE.test(path)) return this.complain(block, "write `source NUMBER FILE PHRASE`, where the file is Rust in src/ or JSON in tests/measured/");
    const file = join(import.meta.dirname, "../..", path);
    const lines = existsSync(file) ? readFileSync(file, "utf8").split("\n") : [];
    const code = lines.map((line) => line.split("//")[0]);
    const states = (line) => line.includes(phrase) && line.replace(/(?<=\d)[_,](?=\d{3})/g, "").match(/\d+(\.\d+)?/g)?.map(Number).includes(Number(number));
    if (!code.some(states)) this.complain(block, `no line of ${path} has both ${number} and "${phrase}" outside a comment`);
  }

  /** A block that brings its own lines runs them on an empty server. */
  demonstrate(block) {
    this.log(`\n== ${keyOf(block)}`);
    const lab = new Lab({ seed: seedOf(this.lesson) });
    const witness = demonstrate(lab, linesOf(block));
    this.transcribe(block, witness.said());
    this.expect(block.items, witness);
    lab.free();
  }

  async play(seed) {
    const { lesson } = this;
    const play = new Play(Stage, lesson, seed);
    const hidden = caseOf(lesson, seed);
    this.log(`\n== start, seed ${seed}${hidden ? `, ${keyOf(hidden)}` : ""}`);
    play.open();
    await play.rest();
    for (const [, number, why] of play.stage.view().matchAll(/^problem:(\d+) (.*)/gm)) {
      const scripts = [...only(lesson.blocks, "setup"), ...(hidden ? [hidden] : []), ...only(lesson.blocks, "app"), ...only(lesson.blocks, "then")];
      this.complain(scripts.flatMap(({ items }) => only(items, "do"))[number - 2] ?? lesson.blocks[0], why);
    }
    this.log(play.witness().view().replaceAll("\n", " "));
    this.expect(only(lesson.blocks, "fact"), play.witness());
    for (const block of only(lesson.blocks, "case")) {
      if (block === hidden) this.expect(block.items, play.witness());
      else if (judge(block.items, play.witness()).holds) this.complain(block, `these checks also hold in ${keyOf(hidden)}`);
    }
    for (const step of play.steps) {
      await this.take(step, play);
      const revealed = only(play.steps, "predict").filter((prediction) => (play.experimentOf(prediction).at(-1) ?? prediction) === step);
      for (const prediction of revealed) this.expect(prediction.items, play.witness(this.sincePrediction));
    }
    if (play.current && this.mistakes.length === 0) this.complain(play.current, "the lesson does not reach its end");
    play.stage.free();
  }

  async take(step, play) {
    const entries = Number(play.stage.view().match(/^entries:(\d+)/m)[1]);
    if (step.word === "predict") this.sincePrediction = entries;
    if (step.word === "predict" || step.word === "ask") play.answers.set(keyOf(step), optionsOf(this.lesson, step, play.seed).find(({ isRight }) => isRight).name);
    if ((step.word === "ask" || step.word === "text") && linesOf(step).length === 0) this.expect(step.items, play.witness());
    if (step.word === "app") await this.repair(step, play);
    if (step.word !== "task") return;
    this.log(`\n== ${keyOf(step)}`);
    play.judge();
    if (play.isDone(step)) this.complain(step, "this task is ticked before its solution has run");
    await play.solve(step).catch((error) => this.complain(step, error.message));
    play.judge();
    this.transcribe(step, play.witness(entries).said());
    this.log(`  view: ${play.witness().view().replaceAll("\n", " ")}`);
    this.measure(step.items, play.witness(entries));
    if (!play.isDone(step)) this.complain(step, "the solution does not tick this task");
    this.expect(only(step.items, "fact"), play.witness(entries));
  }

  /** The first fix that passes goes through the player. */
  async repair(step, play) {
    const fixes = only(this.lesson.blocks, "fix");
    const shown = shownFix(this.lesson);
    if (!shown || !fixes.some((fix) => restOf(fix) === "fails")) return this.complain(step, "list a fix that passes and one that fails");
    this.log("\n== the application as it is");
    for (const goal of only(this.lesson.blocks, "goal")) this.measure(goal.items, play.witness());
    if (play.isDone(step)) this.complain(step, "the application passes as it is");
    play.open(linesOf(shown));
    await play.rest();
    for (const { why } of play.problems) this.complain(shown, why);
    this.judgeFix(shown, play.witness());
  }

  /** The others start from copies of one set-up. */
  tryOtherFixes(seed) {
    const others = only(this.lesson.blocks, "fix").filter((fix) => fix !== shownFix(this.lesson));
    if (others.length === 0) return;
    const { setup, afterwards, stage } = new Play(Stage, this.lesson, seed);
    stage.free();
    const start = new Lab({ seed });
    demonstrate(start, setup);
    for (const fix of others) {
      const lab = start.fork();
      this.judgeFix(fix, demonstrate(lab, [...linesOf(fix), ...afterwards]));
      lab.free();
    }
    start.free();
  }

  judgeFix(fix, witness) {
    const goals = only(this.lesson.blocks, "goal");
    this.log(`\n== fix ${fix.text}`);
    this.transcribe(fix, witness.said().slice(0, linesOf(fix).length));
    for (const goal of goals) this.measure(goal.items, witness);
    const missed = goals.filter(({ items }) => !judge(items, witness).holds).map(nameOf);
    if (missed.length > 0 !== (restOf(fix) === "fails")) this.complain(fix, missed.length > 0 ? `this fix misses ${missed.join(", ")}` : "this fix passes");
    this.expect(only(fix.items, "fact"), witness);
  }
}

/**
 * @param lesson In any language.
 * @param {string} source The folder of plans.
 * @param {(text: string) => void} log Hears each line's reply and each measurement.
 * @param {"steps" | "fixes"} [half] Only that much, so that two workers can share an incident.
 * @returns {Promise<string[]>} Mistakes, each with its file and line.
 */
export async function audit(lesson, source, log = () => {}, half) {
  const auditor = new Audit(lesson, source, log);
  auditor.checkSyntax();
  if (auditor.mistakes.length > 0) return auditor.mistakes;
  for (const block of only(lesson.blocks, "myth", "ask", "text")) {
    if (linesOf(block).length > 0 || isPage(lesson)) auditor.demonstrate(block);
  }
  if (isPage(lesson)) {
    auditor.demonstrate({ word: "facts", text: "", items: only(lesson.blocks, "fact") });
    return auditor.mistakes;
  }
  try {
    for (const seed of seedsOf(lesson)) {
      if (half !== "fixes") await auditor.play(seed);
      if (half !== "steps") auditor.tryOtherFixes(seed);
    }
  } catch (error) {
    auditor.complain(only(lesson.blocks, "figures")[0], `${error.message} (figures: ${setting(lesson.blocks, "figures")})`);
  }
  return [...new Set(auditor.mistakes)];
}
