/** Which elements a call reaches, once its sizes are known. Only nests that are sure to start are looked at. */
import type { Op, Value } from "../ir/ir.js";
import type { Symbols } from "../emit/symbols.js";
import { hasBody } from "../emit/symbols.js";
import type { Analysis } from "../passes/analysis.js";
import { range, samplePoint } from "../presburger/bounds.js";
import { add, atLeast, constant, equal, offset, variable, type Constraint, type Linear } from "../presburger/linear.js";
import { subscriptsOf } from "../region/accesses.js";
import { iterationsOf } from "../region/domain.js";
import { isLoop } from "../region/extract.js";
import type { Statement } from "../region/nest.js";
import { bodyOf, integerOf, memrefOf, textOf, walk } from "../ir/ops.js";
import type { Space } from "../region/space.js";

/** The values of the integer arguments, and the shapes of the memref arguments. */
export interface Sizes {
  readonly integers: ReadonlyMap<Value, bigint>;
  readonly shapes: ReadonlyMap<Value, readonly bigint[]>;
}

export interface Extent {
  /** For each dimension, one past the greatest subscript that is seen. */
  readonly shape: readonly bigint[];
  /** False if the buffer may be used in ways not seen. */
  readonly isWhole: boolean;
}

export interface Overrun {
  readonly op: Op;
  readonly buffer: Value;
  readonly dim: number;
  readonly index: bigint;
  /** Absent if the index is negative and the size is not known. */
  readonly size?: bigint;
  /** An iteration at which it happens. */
  readonly at: readonly (readonly [Value, bigint])[];
}

interface Site {
  readonly op: Op;
  readonly buffer: Value;
  readonly statement: Statement;
  readonly space: Space;
  /** What the callers pass for the arguments of the function that holds it. */
  readonly passed: ReadonlyMap<Value, Value>;
}

const ACCESS = /^(affine|memref|vector)\.(vector_)?(load|store)$/;
const SAME_INTEGER = /^arith\.(index_cast|extsi)$/;
const ARITHMETIC = new Map<string, (a: bigint, b: bigint) => bigint>([
  ["arith.addi", (a, b) => a + b],
  ["arith.subi", (a, b) => a - b],
  ["arith.muli", (a, b) => a * b],
]);
const MOST_CALLS = 1000;
/** How far the definitions of a size are followed. Each step may double the work. */
const DEEPEST = 10;

export class Reach {
  private readonly sites: Site[] = [];
  /** Memrefs that something other than a site uses. */
  private readonly escaping = new Set<Value>();
  private calls = 0;

  constructor(
    entry: Op,
    private readonly symbols: Symbols,
    private readonly analysis: Analysis,
  ) {
    this.visit([entry], new Map());
  }

  extentOf(buffer: Value, sizes: Sizes): Extent {
    const shape = (memrefOf(buffer)?.shape ?? []).map(() => 0n);
    let isWhole = !this.escaping.has(buffer);
    for (const site of this.sites.filter((each) => each.buffer === buffer)) {
      for (const [dim, { form, width }] of subscriptsOf(site.op, site.space).entries()) {
        const reached = range(this.iterations(site, form, sizes).system, form);
        if (reached === "empty") continue;
        if (reached.max === undefined) isWhole = false;
        else if (reached.max + width > shape[dim]) shape[dim] = reached.max + width;
      }
    }
    return { shape, isWhole };
  }

  /** An access that is certain to fall outside its buffer. */
  overrun(sizes: Sizes): Overrun | undefined {
    for (const site of this.sites) {
      const { op, buffer, space, statement } = site;
      const shape = sizes.shapes.get(buffer) ?? memrefOf(buffer)?.shape ?? [];
      for (const [dim, { form, width }] of subscriptsOf(op, space).entries()) {
        const { system, isExact } = this.iterations(site, form, sizes);
        if (!isExact) continue;
        const [size, index] = [shape[dim], variable("index")];
        const below = [equal(index, form), atLeast(constant(-1n), index)];
        const beyond =
          size === undefined ? [] : [[equal(index, offset(form, width - 1n)), atLeast(index, constant(size))]];
        for (const outside of [below, ...beyond]) {
          const loops = statement.loops.map((loop) => loop.variable);
          const point = samplePoint([...system, ...outside], loops);
          if (!point) continue;
          const at = statement.loops.map((loop) => [loop.value, point.get(loop.variable) ?? 0n] as const);
          return { op, buffer, dim, size, index: point.get("index") ?? 0n, at };
        }
      }
    }
    return undefined;
  }

  private visit(stack: readonly Op[], passed: ReadonlyMap<Value, Value>): void {
    const source = (value: Value): Value => passed.get(value) ?? value;
    const [func] = stack;
    const seen = new Set<Op>();
    for (const op of bodyOf(func).ops) {
      const callee = op.name === "func.call" ? this.symbols.find(textOf(op, "callee"), func) : undefined;
      if (callee && hasBody(callee) && !stack.includes(callee) && ++this.calls <= MOST_CALLS) {
        const args = bodyOf(callee).args.map((arg, at) => [arg, source(op.operands[at])] as const);
        this.visit([callee, ...stack], new Map([...passed, ...args]));
        seen.add(op);
      }
      if (!isLoop(op)) continue;
      const { statements, space } = this.analysis.nestAt(op);
      for (const statement of statements) {
        for (const access of statement.ops.filter(({ name }) => ACCESS.test(name))) {
          const buffer = source(access.operands[access.name.endsWith("load") ? 0 : 1]);
          this.sites.push({ op: access, buffer, statement, space, passed });
          seen.add(access);
        }
      }
    }
    walk(func, (op) => {
      if (!seen.has(op)) for (const operand of op.operands) this.escaping.add(source(operand));
    });
  }

  /** The system holds at each iteration of the site. If it is exact it holds at no other, and settles `form` too. */
  private iterations(site: Site, form: Linear, sizes: Sizes): { system: Constraint[]; isExact: boolean } {
    const { statement, space } = site;
    const system = [...iterationsOf(statement, space), ...space.divisionsIn([form])];
    let isExact =
      statement.domain.every(({ negated }) => !negated) &&
      statement.loops.every(({ step, lower }) => step === 1n || lower.length === 1);
    const names = new Set([form, ...system.map(({ expr }) => expr)].flatMap(({ terms }) => [...terms.keys()]));
    for (const name of names) {
      const meaning = space.variables.get(name);
      if (!meaning || meaning.kind === "loop" || meaning.kind === "division") continue;
      const settled = this.settled(variable(name), site, sizes);
      if (settled) system.push(equal(variable(name), settled), ...space.divisionsIn([settled]));
      else isExact = false;
    }
    return { system, isExact };
  }

  /** The form over loop variables alone: `i * n` is linear once `n` is known. Nothing, if it is not. */
  private settled(form: Linear, site: Site, sizes: Sizes): Linear | undefined {
    const { space } = site;
    const termOf = (name: string): Linear | undefined => {
      const meaning = space.get(name);
      if (meaning.kind === "division") {
        const numerator = this.settled(meaning.numerator, site, sizes);
        return numerator && space.divide(numerator, meaning.divisor);
      }
      if (meaning.kind === "nonlinear") {
        const [left, right] = [meaning.left, meaning.right].map((side) => this.settled(side, site, sizes));
        const result = left && right && space.combine(meaning.operator, left, right);
        return result && [...result.terms.keys()].every((each) => space.get(each).kind !== "nonlinear")
          ? result
          : undefined;
      }
      if (meaning.kind === "loop") return variable(name);
      const known = this.integer(meaning.value, site, sizes);
      return known === undefined ? undefined : constant(known);
    };
    let sum = constant(form.constant);
    for (const [name, factor] of form.terms) {
      const term = termOf(name);
      if (!term) return undefined;
      sum = add(sum, term, factor);
    }
    return sum;
  }

  private integer(value: Value, site: Site, sizes: Sizes, depth = 0): bigint | undefined {
    const source = site.passed.get(value) ?? value;
    const op = this.analysis.definitions.get(source);
    if (!op) return sizes.integers.get(source);
    if (op.name === "arith.constant") return integerOf(op, "value");
    const operand = (at: number): bigint | undefined =>
      depth < DEEPEST ? this.integer(op.operands[at], site, sizes, depth + 1) : undefined;
    if (op.name === "memref.dim") {
      const buffer = site.passed.get(op.operands[0]) ?? op.operands[0];
      return (sizes.shapes.get(buffer) ?? memrefOf(buffer)?.shape)?.[Number(operand(1))];
    }
    const compute = ARITHMETIC.get(op.name);
    if (compute) {
      const [a, b] = [operand(0), operand(1)];
      const bits = source.type?.kind === "integer" ? source.type.bits : 64;
      return a === undefined || b === undefined ? undefined : BigInt.asIntN(bits, compute(a, b));
    }
    const widens = SAME_INTEGER.test(op.name) && (op.name === "arith.extsi" || source.type?.kind === "index");
    return widens ? operand(0) : undefined;
  }
}
