/** `-affine-raise`: rewrites loops, guards and accesses of `scf` and `memref` as those of the affine dialect. */
import type { Database, Layer } from "../datalog/database.js";
import { withinLimit } from "../datalog/work.js";
import { hasCandidate, isAffineLoop, raiseFacts, SCF_LOOPS, type RaiseFacts } from "../facts/raise.js";
import type { Op } from "../ir/ir.js";
import { raiseFunction } from "../raise/raise.js";
import { replaceInside, textOf } from "../ir/ops.js";
import { lineOf, UserError, type Source } from "../source.js";
import type { Pass, PassContext } from "./pass.js";
import type { Raising } from "./raising.js";

export const RAISE = "raise";

type Context = Pick<PassContext, "source" | "rules" | "recordRaising" | "recordRaised" | "isClaimed">;
type Outcome = Pick<Raising, "status" | "reason" | "faultLine" | "option">;

const TOO_LARGE: Outcome = { status: "skipped", reason: "its function is past the work limit of the rules" };
const NOT_ASKED: Outcome = { status: "skipped", reason: "it is not in the affine dialect", option: RAISE };

export const raise: Pass = (module, context) => raiseModule(module, context).module;

/** `pass`, after raising if the option is on. Its rules have the facts of raising too, for queries to read. */
export function raisingFirst(pass: Pass): Pass {
  return (module, context) => {
    if (!context.enabled.includes(RAISE) || !hasCandidate(module)) return pass(module, context);
    const raised = raiseModule(module, context);
    return pass(raised.module, { ...context, rules: context.rules.extend(raised.layer) });
  };
}

/** The module as it is, if the rule base has no rules for raising. */
export function raisedIfPossible(module: Op, rules: Database, source: Source): Op {
  if (!rules.program.relations.has("raised")) return module;
  return raiseModule(module, { source, rules: rules.extend({ facts: { enabled: [[RAISE]] } }) }).module;
}

/** For a run that does not raise: reports the loops of `scf`, and whether the option would help each. */
export function suggestRaising(module: Op, context: Context): void {
  const { recordRaising } = context;
  if (!recordRaising || !context.rules.program.relations.has("raised")) return;
  let end = 0;
  raiseModule(module, {
    ...context,
    recordRaising(raising, span) {
      // What is said of a loop is not said again of those inside it.
      if (!SCF_LOOPS.has(raising.op) || span.start < end) return;
      if (raising.status === "raised") end = span.end;
      recordRaising(raising.status === "raised" ? { ...raising, ...NOT_ASKED } : raising, span);
    },
  });
}

function raiseModule(module: Op, context: Context): { module: Op; layer: Layer } {
  const stated: RaiseFacts["rows"][] = [];

  function inside(op: Op): Op {
    if (!hasCandidate(op) || context.isClaimed?.(op)) return op;
    if (op.name !== "func.func") return replaceInside(op, (inner) => [inside(inner)]);
    if (!context.rules.program.relations.has("raised")) throw new UserError("this rule base has no rules for raising");
    // State the function's ops and operands, from which the rules derive what is affine.
    const facts = raiseFacts(op, context.source, `f${stated.length}`);
    const database = context.rules.extend({ facts: facts.rows });
    stated.push(facts.rows);
    const raised = withinLimit(() => raiseFunction(op, facts, database));
    report(op, facts, context, (site) => (raised ? outcomeOf(site, database) : TOO_LARGE));
    if (raised && raised !== op) context.recordRaised?.(raised, op);
    return raised ?? op;
  }

  const result = inside(module);
  const relations = new Set(stated.flatMap((rows) => Object.keys(rows)));
  const facts = [...relations].map((name) => [name, () => stated.flatMap((rows) => rows[name] ?? [])] as const);
  return { module: result, layer: { facts: Object.fromEntries(facts) } };
}

function outcomeOf(site: string, database: Database): Outcome {
  if (database.match("raised", [site]).length > 0) return { status: "raised" };
  const [first] = withinLimit(() => database.match("unraised", [site, undefined, undefined])) ?? [];
  if (!first) return { status: "skipped", reason: "it is not affine" };
  return { status: "skipped", reason: String(first[1]), faultLine: Number(first[2]) };
}

function report(func: Op, { sites }: RaiseFacts, context: Context, outcomeAt: (site: string) => Outcome): void {
  const { source, recordRaising } = context;
  if (!recordRaising) return;
  for (const [op, site] of sites) {
    if (isAffineLoop(op) || !op.span) continue;
    const outcome = outcomeAt(site);
    if (outcome.status === "raised" && !SCF_LOOPS.has(op.name)) continue;
    const line = lineOf({ source, offset: op.span.start });
    recordRaising({ op: op.name, function: textOf(func, "sym_name") ?? "", line, ...outcome }, op.span);
  }
}
