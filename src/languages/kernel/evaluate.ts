/** What a region comes to for some values of what it is given. */
import { floorDiv } from "../../presburger/integers.js";
import type { Atoms } from "./atoms.js";
import { hullOf, type Buffer } from "./buffers.js";
import { constantOf, fixed, replaced, type Form } from "./forms.js";
import type { Kernel } from "./kernel.js";

/** Gives the value of an expression of the source, such as `n` or `m->rows`. */
export type Values = (description: string) => bigint;

function evaluated(form: Form, atoms: Atoms, values: Values): bigint {
  const ofAtom = (id: string): bigint => {
    const { meaning, name } = atoms.get(id);
    if (meaning.kind !== "computed") return values(meaning.kind === "given" ? meaning.given.description : name);
    const operands = meaning.operands.map((operand) => evaluated(operand, atoms, values));
    if (meaning.operator === "choice") return operands[operands[0] < 0n ? 2 : 1];
    return operands.reduce((a, b) => {
      if (meaning.operator === "min" || meaning.operator === "max")
        return a < b === (meaning.operator === "min") ? a : b;
      return b <= 0n ? 0n : meaning.operator === "remainder" ? a % b : floorDiv(a, b);
    });
  };
  return constantOf(replaced(form, (id) => fixed(ofAtom(id)))) as bigint;
}

/** How many elements from its base the region reaches. */
export function reachOf(buffer: Buffer, { atoms }: Kernel<unknown>, values: Values): bigint {
  return evaluated(hullOf(buffer)[1], atoms, values);
}

/** The iterations of its longest nest, if those depend on the values. */
export function iterationsOf({ steps, atoms }: Kernel<unknown>, values: Values): bigint {
  const products = steps.flatMap((step) => (step.kind === "work" ? step.products : []));
  return products
    .map((forms) => forms.reduce((all, form) => all * evaluated(form, atoms, values), 1n))
    .reduce((a, b) => (a > b ? a : b), 0n);
}
