/**
 * Cheap tests that spare the rules work. They decide nothing: each passes everything of which the rules in rules/fuse
 * would say a word, unless the stage is forced.
 */
import type { Op, Value } from "../ir/ir.js";
import { accessedBy, bodyOf, mapOf, mayBeBuffer, textOf, walk, type Definitions } from "../ir/ops.js";
import { isLoad } from "../region/sweeps.js";

/** True wherever `time_loop` holds: some op may write to memory without the loop's variable as a subscript. */
export function mayStoreAgain(loop: Op, isPure: (op: Op) => boolean): boolean {
  const [variable] = bodyOf(loop).args;
  let found = false;
  walk(loop, (op) => {
    found ||= op.operands.some(mayBeBuffer) && !isLoad(op) && !isPure(op) && !hasSubscript(op, variable);
  });
  return found;
}

function hasSubscript(op: Op, variable: Value): boolean {
  if (!accessedBy(op)) return false;
  const indices = op.operands.slice(2);
  if (op.name === "memref.store") return indices.includes(variable);
  return mapOf(op, "map").results.some((expr) => expr.kind === "dim" && indices[expr.position] === variable);
}

/** True wherever `passes_again` has a row: two of the loops use buffers of one origin. */
export function mayShareBuffers(loops: readonly Op[], definitions: Definitions): boolean {
  const users = new Map<Value | string, Op>();
  let shared = false;
  for (const loop of loops) {
    walk(loop, ({ operands }) => {
      for (const buffer of operands.filter(mayBeBuffer)) {
        const origin = originOf(buffer, definitions);
        shared ||= (users.get(origin) ?? loop) !== loop;
        users.set(origin, loop);
      }
    });
  }
  return shared;
}

/** Looks through every op that makes one buffer of another, and so through each view that an access is traced through. */
function originOf(buffer: Value, definitions: Definitions): Value | string {
  const seen = new Set<Value>();
  for (let value = buffer; ;) {
    seen.add(value);
    const op = definitions.get(value);
    if (op?.name === "memref.get_global") return textOf(op, "name") ?? value;
    const source = op?.operands.at(0);
    if (!source || !mayBeBuffer(source) || seen.has(source)) return value;
    value = source;
  }
}
