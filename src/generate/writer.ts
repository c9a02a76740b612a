/** Writes the ops of a nest into new blocks, and keeps track of which new value stands for each old one. */
import { blockWith, opWith, type Op, type Value } from "../ir/ir.js";
import type { Linear } from "../presburger/linear.js";
import type { Floating, Nest } from "../region/nest.js";
import { copyOf } from "../ir/ops.js";
import { applyForms } from "../region/maps.js";
import { affineApply, type Applied } from "../ir/build.js";

interface Scope {
  readonly ops: Op[];
  readonly values: Map<Value, Value>;
  /** Nothing may be moved out of a guarded scope: the guard may be what keeps a divisor from being zero. */
  readonly guarded: boolean;
}

export class Writer {
  /** Some form has had a number that an affine map cannot hold. */
  hasOverflowed = false;
  private readonly scopes: Scope[] = [];

  constructor(readonly nest: Nest) {}

  /** The ops that `write` emits. What it binds is forgotten afterwards. */
  block(write: () => void, guarded = false): Op[] {
    const scope: Scope = { ops: [], values: new Map(), guarded };
    this.scopes.push(scope);
    write();
    this.scopes.pop();
    return scope.ops;
  }

  /** Returns the op's first result. */
  emit(op: Op): Value {
    this.scopes[this.scopes.length - 1].ops.push(op);
    return op.results[0];
  }

  bind(old: Value, value: Value = copyOf(old)): Value {
    this.scopes[this.scopes.length - 1].values.set(old, value);
    return value;
  }

  value(old: Value): Value {
    // Operands come first. A chain of them may be longer than the call stack is deep.
    const pending = [old];
    while (pending.length > 0) {
      const floating = this.missing(pending[pending.length - 1]);
      const operand = floating?.op.operands.find((each) => this.missing(each));
      if (operand) pending.push(operand);
      else if (floating) this.computeAgain(floating);
      else pending.pop();
    }
    const level = this.levelOf(old);
    if (level >= 0) return this.scopes[level].values.get(old) ?? old;
    if (this.nest.depths.has(old)) throw new Error(`%${old.name} is used where it is not defined`);
    return old;
  }

  private missing(old: Value): Floating | undefined {
    const floating = this.nest.floating.get(old);
    return floating && this.levelOf(old) < 0 ? floating : undefined;
  }

  /** Emits the op as far out as the loops that stood around it allow. */
  private computeAgain(floating: Floating): void {
    const loopLevels = floating.loops.map((loop) => this.levelOf(loop.value));
    const home =
      floating.guarded || loopLevels.includes(-1)
        ? this.scopes.length - 1
        : Math.max(
            ...loopLevels,
            ...floating.op.operands.map((operand) => this.levelOf(operand)),
            this.scopes.findLastIndex((scope) => scope.guarded),
          );
    const inner = this.scopes.splice(home + 1);
    this.emit(this.copy(floating.op));
    this.scopes.push(...inner);
  }

  /** A copy of an op that reads the new values. Its results stand for the old ones from here on. */
  copy(op: Op): Op {
    const operands = op.operands.map((operand) => this.value(operand));
    // A later block may define what an earlier one uses, so every result is bound before any op is copied.
    const regions = op.regions.map(({ blocks }) => {
      for (const { args, ops } of blocks)
        for (const old of [...args, ...ops.flatMap((inner) => inner.results)]) this.bind(old);
      return {
        blocks: blocks.map((block) =>
          blockWith(block, {
            args: block.args.map((arg) => this.value(arg)),
            ops: block.ops.map((inner) => {
              const results = inner.results.map((result) => this.value(result));
              const copied = this.copy(inner);
              inner.results.forEach((result, index) => this.bind(result, results[index]));
              return opWith(copied, { results });
            }),
          }),
        ),
      };
    });
    const instance = op.instance && {
      ...op.instance,
      iterators: op.instance.iterators.map((each) => this.value(each)),
    };
    return opWith(op, { operands, regions, instance, results: op.results.map((result) => this.bind(result)) });
  }

  /** Forms as the results of an affine map. */
  apply(forms: readonly Linear[]): Applied {
    const overflows = (number: bigint): boolean => BigInt.asIntN(64, number) !== number;
    this.hasOverflowed ||= forms.some(
      ({ constant, terms }) => overflows(constant) || [...terms.values()].some(overflows),
    );
    return applyForms(this.nest.space, forms, (value) => this.value(value));
  }

  /** A value that equals the form. */
  index(form: Linear): Value {
    const applied = this.apply([form]);
    return applied.map.results[0].kind === "dim" ? applied.operands[0] : this.emit(affineApply(applied));
  }

  private levelOf(old: Value): number {
    return this.scopes.findLastIndex((scope) => scope.values.has(old));
  }
}
