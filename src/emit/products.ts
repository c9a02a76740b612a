/**
 * The products that GCC might fuse. Where neighbouring lanes compute `a * b - c` and `a * b + c`, as those of a complex
 * product do, its vectorizer makes one `vfmaddsub` of them, whatever -ffp-contract says. A barrier prevents that, but it
 * also sways the vectorizer's costs, so a product gets one only if something may be subtracted from it.
 */
import type { Block, Op, Value } from "../ir/ir.js";
import { addDefinitions, walk, type Definitions } from "../ir/ops.js";

/** GCC makes products of `x / 4`, `pow(x, 2)` and `x + x` too. */
function isProduct({ name, operands, results }: Op): boolean {
  const multiplies =
    /^(arith\.(mul|div)f|math\.powf)$/.test(name) || (name === "arith.addf" && operands[0] === operands[1]);
  return multiplies && results[0].type?.kind === "float";
}

function holdsNegativeFloat({ attributes }: Op): boolean {
  const value = attributes.get("value") ?? attributes.get("initial_value");
  if (value?.kind === "float") return value.value < 0 || Object.is(value.value, -0);
  // Elements that are given as bits may be negative too.
  return value?.kind === "other" && /-|0x/.test(value.text);
}

/** GCC turns `p + x` into a subtraction if it finds that `x` is a negation, or a negative constant. */
function negates(op: Op, definitions: Definitions): boolean {
  const isOfConstant = definitions.get(op.operands[0])?.name === "arith.constant";
  const folds = isOfConstant && /^(arith\.(subf|sitofp|bitcast)$|math\.)/.test(op.name);
  return folds || op.name === "arith.negf" || holdsNegativeFloat(op);
}

/** `symbols` are all the functions and globals of a file, since calls are inlined. */
export function fusibleIn(symbols: readonly Op[]): Set<Op> {
  const definitions: Definitions = new Map();
  const ops: Op[] = [];
  for (const symbol of symbols) walk(symbol, (op) => ops.push(op));
  for (const symbol of symbols) addDefinitions(definitions, symbol);
  const sumsSubtract = ops.some((op) => negates(op, definitions));
  if (!sumsSubtract && !ops.some(({ name }) => name === "arith.subf")) return new Set();
  // What is stored, yielded or passed on may meet any subtraction.
  const exposed = new Set(
    ops.flatMap(({ name, operands }): readonly Value[] => {
      if (name === "arith.mulf" || name === "arith.divf") return [];
      if (sumsSubtract) return operands;
      return name === "arith.addf" ? [] : name === "arith.subf" ? [operands[0]] : operands;
    }),
  );
  // Lanes that differ are not vectorized, so the products of a block have barriers together or not at all.
  const fusible = (block: Block): Op[] => {
    const products = block.ops.filter(isProduct);
    return products.some(({ results }) => exposed.has(results[0])) ? products : [];
  };
  return new Set(ops.flatMap(({ regions }) => regions.flatMap(({ blocks }) => blocks.flatMap(fusible))));
}
