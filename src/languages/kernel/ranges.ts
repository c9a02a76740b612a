/** How far a linear form reaches in a domain, in terms of the atoms that do not vary. */
import { implies, range, type Range } from "../../presburger/bounds.js";
import { abs } from "../../presburger/integers.js";
import type { Constraint, System } from "../../presburger/linear.js";
import { linearOf, polynomialOf } from "../../presburger/polynomial.js";
import { project } from "../../presburger/project.js";
import type { Atoms } from "./atoms.js";
import { difference, fixed, scaled, shifted, sum, term, type Form } from "./forms.js";
import { chainOf, type Domain } from "./needs.js";
import { unfit } from "./unfit.js";

const VALUE = "value";
/** With more cases than this, a condition is left out. The domain then holds too much, which is safe. */
const MOST_CASES = 16;

const constraintOf = (form: Form): Constraint => ({ expr: linearOf(form), equality: false });

export class Ranges {
  constructor(private readonly atoms: Atoms) {}

  /** Whether the form is at least zero, for any values of the atoms. */
  proves(form: Form, domain: Domain): boolean {
    return this.systems(domain, [form], true).every((system) => implies(system, constraintOf(form)));
  }

  /** The constants between which the form stays. */
  limits(form: Form, domain: Domain): Range {
    const ranges = this.systems(domain, [form])
      .map((system) => range(system, linearOf(form)))
      .filter((each) => each !== "empty");
    const end = (side: "min" | "max"): bigint | undefined => {
      const ends = ranges.map((each) => each[side]);
      if (ends.length === 0 || ends.includes(undefined)) return undefined;
      return (ends as bigint[]).reduce((a, b) => (a < b === (side === "min") ? a : b));
    };
    return { min: end("min"), max: end("max") };
  }

  /** Forms of which the least, or the greatest, bounds this one. There are none if the domain is always empty. */
  ends(side: "min" | "max", form: Form, domain: Domain): Form[] {
    if (!this.atoms.varies(form)) return [form];
    const sign = side === "min" ? 1n : -1n;
    const definition = { expr: linearOf(difference(term(VALUE), form)), equality: true };
    return this.systems(domain, [form]).flatMap((system) => {
      const shadow = project([...system, definition], this.varyingIn([...system, definition]));
      if (shadow.some(({ expr }) => expr.terms.size === 0 && expr.constant < 0n)) return [];
      const bounds = shadow.flatMap(({ expr, equality }) => {
        const factor = expr.terms.get(VALUE) ?? 0n;
        if (factor === 0n || (!equality && factor * sign < 0n)) return [];
        // `factor * value + rest >= 0` says that `-sign * value <= floor(rest / |factor|)`.
        const rest = scaled(sum(polynomialOf(expr), term(VALUE), -factor), factor * sign > 0n ? 1n : -1n);
        return [scaled(this.atoms.computed("floor", [rest, fixed(abs(factor))]), -sign)];
      });
      if (bounds.length === 0) unfit("the range of a subscript or a counter cannot be derived");
      return [this.atoms.computed(side === "min" ? "max" : "min", bounds)];
    });
  }

  /** Forms that are all at least zero only if the domain has an iteration. */
  occupancy(domain: Domain): Form[] | undefined {
    if (domain.isGuarded || chainOf(domain).some(({ cases }) => cases.length !== 1)) return undefined;
    let [system] = this.systems(domain, []);
    for (const id of this.varyingIn(system).sort().reverse()) {
      // A shadow holds just the integer points if all bounds on one side have a factor of 1.
      const isExact = [1n, -1n].some((sign) => system.every(({ expr }) => (expr.terms.get(id) ?? 0n) * sign <= 1n));
      if (!isExact) return undefined;
      system = project(system, [id]);
    }
    return system.map(({ expr }) => polynomialOf(expr));
  }

  private varyingIn(system: System): string[] {
    const ids = new Set(system.flatMap(({ expr }) => [...expr.terms.keys()]));
    return [...ids].filter((id) => id !== VALUE && this.atoms.get(id).varies);
  }

  /** With `knowsTypes`, the systems also say what holds of the atoms that do not vary. */
  private systems(domain: Domain, forms: readonly Form[], knowsTypes = false): System[] {
    const cases = chainOf(domain).reduce<(readonly Form[])[]>(
      (all, { cases }) =>
        all.length * cases.length > MOST_CASES ? all : all.flatMap((a) => cases.map((b) => [...a, ...b])),
      [[]],
    );
    return cases.map((own) => {
      const definitions = [...this.atoms.within([...own, ...forms])].flatMap(({ id, meaning, varies }): Form[] => {
        if (meaning.kind === "given")
          return knowsTypes ? [shifted(term(id), -meaning.low), shifted(term(id, -1n), meaning.high)] : [];
        if (meaning.kind !== "computed" || meaning.operator !== "floor" || !(varies || knowsTypes)) return [];
        const [numerator, divisor] = [this.atoms.linear(meaning.operands[0]), meaning.operands[1].get("") as bigint];
        const rest = numerator && sum(numerator, term(id), -divisor);
        return rest ? [rest, shifted(scaled(rest, -1n), divisor - 1n)] : [];
      });
      return [...own, ...definitions].map(constraintOf);
    });
  }
}
