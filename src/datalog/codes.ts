/**
 * Inside the engine every value is a double, its code, so that tables are flat arrays and equality is one instruction.
 * A safe integer is its own code. Strings and larger integers are numbered 0.5, 1.5, and so on.
 */
import type { Program } from "./program.js";
import type { Tuple, Value } from "./values.js";

export type Codes = readonly number[];

const BLANK = Array.from({ length: 24 }, () => 0.5);

/** An array with room for some codes, which V8 stores as doubles whatever is put in it. */
export function blankCodes(): number[] {
  return BLANK.slice();
}

export class Codebook {
  private readonly codes = new Map<Value, number>();
  private readonly values: Value[] = [];

  encode(value: Value): number {
    if (typeof value === "number") return value;
    let index = this.codes.get(value);
    if (index === undefined) this.codes.set(value, (index = this.values.push(value) - 1));
    return index + 0.5;
  }

  decode(code: number): Value {
    // The first case gives V8 an integer that needs no box.
    if ((code | 0) === code) return code | 0;
    return Math.floor(code) === code ? code : this.values[code | 0];
  }

  /** The values that `codes` has in `places`. */
  gather(codes: Codes, places: readonly number[]): Tuple {
    const values: Value[] = [];
    for (let i = 0; i < places.length; i++) values.push(this.decode(codes[places[i]]));
    return values;
  }
}

const codebooks = new WeakMap<Program, Codebook>();

/** Compiled rules hold codes, so all databases of a program share these. */
export function codebookOf(program: Program): Codebook {
  let codebook = codebooks.get(program);
  if (!codebook) codebooks.set(program, (codebook = new Codebook()));
  return codebook;
}
