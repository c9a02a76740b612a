/**
 * Computes both sides of a branch, and selects. What a side loads or computes again is taken from before it, so a
 * minimum that a front end has written as a branch comes out as one.
 *
 *     a = A[i]; r = if a > b { yield A[i] } else { yield a + b }      becomes      a = A[i]; s = a + b; r = select a > b, a, s
 */
import { makeOp, standingFor } from "../../ir/build.js";
import { opWith, type Op, type Value } from "../../ir/ir.js";
import { inline } from "../../ir/spell.js";
import { elementOf } from "../../region/accesses.js";
import type { Nest, Statement } from "../../region/nest.js";
import { formKey, type Space } from "../../region/space.js";
import { edit, reading, rewriteOps, type Edited } from "./editor.js";
import { withoutFlags } from "./wrap.js";

export function branchesToSelects(nest: Nest, statements: readonly Statement[]): Edited {
  const replacements = new Map(statements.flatMap(({ ops }) => [...flattenedIn(ops, nest.space)]));
  return edit(nest, () => ({ root: rewriteOps(nest.op, (op) => replacements.get(op)) }));
}

/** What takes the place of each branch among the ops of one statement. */
function flattenedIn(ops: readonly Op[], space: Space): Map<Op, Op[]> {
  const known = new Map<string, Value>();
  const earlier = new Map<Value, Value>();
  const numbers = new Map<Value, number>();
  const numberOf = (value: Value): number => numbers.get(value) ?? numbers.set(value, numbers.size).size - 1;

  /** Ops with one key give one value, while nothing is stored between them. */
  function keyOf(op: Op): string | undefined {
    const type = op.results.length === 1 && op.results[0].type;
    if (!type || op.foreign || op.properties) return undefined;
    if (op.name === "affine.load") return [numberOf(op.operands[0]), ...elementOf(op, space).forms.map(formKey)].join();
    if (!/^(arith|math)\./.test(op.name)) return undefined;
    const attributes = [...op.attributes].map(([name, value]) => `${name}=${inline.attribute(value)}`);
    return [op.name, inline.type(type), ...op.operands.map(numberOf), ...attributes].join();
  }

  function speculated(given: Op): Op[] {
    if (given.name === "scf.if") return flattened(given);
    const op = reading(given, earlier);
    const key = keyOf(op);
    const same = key === undefined ? undefined : known.get(key);
    if (same) earlier.set(op.results[0], same);
    // What the source skips may overflow.
    return same ? [] : [withoutFlags(op)];
  }

  function flattened(branch: Op): Op[] {
    const sides = branch.regions.map(({ blocks }) => blocks.at(0)?.ops ?? []);
    const both = sides.flatMap((side) => side.slice(0, -1)).flatMap(speculated);
    const selects = branch.results.map((result, index) => {
      const values = sides.map((side) => side[side.length - 1].operands[index]);
      const select = reading(makeOp("arith.select", [branch.operands[0], ...values]), earlier);
      return opWith(standingFor(branch, select), { results: [result] });
    });
    return [...both, ...selects];
  }

  const replacements = new Map<Op, Op[]>();
  for (const op of ops) {
    const key = keyOf(op);
    if (op.name === "scf.if") replacements.set(op, flattened(op));
    else if (key === undefined) known.clear();
    else if (!known.has(key)) known.set(key, op.results[0]);
  }
  return replacements;
}
