/** The statements and loops of a nest as facts. */
import type { Op } from "../ir/ir.js";
import { range } from "../presburger/bounds.js";
import { subtract, variable, type Linear } from "../presburger/linear.js";
import { inequalities } from "../region/domain.js";
import { guardedExtent, isUneven } from "../region/extent.js";
import { hasIterArgs, sourcePlacements, type Condition, type Loop, type Nest, type Statement } from "../region/nest.js";
import { walk } from "../ir/ops.js";
import { formKey, type Space } from "../region/space.js";
import { loopId, statementId } from "./entities.js";
import type { FactTable } from "./table.js";

export function addLoops(facts: FactTable, nest: Nest): void {
  sourcePlacements(nest).forEach(({ statement, shared }, position) => {
    addStatement(facts, statement, position);
    if (position > 0 && guardsOf(statement).join() !== guardsOf(nest.statements[position - 1]).join())
      facts.add("guarded_otherwise", statementId(position));
    for (let depth = 0; depth < statement.loops.length; depth++) {
      addLoop(facts, nest.space, statement, position, depth);
      if (depth < shared) facts.add("continues", loopId(position, depth), loopId(position - 1, depth));
    }
  });
  for (const { from, to } of nest.flows) facts.add("value_flows", statementId(from), statementId(to));
}

function guardsOf({ domain }: Statement): string[] {
  return domain
    .filter(({ op }) => op.name === "affine.if")
    .map(({ constraints, negated }) => `${negated}${constraints.map(({ expr }) => formKey(expr)).join()}`);
}

function formsIn(conditions: readonly Condition[]): Linear[] {
  const forms: Linear[] = [];
  for (const { constraints } of conditions) for (const { expr } of constraints) forms.push(expr);
  return forms;
}

function addStatement(facts: FactTable, { ops, domain }: Statement, position: number): void {
  const id = statementId(position);
  facts.add("statement", id, position);
  if (domain.some(({ op }) => op.name === "affine.if")) facts.add("guarded", id, "affine.if");
  const arithmetic: Op[] = [];
  for (const op of ops) {
    walk(op, (inner) => {
      const { name, results, operands } = inner;
      if (name === "affine.if" || name === "scf.if") facts.add("guarded", id, name);
      if (name === "affine.for" || name === "scf.for") facts.add("hides_loop", id);
      if (/^(arith|math)\./.test(name) && operands.length > 0 && results[0]?.type?.kind !== "index")
        arithmetic.push(inner);
    });
  }
  facts.add("arithmetic", id, arithmetic.length);
  const divisions = arithmetic.filter(({ name }) => /div|\.rem|sqrt/.test(name)).length;
  if (divisions > 0) facts.add("divisions", id, divisions);
  if (arithmetic.some(({ results }) => results[0]?.type?.kind !== "integer")) facts.add("rounds", id);
}

function addLoop(facts: FactTable, space: Space, statement: Statement, position: number, depth: number): void {
  const loop = statement.loops[depth];
  const id = loopId(position, depth);
  const idOf = (name: string): string =>
    loopId(
      position,
      statement.loops.findIndex((outer) => outer.variable === name),
    );
  facts.add("loop", id, statementId(position), depth);
  if (loop.parallel) facts.add("declared_parallel", id);
  if (hasIterArgs(loop)) facts.add("has_iter_args", id);

  const bounds = [...loop.lower, ...loop.upper];
  const read = space.variation(bounds).loops;
  for (const outer of read) facts.add("bound_reads", id, idOf(outer));
  const tested = formsIn(statement.domain.filter(({ op }) => op.name === "affine.if"));
  if ([...bounds, ...tested].some((form) => space.mayFail(form))) facts.add("bound_may_fail", id);
  const isTested = tested.length > 0 && space.variation(tested).loops.includes(loop.variable);
  if (isTested) facts.add("guard_reads", id);
  if ((isTested || read.length > 0) && isUneven(statement, depth, space)) facts.add("uneven", id);
  if (loop.step > 1n) for (const outer of space.variation(loop.lower).loops) facts.add("counts_from", id, idOf(outer));
  const tests = depth === statement.loops.length - 1 ? formsIn(statement.domain) : [];
  if (![...bounds, ...tests].every((form) => space.isAffine(form))) facts.add("not_affine", id);

  const extents = loop.upper.flatMap((upper) => loop.lower.map((lower) => subtract(upper, lower)));
  const slides = (form: (typeof bounds)[number]): boolean => space.variation([form]).loops.length > 0;
  if (loop.lower.some((lower) => slides(lower) && loop.upper.some((upper) => !slides(subtract(upper, lower)))))
    facts.add("slides_along", id);
  const known = extents.filter(({ terms }) => terms.size === 0).map(({ constant }) => constant);
  const derived = [
    ...(known.length === 0 && read.length > 0 ? [hull(loop, statement, space)] : []),
    ...(isTested ? [guardedExtent(statement, depth, space)] : []),
  ];
  const extent = [...known, ...derived].reduce(
    (a, b) => (a === undefined || (b !== undefined && b < a) ? b : a),
    undefined,
  );
  if (extent !== undefined) facts.add("trip_count", id, extent > 0n ? (extent + loop.step - 1n) / loop.step : 0n);
  if (known.length === extents.length && !isTested) facts.add("constant_trips", id);
}

/** How many values lie between the least and the greatest that a loop's variable takes anywhere. */
function hull(loop: Loop, { domain }: Statement, space: Space): bigint | undefined {
  const values = range(inequalities(domain, space), variable(loop.variable));
  if (values === "empty") return 0n;
  return values.min === undefined || values.max === undefined ? undefined : values.max - values.min + 1n;
}
