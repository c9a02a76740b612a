/** Two ways on from a condition, and what the variables hold once they have met again. */
import type { Value } from "../../../ir/ir.js";
import {
  complement,
  constantOf,
  difference,
  isSame,
  scaled,
  sum,
  ZERO,
  type Cases,
  type Form,
} from "../../kernel/forms.js";
import { joined, type Domain } from "../../kernel/needs.js";
import type { Merged, Node } from "../../kernel/nodes.js";
import type { Entity } from "../syntax.js";
import { decided, exact, integerOf } from "./numbers.js";
import type { Reader } from "./reader.js";
import type { Datum, Integer, Truth } from "./values.js";
import { valueOf } from "./variables.js";

/** With more ops than this, a branch is not computed ahead of its condition. */
const MOST_AHEAD = 12;

/** It touches no memory, and cannot fail. */
function isHarmless(node: Node): boolean {
  return node.kind === "index" || (node.kind === "op" && /^arith\.(?!div.i|rem|fpto)/.test(node.op.name));
}

/** Gives what the branch that runs gives. `Datum`s of the two must have one type. */
export function branch(
  reader: Reader,
  truth: Truth,
  ...sides: [() => Datum | undefined, () => Datum | undefined]
): Datum | undefined {
  const known = decided(truth);
  if (known !== undefined) return sides[known ? 0 : 1]();
  const { builder } = reader;
  const cases = [truth.cases, truth.cases && complement(truth.cases)].map((each) => affineCases(reader, each));
  const [then, otherwise] = sides.map((side, at) => {
    const domain: Domain = {
      parent: builder.domain,
      cases: cases[at] ?? [[]],
      isGuarded: builder.domain.isGuarded || !cases[at],
    };
    const { nodes, result } = builder.aside(domain, () =>
      reader.apart(() => ({ value: side(), variables: reader.variables })),
    );
    return { nodes, ...result };
  });

  const merged: Merged[] = [];
  const meet = (a: Value, b: Value): Value => {
    if (a === b) return a;
    merged.push({ then: a, otherwise: b, result: { type: a.type, name: a.name ?? b.name } });
    return merged[merged.length - 1].result;
  };
  const changed = new Set<Entity>([...then.variables.keys(), ...otherwise.variables.keys()]);
  for (const entity of changed) {
    if (reader.own.has(entity) && !reader.variables.has(entity)) continue;
    const [a, b] = [then, otherwise].map(({ variables }) => variables.get(entity) ?? valueOf(reader, entity));
    reader.variables.set(entity, either(reader, truth, a, b, meet, entity.name));
  }
  const value = then.value && otherwise.value && either(reader, truth, then.value, otherwise.value, meet, "a pointer");

  const all = [...then.nodes, ...otherwise.nodes];
  if (all.every(isHarmless) && all.length <= MOST_AHEAD) {
    for (const node of all) builder.add(node);
    for (const { then: a, otherwise: b, result } of merged) builder.select(truth.data, a, b, result);
    return value;
  }
  const side = cases.findIndex((each) => each?.length === 1);
  const guard = side >= 0 ? { forms: (cases[side] as Cases)[0], isSwapped: side === 1 } : undefined;
  const needs = cases.some(Boolean) ? truth.needs : [];
  builder.add({
    kind: "if",
    condition: truth.data,
    guard,
    needs,
    merged,
    then: then.nodes,
    otherwise: otherwise.nodes,
    span: builder.span,
  });
  return value;
}

/** Nothing, unless the condition is affine, and reads a counter. */
function affineCases({ builder: { atoms } }: Reader, cases: Cases | undefined): Cases | undefined {
  if (!cases?.flat().some((form) => atoms.varies(form))) return undefined;
  const linear = cases.map((forms) => forms.map((form) => atoms.conjuncts(form)));
  return linear.flat().includes(undefined) ? undefined : linear.map((forms) => forms.flat() as Form[]);
}

function either(
  reader: Reader,
  truth: Truth,
  a: Datum,
  b: Datum,
  meet: (a: Value, b: Value) => Value,
  name: string,
): Datum {
  if (a === b || a.kind === "lost") return a;
  if (a.kind === "float" && b.kind === "float") return { ...a, data: meet(a.data, b.data) };
  if (a.kind === "integer" && b.kind === "integer") return eitherInteger(reader, truth, a, b, meet);
  if (
    a.kind === "pointer" &&
    b.kind === "pointer" &&
    a.origin.base.address.key === b.origin.base.address.key &&
    isSame(a.offset, b.offset)
  )
    return { ...a, needs: joined(a.needs, b.needs, truth.needs) };
  return { kind: "lost", why: `a condition decides where ${name} points`, advice: "test it outside the loops" };
}

function eitherInteger(
  reader: Reader,
  truth: Truth,
  first: Integer,
  second: Integer,
  meet: (a: Value, b: Value) => Value,
): Integer {
  const [a, b] = [exact(reader, first), exact(reader, second)];
  const made = (form?: Form): Integer => ({
    ...integerOf(
      a.type,
      meet(a.data, b.data),
      form,
      true,
      joined(a.needs, b.needs, truth.needs),
      a.why ?? b.why ?? "depends on a condition",
    ),
    truth: a.truth && b.truth && { data: meet(a.truth.data, b.truth.data), needs: [] },
  });
  if (!a.form || !b.form) return made();
  const gap = difference(a.form, b.form);
  if (gap.size === 0) return made(a.form);
  // `a < b ? a : b`, however it is written.
  const [test] = truth.cases?.length === 1 && truth.cases[0].length === 1 ? truth.cases[0] : [];
  const follows = (form: Form): boolean =>
    test !== undefined && [0n, 1n].includes(constantOf(difference(form, test)) ?? -1n);
  const operator = follows(gap) ? "max" : follows(scaled(gap, -1n)) ? "min" : undefined;
  const { atoms } = reader.builder;
  if (operator) return made(atoms.computed(operator, [a.form, b.form]));
  if (!truth.cases?.length || [gap, ...truth.cases.flat()].some((form) => atoms.varies(form))) return made();
  const holds = atoms.computed(
    "max",
    truth.cases.map((forms) => (forms.length > 0 ? atoms.computed("min", forms) : ZERO)),
  );
  return made(sum(b.form, atoms.computed("choice", [holds, gap, ZERO])));
}
