/**
 * Tidies the ops of one block. What is computed or loaded twice is so once, a load takes the value that was just stored,
 * and a store that is overwritten unread is left out. It is for the one block of a loop or a branch, whose values no
 * other block can use.
 */
import { isAnnotated } from "../../ir/dialects/annotations.js";
import type { Op, Value } from "../../ir/ir.js";
import { mayBeBuffer, walk } from "../../ir/ops.js";
import { inline } from "../../ir/spell.js";
import { subtract, type Linear } from "../../presburger/linear.js";
import { elementOf, isAffineAccess, type NamedElement } from "../../region/accesses.js";
import type { Sites } from "../../region/function/sites.js";
import { reading } from "../storage/editor.js";

/** Whether accesses of two buffers, or of one, may touch the same memory although their subscripts differ. */
export type MayShare = (a: Value, b: Value) => boolean;

/** What an element is known to hold. */
interface Held extends NamedElement {
  readonly value: Value;
  /** The store that put it there, while nothing can have read it. */
  unread?: Op;
}

export function forwarded(ops: readonly Op[], { space, isPure }: Sites, mayShare: MayShare): Op[] {
  const renamed = new Map<Value, Value>();
  const computed = new Map<string, Op>();
  const numbers = new Map<Value, number>();
  const kept = new Set<Op>();
  let held: Held[] = [];

  const gapsOf = (a: NamedElement, b: NamedElement): Linear[] =>
    a.forms.map((form, dim) => subtract(form, b.forms[dim]));
  const isSame = (a: NamedElement, b: NamedElement): boolean =>
    a.memref === b.memref && gapsOf(a, b).every(({ terms, constant }) => terms.size === 0 && constant === 0n);
  const mayMeet = (a: NamedElement, b: NamedElement): boolean =>
    mayShare(a.memref, b.memref) ||
    (a.memref === b.memref && !gapsOf(a, b).some(({ terms, constant }) => terms.size === 0 && constant !== 0n));

  function load(op: Op, element: NamedElement): void {
    const known = held.find((each) => isSame(each, element));
    if (known) return void renamed.set(op.results[0], known.value);
    for (const each of held) if (each.unread && mayMeet(each, element)) each.unread = undefined;
    held.push({ ...element, value: op.results[0] });
    kept.add(op);
  }

  function store(op: Op, element: NamedElement): void {
    const overwritten = held.find((each) => isSame(each, element))?.unread;
    if (overwritten) kept.delete(overwritten);
    held = [...held.filter((each) => !mayMeet(each, element)), { ...element, value: op.operands[0], unread: op }];
    kept.add(op);
  }

  function compute(op: Op): void {
    const operands = op.operands.map((operand) => numbers.get(operand) ?? numbers.set(operand, numbers.size).size - 1);
    const attributes = [...op.attributes].map(([name, value]) => `${name}=${inline.attribute(value)}`);
    const key = [
      op.name,
      ...operands,
      ...attributes,
      ...op.results.map(({ type }) => type && inline.type(type)),
    ].join();
    const earlier = computed.get(key);
    if (earlier) return op.results.forEach((result, at) => renamed.set(result, earlier.results[at]));
    computed.set(key, op);
    kept.add(op);
  }

  for (const given of ops) {
    const op = renamed.size > 0 ? reading(given, renamed) : given;
    if (isAffineAccess(op) && !op.isAmbiguous && !isAnnotated(op))
      (op.results.length > 0 ? load : store)(op, elementOf(op, space));
    else if (isArithmetic(op, isPure)) compute(op);
    else {
      if (op.regions.length > 0 || !isPure(op)) held = [];
      kept.add(op);
    }
  }
  return withoutUnused([...kept], isPure);
}

function isArithmetic(op: Op, isPure: Sites["isPure"]): boolean {
  const isPlain = op.regions.length === 0 && !op.foreign && !op.properties && !isAnnotated(op);
  return isPlain && op.results.length > 0 && !op.results.some(mayBeBuffer) && isPure(op);
}

/** The ops of a block, without the arithmetic and the loads whose values nothing uses. */
export function withoutUnused(ops: readonly Op[], isPure: Sites["isPure"]): Op[] {
  const used = new Set<Value>();
  const needed = ops.toReversed().filter((op) => {
    const isIdle =
      isArithmetic(op, isPure) || ((op.name === "affine.load" || op.name === "memref.load") && !isAnnotated(op));
    if (isIdle && !op.results.some((result) => used.has(result))) return false;
    walk(op, ({ operands }) => operands.forEach((operand) => used.add(operand)));
    return true;
  });
  return needed.reverse();
}
