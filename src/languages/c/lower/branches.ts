/** Two ways on from a condition, and what the variables hold once they have met again. */
import { inBranches, type Meet, decided, type Truth } from "../../kernel/conditions.js";
import { constantOf, difference, isSame, scaled, sum, ZERO, type Form } from "../../kernel/forms.js";
import { joined } from "../../kernel/needs.js";
import type { Entity } from "../syntax.js";
import { exact, integerOf } from "./numbers.js";
import type { Reader } from "./reader.js";
import type { Datum, Integer } from "./values.js";
import { valueOf } from "./variables.js";

/** Gives what the branch that runs gives. `Datum`s of the two must have one type. */
export function branch(
  reader: Reader,
  truth: Truth,
  ...sides: [() => Datum | undefined, () => Datum | undefined]
): Datum | undefined {
  const known = decided(truth);
  if (known !== undefined) return sides[known ? 0 : 1]();
  const apart = sides.map((side) => () => reader.apart(() => ({ value: side(), variables: reader.variables })));
  return inBranches(reader.builder, truth, apart, (then, otherwise, meet) => {
    const changed = new Set<Entity>([...then.variables.keys(), ...otherwise.variables.keys()]);
    for (const entity of changed) {
      if (reader.own.has(entity) && !reader.variables.has(entity)) continue;
      const [a, b] = [then, otherwise].map(({ variables }) => variables.get(entity) ?? valueOf(reader, entity));
      reader.variables.set(entity, either(reader, truth, a, b, meet, entity.name));
    }
    return then.value && otherwise.value && either(reader, truth, then.value, otherwise.value, meet, "a pointer");
  });
}

function either(reader: Reader, truth: Truth, a: Datum, b: Datum, meet: Meet, name: string): Datum {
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

function eitherInteger(reader: Reader, truth: Truth, first: Integer, second: Integer, meet: Meet): Integer {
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
