/** The SSA values that tie the parts of a nest together. A piece is a statement, or its part up to the next store. */
import type { Op, Value } from "../ir/ir.js";
import type { Nest } from "./nest.js";
import { walk } from "../ir/ops.js";

/** A value, and a later piece that uses it. */
export interface Crossing {
  readonly value: Value;
  /** The positions of the statements that define and use it. */
  readonly from: number;
  readonly to: number;
  /** The ops of the piece that use it, in themselves or in their regions. */
  readonly users: readonly Op[];
  /** The ops that compute it, in order. Absent if one has a region, or if they are too many. */
  readonly slice?: readonly Op[];
}

const LONGEST_SLICE = 64;

interface Place {
  readonly op: Op;
  readonly statement: number;
  readonly piece: number;
  readonly position: number;
}

export function crossingsOf({ statements, floating, depths }: Nest): Crossing[] {
  const places = new Map<Value, Place>();
  const crossings: Crossing[] = [];

  function sliceOf(value: Value): Op[] | undefined {
    const [needed, found] = [new Set([value]), new Set<Place>()];
    for (const each of needed) {
      const place = places.get(each);
      if (!place || place.op.regions.length > 0 || found.add(place).size > LONGEST_SLICE) return undefined;
      for (const operand of place.op.operands) if (isComputed(operand)) needed.add(operand);
    }
    return [...found].sort((a, b) => a.position - b.position).map(({ op }) => op);
  }

  const variables = new Set(statements.flatMap(({ loops }) => loops.map(({ value }) => value)));
  const isComputed = (value: Value): boolean => depths.has(value) && !floating.has(value) && !variables.has(value);
  let [piece, position] = [0, 0];
  statements.forEach(({ ops }, statement) => {
    let open = new Map<Value, Op[]>();
    for (const op of ops) {
      walk(op, ({ operands }) => {
        for (const value of operands) {
          const place = places.get(value);
          if (!place || place.piece === piece) continue;
          const users = open.get(value) ?? [];
          if (users.length === 0)
            crossings.push({ value, from: place.statement, to: statement, users, slice: sliceOf(value) });
          if (users.at(-1) !== op) users.push(op);
          open.set(value, users);
        }
      });
      const place = { op, statement, piece, position: position++ };
      for (const result of op.results) if (!floating.has(result)) places.set(result, place);
      if (op.results.length === 0) [piece, open] = [piece + 1, new Map<Value, Op[]>()];
    }
    piece++;
  });
  return crossings;
}
