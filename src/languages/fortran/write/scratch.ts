/** Scratch arrays. All but the smallest are on the heap, and the procedure returns if it cannot have one. */
import type { MemrefType, Op, Value } from "../../../ir/ir.js";
import { INDEX } from "../../../ir/types.js";
import { constantOf, fixed, ONE, product, shifted, ZERO, type Form } from "../../kernel/forms.js";
import { OWN_PART } from "../../kernel/scratch.js";
import { unfit } from "../../kernel/unfit.js";
import { offsetOf, type Body, type Place } from "./body.js";
import { isLogical, typeName } from "./text.js";

/** The parts of threads are so many elements apart at least, and so share no line of a cache. */
const PADDING = 64n;
const MOST_ON_STACK = 64n;

interface Usage {
  readonly uses: ReadonlyMap<Value, number>;
  /** The arrays that are taken as one dimension. */
  readonly viewed: ReadonlySet<Value>;
  /** The allocations of which each thread has a part. */
  readonly threaded: ReadonlySet<Op>;
  readonly isPure: boolean;
}

/** It writes the ops that make memory, and gives false for any other. */
export function allocatorFor(
  body: Body,
  { uses, viewed, threaded, isPure }: Usage,
  { status, team, thread }: Record<"status" | "team" | "thread", string>,
): (op: Op) => boolean {
  const parts = new Map<Value, (part: Form) => Place>();

  return (op) => {
    const [result] = op.results;
    if (op.name === OWN_PART) {
      const own = body.variable("part", INDEX);
      body.line(`${own} = 1`);
      if (!isPure) body.line(`!$ ${own} = ${thread}() + 1`);
      body.places.set(result, (parts.get(op.operands[0]) as (part: Form) => Place)(body.term(own)));
    }
    if (!/^memref\.alloca?$/.test(op.name)) return op.name === OWN_PART;
    if (!uses.has(result)) return true;
    const { shape, element: cell } = result.type as MemrefType;
    const dynamic = op.operands.map((operand) => body.formOf(operand));
    const own = shape.map((size) => (size === undefined ? (dynamic.shift() as Form) : fixed(size)));
    const isShared = threaded.has(op);
    const count = constantOf(own.reduce(product, ONE)) ?? Infinity;
    if (count === 1n && !isShared) {
      const array = body.variable(result.name, cell);
      body.places.set(result, { array, sizes: own, element: () => array });
      return true;
    }
    const isSmall = count <= MOST_ON_STACK && !isShared;
    if (op.name !== "memref.alloc" && !isSmall) unfit("it needs a large array on the stack");
    const isFlat = viewed.has(result) || isShared;
    const strides = own.map((_, dim) => own.slice(dim + 1).reduce(product, ONE));
    const extents = isFlat
      ? [shifted(own.reduce(product, ONE), isShared ? PADDING : 0n), ...(isShared ? [body.term(team)] : [])]
      : own.toReversed();
    const [type, spelled] = [
      isLogical(cell) ? "logical(1)" : typeName(cell),
      extents.map((extent) => body.spell(extent)),
    ];
    const array = body.variable(
      result.name ?? "scratch",
      isSmall ? type : `${type}, allocatable`,
      `(${(isSmall ? spelled : spelled.map(() => ":")).join()})`,
    );
    if (!isSmall) body.line(`allocate (${array}(${spelled.join()}), stat=${status})`);
    if (!isSmall) body.line(`if (${status} /= 0) return`);
    const at = (subscripts: readonly Form[], ...more: readonly Form[]): string =>
      `${array}(${[...subscripts.map((form) => shifted(form, 1n)), ...more].map((form) => body.spell(form)).join(",")})`;
    const placeFor = (...part: readonly Form[]): Place => ({
      array,
      sizes: own,
      logicalKind: isLogical(cell) ? 1 : undefined,
      flat: isFlat ? (offset) => at([offset], ...part) : undefined,
      element: (subscripts) =>
        isFlat ? at([offsetOf(subscripts, strides, ZERO)], ...part) : at(subscripts.toReversed()),
    });
    parts.set(result, placeFor);
    body.places.set(result, placeFor());
    return true;
  };
}
