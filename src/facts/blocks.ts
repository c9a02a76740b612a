/** The facts of rules/schema/blocks.dl, which tiling, unroll-and-jam and vectorization read. */
import type { Layer } from "../datalog/database.js";
import type { Op } from "../ir/ir.js";
import { subtract, variable, type Linear, type System } from "../presburger/linear.js";
import { maySolve } from "../presburger/omega.js";
import { elementOf, isAffineAccess } from "../region/accesses.js";
import { iterationsOf } from "../region/domain.js";
import { rangeOf } from "../region/function/spans.js";
import type { Nest } from "../region/nest.js";
import { accessedBy } from "../ir/ops.js";
import { formKey, type Space } from "../region/space.js";
import { stepInRow } from "../region/straight.js";
import { accessId, loopId, positionsIn, statementId, valueId, type Entities } from "./entities.js";
import { Meetings, second } from "./meeting.js";
import { numberingOf } from "./ops.js";
import { lazily, type FactTable } from "./table.js";

const RELATIONS = [
  "convex",
  "scaled",
  "memref_depth",
  "contiguous",
  "reversed",
  "spaced",
  "full_trips",
  "named_element",
  "element_family",
];

export function blockFacts(entities: Entities): Layer {
  const { nest, accesses } = entities;
  const meetings = new Meetings(entities);
  const domainOf = (statement: number): System => iterationsOf(nest.statements[statement], nest.space);
  return {
    facts: {
      ...lazily(RELATIONS, (facts) => nest.statements.forEach((_, at) => addStatement(facts, entities, at))),
      ...lazily(["invariant_value"], (facts) => addInvariants(facts, nest)),
    },
    functors: {
      apart: (s, t) => !maySolve([s, t].flatMap((id) => domainOf(positionsIn(id)[0]))),
      meet_in_box: (from, to, compared, band) => {
        const [a, b] = [from, to].map((id) => accesses[positionsIn(id)[0]]);
        const names = nest.statements[a.statement].loops.map((loop) => loop.variable);
        const inBand = names.filter((_, depth) => (Number(band) >> (names.length - 1 - depth)) & 1);
        // In a rectangle, any two points lie in one box.
        if (domainOf(a.statement).every(({ expr }) => inBand.filter((name) => expr.terms.has(name)).length < 2))
          return true;
        const same = names
          .filter((name) => !inBand.includes(name))
          .map((name) => ({ expr: subtract(variable(name), variable(second(name))), equality: true }));
        // A box that holds two points holds each corner that takes some coordinates from the one and some from the other.
        const corners = inBand.reduce<string[][]>((sets, name) => sets.flatMap((set) => [set, [...set, name]]), [[]]);
        const inside = corners.flatMap((moved) =>
          domainOf(a.statement).map(({ expr, equality }) => {
            const renamed = (name: string): string =>
              moved.includes(name)
                ? second(name)
                : names.includes(name) || nest.space.variables.get(name)?.invariant
                  ? name
                  : `${name}@${moved.join()}`;
            return {
              expr: { ...expr, terms: new Map([...expr.terms].map(([name, factor]) => [renamed(name), factor])) },
              equality,
            };
          }),
        );
        return maySolve([...meetings.of(a, b, String(compared)).system, ...same, ...inside]);
      },
    },
  };
}

function addInvariants(facts: FactTable, nest: Nest): void {
  const { space, floating, depths } = nest;
  for (const [value, number] of numberingOf(nest).values)
    if (!depths.has(value) || (floating.has(value) && space.variation([space.formOf(value)]).invariant))
      facts.add("invariant_value", valueId(number));
}

function addStatement(facts: FactTable, { nest, accesses }: Entities, position: number): void {
  const { space, depths } = nest;
  const [statement, id] = [nest.statements[position], statementId(position)];
  const forms = statement.domain.flatMap(({ constraints }) => constraints.map(({ expr }) => expr));
  if (statement.domain.every(({ negated }) => !negated) && forms.every((form) => isLinear(form, space)))
    facts.add("convex", id);
  statement.loops.forEach((loop, depth) => {
    const { variable: name, lower, step } = loop;
    const { length = 0n } = rangeOf(loop);
    if (lower.length === 1 && step === 1n && length > 0n) facts.add("full_trips", loopId(position, depth), length);
    if (forms.some(({ terms }) => (terms.get(name) ?? 1n) ** 2n > 1n)) facts.add("scaled", loopId(position, depth));
  });
  const [elements, families] = [new Map<string, number>(), new Map<string, number>()];
  accesses.forEach(({ op, statement: owner }, index) => {
    if (owner !== position || !isAffineAccess(op)) return;
    // Each is numbered by its first access.
    const numberIn = (known: Map<string, number>, name: string): number =>
      known.get(name) ?? (known.set(name, index), index);
    const { element, family } = namesOf(op, space);
    facts.add("named_element", accessId(index), numberIn(elements, element));
    if (family) facts.add("element_family", accessId(index), numberIn(families, family));
    const memref = accessedBy(op);
    facts.add("memref_depth", accessId(index), (memref && depths.get(memref)) ?? 0);
    statement.loops.forEach((loop, depth) => {
      const step = stepInRow(op, loop, space) ?? 0n;
      if (step === 1n) facts.add("contiguous", accessId(index), loopId(position, depth));
      if (step === -1n) facts.add("reversed", accessId(index), loopId(position, depth));
      if (step > 1n) facts.add("spaced", accessId(index), loopId(position, depth), step);
    });
  });
}

function isLinear({ terms }: Linear, space: Space): boolean {
  return [...terms.keys()].every((name) => space.get(name).kind === "loop" || space.get(name).invariant);
}

/** An access by its memref and subscripts, and if those are linear, also without their constants. */
function namesOf(op: Op, space: Space): { element: string; family?: string } {
  const { memref: value, forms } = elementOf(op, space);
  const memref = space.formOf(value);
  const family = [memref, ...forms].map((form) => formKey({ ...form, constant: 0n })).join();
  return {
    element: [memref, ...forms].map(formKey).join(),
    family: forms.every((form) => isLinear(form, space)) ? family : undefined,
  };
}
