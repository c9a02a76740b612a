/** Tries random schedule scripts on random programs, and judges what becomes of each by execution. */
import { print } from "#dist/ir/print.js";
import { EXACT } from "#dist/passes/options.js";
import { loadRules } from "#dist/passes/rules.js";
import { findingOf, messageOf, Refusal } from "#dist/script/faults.js";
import { readScript } from "#dist/script/read.js";
import { NameError, runScript } from "#dist/script/run.js";
import { changeFrom } from "./compare.js";
import { Random } from "./generator/random.js";
import { parse, run } from "./interpreter.js";
import { scriptsFor } from "./scripts/draw.js";
import { programFor } from "./scripts/programs.js";
import { raceIn } from "./scripts/races.js";
import { judgeWitness } from "./scripts/witness.js";

const SCRIPTS_A_PROGRAM = 5;

/** These wait for each other, so a witness speaks of the program as it was before them. */
const OF_TREE = /^(order|distribute|tile|wavefront|jam|vectorize|version|pack|parallel) /;

/** How many lines may have been made when one is tested. A fusion waits only if one of its loops has tiles. */
function madeBefore(lines, at) {
  const mayWait = (line) => OF_TREE.test(line) || line.startsWith("fuse ");
  if (!mayWait(lines[at])) return [at];
  const least = 1 + lines.slice(0, at).findLastIndex((line) => !mayWait(line));
  const counts = [...lines.keys()].slice(least, at + 1).reverse();
  return counts.filter((count) => !OF_TREE.test(lines[count - 1]) || (count === at && !OF_TREE.test(lines[at])));
}

/** The verdicts that show a fault of Loopwright's. */
export const FAILURES = ["wrong result", "crash", "witness refuted"];

/**
 * Gives a function that tries the script with a number, and returns `{verdict, lines, message, report}`. The verdict is
 * one of `FAILURES`, or "accepted", "no change", "misnamed", "cannot be made", "assumed dependence", "witness confirmed"
 * or "witness out of reach".
 */
export function scriptTrial({ database } = loadRules({ files: [], parameters: {} })) {
  const rules = database.extend({ facts: { enabled: EXACT.map((option) => [option]), forced: [], option_value: [] } });
  let program;

  function edited(lines) {
    const { unit } = program;
    const context = { pass: "schedule", source: unit.source, given: [], enabled: EXACT, rules, record() {} };
    return { ...unit, module: runScript(readScript({ name: "script", text: lines.join("\n") }), unit.module, context) };
  }

  function judgeAfter(lines, finding) {
    try {
      return judgeWitness(edited(lines), program.call, finding);
    } catch (error) {
      // A temporary that threads would share cannot be run until a later line has expanded it.
      if (error instanceof Refusal) return error.fault.kind === "unsupported" ? "out of reach" : "refuted";
      throw error;
    }
  }

  function refused(refusal, lines) {
    const { unit } = program;
    const finding = findingOf(refusal, unit.source);
    const message = messageOf(refusal, unit.source, finding);
    if (refusal.fault.kind !== "illegal") return { verdict: "cannot be made", message };
    if (!finding.witness?.element) return { verdict: "assumed dependence", message };
    const at = lines.join("\n").slice(0, refusal.line.start).split("\n").length - 1;
    let verdict = "refuted";
    for (const count of madeBefore(lines, at))
      if (verdict === "refuted") verdict = judgeAfter(lines.slice(0, count), finding);
    return { verdict: `witness ${verdict}`, message };
  }

  function judged(lines) {
    let output;
    try {
      output = print(edited(lines));
    } catch (error) {
      if (error instanceof NameError) return { verdict: "misnamed", message: error.message };
      if (error instanceof Refusal) return refused(error, lines);
      throw error;
    }
    if (output === program.printed) return { verdict: "no change" };
    const [unit, { expected, call }] = [parse(output), program];
    const message =
      changeFrom(expected, unit, call) ?? (output.includes("affine.parallel") ? raceIn(unit, call) : undefined);
    return { verdict: message === undefined ? "accepted" : "wrong result", message };
  }

  return (number) => {
    const seed = Math.floor(number / SCRIPTS_A_PROGRAM);
    if (program?.seed !== seed) {
      const { text, call } = programFor(seed);
      const unit = parse(text);
      program = { seed, text, call, unit, printed: print(unit), expected: run(unit, call), draw: scriptsFor(unit) };
    }
    const lines = program.draw(new Random(number));
    let outcome;
    try {
      outcome = judged(lines);
    } catch (error) {
      outcome = { verdict: "crash", message: error.stack };
    }
    const { text, call } = program;
    const header = `// ARGS: ${call.args.join(" ")}\n// DIMS: ${(call.dims ?? []).join(" ")}`;
    return {
      ...outcome,
      lines: lines.slice(1),
      report: `script ${number}: ${outcome.message}\n${lines.join("\n")}\n${text}\n${header}`,
    };
  };
}

/** The kinds of edit that some lines make. */
export const kindsIn = (lines) => [
  ...new Set(lines.map((line) => /^(spill \w+|parallel \w+ of|\S+)/.exec(line)[0] + (/ in tiles$/.exec(line) ?? ""))),
];
