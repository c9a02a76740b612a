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
  readonly gates: Gate[];
  /** By a hash of their inputs. Where two share a hash, the later takes the next free key. */
  private readonly conjunctions: Map<number, Formula>;

  /** It starts with the gates that `base` has now. */
  constructor(base?: Circuit) {
    this.gates = base?.gates.slice() ?? [{ kind: "true" }, { kind: "true" }];
    this.conjunctions = new Map(base?.conjunctions);
  }

  choice(): Formula {
    return this.gates.push({ kind: "choice" }) - 1;
  }

  and(formulas: readonly Formula[]): Formula {
    return this.conjoin(formulas, 1);
  }

  or(formulas: readonly Formula[]): Formula {
    return -this.conjoin(formulas, -1);
  }

  private conjoin(formulas: readonly Formula[], sign: number): Formula {
    if (formulas.length === 1) return sign * formulas[0];
    const inputs: Formula[] = [];
    let last = TRUE;
    let key = 0;
    for (const each of byGate(formulas)) {
      const formula = sign * each;
      if (formula === -last) return FALSE;
      if (formula === last) continue;
      inputs.push((last = formula));
      key = Math.imul(key ^ formula, 0x2c1b3c6d) >> 2;
    }
    if (inputs.length <= 1) return last;
    for (let known; (known = this.conjunctions.get(key)) !== undefined; key++) {
      const gate = this.gates[known];
      if (gate.kind === "and" && areSame(gate.inputs, inputs)) return known;
    }
    const gate = this.gates.push({ kind: "and", inputs }) - 1;
    this.conjunctions.set(key, gate);
    return gate;
  }
}

/** Most lists are this short, and insertion sorts those several times faster than the library does. */
const SHORT = 16;

function byGate(formulas: readonly Formula[]): Formula[] {
  const sorted = formulas.slice();
  if (sorted.length > SHORT) return sorted.sort((a, b) => Math.abs(a) - Math.abs(b));
  for (let i = 1; i < sorted.length; i++) {
    const formula = sorted[i];
    let place = i;
    for (; place > 0 && Math.abs(sorted[place - 1]) > Math.abs(formula); place--) sorted[place] = sorted[place - 1];
    sorted[place] = formula;
  }
  return sorted;
}

function areSame(a: readonly Formula[], b: readonly Formula[]): boolean {
  return a.length === b.length && a.every((formula, index) => formula === b[index]);
}
