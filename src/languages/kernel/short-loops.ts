/** The sizes below which a region's new loops never fill a vector. Only their edges would run, which are slower than the source. */
import type { AffineExpr, Op, Value } from "../../ir/ir.js";
import { walk, bodyOf, integerOf, mapOf } from "../../ir/ops.js";
import { shifted, type Form } from "./forms.js";
import type { Argument } from "./kernel.js";
import type { Step } from "./test.js";

interface VectorAccess {
  readonly op: Op;
  readonly loops: readonly Op[];
}

/** It asks that one of the most deeply nested kernels has a whole vector along each loop that it reads vectors along. */
export function wholeVectorTest(func: Op, args: readonly Argument[]): Step[] {
  const given = new Map(bodyOf(func).args.map((value, at) => [value, args[at]]));
  const all = vectorAccessesIn(func, []);
  const deepest = all.reduce((most, { loops }) => Math.max(most, loops.length), 0);
  const kernels = new Map<Op | undefined, Form[]>();
  for (const { op, loops } of all.filter((each) => each.loops.length === deepest)) {
    const { type } = op.results.at(0) ?? op.operands[0];
    const lanes = type?.kind === "vector" ? (type.shape.at(-1) ?? 1n) : 1n;
    // A square that is transposed has lanes both ways.
    const isSquare = loops.length > 0 && transposes(loops[loops.length - 1]);
    const along = countersIn(op, isSquare ? 0 : -1);
    const ends = loops.filter((loop) => along.includes(bodyOf(loop).args[0])).flatMap((loop) => endsOf(loop, given));
    kernels.set(loops.at(-1), [...(kernels.get(loops.at(-1)) ?? []), ...ends.map((end) => shifted(end, -lanes))]);
  }
  const cases = [...kernels.values()];
  return cases.length > 0 && cases.every((forms) => forms.length > 0) ? [{ kind: "cases", cases }] : [];
}

function vectorAccessesIn(op: Op, loops: readonly Op[]): VectorAccess[] {
  if (op.name.startsWith("affine.vector_")) return [{ op, loops }];
  const around = /^affine\.(for|parallel)$/.test(op.name) ? [...loops, op] : loops;
  return op.regions.flatMap(({ blocks }) =>
    blocks.flatMap(({ ops }) => ops.flatMap((inner) => vectorAccessesIn(inner, around))),
  );
}

function transposes(loop: Op): boolean {
  let isFound = false;
  walk(loop, ({ name }) => (isFound ||= name === "vector.shuffle"));
  return isFound;
}

/** Those of its subscripts from `first` on. */
function countersIn(op: Op, first: number): Value[] {
  const { dims, symbols, results } = mapOf(op, "map");
  const operands = op.operands.slice(op.operands.length - dims - symbols);
  const dimsIn = (expr: AffineExpr): Value[] =>
    expr.kind === "dim" ? [operands[expr.position]] : "left" in expr ? [expr.left, expr.right].flatMap(dimsIn) : [];
  return results.slice(first).flatMap(dimsIn);
}

/** Of a loop that steps by vectors, those upper bounds that are an argument plus a constant. */
function endsOf(loop: Op, given: ReadonlyMap<Value, Argument>): Form[] {
  if (loop.name !== "affine.for" || (integerOf(loop, "step") ?? 1n) === 1n) return [];
  const [lower, upper] = [mapOf(loop, "lowerBoundMap"), mapOf(loop, "upperBoundMap")];
  return upper.results.flatMap((end) => {
    const [size, more] = end.kind === "add" && end.right.kind === "constant" ? [end.left, end.right.value] : [end, 0n];
    if (size.kind !== "symbol") return [];
    const argument = given.get(loop.operands[lower.dims + lower.symbols + upper.dims + size.position]);
    return argument?.kind === "index" ? [shifted(argument.form, more)] : [];
  });
}
