/** Boolean formulas over choices, with every common part shared. Grounding builds them; a solver reads them. */

/** The index of a gate, or its negative for the gate's negation. */
export type Formula = number;

export const TRUE: Formula = 1;
export const FALSE: Formula = -1;

export type Gate =
  | { readonly kind: "true" }
  | { readonly kind: "choice" }
  /** Every input is an earlier gate. */
  | { readonly kind: "and"; readonly inputs: readonly Formula[] };

export class Circuit {
  /** Index 0 has no negative, so nothing refers to it. */
  readonly gates: Gate[] = [{ kind: "true" }, { kind: "true" }];
  private readonly conjunctions = new Map<string, Formula>();

  choice(): Formula {
    return this.gates.push({ kind: "choice" }) - 1;
  }

  and(formulas: readonly Formula[]): Formula {
    const inputs: Formula[] = [];
    for (const formula of formulas.toSorted((a, b) => Math.abs(a) - Math.abs(b))) {
      const last = inputs.at(-1);
      if (formula === FALSE || last === -formula) return FALSE;
      if (formula !== TRUE && last !== formula) inputs.push(formula);
    }
    if (inputs.length <= 1) return inputs[0] ?? TRUE;
    const key = inputs.join();
    const known = this.conjunctions.get(key);
    if (known !== undefined) return known;
    const gate = this.gates.push({ kind: "and", inputs }) - 1;
    this.conjunctions.set(key, gate);
    return gate;
  }

  or(formulas: readonly Formula[]): Formula {
    return -this.and(formulas.map((formula) => -formula));
  }
}
