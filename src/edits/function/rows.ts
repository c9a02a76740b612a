/**
 * Lets a nest see its flat buffers as rows, through views. The nest stays as it was for the case that a test fails.
 *
 *     for i { for j in [0, m) { A[i * n + j] } }      if (m <= n) { V = A as ? x n; for i { for j { V[i, j] } } } else { ... }
 */
import { DYNAMIC, integer, integers } from "../../ir/attributes.js";
import { affineApply, affineIf, madeFrom, makeOp } from "../../ir/build.js";
import { opWith, type MemrefType, type Op, type Value } from "../../ir/ir.js";
import { I32, INDEX } from "../../ir/types.js";
import type { Linear } from "../../presburger/linear.js";
import { simplify } from "../../presburger/project.js";
import { rowsIn, type Rows } from "../../region/function/flat.js";
import type { Site, Sites } from "../../region/function/sites.js";
import { applyForms } from "../../region/maps.js";
import { Instance, withForms } from "./instance.js";
import { Patch } from "./patch.js";

export function rows(sites: Sites, nests: readonly Site[]): Op {
  const { space } = sites;
  const patch = new Patch(sites);
  for (const nest of nests) {
    for (const inner of sites.within(nest)) sites.loopsTo(inner);
    const all = rowsIn(sites, nest);
    const views = all.flatMap((each) => {
      const ops = viewOf(each, (form) => affineApply(applyForms(space, [form])));
      for (const [site, forms] of each.subscripts) {
        patch.replace(site, (op) => [withForms(space, op, forms)]);
        patch.redirect(site, each.buffer, ops[ops.length - 1].results[0]);
      }
      return ops.map((op) => madeFrom(nest.op, op));
    });
    const test = simplify(
      all.flatMap((each) => each.test),
      [],
    );
    const plain = new Instance(space, new Map());
    if (test.length > 0) plain.add(nest.op);
    const guarded = (ops: readonly Op[]): Op =>
      affineIf(
        applyForms(
          space,
          test.map(({ expr }) => expr),
        ),
        test.map(() => false),
        ops,
        plain.ops,
      );
    patch.replace(nest, (op) => [...views, test.length > 0 ? madeFrom(op, guarded([op])) : op]);
  }
  return patch.apply();
}

/** The last op is the view. Its last row may be one that the buffer has only a part of. */
function viewOf({ buffer, lengths }: Rows, apply: (form: Linear) => Op): Op[] {
  const ops: Op[] = [];
  const add = (op: Op): Value => ops[ops.push(op) - 1].results[0];
  const number = (value: bigint): Value => add(makeOp("arith.constant", [], [INDEX], { value: integer(value, INDEX) }));
  const binary = (name: string, a: Value, b: Value): Value => add(makeOp(`arith.${name}`, [a, b], [INDEX]));
  const sizes = lengths.map((length) => add(apply(length)));
  const strides = sizes.reduceRight<Value[]>(
    (inner, size) => [inner.length > 0 ? binary("muli", size, inner[0]) : size, ...inner],
    [],
  );
  const one = number(1n);
  const whole = add(makeOp("memref.dim", [buffer, number(0n)], [INDEX]));
  const count = binary(
    "divsi",
    binary("addi", whole, binary("subi", strides[0], one)),
    binary("maxsi", strides[0], one),
  );
  const open = lengths.map(() => DYNAMIC);
  const view = makeOp("memref.reinterpret_cast", [buffer, count, ...sizes, ...strides], [], {
    static_offsets: integers([0]),
    static_sizes: integers([DYNAMIC, ...open]),
    static_strides: integers([...open, 1n]),
    operandSegmentSizes: integers([1, 0, sizes.length + 1, strides.length], I32),
  });
  const type: MemrefType = { ...(buffer.type as MemrefType), shape: [undefined, ...lengths.map(() => undefined)] };
  return [...ops, opWith(view, { results: [{ name: buffer.name, type }] })];
}
