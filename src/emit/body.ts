/** The body of one C function as it is being written: its lines, and the C that stands for each value. */
import { typeOf } from "../ir/dialects/definition.js";
import type { Block, MemrefType, Op, Value } from "../ir/ir.js";
import { memrefOf } from "../ir/ops.js";
import type { Fork } from "./forks.js";
import type { Hint } from "./hints.js";
import { isNarrow, type Integers } from "./integers.js";
import type { Names } from "./names.js";
import { unwritable, type Prelude } from "./prelude.js";
import { assemble, flatten, memrefWith, slotsOf, type Memref, type Slot } from "./slots.js";
import { cast, declaration, operand } from "./text.js";

export type Writers = Readonly<Record<string, (op: Op, out: Body) => void>>;

/** What a body needs of the file around it. */
export interface Surroundings {
  /** The C name of the function. */
  readonly owner: string;
  readonly prelude: Prelude;
  readonly names: Names;
  /** The loops whose iterations are to run at once, by their variables. */
  readonly forks: ReadonlyMap<Value, Fork>;
  readonly hints: ReadonlyMap<Value, Hint>;
  readonly zeroed: boolean;
  readonly integers: Integers;
  /** The products that need a barrier against fusing. */
  readonly fusible: ReadonlySet<Op>;
  /** The values that get no variable, and stand in the expression that uses them. */
  readonly folded?: ReadonlySet<Value>;
  /** The C name of a function or a global. */
  readonly symbol: (name: string | undefined) => string;
  readonly write: (op: Op, out: Body) => void;
}

export interface Variable {
  readonly type: string;
  readonly name: string;
}

export interface CFunction {
  readonly head: string;
  readonly body?: readonly string[];
}

/** A `distinct` pointer, and those derived from it, are the only way to its memory. An `outside` one comes from no such. */
export type Origin = "distinct" | "outside";

export function memrefTypeOf(value: Value): MemrefType {
  return memrefOf(value) ?? unwritable(typeOf(value));
}

/** A value's slots, or a function's results if there are several, are named after these. */
export function variablesFor(hint: string | undefined, slots: readonly Slot[], out: Body): Variable[] {
  return slots.map(({ type, suffix }) => ({ type, name: out.variable((hint ?? "v") + suffix, type) }));
}

export class Body {
  readonly lines: string[] = [];
  readonly prelude: Prelude;
  /** The C type of the latest variable of each name. */
  readonly types = new Map<string, string>();
  /** Absent for a pointer that may be derived from another. */
  readonly origins = new Map<string, Origin>();
  /** The functions that hold the bodies of threaded loops. */
  readonly outlined: CFunction[] = [];
  /** A vector of `i1` that a comparison gave is also known as lanes of all ones or all zeros, of so many bits. */
  readonly masks = new Map<Value, { readonly name: string; readonly bits: number }>();
  /** How far from zero a wide integer can be, where that is known. */
  readonly magnitudes = new Map<Value, bigint>();
  /** Inside a loop that runs on threads. */
  threaded = false;
  /** Stack memory may be used after the C block that allocates it has ended, or be jumped over. */
  stackEscapes = false;
  private readonly parts = new Map<Value, readonly string[]>();
  private depth = 1;
  private labels = 0;

  constructor(readonly file: Surroundings) {
    this.prelude = file.prelude;
  }

  line(text: string): void {
    this.lines.push("  ".repeat(this.depth) + text);
  }

  label(): string {
    return `block${++this.labels}`;
  }

  /** `header` is asked for inside the new scope, so that it can name a loop's variable. */
  braces(header: () => string, write: () => void): void {
    this.file.names.scoped(() => {
      const text = header();
      if (text.startsWith("else")) this.lines[this.lines.length - 1] += ` ${text} {`;
      else this.line(`${text} {`.trimStart());
      this.depth++;
      write();
      this.depth--;
      this.line("}");
    });
  }

  /** The lines that `write` gives, as the body of another function. */
  aside(write: () => void): string[] {
    const [start, depth] = [this.lines.length, this.depth];
    this.depth = 1;
    this.file.names.scoped(write);
    this.depth = depth;
    return this.lines.splice(start);
  }

  /** Writes all of a block but its terminator, which it returns. */
  block({ ops }: Block): Op {
    const [terminator, before] = [ops[ops.length - 1], this.stackEscapes];
    this.stackEscapes ||= terminator.name !== "func.return" && terminator.operands.some(memrefOf);
    for (const op of ops.slice(0, -1)) this.file.write(op, this);
    this.stackEscapes = before;
    return terminator;
  }

  /** The expression for each slot of a value. A wide integer is whole, since C narrows what it assigns or passes. */
  slots(value: Value): readonly string[] {
    const parts = this.parts.get(value);
    if (!parts) throw new Error(`%${value.name} is used before it is written`);
    return parts;
  }

  /** In the value's own type. */
  readonly of = (value: Value): string => {
    const [expr] = this.slots(value);
    return this.isWide(value) ? cast(this.prelude.type(typeOf(value)), expr) : expr;
  };

  /** Whether it is a narrow integer in a variable of 64 bits. */
  isWide(value: Value): boolean {
    return isNarrow(value) && this.types.get(this.slots(value)[0]) === "int64_t";
  }

  memref(value: Value): Memref {
    return assemble(memrefTypeOf(value), this.slots(value));
  }

  bind(value: Value, ...parts: readonly string[]): void {
    this.parts.set(value, parts);
  }

  /** Names a variable, and leaves declaring it to the caller. */
  variable(hint: string | undefined, type: string): string {
    const name = this.file.names.fresh(hint);
    this.types.set(name, type);
    this.origins.delete(name);
    return name;
  }

  constant(hint: string | undefined, type: string, expr: string): string {
    const name = this.variable(hint, type);
    this.line(type.endsWith("*") ? `${type}const ${name} = ${expr};` : `const ${type} ${name} = ${expr};`);
    return name;
  }

  define(value: Value, expr: string): void {
    if (this.file.folded?.has(value)) return this.bind(value, operand(expr));
    this.bind(value, this.constant(value.name, this.prelude.type(typeOf(value)), expr));
  }

  /** Parts that take computing get variables of their own. */
  defineMemref(value: Value, memref: Memref): void {
    const type = memrefTypeOf(value);
    const named = memrefWith(type, (suffix, read) => {
      const expr = read(memref);
      const slot = suffix ? "int64_t" : `${this.prelude.cell(type.element)} *`;
      return /^-?\w+$/.test(expr) ? expr : this.constant((value.name ?? "v") + suffix, slot, expr);
    });
    this.bind(value, ...flatten(type, named));
  }

  /** Names the slots of a value, and leaves declaring them to the caller. */
  name(value: Value): Variable[] {
    const type = this.file.integers.wide.has(value) ? { kind: "index" as const } : typeOf(value);
    const variables = variablesFor(value.name, slotsOf(type, this.prelude), this);
    this.bind(value, ...variables.map(({ name }) => name));
    return variables;
  }

  /** Variables that `assign` can change. */
  declare(values: readonly Value[], initial?: readonly string[]): Variable[] {
    const variables = values.flatMap((value) => this.name(value));
    variables.forEach(({ type, name }, at) =>
      this.line(`${declaration(type, name)}${initial ? ` = ${initial[at]}` : ""};`),
    );
    return variables;
  }

  flat(values: readonly Value[]): string[] {
    return values.flatMap((value) => this.slots(value));
  }

  /** All at once, so that two variables can trade values. */
  assign(targets: readonly Variable[], values: readonly Value[]): void {
    const sources = this.flat(values).map((expr, at) => {
      const read: readonly string[] = expr.match(/\w+/g) ?? [];
      const isStale = targets.slice(0, at).some(({ name }) => read.includes(name));
      return isStale ? this.constant("next", targets[at].type, expr) : expr;
    });
    targets.forEach(({ name }, at) => name === sources[at] || this.line(`${name} = ${sources[at]};`));
  }

  /** The results of a loop are its variables as it leaves them. */
  alias(values: readonly Value[], others: readonly Value[]): void {
    values.forEach((value, at) => this.bind(value, ...this.slots(others[at])));
  }
}
