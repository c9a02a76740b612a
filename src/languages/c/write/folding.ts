/** Chooses the values that need no variable, so that the C has expressions as a person would write them. */
import type { Op, Value } from "../../../ir/ir.js";
import { countUses, walk } from "../../../ir/ops.js";

/** Each spells its operands once. */
const PLAIN =
  /^(arith\.((add|sub|mul|div|neg|ext|trunc)f|(add|sub|mul|and|or|xor|exts|extu|trunc)i|[su]itofp|index_cast|cmpf)|math\.(absf|sqrt|exp)|affine\.store|scf\.if)$/;
const MOST_OPS = 7;

export function foldedIn(func: Op): Set<Value> {
  const uses = countUses(func);
  const folded = new Set<Value>();
  walk(func, ({ name, results, regions }) => {
    if (name === "arith.constant" && results[0].type?.kind !== "vector") folded.add(results[0]);
    for (const { ops } of regions.flatMap(({ blocks }) => blocks)) {
      // What has been computed since the last store, with the ops that each holds.
      const fresh = new Map<Value, number>();
      for (const op of ops) {
        let size = 1;
        for (const operand of PLAIN.test(op.name) && isWhole(op) && op.name !== "arith.cmpf" ? op.operands : []) {
          const own = fresh.get(operand) ?? MOST_OPS;
          if (
            size + own > MOST_OPS ||
            uses.get(operand) !== 1 ||
            (operand.type?.kind === "vector") !== (op.results[0]?.type?.kind === "vector")
          )
            continue;
          folded.add(operand);
          size += own;
        }
        const [result] = op.results;
        if (op.regions.length > 0 || !result) fresh.clear();
        else if (result.name === undefined && (op.name === "affine.load" || (PLAIN.test(op.name) && isWhole(op))))
          fresh.set(result, size);
      }
    }
  });
  return folded;
}

/** Other ops on vectors may go lane by lane. */
function isWhole({ name, results }: Op): boolean {
  return results.at(0)?.type?.kind !== "vector" || /^arith\.(add|sub|mul|div)f$/.test(name);
}
