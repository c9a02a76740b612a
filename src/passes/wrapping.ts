/** Reads from the rules which ops lose their overflow flags when a nest is rewritten. */
import type { Database } from "../datalog/database.js";
import { hasOverflowFlags } from "../edits/storage/wrap.js";
import { opId, type Entities } from "../facts/entities.js";
import { numberingOf } from "../facts/ops.js";
import type { Op } from "../ir/ir.js";

/** The ops of each accumulation that `may_wrap`: their flags need not hold in another order of the loops. */
export function wrappingOps({ nest }: Entities, database: Database): Set<Op> {
  if (!database.program.declarations.has("wrapping_op")) return new Set();
  const wrapping = [...numberingOf(nest).ops].filter(
    ([op, number]) => hasOverflowFlags(op) && database.match("wrapping_op", [opId(number)]).length > 0,
  );
  return new Set(wrapping.map(([op]) => op));
}
