/** The variables of forms. One that does not vary is known before the region runs, and becomes an argument of it. */
import type { Value } from "../../ir/ir.js";
import { INDEX } from "../../ir/types.js";
import { floorDiv } from "../../presburger/integers.js";
import { variablesOf } from "../../presburger/polynomial.js";
import { constantOf, difference, distinct, exactQuotient, fixed, idsIn, keyOf, replaced, shifted } from "./forms.js";
import { spellForm, sum, term, ZERO, type Form } from "./forms.js";
import type { Given } from "./given.js";

/**
 * `floor` divides by a positive constant, and `quotient` rounds toward zero. `choice` gives its second operand if the
 * first is at least zero, and else its third. Only `floor`, `min` and `max` may vary.
 */
export type Operator = "floor" | "quotient" | "remainder" | "min" | "max" | "choice" | "value";

export type Meaning =
  | { readonly kind: "counter" }
  /** Stands for a variable while a loop is rehearsed. */
  | { readonly kind: "unknown" }
  /** Unless its type keeps it `isBounded`, it is tested to lie from `low` to `high`. */
  | {
      readonly kind: "given";
      readonly given: Given;
      readonly low: bigint;
      readonly high: bigint;
      readonly isBounded: boolean;
    }
  /** The distance between the rows of a table of pointers, in elements. */
  | { readonly kind: "pitch" }
  | { readonly kind: "computed"; readonly operator: Operator; readonly operands: readonly Form[] };

export interface Atom {
  readonly id: string;
  readonly name: string;
  readonly meaning: Meaning;
  readonly varies: boolean;
  readonly value: Value;
}

export class Atoms {
  private readonly byId = new Map<string, Atom>();
  private readonly byKey = new Map<string, Atom>();

  get(id: string): Atom {
    return this.byId.get(id) as Atom;
  }

  /** With a key, the same atom each time. */
  add(name: string, meaning: Meaning, key?: string): Atom {
    const known = key === undefined ? undefined : this.byKey.get(key);
    if (known) return known;
    const varies =
      meaning.kind === "computed"
        ? meaning.operands.some((operand) => this.varies(operand))
        : meaning.kind === "counter" || meaning.kind === "unknown";
    const id = `a${String(this.byId.size).padStart(5, "0")}`;
    const atom = { id, name, meaning, varies, value: { name, type: INDEX } };
    this.byId.set(id, atom);
    if (key !== undefined) this.byKey.set(key, atom);
    return atom;
  }

  varies(form: Form): boolean {
    return idsIn(form).some((id) => this.get(id).varies);
  }

  /** Those of the forms, and those that they are computed from. */
  within(forms: readonly Form[], found = new Set<Atom>()): Set<Atom> {
    for (const atom of forms.flatMap(idsIn).map((id) => this.get(id))) {
      if (found.has(atom)) continue;
      found.add(atom);
      if (atom.meaning.kind === "computed") this.within(atom.meaning.operands, found);
    }
    return found;
  }

  computed(operator: Operator, operands: readonly Form[], name?: string): Form {
    const known = operands.map(constantOf);
    const [a, b] = known;
    if (operator === "min" || operator === "max") return this.extreme(operator, operands, name);
    if (operator === "choice") return a === undefined ? this.made(operator, operands, name) : operands[a < 0n ? 2 : 1];
    if (operator === "floor" && b !== undefined) {
      const rest = operands[0].get("") ?? 0n;
      const whole = exactQuotient(shifted(operands[0], -rest), b);
      if (whole) return shifted(whole, floorDiv(rest, b));
    } else if (a !== undefined && b) return fixed(operator === "quotient" ? a / b : a % b);
    return this.made(operator, operands, name);
  }

  /** One atom for a form that does not vary. */
  named(form: Form, name?: string): Atom {
    const [[monomial, factor] = ["", 0n]] = form;
    const isAtom = form.size === 1 && factor === 1n && variablesOf(monomial).length === 1;
    return this.get(isAtom ? monomial : idsIn(this.made("value", [form], name))[0]);
  }

  substitute(form: Form, values: ReadonlyMap<string, Form>): Form {
    return replaced(form, (id) => {
      const { meaning, varies } = this.get(id);
      if (meaning.kind !== "computed" || !varies) return values.get(id) ?? term(id);
      const operands = meaning.operands.map((operand) => this.substitute(operand, values));
      return this.computed(meaning.operator, operands);
    });
  }

  /** The form with an atom for each product that does not vary. Nothing, if it is not affine in what varies. */
  linear(form: Form): Form | undefined {
    let result = ZERO;
    for (const [monomial, factor] of form) {
      const atoms = variablesOf(monomial).map((id) => this.get(id));
      if (atoms.some((atom) => atom.varies && (atoms.length > 1 || this.choicesOf(atom)))) return undefined;
      result = sum(result, term(atoms.length > 1 ? this.named(term(monomial)).id : monomial), factor);
    }
    return result;
  }

  /**
   * Linear forms that are all at least zero exactly where this one is, as for `min(a, b) - i`. Or else, with
   * `suffices`, only where this one is.
   */
  conjuncts(form: Form, suffices = false): Form[] | undefined {
    const id = idsIn(form).find((each) => this.choicesOf(this.get(each)));
    if (id === undefined) return this.linear(form) && [this.linear(form) as Form];
    const [{ operator, operands }, factor] = [this.choicesOf(this.get(id)) as Choice, form.get(id)];
    if (factor === undefined || (!suffices && factor > 0n !== (operator === "min"))) return undefined;
    const parts = operands.map((operand) =>
      this.conjuncts(sum(sum(form, term(id), -factor), operand, factor), suffices),
    );
    return parts.includes(undefined) ? undefined : (parts as Form[][]).flat();
  }

  /** For people. */
  describe(form: Form): string {
    return spellForm(form, (id) => {
      const { name, meaning } = this.get(id);
      if (meaning.kind === "given") return meaning.given.description;
      if (meaning.kind !== "computed") return name;
      const texts = meaning.operands.map((operand) => this.describe(operand));
      if (meaning.operator === "min" || meaning.operator === "max") return `${meaning.operator}(${texts.join(", ")})`;
      if (meaning.operator === "choice") return `(${texts[0]} >= 0 ? ${texts[1]} : ${texts[2]})`;
      const grouped = texts.map((text) => (text.includes(" ") ? `(${text})` : text));
      return grouped.join(meaning.operator === "remainder" ? " % " : " / ");
    });
  }

  private choicesOf({ meaning, varies }: Atom): Choice | undefined {
    const isChoice = meaning.kind === "computed" && (meaning.operator === "min" || meaning.operator === "max");
    return varies && isChoice ? meaning : undefined;
  }

  private extreme(operator: "min" | "max", given: readonly Form[], name?: string): Form {
    const forms = distinct(given);
    const beats = (a: Form, b: Form): boolean =>
      (constantOf(operator === "max" ? difference(a, b) : difference(b, a)) ?? 0n) > 0n;
    const kept = forms.filter((form) => !forms.some((other) => beats(other, form)));
    return kept.length === 1 ? kept[0] : this.made(operator, kept, name);
  }

  private made(operator: Operator, operands: readonly Form[], name?: string): Form {
    const keys = operands.map(keyOf);
    const key = `${operator}(${(operator === "min" || operator === "max" ? keys.sort() : keys).join()})`;
    const names = [...new Set(operands.flatMap(idsIn))].slice(0, 3).map((id) => this.get(id).name);
    const stem = (operator === "value" ? names : [names[0], operator]).filter(Boolean).join("_");
    return term(this.add(name ?? (stem || "size"), { kind: "computed", operator, operands }, key).id);
  }
}

type Choice = Extract<Meaning, { kind: "computed" }>;
