/** Two ways on from a condition, and what the scalars hold once they have met again. */
import { decided, inBranches, type Meet } from "../../kernel/conditions.js";
import { both, isSame } from "../../kernel/forms.js";
import { joined } from "../../kernel/needs.js";
import { unfit } from "../../kernel/unfit.js";
import { LOGICAL } from "../types.js";
import { constant } from "./numbers.js";
import type { Reader } from "./reader.js";
import { valueOf } from "./scalars.js";
import { flattening } from "./speculation.js";
import type { Scalar } from "./values.js";

/** Gives what the branch that runs gives. With `canLoad`, both may load whatever the condition says. */
export function branch<T extends Scalar | void>(
  reader: Reader,
  condition: Scalar,
  then: () => T,
  otherwise: () => T,
  canLoad = false,
): T {
  if (condition.type.base !== "logical") unfit("a condition is no logical");
  const known = decided(condition);
  if (known !== undefined) return known ? then() : otherwise();
  const either = (a: Scalar, b: Scalar, meet: Meet): Scalar => {
    if (a === b) return a;
    const form = a.form && b.form && isSame(a.form, b.form) ? a.form : undefined;
    return {
      type: a.type,
      data: meet(a.data, b.data),
      form,
      needs: form ? joined(a.needs, b.needs, condition.needs) : [],
      why: "depends on a condition",
    };
  };
  const sides = [then, otherwise].map(
    (side) => () =>
      reader.using({ values: new Map(reader.values), isInBranch: true }, () => ({
        value: side(),
        values: reader.values,
      })),
  );
  const join = (...[a, b, meet]: [ReturnType<(typeof sides)[0]>, ReturnType<(typeof sides)[0]>, Meet]): T => {
    // What has no variable lives only in the branch that has made it.
    for (const key of new Set([...a.values.keys(), ...b.values.keys()]))
      if (reader.values.has(key) || reader.variables.has(key))
        reader.values.set(
          key,
          either(a.values.get(key) ?? valueOf(reader, key), b.values.get(key) ?? valueOf(reader, key), meet),
        );
    return (a.value && b.value && either(a.value, b.value, meet)) as T;
  };
  return inBranches(reader.builder, condition, sides, join, flattening(reader, condition.data, canLoad));
}

/** Programs rely on the second operand being left alone where the first decides, although the language does not say so. */
export function connected(
  reader: Reader,
  isAnd: boolean,
  first: Scalar,
  evaluate: () => Scalar,
  canLoad: boolean,
): Scalar {
  if (decided(first) !== undefined) return decided(first) === isAnd ? evaluate() : first;
  const found: Scalar[] = [];
  const [goOn, stop] = [
    (): Scalar => found[found.push(evaluate()) - 1],
    (): Scalar => constant(reader, !isAnd, LOGICAL),
  ];
  const { data } = branch(reader, first, isAnd ? goOn : stop, isAnd ? stop : goOn, canLoad);
  const [second] = found;
  const cases =
    first.cases && second.cases && (isAnd ? both(first.cases, second.cases) : [...first.cases, ...second.cases]);
  return { type: LOGICAL, data, cases, needs: cases ? joined(first.needs, second.needs) : [] };
}
