/**
 * What is known of a function's integers, so that C compilers can follow its subscripts.
 *
 * A compiler cannot step a pointer along `(int64_t)(int32_t)(row + j)` if the sum may wrap. `overflow<nsw>` says that it
 * does not, but C's signed `+` says more: overflow is undefined there, and here it gives poison, which does no harm
 * until it is used. Any value may stand for poison, so such a sum is held in 64 bits, where it needs no wrapping:
 *
 *     %row = arith.muli %i, %n overflow<nsw> : i32        const int64_t row = (int64_t)i * (int64_t)n;
 *     %at = arith.addi %row, %j overflow<nsw> : i32       const int64_t at = row + (int64_t)j;
 *     %x = arith.index_cast %at : i32 to index            const int64_t x = at;
 */
import { typeOf } from "../ir/dialects/definition.js";
import type { Op, Value } from "../ir/ir.js";
import { addDefinitions, bodyOf, integerOf, walk } from "../ir/ops.js";

export interface Integers {
  /** Narrow values that are held in 64 bits. Each equals its sign extension, unless it is poison. */
  readonly wide: ReadonlySet<Value>;
  readonly constant: (value: Value) => bigint | undefined;
}

const ARITHMETIC = /^arith\.(add|sub|mul|shl)i$/;

export function isNarrow({ type }: Value): boolean {
  return type?.kind === "integer" && type.bits > 1 && type.bits < 64;
}

function hasNoSignedWrap({ name, attributes, results }: Op): boolean {
  const flags = attributes.get("overflowFlags");
  return ARITHMETIC.test(name) && isNarrow(results[0]) && flags?.kind === "other" && /\bnsw\b/.test(flags.text);
}

/** Each variable that a loop carries, with the value that it takes next. */
function carriedBy(op: Op): [Value, Value][] {
  const pair = (variables: readonly Value[], region: number, skipped = 0): [Value, Value][] => {
    const passed = bodyOf(op, region).ops.at(-1)?.operands.slice(skipped) ?? [];
    return variables.map((variable, at) => [variable, passed[at]]);
  };
  if (op.name === "scf.for" || op.name === "affine.for") return pair(bodyOf(op).args.slice(1), 0);
  if (op.name !== "scf.while") return [];
  // The results of a while loop share their variables with the arguments of its second region.
  const tested = bodyOf(op, 1).args.map((arg, at): [Value, Value] => [arg, op.results[at]]);
  return [...pair(bodyOf(op).args, 1), ...pair(op.results, 0, 1), ...tested];
}

/** Only what leads to a sign extension is wide: other sums lose nothing by wrapping, and fill vectors better. */
function wideIn(func: Op): Set<Value> {
  const sources = new Map<Value, readonly Value[]>();
  const extended = new Set<Value>();
  let hasFlags = false;
  walk(func, (op) => {
    if (op.foreign) return;
    for (const [variable, next] of carriedBy(op)) sources.set(variable, [next]);
    if (isExtension(op)) extended.add(op.operands[0]);
    if (!hasNoSignedWrap(op)) return;
    sources.set(op.results[0], op.operands);
    hasFlags = true;
  });
  for (const value of extended) for (const source of sources.get(value) ?? []) extended.add(source);
  return new Set([...extended].filter((value) => hasFlags && sources.has(value)));
}

export function isExtension({ name, operands, results }: Op): boolean {
  return /^arith\.(index_cast|extsi)$/.test(name) && isNarrow(operands[0]) && !isNarrow(results[0]);
}

export function integersIn(func: Op): Integers {
  const definitions = addDefinitions(new Map(), func);
  const constant = (value: Value): bigint | undefined => {
    const [op, type] = [definitions.get(value), typeOf(value)];
    const given = op?.name === "arith.constant" ? integerOf(op, "value") : undefined;
    return given === undefined || type.kind !== "integer" ? given : BigInt.asIntN(type.bits, given);
  };
  return { wide: wideIn(func), constant };
}
