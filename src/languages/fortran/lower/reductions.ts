/** The intrinsic functions that fold elements into one. They do so in the order of the elements, as compilers do. */
import { shifted, type Form } from "../../kernel/forms.js";
import { unfit } from "../../kernel/unfit.js";
import type { Argument, Expression } from "../syntax.js";
import { INTEGER, type Intrinsic } from "../types.js";
import { always, cheap } from "./arrays.js";
import { conform } from "./bounds.js";
import { branch } from "./branches.js";
import { elementwise, kindIn, matched } from "./elementals.js";
import { dimensionIn } from "./inquiries.js";
import { eachPoint } from "./loops.js";
import { binary, commonType, computed, constant, selected } from "./numbers.js";
import type { Reader } from "./reader.js";
import type { Elements, Scalar } from "./values.js";

interface Fold {
  readonly initial: bigint | number | boolean;
  readonly step: (total: Scalar, value: Scalar) => Scalar;
}

function foldFor(reader: Reader, name: string, type: Intrinsic): Fold {
  if (name === "any" || name === "all")
    return {
      initial: name === "all",
      step: (total, value) => computed(reader, name === "any" ? "arith.ori" : "arith.andi", [total, value]),
    };
  if (name === "count")
    return {
      initial: 0n,
      step: (total, value) => binary(reader, "+", total, computed(reader, "arith.extui", [value], type)),
    };
  if (name === "sum" || name === "product") {
    if (type.base === "real" && !reader.setting.sumsInOrder && !reader.setting.isInexact)
      unfit(
        `it takes a ${name} of reals, which this compiler does in a way of its own`,
        "-affine-loop-optimize=fast-math=1 takes it anyway",
      );
    return {
      initial: name === "sum" ? 0n : 1n,
      step: (total, value) => binary(reader, name === "sum" ? "+" : "*", total, value),
    };
  }
  const side = name.slice(0, 3);
  if (type.base === "integer") {
    const half = 2n ** BigInt(8 * type.bytes - 1);
    return {
      initial: side === "max" ? -half : half - 1n,
      step: (total, value) => computed(reader, `arith.${side}si`, [total, value]),
    };
  }
  // A NaN counts only if all elements are NaNs.
  const beats = (total: Scalar, value: Scalar): Scalar =>
    computed(reader, "arith.ori", [
      binary(reader, side === "max" ? ">" : "<", value, total),
      binary(reader, "!=", total, total),
    ]);
  return { initial: NaN, step: (total, value) => selected(reader, beats(total, value), value, total) };
}

/** Over all dimensions, and at once; or over one, whenever an element is asked for. */
function folded(
  reader: Reader,
  name: string,
  type: Intrinsic,
  array: Elements,
  dim?: number,
  mask?: Elements,
): Elements {
  const { initial, step } = foldFor(reader, name, type);
  const shape = conform(reader, array.shape, mask?.shape ?? []);
  const along = dim === undefined ? shape : [shape[dim]];
  if (Number.isNaN(initial)) {
    if (mask) unfit(`it takes the ${name} of reals under a mask`);
    for (const length of along)
      reader.needs.push(...reader.builder.holds(shifted(length, -1n), `${name} has an element`));
  }
  const at = (point: readonly Form[]): Scalar => {
    const key = reader.newKey();
    const first = constant(reader, initial, type);
    reader.values.set(key, { type, data: first.data, needs: [] });
    const total = (): Scalar => reader.values.get(key) as Scalar;
    const visit = (own: readonly Form[]): void => {
      const whole = dim === undefined ? own : point.toSpliced(dim, 0, own[0]);
      const add = (): Scalar => step(total(), array.at(whole));
      reader.values.set(
        key,
        mask ? branch(reader, mask.at(mask.shape.length > 0 ? whole : []), add, total, true) : add(),
      );
    };
    eachPoint(reader, along, visit, [key]);
    const result = total();
    reader.values.delete(key);
    return { ...result, why: `is the result of ${name}` };
  };
  return along.length === shape.length
    ? always(at([]))
    : { type, shape: shape.toSpliced(dim ?? 0, 1), at, isCostly: true };
}

export function reduction(reader: Reader, name: string, args: readonly Argument[]): Elements | undefined {
  const of = (expression: Expression | undefined): Elements => reader.elementsOf(expression as Expression);
  const times = (a: Elements, b: Elements): Elements =>
    elementwise(reader, commonType(a.type, b.type), [a, b], ([x, y]) => binary(reader, "*", x(), y()));
  if (name === "dot_product") {
    const [a, b] = matched(name, args, ["vector_a", "vector_b"]).map(of);
    if (a.shape.length !== 1 || b.shape.length !== 1) unfit("it takes a dot_product of what are no vectors");
    return folded(reader, "sum", commonType(a.type, b.type), times(a, b));
  }
  if (name === "matmul") {
    if (!reader.setting.isInexact)
      unfit(
        "it calls matmul, whose sums a library orders as it likes",
        "-affine-loop-optimize=fast-math=1 takes it anyway",
      );
    const [a, b] = matched(name, args, ["matrix_a", "matrix_b"]).map((each) => cheap(reader, "factor", of(each)));
    if (![a, b].every(({ shape }) => shape.length === 1 || shape.length === 2) || a.shape.length + b.shape.length < 3)
      unfit("it calls matmul of what are no matrices");
    const inner = a.shape.length - 1;
    const shape = [
      ...a.shape.slice(0, inner),
      ...conform(reader, a.shape.slice(inner), b.shape.slice(0, 1)),
      ...b.shape.slice(1),
    ];
    const terms = times(
      { ...a, shape, at: (point) => a.at(point.slice(0, inner + 1)) },
      { ...b, shape, at: (point) => b.at(point.slice(inner)) },
    );
    return folded(reader, "sum", terms.type, terms, inner);
  }
  const isLogical = /^(any|all|count)$/.test(name);
  if (!isLogical && !/^(sum|product|maxval|minval)$/.test(name)) return undefined;
  // In `sum(a, a > 0)`, the second argument is the mask.
  const isMasked =
    !isLogical &&
    args.length === 2 &&
    !args[1].keyword &&
    reader.dryly(() => of(args[1].value)).type.base === "logical";
  const named = isMasked ? [args[0], { ...args[1], keyword: "mask" }] : args;
  const [first, dim, last] = matched(name, named, isLogical ? ["mask", "dim", "kind"] : ["array", "dim", "mask"], 1);
  const array = of(first);
  if (array.shape.length === 0 || (array.type.base === "logical") !== isLogical)
    unfit(`it calls ${name} with arguments that are not understood`);
  const type = name === "count" ? kindIn(reader, last, INTEGER) : array.type;
  return folded(
    reader,
    name,
    type,
    array,
    dim && dimensionIn(reader, dim, array.shape.length),
    last && !isLogical ? of(last) : undefined,
  );
}
