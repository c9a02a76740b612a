/** What the enabling steps share. Each turns a nest into another that computes the same, and that is judged afresh. */
import { opWith, type Op, type Value } from "../../ir/ir.js";
import type { Linear } from "../../presburger/linear.js";
import { initialValues } from "../../region/extract.js";
import type { Loop, Nest } from "../../region/nest.js";
import { addDefinitions, countUses, replaceInside } from "../../ir/ops.js";
import { applyForms } from "../../region/maps.js";
import { affineFor, madeFrom, type Applied } from "../../ir/build.js";
import { Writer } from "../../generate/writer.js";

/** A nest with the ops that set up and finish its temporaries. */
export interface Edited {
  readonly before: readonly Op[];
  readonly root: Op;
  readonly after: readonly Op[];
}

/** Replaces ops at any depth, inner ones first. `replace` sees each as it was, and as it is with its regions done. */
export function rewriteOps(root: Op, replace: (op: Op, done: Op) => readonly Op[] | undefined): Op {
  return replaceInside(root, (op) => {
    const done = rewriteOps(op, replace);
    return replace(op, done) ?? [done];
  });
}

/** The op, reading other values, in its regions too. */
export function reading(op: Op, values: ReadonlyMap<Value, Value>): Op {
  const inside = replaceInside(op, (inner) => [reading(inner, values)]);
  if (!op.operands.some((operand) => values.has(operand))) return inside;
  return opWith(inside, { operands: op.operands.map((operand) => values.get(operand) ?? operand) });
}

/** Drops those of `candidates` whose results nothing uses. */
export function withoutUnused(root: Op, candidates: (op: Op) => boolean): Op {
  const uses = countUses(root);
  const isUnused = (op: Op): boolean => candidates(op) && op.results.every((result) => !uses.has(result));
  const pruned = rewriteOps(root, (op) => (isUnused(op) ? [] : undefined));
  return pruned === root ? root : withoutUnused(pruned, candidates);
}

export class Editor {
  constructor(readonly writer: Writer) {}

  /** An invariant that the nest computes somewhere is computed again before it, and so is in scope everywhere. */
  apply(forms: readonly Linear[]): Applied {
    const { space, floating } = this.writer.nest;
    return applyForms(space, forms, (value) => (floating.has(value) ? this.writer.value(value) : value));
  }

  /** The loop's op with other bounds. */
  withBounds({ step }: Loop, op: Op, lower: readonly Linear[], upper: readonly Linear[]): Op {
    const range = { lower: this.apply(lower), upper: this.apply(upper), step };
    return opWith(madeFrom(op, affineFor(range, op.regions[0], initialValues(op))), { results: op.results });
  }
}

/**
 * What `change` emits comes before the nest. The edited nest gets values of its own, so that it and the nest that it
 * comes from can both be kept.
 */
export function edit(nest: Nest, change: (editor: Editor) => { root: Op; after?: readonly Op[] }): Edited {
  const writer = new Writer(nest);
  const finish: Op[] = [];
  const ops = writer.block(() => {
    const { root, after = [] } = change(new Editor(writer));
    writer.emit(opWith(writer.copy(root), { results: root.results }));
    finish.push(...after);
  });
  for (const op of ops) addDefinitions(nest.space.definitions, op);
  return { before: ops.slice(0, -1), root: ops[ops.length - 1], after: finish };
}

/** For ops that the generator has written from an edit that leaves the outermost loop whole. */
export function generated(ops: readonly Op[]): Edited {
  return { before: ops.slice(0, -1), root: ops[ops.length - 1], after: [] };
}
