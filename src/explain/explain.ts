/** From the history of a nest to its explanation: the rules that decided are run again, with decisions as facts. */
import { withinLimit } from "../datalog/work.js";
import { loopAt } from "../facts/entities.js";
import type { NestHistory } from "../passes/history.js";
import type { Decision } from "../select/decide.js";
import { UserError, type Source } from "../source.js";
import { accessesOf, dependencesOf, statementsOf } from "./accesses.js";
import { Alternatives, LAST_OWN_TIER } from "./alternatives.js";
import { candidateOf } from "./candidate.js";
import { demandsOf } from "./demands.js";
import type { Candidate, Explanation } from "./explanation.js";
import { assumptionsOf, hindrancesOf } from "./findings.js";
import { cyclesOf } from "./time.js";
import { _, View } from "./view.js";

/**
 * `whyNot` names loops, outermost first. It is ignored for a nest that has no such loops. A nest that is too hard for
 * some of the rules still gets what the others say.
 */
export function explain(history: NestHistory, source: Source, whyNot?: readonly string[]): Explanation {
  const view = View.of(history, source);
  const { solution } = history;
  return {
    ...history.decision,
    ...(history.afterwards?.length && { afterwards: history.afterwards }),
    statements: withinLimit(() => statementsOf(view)) ?? [],
    accesses: withinLimit(() => accessesOf(view)) ?? [],
    dependences: withinLimit(() => dependencesOf(view)) ?? [],
    hindrances: (solution && withinLimit(() => hindrancesOf(view))) ?? [],
    assumptions: withinLimit(() => assumptionsOf(view)) ?? [],
    ...testedIn(view, history),
    ...(solution && "decision" in solution && withinLimit(() => comparisonOf(view, source))),
    ...(solution?.kind === "impossible" && { source: candidateOf(view) }),
    whyNot: whyNot && whyNotOf(view, whyNot, source),
    cycles: cyclesOf(view),
  };
}

function testedIn(view: View, { decision }: NestHistory): Pick<Explanation, "tested"> {
  const tested = view.match("tested_assumption", decision.function, _).map(([, claim]) => String(claim));
  return tested.length > 0 ? { tested: tested.sort() } : {};
}

function comparisonOf(view: View, source: Source): Partial<Explanation> {
  const alternatives = new Alternatives(view);
  const judged = (decision: Decision | undefined): Candidate | undefined =>
    decision && candidateOf(view.under(decision), view);
  const depths = view.model.nest.statements.map(({ loops }) => loops.length);
  const chosen = candidateOf(view);
  const written = view.asWritten(source);
  const ideal = judged(alternatives.unconstrained());
  const usual = judged(alternatives.withoutOwnTiers());
  const cuts = view.match("cut", _).map(([loop]) => ({
    loop: view.names.inText(loop),
    line: view.names.lineOfStatement(loopAt(loop).statement),
  }));
  return {
    chosen,
    source: written === view ? chosen : candidateOf(written, view),
    runnerUp: judged(alternatives.runnerUp(depths.indexOf(Math.max(...depths)))),
    blocked: ideal?.difference?.cheaper && ideal.violations.length > 0 ? ideal : undefined,
    overruled: usual?.difference && usual.difference.tier <= LAST_OWN_TIER ? usual : undefined,
    distribution: cuts.length > 0 ? { cuts, uncut: judged(alternatives.uncut()) } : undefined,
  };
}

function whyNotOf(view: View, order: readonly string[], source: Source): Candidate | undefined {
  const { nest } = view.model;
  const demands = demandsOf(nest, order, source);
  if (!demands) return undefined;
  const decision = new Alternatives(view).completed(demands);
  if (decision) return candidateOf(view.under(decision), view);
  throw new UserError(
    `the solver finds no way to order these loops as ${order.join(", ")}: the rules offer no such choice, or the nest is too large`,
    { source, offset: nest.op.span?.start ?? 0 },
  );
}
