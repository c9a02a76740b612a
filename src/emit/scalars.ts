/**
 * The arith and math dialects on scalars. Integers are held signed, and `i1` as 0 or 1. What may wrap is computed
 * unsigned, where C defines overflow.
 */
import type { Op, Type } from "../ir/ir.js";
import { reject } from "../ir/malformed.js";
import { integerOf } from "../ir/ops.js";
import { bitsOf, scalarName, type Helper, type Prelude } from "./prelude.js";
import { cast, operand } from "./text.js";

export interface Application {
  readonly args: readonly string[];
  /** The types of the first operand and of the result. */
  readonly from: Type;
  readonly to: Type;
  readonly prelude: Prelude;
  readonly op: Op;
}

type Formula = (application: Application) => string;

export function signed(expr: string, type: Type): string {
  return bitsOf(type) === 1 ? `(-${operand(expr)})` : operand(expr);
}

/** At least 32 bits wide, or C would promote it to a signed `int`. */
export function unsigned(expr: string, type: Type): string {
  const bits = bitsOf(type);
  const own = bits === 1 ? expr : cast(`uint${bits}_t`, expr);
  return bits < 32 ? cast("uint32_t", own) : own;
}

export function wrapped(expr: string, type: Type): string {
  return bitsOf(type) === 1 ? `${operand(expr)} & 1` : cast(scalarName(type), expr);
}

type Reading = typeof signed;

const infix =
  (operator: string): Formula =>
  ({ args }) =>
    args.map(operand).join(` ${operator} `);

/** An integer op, with its operands read as signed or as unsigned. */
const integer =
  (read: Reading, formula: (args: readonly string[], application: Application) => string): Formula =>
  (application) => {
    const args = application.args.map((arg) => read(arg, application.from));
    return wrapped(formula(args, application), application.to);
  };

const integerInfix = (read: Reading, operator: string): Formula => integer(read, (args) => args.join(` ${operator} `));

const integerHelper = (read: Reading, helper: Helper): Formula =>
  integer(read, ([a, b], { prelude }) => prelude.call(helper, a, b, read === signed ? "int64_t" : "uint64_t"));

/** A shift by the width or more gives poison, which may be any value, and must not stop the program. */
const shift = (read: Reading, operator: string): Formula =>
  integer(read, ([a, b], { from }) => {
    const shifted = read === signed ? cast(`int${Math.max(bitsOf(from), 32)}_t`, a) : a;
    return `${shifted} ${operator} (${b} & ${bitsOf(from) - 1})`;
  });

const floatHelper =
  (helper: Helper): Formula =>
  ({ args: [a, b], to, prelude }) =>
    prelude.call(helper, a, b, scalarName(to));

const library =
  (name: string): Formula =>
  ({ args, to, prelude }) =>
    prelude.math(name, to, args);

const converted: Formula = ({ args: [a], to }) => cast(scalarName(to), a);

const INTEGER_TESTS = ["==", "!=", "<", "<=", ">", ">=", "<", "<=", ">", ">="];

export function integerTest(op: Op): { readonly operator: string; readonly isUnsigned: boolean } {
  const predicate = Number(integerOf(op, "predicate"));
  return { operator: INTEGER_TESTS[predicate], isUnsigned: predicate >= 6 };
}

/** From `false` and `oeq` to `ord`. Each of the other eight predicates is the negation of one of these. */
const ORDERED_TESTS = [
  "(a < b) & (a > b)",
  "a == b",
  "a > b",
  "a >= b",
  "a < b",
  "a <= b",
  "(a < b) | (a > b)",
  "(a == a) & (b == b)",
];

/** For each predicate from `ueq` to `true`, the one that it negates. */
const NEGATED = [6, 5, 4, 3, 2, 1, 7, 0];

/** `not` is the operator that negates a comparison's result. */
export function floatTest(op: Op, [a, b]: readonly string[], not: string): string {
  const predicate = Number(integerOf(op, "predicate"));
  const test = ORDERED_TESTS[NEGATED[predicate - 8] ?? predicate].replace(/[ab]/g, (name) => (name === "a" ? a : b));
  return predicate < 8 ? test : `${not}(${test})`;
}

const SAME_IN_C = `acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp2 floor fma log
  log10 log2 round sin sinh sqrt tan tanh trunc`;

export const FORMULAS: Readonly<Record<string, Formula>> = {
  "arith.addf": infix("+"),
  "arith.subf": infix("-"),
  "arith.mulf": infix("*"),
  "arith.divf": infix("/"),
  "arith.negf": ({ args: [a] }) => `-${operand(a)}`,
  "arith.remf": library("fmod"),
  "arith.minimumf": floatHelper("minimum"),
  "arith.maximumf": floatHelper("maximum"),
  "arith.minnumf": floatHelper("minnum"),
  "arith.maxnumf": floatHelper("maxnum"),
  "arith.addi": integerInfix(unsigned, "+"),
  "arith.subi": integerInfix(unsigned, "-"),
  "arith.muli": integerInfix(unsigned, "*"),
  "arith.divsi": integerInfix(signed, "/"),
  "arith.divui": integerInfix(unsigned, "/"),
  "arith.remsi": integer(signed, ([a, b]) => `${b} == -1 ? 0 : ${a} % ${b}`),
  "arith.remui": integerInfix(unsigned, "%"),
  "arith.floordivsi": integerHelper(signed, "floordiv"),
  "arith.ceildivsi": integerHelper(signed, "ceildiv"),
  "arith.ceildivui": integer(unsigned, ([a, b]) => `${a} / ${b} + (${a} % ${b} != 0)`),
  "arith.andi": infix("&"),
  "arith.ori": infix("|"),
  "arith.xori": infix("^"),
  "arith.shli": shift(unsigned, "<<"),
  "arith.shrui": shift(unsigned, ">>"),
  "arith.shrsi": shift(signed, ">>"),
  "arith.minsi": integer(signed, ([a, b]) => `${a} < ${b} ? ${a} : ${b}`),
  "arith.maxsi": integer(signed, ([a, b]) => `${a} > ${b} ? ${a} : ${b}`),
  "arith.minui": integer(unsigned, ([a, b]) => `${a} < ${b} ? ${a} : ${b}`),
  "arith.maxui": integer(unsigned, ([a, b]) => `${a} > ${b} ? ${a} : ${b}`),
  "arith.cmpi": ({ args, from, op }) => {
    const { operator, isUnsigned } = integerTest(op);
    return args.map((arg) => (isUnsigned ? unsigned : signed)(arg, from)).join(` ${operator} `);
  },
  "arith.cmpf": ({ args, op }) => floatTest(op, args, "!"),
  "arith.select": ({ args: [condition, a, b] }) => `${condition} ? ${a} : ${b}`,
  "arith.extsi": integer(signed, ([a]) => a),
  "arith.trunci": integer(signed, ([a]) => a),
  "arith.index_cast": integer(signed, ([a]) => a),
  "arith.extui": integer(unsigned, ([a]) => a),
  "arith.index_castui": integer(unsigned, ([a]) => a),
  "arith.sitofp": ({ args: [a], from, to }) => cast(scalarName(to), signed(a, from)),
  "arith.uitofp": ({ args: [a], from, to }) => cast(scalarName(to), unsigned(a, from)),
  "arith.fptosi": ({ args: [a], to }) => wrapped(bitsOf(to) < 32 ? cast("int32_t", a) : a, to),
  // The narrowest signed type that holds the result, since processors convert vectors only to some of them.
  "arith.fptoui": ({ args: [a], to }) =>
    wrapped(cast(bitsOf(to) < 32 ? "int32_t" : bitsOf(to) < 64 ? "int64_t" : "uint64_t", a), to),
  "arith.extf": converted,
  "arith.truncf": converted,
  "arith.bitcast": ({ args: [a], from, to }) => `(union { ${scalarName(from)} from; ${scalarName(to)} to; }){${a}}.to`,
  ...Object.fromEntries(SAME_IN_C.split(/\s+/).map((name) => [`math.${name}`, library(name)])),
  "math.absf": library("fabs"),
  "math.powf": library("pow"),
  // As -convert-math-to-llvm has them. C's own are more exact near zero, and so give other bits.
  "math.log1p": ({ args: [a], to, prelude }) => prelude.math("log", to, [`1 + ${operand(a)}`]),
  "math.expm1": ({ args, to, prelude }) => `${prelude.math("exp", to, args)} - 1`,
  "math.roundeven": library("nearbyint"),
  "math.rsqrt": ({ args, to, prelude }) => `1 / ${prelude.math("sqrt", to, args)}`,
  "math.clampf": ({ args: [a, low, high], to, prelude }) =>
    prelude.call("maximum", prelude.call("minimum", a, high, scalarName(to)), low, scalarName(to)),
  "math.isnan": ({ args: [a] }) => `${a} != ${a}`,
  "math.isinf": ({ args: [a] }) => `${a} == ${a} && ${a} - ${a} != 0`,
  "math.isfinite": ({ args: [a] }) => `${a} - ${a} == 0`,
  "math.isnormal": ({ args: [a] }) => `__builtin_isnormal(${a}) != 0`,
  "math.absi": ({ args: [a], to }) => wrapped(`${operand(a)} < 0 ? -${unsigned(a, to)} : ${unsigned(a, to)}`, to),
  "math.ipowi": integerHelper(signed, "ipow"),
  "math.ctpop": integer(unsigned, ([a]) => `__builtin_popcountll(${a})`),
  "math.ctlz": integer(unsigned, ([a], { to }) => `${a} ? __builtin_clzll(${a}) - ${64 - bitsOf(to)} : ${bitsOf(to)}`),
  "math.cttz": integer(unsigned, ([a], { to }) => `${a} ? __builtin_ctzll(${a}) : ${bitsOf(to)}`),
  "vector.fma": library("fma"),
};

/** The op that one step of a reduction is, by the reduction's kind in the affine and vector dialects. */
export function stepOf(kind: string, type: Type): Formula {
  const plain = kind.replace(/^(add|mul)$/, type.kind === "float" ? "$1f" : "$1i");
  const name = `arith.${plain.replace(/^(and|or|xor|(min|max)[su])$/, "$1i")}`;
  if (name === "arith.mulf") return (step) => step.prelude.unfused(FORMULAS[name](step));
  return FORMULAS[name] ?? reject(`it reduces by '${kind}'`);
}
