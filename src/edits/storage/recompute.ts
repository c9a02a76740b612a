/**
 * Computes values again where they are used, so that nothing ties the two places together.
 *
 *     a = A[i, k]; for j { C[i, j] += a * B[k, j] }      becomes      for j { C[i, j] += A[i, k] * B[k, j] }
 */
import { opWith, type Op, type Value } from "../../ir/ir.js";
import type { Crossing } from "../../region/crossings.js";
import type { Nest } from "../../region/nest.js";
import { copyOf } from "../../ir/ops.js";
import { edit, reading, rewriteOps, withoutUnused, type Edited } from "./editor.js";

export function recompute(nest: Nest, crossings: readonly Crossing[]): Edited {
  const ahead = new Map<Op, Op[]>();
  const renames = new Map<Op, Map<Value, Value>>();
  const spare = new Set<Value>();
  for (const { value, users, slice = [] } of crossings) {
    const values = new Map<Value, Value>();
    const copies = slice.map((op) => {
      const copy = opWith(reading(op, values), { results: op.results.map(copyOf) });
      op.results.forEach((result, index) => values.set(result, copy.results[index]) && spare.add(result));
      return copy;
    });
    ahead.set(users[0], [...(ahead.get(users[0]) ?? []), ...copies]);
    for (const user of users) {
      renames.set(user, (renames.get(user) ?? new Map<Value, Value>()).set(value, values.get(value) ?? value));
    }
  }
  const root = rewriteOps(nest.op, (op) => {
    const values = renames.get(op);
    return values && [...(ahead.get(op) ?? []), reading(op, values)];
  });
  return edit(nest, () => ({ root: withoutUnused(root, ({ results }) => spare.has(results[0])) }));
}
