/** The constants that an edit needs, of `f32`, `f64` and integer types. */
import { number } from "../../ir/attributes.js";
import { makeOp } from "../../ir/build.js";
import type { Attribute, Op, Type, Value } from "../../ir/ir.js";
import { inline } from "../../ir/spell.js";

/** Each is made once. */
export class Constants {
  private readonly made = new Map<string, Op>();

  get ops(): Op[] {
    return [...this.made.values()];
  }

  real(value: number, type: Type): Value {
    const bits = bitsOf(value, inline.type(type));
    return this.of(number(`0x${bits.toString(16)}`, type), type);
  }

  of(value: Attribute, type: Type): Value {
    const key = inline.attribute(value);
    const op = this.made.get(key) ?? makeOp("arith.constant", [], [type], { value });
    this.made.set(key, op);
    return op.results[0];
  }
}

export function bitsOf(value: number, type: string): bigint {
  if (Number.isNaN(value)) return type === "f32" ? 0x7fc00000n : 0x7ff8n << 48n;
  return type === "f32"
    ? BigInt(new Uint32Array(Float32Array.of(value).buffer)[0])
    : new BigUint64Array(Float64Array.of(value).buffer)[0];
}
