/** The facts of rules/schema/steps.dl, which only the enabling steps read. */
import type { Layer } from "../datalog/database.js";
import type { Op } from "../ir/ir.js";
import { inline } from "../ir/spell.js";
import { abs } from "../presburger/integers.js";
import { crossingsOf } from "../region/crossings.js";
import { hullOf } from "../region/extent.js";
import { isGuard } from "../region/extract.js";
import { sourcePlacements, type Loop } from "../region/nest.js";
import { accessedBy, isScalar, memrefOf, walk } from "../ir/ops.js";
import { accessId, bufferId, loopAt, loopId, statementId, type Entities } from "./entities.js";
import { lazily, type FactTable } from "./table.js";

/** Up to here, a constant stays within 64 bits when it is shifted by a block or multiplied by a skew. */
const HUGE = 1n << 56n;

/** How a nest came from the one in the source. */
export interface History {
  readonly steps: readonly string[];
  /** What the steps have put before it. */
  readonly before: readonly Op[];
}

export function stepFacts(entities: Entities, history: History): Layer {
  const { nest, buffers } = entities;
  const loopsTo = (id: unknown): readonly Loop[] => {
    const { statement, depth } = loopAt(id);
    return nest.statements[statement].loops.slice(0, depth + 1);
  };
  const made = new Set(history.before.flatMap(({ results }) => results));
  return {
    facts: {
      step_applied: history.steps.map((step) => [step]),
      temporary: () => buffers.flatMap((buffer, index) => (made.has(buffer) ? [[bufferId(index)]] : [])),
      ...lazily(["plain", "unconditional", "element_type", "made_in_nest"], (facts) => addElements(facts, entities)),
      ...lazily(["branch_op", "in_branch"], (facts) => addBranches(facts, entities)),
      ...lazily(["stepped", "has_huge_constant", "several_bounds", "passes_other", "guard_depth"], (facts) =>
        addLoops(facts, entities),
      ),
      ...lazily(["crossing", "scalar_crossing", "computed", "computed_by", "computed_from", "used_before"], (facts) =>
        addCrossings(facts, entities),
      ),
    },
    functors: {
      whole_range: (loop) => {
        const hull = hullOf(loopsTo(loop), nest.space);
        if (!hull) return [];
        const { step } = loopsTo(loop)[loopAt(loop).depth];
        return [
          [hull.size.terms.size > 0 ? -1 : hull.size.constant > 0n ? (hull.size.constant + step - 1n) / step : 0],
        ];
      },
    },
  };
}

function addElements(facts: FactTable, { nest, accesses, buffers }: Entities): void {
  const direct = new Set(nest.statements.flatMap(({ ops }) => ops));
  accesses.forEach(({ op, buffer, subscripts }, index) => {
    if (accessedBy(op) === buffer && subscripts?.every(({ form }) => !nest.space.mayFail(form)))
      facts.add("plain", accessId(index));
    if (direct.has(op)) facts.add("unconditional", accessId(index));
  });
  buffers.forEach((buffer, index) => {
    if (nest.depths.has(buffer)) facts.add("made_in_nest", bufferId(index));
    const element = memrefOf(buffer)?.element;
    if (element && isScalar({ type: element })) facts.add("element_type", bufferId(index), inline.type(element));
  });
}

function addBranches(facts: FactTable, { nest, accesses }: Entities): void {
  const inside = new Set<Op>();
  nest.statements.forEach(({ ops }, position) => {
    for (const branch of ops.filter(({ name }) => name === "scf.if")) {
      walk(branch, (op) => {
        inside.add(op);
        facts.add("branch_op", statementId(position), op.name);
      });
    }
  });
  accesses.forEach(({ op }, index) => inside.has(op) && facts.add("in_branch", accessId(index)));
}

function addLoops(facts: FactTable, { nest }: Entities): void {
  sourcePlacements(nest).forEach(({ statement: { loops, domain } }, position) => {
    const numbers = domain.flatMap(({ constraints }) =>
      constraints.flatMap(({ expr }) => [expr.constant, ...expr.terms.values()]),
    );
    const isHuge = numbers.some((number) => abs(number) > HUGE);
    loops.forEach(({ step, op, lower, upper }, depth) => {
      if (lower.length > 1) facts.add("several_bounds", loopId(position, depth), "lower");
      if (upper.length > 1) facts.add("several_bounds", loopId(position, depth), "upper");
      if (isHuge) facts.add("has_huge_constant", loopId(position, depth));
      if (step > 1n) facts.add("stepped", loopId(position, depth));
      if (!op.results.every(isScalar)) facts.add("passes_other", loopId(position, depth));
    });
    domain.forEach(({ op }, index) => {
      const around = loops.filter((loop) => domain.slice(0, index).some((earlier) => earlier.op === loop.op));
      if (isGuard(op)) facts.add("guard_depth", statementId(position), around.length);
    });
  });
}

function addCrossings(facts: FactTable, { nest, accesses }: Entities): void {
  const positions = new Map<Op, number>();
  walk(nest.op, (op) => positions.set(op, positions.size));
  const positionOf = (op: Op): number => positions.get(op) ?? 0;
  crossingsOf(nest).forEach(({ value, from, to, users, slice }, id) => {
    facts.add("crossing", id, statementId(from), statementId(to));
    if (isScalar(value)) facts.add("scalar_crossing", id);
    if (slice) facts.add("computed", id);
    for (const name of new Set(slice?.map((op) => op.name))) facts.add("computed_by", id, name);
    accesses.forEach(({ op }, index) => slice?.includes(op) && facts.add("computed_from", id, accessId(index)));
    facts.add("used_before", id, accesses.filter(({ op }) => positionOf(op) < positionOf(users[0])).length);
  });
}
