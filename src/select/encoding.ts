/**
 * Formulas as clauses (Plaisted and Greenbaum's form of Tseitin's encoding). A gate is encoded when it is first used,
 * and only in the direction used, so a model is read from its choices alone.
 */
import { type Formula, TRUE } from "../datalog/circuit.js";
import type { Cone, Values } from "./cone.js";
import { ALWAYS, type Literal, NEVER, type Sat } from "./sat.js";

export class Encoding {
  private readonly variables: number[];
  /** By gate: bit 0 if it is encoded, and bit 1 if its negation is. */
  private readonly defined: number[];
  /** Formulas that have a literal but no clauses yet. A list, since a circuit may be deeper than the stack. */
  private readonly pending: Formula[] = [];

  constructor(
    private readonly cone: Cone,
    readonly sat: Sat,
  ) {
    this.variables = new Array<number>(cone.circuit.gates.length).fill(0);
    this.defined = this.variables.slice();
    this.variables[TRUE] = ALWAYS;
    for (const choice of cone.choices) this.variables[choice] = sat.variable();
  }

  /** A literal that is true wherever the formula holds. For a choice, the converse is so too. */
  literal(formula: Formula): Literal {
    const gate = Math.abs(formula);
    if (this.cone.inputs(gate)) {
      this.variables[gate] ||= this.sat.variable();
      const bit = formula > 0 ? 1 : 2;
      if (!(this.defined[gate] & bit)) this.pending.push(formula);
      this.defined[gate] |= bit;
    }
    return Math.sign(formula) * (this.variables[gate] || NEVER);
  }

  /** Makes `consequence` true wherever the formula holds. */
  imply(formula: Formula, consequence: Literal): void {
    const inputs = this.cone.inputs(formula);
    if (!inputs) this.sat.add([-this.literal(formula), consequence]);
    else if (formula > 0) this.implyByAll(inputs, consequence);
    // An "and" inside an "or" is one clause, and needs no variable.
    else for (const input of inputs) this.implyByAll((input < 0 && this.cone.inputs(input)) || [-input], consequence);
  }

  private implyByAll(formulas: readonly Formula[], consequence: Literal): void {
    const clause = [consequence];
    for (const formula of formulas) clause.push(-this.literal(formula));
    this.sat.add(clause);
  }

  solve(assumptions: readonly Literal[]): Values | undefined {
    for (let formula = this.pending.pop(); formula; formula = this.pending.pop()) {
      this.imply(formula, this.literal(formula));
    }
    if (!this.sat.solve(assumptions)) return undefined;
    return this.cone.evaluate((choice) => this.sat.holds(this.variables[choice]));
  }
}
