/** Makes symbols: values of type index, defined directly in a block of a function's body. */
import type { Origin } from "../facts/raise-terms.js";
import { opWith, type Op, type Value } from "../ir/ir.js";
import { INDEX } from "../ir/types.js";
import { makeOp } from "../ir/build.js";

export class Symbols {
  /** The block, as far as it is written. What a symbol needs goes at its end. */
  readonly ops: Op[] = [];
  private readonly copies = new Map<Value, Value>();
  private readonly casts = new Map<Value, Value>();

  constructor(private readonly origins: ReadonlyMap<Value, Origin>) {}

  append(op: Op): void {
    this.ops.push(op);
    if (op.name === "arith.index_cast" && op.results[0].type?.kind === "index" && !this.casts.has(op.operands[0]))
      this.casts.set(op.operands[0], op.results[0]);
  }

  /** The rules have found that `value` is invariant. */
  of(value: Value): Value {
    const hoisted = this.hoist(value);
    if (hoisted.type?.kind === "index") return hoisted;
    if (!this.casts.has(hoisted)) this.append(makeOp("arith.index_cast", [hoisted], [INDEX]));
    return this.casts.get(hoisted) ?? hoisted;
  }

  private hoist(value: Value): Value {
    // Operands come first. A chain of them may be longer than the call stack is deep.
    const pending = [value];
    for (let next; (next = pending.at(-1));) {
      const op = this.missing(next);
      const operand = op?.operands.find((each) => this.missing(each));
      if (operand) pending.push(operand);
      else if (op) this.copy(op);
      else pending.pop();
    }
    return this.copies.get(value) ?? value;
  }

  private missing(value: Value): Op | undefined {
    const origin = this.origins.get(value);
    return origin?.atTop || this.copies.has(value) ? undefined : origin?.op;
  }

  private copy(op: Op): void {
    const result = { ...op.results[0] };
    const operands = op.operands.map((operand) => this.copies.get(operand) ?? operand);
    this.copies.set(op.results[0], result);
    this.append(opWith(op, { operands, results: [result], span: undefined }));
  }
}
