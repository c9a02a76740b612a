/** Gives each iteration of a loop buffers of its own. */
import { deallocation, madeFrom } from "../../ir/build.js";
import { opWith, type Op } from "../../ir/ir.js";
import { bodyOf } from "../../ir/ops.js";
import { withBody } from "./patch.js";

/** They come from the heap, since a stack would grow with each iteration. */
export function allocatingIn(loop: Op, allocations: readonly Op[]): Op {
  const { ops } = bodyOf(loop);
  const made = allocations.map((op) => opWith(op, { name: "memref.alloc" }));
  const releases = made.map((op) => madeFrom(op, deallocation(op.results[0])));
  return withBody(loop, [...made, ...ops.slice(0, -1), ...releases, ...ops.slice(-1)]);
}
