/** Arithmetic on scalars and on vectors. A vector op is one C operator where there is one, and else goes lane by lane. */
import { typeOf } from "../ir/dialects/definition.js";
import type { Op, Type, Value } from "../ir/ir.js";
import { elementOf } from "../ir/types.js";
import type { Body, Writers } from "./body.js";
import { elementLiterals, scalarLiteral } from "./constants.js";
import { bitsOf, lanesOf, paddedLanes } from "./prelude.js";
import { floatTest, FORMULAS, integerTest } from "./scalars.js";
import { cast } from "./text.js";
import { writeWide } from "./wide.js";

export function vectorOf(type: Type, out: Body, lane: (index: number) => string): string {
  return `(${out.prelude.type(type)}){${Array.from({ length: lanesOf(type) }, (_, index) => lane(index)).join(", ")}}`;
}

/** The vector of integers with the lanes of `type`, and by default their width. */
function integers(type: Type, out: Body, sign: "int" | "uint", bits = bitsOf(elementOf(type))): string {
  return out.prelude.vector(`${sign}${bits}_t`, bits / 8, lanesOf(type));
}

function blend(mask: string, a: string, b: string, type: Type, out: Body): string {
  const bits = integers(type, out, "int");
  return cast(out.prelude.type(type), `(${cast(bits, a)} & ${mask}) | (${cast(bits, b)} & ~${mask})`);
}

/** Lanes of all ones where the condition holds, as wide as those of `type`. */
function maskFor(condition: Value, type: Type, out: Body): string {
  const known = out.masks.get(condition);
  if (known?.bits === bitsOf(elementOf(type))) return known.name;
  const wide = integers(type, out, "int");
  return out.constant("mask", wide, `__builtin_convertvector(${known?.name ?? `-${out.of(condition)}`}, ${wide})`);
}

/** Narrowing a mask to 0 and 1 is slow, so it is left to the ops that need it. */
function defineMask(value: Value, bits: number, expr: string, out: Body): void {
  const wide = integers(typeOf(value), out, "int", bits);
  const name = out.constant(value.name, wide, cast(wide, expr));
  out.masks.set(value, { name, bits });
  out.bind(value, `(-__builtin_convertvector(${name}, ${out.prelude.type(typeOf(value))}))`);
}

const BITWISE: Readonly<Record<string, string>> = { "arith.andi": "&", "arith.ori": "|", "arith.xori": "^" };
const WRAPPING: Readonly<Record<string, string>> = { "arith.addi": "+", "arith.subi": "-", "arith.muli": "*" };

/** False if the op gives no mask. */
function writeMask(op: Op, out: Body): boolean {
  const [from, args] = [typeOf(op.operands[0]), op.operands.map(out.of)];
  const [first, second] = op.operands.map((value) => out.masks.get(value));
  const bits = bitsOf(elementOf(from));
  if (op.name === "arith.cmpf") {
    defineMask(op.results[0], bits, floatTest(op, args, "~"), out);
  } else if (op.name === "arith.cmpi" && bits > 1) {
    const { operator, isUnsigned } = integerTest(op);
    const compared = isUnsigned ? args.map((arg) => cast(integers(from, out, "uint"), arg)) : args;
    defineMask(op.results[0], bits, compared.join(` ${operator} `), out);
  } else if (op.name in BITWISE && first && first.bits === second?.bits) {
    defineMask(op.results[0], first.bits, `${first.name} ${BITWISE[op.name]} ${second.name}`, out);
  } else return false;
  return true;
}

/** Nothing, if the op has to go lane by lane. */
function wholeVector(op: Op, out: Body): string | undefined {
  const [from, to] = [typeOf(op.operands[0]), typeOf(op.results[0])];
  const args = op.operands.map(out.of);
  const [a, b] = args;
  const name = op.name.replace(/^\w+\./, "");
  if (/^((add|sub|mul|div|neg)f|(and|or|xor)i)$/.test(name)) {
    return FORMULAS[op.name]({ args, from, to, prelude: out.prelude, op });
  }
  if (bitsOf(elementOf(to)) === 1) return undefined;
  if (name === "select") return blend(maskFor(op.operands[0], to, out), b, args[2], to, out);
  if (bitsOf(elementOf(from)) === 1) return undefined;
  const type = out.prelude.type(to);
  const asUnsigned = (arg: string): string => cast(integers(from, out, "uint"), arg);
  const choose = (test: string, x: string, y: string): string => {
    const bits = integers(to, out, "int");
    return blend(out.constant("mask", bits, cast(bits, test)), x, y, to, out);
  };
  const beats = name.startsWith("min") ? "<" : ">";
  if (op.name in WRAPPING) return cast(type, args.map(asUnsigned).join(` ${WRAPPING[op.name]} `));
  if (/^(extsi|trunci|index_cast|sitofp|fptosi|extf|truncf)$/.test(name) && !op.attributes.has("roundingmode")) {
    return `__builtin_convertvector(${a}, ${type})`;
  }
  if (/^(extui|index_castui|uitofp)$/.test(name)) return `__builtin_convertvector(${asUnsigned(a)}, ${type})`;
  if (op.name === "math.fma") return out.prelude.fma(to, args);
  if (/^sh(li|rui)$/.test(name)) {
    const count = `(${asUnsigned(b)} & ${bitsOf(elementOf(to)) - 1})`;
    return cast(type, `${asUnsigned(a)} ${name === "shli" ? "<<" : ">>"} ${count}`);
  }
  if (name === "shrsi") return `${a} >> (${b} & ${bitsOf(elementOf(to)) - 1})`;
  if (name === "bitcast") return cast(type, a);
  if (name === "absf") return cast(type, `${asUnsigned(a)} << 1 >> 1`);
  if (/^m..si$/.test(name)) return choose(`${a} ${beats} ${b}`, a, b);
  if (/^m..ui$/.test(name)) return choose(`${asUnsigned(a)} ${beats} ${asUnsigned(b)}`, a, b);
  if (/^m..numf$/.test(name)) return choose(`(${a} != ${a}) | (${b} ${beats} ${a})`, b, a);
  if (!/^m..imumf$/.test(name)) return undefined;
  // Of two zeros, the minimum has the sign bit of either, and the maximum that of both.
  const tie = `${asUnsigned(a)} ${beats === "<" ? "|" : "&"} ${asUnsigned(b)}`;
  return choose(`${a} == ${b}`, tie, choose(`(${a} != ${a}) | (${a} ${beats} ${b})`, a, b));
}

/** Compilers make one instruction of such a loop where the machine has one, as for a square root. */
function writeLanes(op: Op, out: Body, formula: (args: readonly string[]) => string): void {
  const type = typeOf(op.results[0]);
  const isPadded = paddedLanes(lanesOf(type)) > lanesOf(type);
  const [{ name }] = out.declare(op.results, isPadded ? ["{0}"] : undefined);
  out.file.names.scoped(() => {
    const lane = out.file.names.fresh("lane");
    const value = formula(op.operands.map((operand) => `${out.of(operand)}[${lane}]`));
    out.line(`for (int ${lane} = 0; ${lane} < ${lanesOf(type)}; ${lane}++) ${name}[${lane}] = ${value};`);
  });
}

function writeElementwise(op: Op, out: Body): void {
  const [result] = op.results;
  const [from, to] = [typeOf(op.operands[0]), typeOf(result)];
  if (op.name === "arith.select" && to.kind === "memref") {
    const [[condition], a, b] = op.operands.map((operand) => out.slots(operand));
    out.declare(
      op.results,
      a.map((part, at) => `${condition} ? ${part} : ${b[at]}`),
    );
    return;
  }
  for (const type of [from, to]) out.prelude.type(type);
  if (writeWide(op, out)) return;
  const formula = (args: readonly string[]): string =>
    FORMULAS[op.name]({ args, from: elementOf(from), to: elementOf(to), prelude: out.prelude, op });
  if (from.kind !== "vector") {
    const expr = formula(op.operands.map(out.of));
    return out.define(result, out.file.fusible.has(op) ? out.prelude.unfused(expr) : expr);
  }
  if (writeMask(op, out)) return;
  const whole = wholeVector(op, out);
  if (whole) out.define(result, whole);
  else writeLanes(op, out, formula);
}

function writeConstant({ results: [result], attributes }: Op, out: Body): void {
  const type = typeOf(result);
  out.prelude.type(type);
  if (type.kind === "index") return out.bind(result, scalarLiteral(attributes.get("value")));
  if (type.kind !== "vector") return out.define(result, scalarLiteral(attributes.get("value")));
  const elements = elementLiterals(attributes.get("value"), type.element);
  out.define(
    result,
    vectorOf(type, out, (lane) => elements[lane % elements.length]),
  );
}

/** Any value will do, and zero gives the same bits on each run. */
function writeUndefined({ results: [result] }: Op, out: Body): void {
  out.define(result, typeOf(result).kind === "vector" ? "{0}" : "0");
}

export const ELEMENTWISE: Writers = {
  ...Object.fromEntries(Object.keys(FORMULAS).map((name) => [name, writeElementwise])),
  "arith.constant": writeConstant,
  "llvm.mlir.undef": writeUndefined,
  "ub.poison": writeUndefined,
};
