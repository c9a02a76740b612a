/** The part of a circuit that a problem depends on, and its value under a decision. */
import { type Circuit, type Formula, TRUE } from "../datalog/circuit.js";

/** 1 at the index of each gate that holds. */
export type Values = Uint8Array;

export function holds(values: Values, formula: Formula): boolean {
  return formula > 0 ? values[formula] === 1 : values[-formula] === 0;
}

/** Allocating a typed array's memory takes longer than evaluating a small circuit, so several share one block. */
const BLOCK_BYTES = 8192;
let block = new ArrayBuffer(0);
let used = 0;

function blank(length: number): Values {
  if (used + length > block.byteLength) [block, used] = [new ArrayBuffer(Math.max(length, BLOCK_BYTES)), 0];
  used += length;
  return new Uint8Array(block, used - length, length);
}

export class Cone {
  /** The "and" gates below the roots, each after its inputs. */
  readonly conjunctions: { readonly gate: Formula; readonly inputs: readonly Formula[] }[] = [];

  constructor(
    readonly circuit: Pick<Circuit, "gates">,
    readonly choices: readonly Formula[],
    roots: readonly Formula[],
  ) {
    const reached = blank(circuit.gates.length);
    for (const root of roots) reached[Math.abs(root)] = 1;
    for (let gate = reached.length - 1; gate > TRUE; gate--) {
      const inputs = reached[gate] ? this.inputs(gate) : undefined;
      if (!inputs) continue;
      this.conjunctions.push({ gate, inputs });
      for (const input of inputs) reached[Math.abs(input)] = 1;
    }
    this.conjunctions.reverse();
  }

  /** The inputs of the formula's gate, if that is an "and". */
  inputs(formula: Formula): readonly Formula[] | undefined {
    const gate = this.circuit.gates[Math.abs(formula)];
    return gate.kind === "and" ? gate.inputs : undefined;
  }

  evaluate(isChosen: (choice: Formula) => boolean): Values {
    const values = blank(this.circuit.gates.length);
    values[TRUE] = 1;
    for (const choice of this.choices) values[choice] = isChosen(choice) ? 1 : 0;
    for (const { gate, inputs } of this.conjunctions) {
      let next = 0;
      while (next < inputs.length && holds(values, inputs[next])) next++;
      values[gate] = next === inputs.length ? 1 : 0;
    }
    return values;
  }

  /** Splits disjunctions: one of `formulas` holds exactly if one of the result does. */
  alternatives(formulas: readonly Formula[]): Formula[] {
    const all = new Set(formulas);
    const alternatives: Formula[] = [];
    for (const formula of all) {
      const inputs = formula < 0 ? this.inputs(formula) : undefined;
      if (inputs) for (const input of inputs) all.add(-input);
      else alternatives.push(formula);
    }
    return alternatives;
  }
}
