/** A problem as a few flat lists, which go to another thread many times faster than its objects would. */
import { TRUE, type Gate } from "../datalog/circuit.js";
import type { Problem } from "./minimize.js";

export interface Packed extends Pick<Problem, "choices" | "forbidden"> {
  /** For each gate, its number of inputs and then those. Only an "and" has any. */
  readonly gates: Int32Array;
  /** For each charge, its formula and then its tier. */
  readonly charges: Float64Array;
  readonly amounts: readonly bigint[];
}

export function pack({ circuit, choices, forbidden, charges }: Problem): Packed {
  const [gates, pairs]: number[][] = [[], []];
  for (const gate of circuit.gates) {
    gates.push(gate.kind === "and" ? gate.inputs.length : 0);
    if (gate.kind === "and") for (const input of gate.inputs) gates.push(input);
  }
  for (const { when, tier } of charges) pairs.push(when, tier);
  const amounts = charges.map(({ amount }) => amount);
  return { choices, forbidden, gates: new Int32Array(gates), charges: new Float64Array(pairs), amounts };
}

export function unpack({ choices, forbidden, gates: words, charges: pairs, amounts }: Packed): Problem {
  const gates: Gate[] = [];
  for (let at = 0; at < words.length;) {
    const inputs: number[] = [];
    for (let left = words[at++]; left > 0; left--) inputs.push(words[at++]);
    gates.push(inputs.length > 0 ? { kind: "and", inputs } : { kind: gates.length > TRUE ? "choice" : "true" });
  }
  const charges = amounts.map((amount, at) => ({ when: pairs[2 * at] | 0, tier: pairs[2 * at + 1], amount }));
  return { circuit: { gates }, choices, forbidden, charges };
}
