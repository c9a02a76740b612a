/**
 * `exp`, `tanh`, `erf` and `log` as arithmetic with no branch and no table, so that each lane of a vector can run it.
 * docs/fast-math.md states the errors.
 */
import { integer, number } from "../../ir/attributes.js";
import { makeOp } from "../../ir/build.js";
import { opWith, type Attribute, type Op, type Type, type Value } from "../../ir/ir.js";
import { inline } from "../../ir/spell.js";
import { I1, I32, I64 } from "../../ir/types.js";
import { bitsOf, type Constants } from "./constants.js";
import { POLYNOMIALS } from "./polynomials.js";

const FORMATS = {
  f32: {
    word: I32,
    fraction: 23,
    bias: 127,
    /** Their sum is ln 2. The first is so short that its product with an exponent is exact. */
    ln2: [0.693145751953125, 1.4286068203094173e-6],
    /** Beyond these, `exp` is 0 or infinite, and `tanh` and `erf` are 1. */
    ends: { exp: [-120, 90], tanh: 10, erf: 4 },
  },
  f64: {
    word: I64,
    fraction: 52,
    bias: 1023,
    ln2: [0.6931471803691238, 1.9082149292705877e-10],
    ends: { exp: [-800, 711], tanh: 20, erf: 6 },
  },
} as const;

const PREDICATES = { oeq: 1n, ogt: 2n, olt: 4n, ugt: 9n };

/** A number stands for a constant of the float type, and a bigint for one of the integer type of its width. */
type Operand = Value | number | bigint;

/** The ops that stand for one of the four. The last gives its result. */
export function elementary(op: Op, constants: Constants, isFused: boolean): Op[] {
  const formula = new Formula(op.results[0].type as Type, constants, isFused);
  formula[op.name.slice("math.".length) as "exp" | "tanh" | "erf" | "log"](op.operands[0]);
  return formula.ops.map((each, at, all) => (at === all.length - 1 ? opWith(each, { results: op.results }) : each));
}

class Formula {
  readonly ops: Op[] = [];
  private readonly name: keyof typeof FORMATS;
  private readonly format: (typeof FORMATS)[keyof typeof FORMATS];

  constructor(
    private readonly type: Type,
    private readonly constants: Constants,
    private readonly isFused: boolean,
  ) {
    this.name = inline.type(type) === "f32" ? "f32" : "f64";
    this.format = FORMATS[this.name];
  }

  /** 2 ** n is applied in two halves, since it may itself be out of range where the result is not. */
  exp(x: Value): Value {
    const [low, high] = this.format.ends.exp;
    const bounded = this.atMost(this.select("olt", x, low, low, x), high);
    const { exponent, rest } = this.reduced(bounded, 2 * this.format.bias);
    const fraction = this.fma(this.fma(this.polynomial("exp", rest), rest, 1), rest, 1);
    const half = this.word("shrui", exponent, 1n);
    const scaled = this.real("mulf", fraction, this.power(half));
    return this.real("mulf", scaled, this.power(this.word("subi", exponent, half)));
  }

  tanh(x: Value): Value {
    return this.odd(x, this.format.ends.tanh, (a) => {
      const e = this.expm1(this.real("addf", a, a));
      return this.real("divf", e, this.real("addf", e, 2));
    });
  }

  erf(x: Value): Value {
    return this.odd(x, this.format.ends.erf, (a) =>
      this.real("subf", 0, this.expm1(this.real("mulf", a, this.polynomial("erf", a)))),
    );
  }

  /** With `x = 2 ** n * (1 + f)` and `s = f / (2 + f)`, it is `n ln 2 + 2 atanh(s)`, and `2 s = f - s f`. */
  log(x: Value): Value {
    const { fraction, bias, ln2 } = this.format;
    const [least, unit, root] = [2 ** (1 - bias), 2 ** fraction, bitsOf(Math.SQRT1_2, this.name)];
    const isSubnormal = this.test("olt", x, least);
    const normal = this.real("select", isSubnormal, this.real("mulf", x, unit), x);
    // The addition carries into the exponent where the mantissa is at least the root of 2.
    const bits = this.word("addi", this.word("bitcast", normal), bitsOf(1, this.name) - root);
    const mantissa = this.real("bitcast", this.word("addi", this.word("andi", bits, BigInt(unit - 1)), root));
    const field = this.word("ori", this.word("shrui", bits, BigInt(fraction)), bitsOf(unit, this.name));
    const zero = this.real("select", isSubnormal, unit + bias + fraction, unit + bias);
    const n = this.real("subf", this.real("bitcast", field), zero);

    const f = this.real("subf", mantissa, 1);
    const s = this.real("divf", f, this.real("addf", f, 2));
    const square = this.real("mulf", s, s);
    const tail = this.real("subf", this.real("mulf", square, this.polynomial("log", square)), f);
    const found = this.fma(n, ln2[0], this.real("addf", f, this.fma(s, tail, this.real("mulf", n, ln2[1]))));
    const positive = this.select("olt", x, Infinity, found, x);
    return this.select("ugt", x, 0, positive, this.select("oeq", x, 0, -Infinity, NaN));
  }

  /** `exp(x) - 1`, with a small relative error near 0 too. `exp(x)` must be a normal number. */
  private expm1(x: Value): Value {
    const { exponent, rest } = this.reduced(x, this.format.bias);
    const small = this.fma(this.real("mulf", rest, rest), this.polynomial("exp", rest), rest);
    const power = this.power(exponent);
    return this.fma(power, small, this.real("subf", power, 1));
  }

  /** `x = n ln 2 + rest`. Adding a large number rounds to a whole one, and leaves `n + bias` in the low bits of `exponent`. */
  private reduced(x: Value, bias: number): { exponent: Value; rest: Value } {
    const { fraction, ln2 } = this.format;
    const large = 1.5 * 2 ** fraction + bias;
    const sum = this.fma(x, Math.LOG2E, large);
    const n = this.real("subf", sum, large);
    return { exponent: this.word("bitcast", sum), rest: this.fma(n, -ln2[1], this.fma(n, -ln2[0], x)) };
  }

  private power(exponent: Value): Value {
    return this.real("bitcast", this.word("shli", exponent, BigInt(this.format.fraction)));
  }

  /** An odd function that is constant from `end` on. */
  private odd(x: Value, end: number, ofMagnitude: (a: Value) => Value): Value {
    const bits = this.word("bitcast", x);
    const sign = this.word("andi", bits, bitsOf(-0, this.name));
    const found = ofMagnitude(this.atMost(this.real("bitcast", this.word("xori", bits, sign)), end));
    return this.real("bitcast", this.word("ori", this.word("bitcast", found), sign));
  }

  private polynomial(name: keyof typeof POLYNOMIALS, x: Value): Value {
    const [last, ...others] = POLYNOMIALS[name][this.name].toReversed();
    return others.reduce((sum: Value, each) => this.fma(sum, x, each), this.value(last));
  }

  /** A NaN stays. This form is one instruction on x86, which `arith.minimumf` is not. */
  private atMost(x: Value, most: number): Value {
    return this.select("ogt", x, most, most, x);
  }

  private select(predicate: keyof typeof PREDICATES, a: Operand, b: Operand, yes: Operand, no: Operand): Value {
    return this.real("select", this.test(predicate, a, b), yes, no);
  }

  private test(predicate: keyof typeof PREDICATES, a: Operand, b: Operand): Value {
    return this.emit("arith.cmpf", [a, b], I1, { predicate: integer(PREDICATES[predicate]) });
  }

  private fma(a: Operand, b: Operand, c: Operand): Value {
    return this.isFused ? this.emit("math.fma", [a, b, c], this.type) : this.real("addf", this.real("mulf", a, b), c);
  }

  private real(name: string, ...operands: Operand[]): Value {
    return this.emit(`arith.${name}`, operands, this.type);
  }

  private word(name: string, ...operands: Operand[]): Value {
    return this.emit(`arith.${name}`, operands, this.format.word);
  }

  private emit(
    name: string,
    operands: readonly Operand[],
    type: Type,
    attributes: Record<string, Attribute> = {},
  ): Value {
    const values = operands.map((operand) => this.value(operand));
    const op = makeOp(name, values, [type], attributes);
    this.ops.push(op);
    return op.results[0];
  }

  private value(operand: Operand): Value {
    const { word } = this.format;
    if (typeof operand === "number") return this.constants.real(operand, this.type);
    return typeof operand === "bigint" ? this.constants.of(number(String(operand), word), word) : operand;
  }
}
