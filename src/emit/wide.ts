/** The ops on narrow integers that are held in 64 bits. integers.ts says which those are, and why. */
import { typeOf } from "../ir/dialects/definition.js";
import type { Op, Value } from "../ir/ir.js";
import type { Body } from "./body.js";
import { isExtension } from "./integers.js";
import { bitsOf } from "./prelude.js";
import { integerTest } from "./scalars.js";
import { cast } from "./text.js";

const OPERATORS: Readonly<Record<string, string>> = { "arith.addi": "+", "arith.subi": "-", "arith.muli": "*" };

/** No value that it can have, poison included, is further from zero. */
function magnitudeOf(value: Value, out: Body): bigint {
  return out.magnitudes.get(value) ?? 1n << BigInt((out.isWide(value) ? 64 : bitsOf(typeOf(value))) - 1);
}

/** Signed where even poison cannot overflow 64 bits, and else wrapping there. */
function writeArithmetic({ name, operands, results: [result] }: Op, out: Body): void {
  const [x, y] = operands.map((value) => magnitudeOf(value, out));
  const magnitude = name === "arith.muli" ? x * y : x + y;
  const isSafe = name in OPERATORS && magnitude < 1n << 63n;
  const [a, b] = operands.map((value) =>
    isSafe && out.isWide(value) ? out.slots(value)[0] : cast(isSafe ? "int64_t" : "uint64_t", out.slots(value)[0]),
  );
  const expr = name in OPERATORS ? `${a} ${OPERATORS[name]} ${b}` : `${a} << (${b} & 63)`;
  out.bind(result, out.constant(result.name, "int64_t", isSafe ? expr : cast("int64_t", expr)));
  if (isSafe) out.magnitudes.set(result, magnitude);
}

/** False if the op has no use for the upper bits. */
export function writeWide(op: Op, out: Body): boolean {
  const [result] = op.results;
  const whole = op.operands.some((value) => out.isWide(value)) ? out.flat(op.operands) : undefined;
  if (out.file.integers.wide.has(result)) writeArithmetic(op, out);
  else if (whole && isExtension(op)) out.define(result, whole[0]);
  else if (whole && op.name === "arith.cmpi" && !integerTest(op).isUnsigned) {
    out.define(result, whole.join(` ${integerTest(op).operator} `));
  } else return false;
  return true;
}
