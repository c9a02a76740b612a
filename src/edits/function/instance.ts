/** Copies ops for one iteration of their loops, which may be given by the variables of other loops. */
import { integer } from "../../ir/attributes.js";
import { affineApply, makeOp } from "../../ir/build.js";
import { blockWith, opWith, type Op, type Value } from "../../ir/ir.js";
import { accessedBy, copyOf, mapOf } from "../../ir/ops.js";
import { INDEX } from "../../ir/types.js";
import type { Linear } from "../../presburger/linear.js";
import { isAffineAccess } from "../../region/accesses.js";
import { applyForms } from "../../region/maps.js";
import type { Loop } from "../../region/nest.js";
import type { Space } from "../../region/space.js";

export class Instance {
  readonly ops: Op[] = [];
  private readonly values = new Map<Value, Value>();
  private readonly byVariable: ReadonlyMap<string, Linear>;
  private readonly byValue: ReadonlyMap<Value, Linear>;

  constructor(
    private readonly space: Space,
    iteration: ReadonlyMap<Loop, Linear>,
  ) {
    this.byVariable = new Map([...iteration].map(([loop, form]) => [loop.variable, form]));
    this.byValue = new Map([...iteration].map(([loop, form]) => [loop.value, form]));
  }

  bind(old: Value, value: Value): void {
    this.values.set(old, value);
  }

  value(old: Value): Value {
    const form = this.values.has(old) ? undefined : this.byValue.get(old);
    if (form) {
      const op =
        form.terms.size > 0
          ? affineApply(applyForms(this.space, [form]))
          : makeOp("arith.constant", [], [INDEX], { value: integer(form.constant, INDEX) });
      this.ops.push(op);
      this.values.set(old, op.results[0]);
    }
    return this.values.get(old) ?? old;
  }

  add(op: Op): void {
    this.ops.push(this.copy(op));
  }

  private copy(op: Op): Op {
    if (isAffineAccess(op) || op.name === "affine.apply") {
      const first = op.name === "affine.apply" ? 0 : op.operands.indexOf(accessedBy(op) as Value) + 1;
      const forms = this.space.formsOf(mapOf(op, "map"), op.operands.slice(first));
      const moved = forms.map((form) => this.space.substitute(form, this.byVariable));
      const made = withForms(this.space, op, moved, (value) => this.values.get(value) ?? value);
      return this.defining(
        opWith(made, { operands: made.operands.map((operand, at) => (at < first ? this.value(operand) : operand)) }),
      );
    }
    const operands = op.operands.map((operand) => this.value(operand));
    const regions = op.regions.map(({ blocks }) => ({
      blocks: blocks.map((block) => {
        const args = block.args.map((arg) => this.renewed(arg));
        return blockWith(block, { args, ops: block.ops.map((inner) => this.copy(inner)) });
      }),
    }));
    return this.defining(opWith(op, { operands, regions }));
  }

  private defining(op: Op): Op {
    return opWith(op, { results: op.results.map((result) => this.renewed(result)) });
  }

  private renewed(old: Value): Value {
    const value = copyOf(old);
    this.values.set(old, value);
    return value;
  }
}

/** An affine load, store or apply, with other subscripts. */
export function withForms(space: Space, op: Op, forms: readonly Linear[], valueOf?: (value: Value) => Value): Op {
  const { map, operands } = applyForms(space, forms, valueOf);
  const { dims, symbols } = mapOf(op, "map");
  return opWith(op, {
    operands: [...op.operands.slice(0, op.operands.length - dims - symbols), ...operands],
    attributes: new Map([...op.attributes, ["map", { kind: "map", map }]]),
  });
}
