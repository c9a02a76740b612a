/**
 * Computes both sides of a branch, and selects.
 *
 *     r = if c { yield a + b } else { yield a }      becomes      s = a + b; r = select c, s, a
 */
import type { Op } from "../../ir/ir.js";
import type { Nest, Statement } from "../../region/nest.js";
import { makeOp, standingFor } from "../../ir/build.js";
import { withoutFlags } from "./wrap.js";
import { edit, rewriteOps, type Edited } from "./editor.js";

export function branchesToSelects(nest: Nest, statements: readonly Statement[]): Edited {
  const chosen = new Set(statements.flatMap(({ ops }) => ops));
  return edit(nest, () => ({
    root: rewriteOps(nest.op, (op) => (chosen.has(op) && op.name === "scf.if" ? flattened(op) : undefined)),
  }));
}

function flattened(branch: Op): Op[] {
  const sides = branch.regions.map(({ blocks }) => blocks.at(0)?.ops ?? []);
  // What the source skips may overflow.
  const both = sides
    .flatMap((ops) => ops.slice(0, -1))
    .flatMap((op) => (op.name === "scf.if" ? flattened(op) : withoutFlags(op)));
  const selects = branch.results.map((result, index) => {
    const values = sides.map((ops) => ops[ops.length - 1].operands[index]);
    return { ...standingFor(branch, makeOp("arith.select", [branch.operands[0], ...values])), results: [result] };
  });
  return [...both, ...selects];
}
