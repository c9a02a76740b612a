/** Turns a schedule tree into IR. Each statement runs exactly on its domain: what no bound enforces, a guard does. */
import type { Op, Value } from "../ir/ir.js";
import { implies } from "../presburger/bounds.js";
import { initialValues } from "../region/extract.js";
import { hasIterArgs, statementsIn, type Condition, type Loop, type Nest, type Statement } from "../region/nest.js";
import { addDefinitions, bodyOf } from "../ir/ops.js";
import { boundsIn, loopsIn, Unbounded, type Context } from "./bounds.js";
import { affineFor, affineIf, affineParallel, madeFrom, region, standingFor, type Range } from "../ir/build.js";
import { Writer } from "./writer.js";

/** A schedule tree in which a `part` may write some statements in a way of its own, such as a register tile. */
export type Tree =
  | { readonly kind: "loop"; readonly loop: Loop; readonly body: readonly Tree[] }
  | { readonly kind: "statement"; readonly statement: Statement }
  | {
      readonly kind: "part";
      readonly statements: readonly Statement[];
      readonly write: (writer: Writer, context: Context) => void;
    };

/** Gives nothing if the bounds are too hard to derive. With `bare`, no guard is lifted out of an outermost loop. */
export function generate(nest: Nest, tree: readonly Tree[], bare = false): Op[] | undefined {
  const writer = new Writer(nest);
  try {
    const top: Context = { open: [], known: [], enforced: new Set() };
    const ops = writer.block(() =>
      bare ? tree.forEach((node) => writeNode(writer, node, top)) : writeBody(writer, tree, top),
    );
    if (writer.hasOverflowed) return undefined;
    for (const op of ops) addDefinitions(nest.space.definitions, op);
    return ops;
  } catch (error) {
    if (error instanceof Unbounded) return undefined;
    throw error;
  }
}

export function writeBody(writer: Writer, nodes: readonly Tree[], context: Context): void {
  const guards = nodes.map((node) => guardsOf(writer, node, context));
  for (let start = 0, end = 1; start < nodes.length; start = end++) {
    const guard = guards[start].at(0);
    if (!guard) {
      writeNode(writer, nodes[start], context);
      continue;
    }
    // Neighbours under one condition stay in one block, since values may flow between them.
    while (end < nodes.length && guards[end].includes(guard)) end++;
    const known = guard.negated ? context.known : [...context.known, ...guard.constraints];
    const inside = { ...context, known, enforced: new Set([...context.enforced, guard]) };
    const test = writer.apply(guard.constraints.map(({ expr }) => expr));
    const body = writer.block(() => writeBody(writer, nodes.slice(start, end), inside), true);
    const equalities = guard.constraints.map(({ equality }) => equality);
    writer.emit(madeFrom(guard.op, affineIf(test, equalities, guard.negated ? [] : body, guard.negated ? body : [])));
  }
}

/** The conditions of every statement in a node that can be tested here, and are not known to hold. */
function guardsOf({ nest: { space } }: Writer, node: Tree, { open, known, enforced }: Context): Condition[] {
  const statements = statementsIn(node);
  return statements[0].domain.filter((condition) => {
    if (enforced.has(condition) || !statements.every(({ domain }) => domain.includes(condition))) return false;
    const { constraints, negated } = condition;
    if (!loopsIn(constraints, space).every((name) => open.includes(name))) return false;
    const facts = [...known, ...space.divisionsIn([...known, ...constraints].map(({ expr }) => expr))];
    return negated || !constraints.every((constraint) => implies(facts, constraint));
  });
}

function writeNode(writer: Writer, node: Tree, context: Context): void {
  if (node.kind === "part") return node.write(writer, context);
  if (node.kind === "statement") {
    for (const [value, form] of node.statement.bindings ?? []) writer.bind(value, writer.index(form));
    for (const op of node.statement.ops) writer.emit(writer.copy(op));
    return;
  }
  const { loop, body } = node;
  const { lower, upper, inside } = boundsIn(context, loop, statementsIn(node), writer.nest.space);
  const range = { lower: writer.apply(lower), upper: writer.apply(upper), step: loop.step };
  writeLoop(writer, loop, range, () => writeBody(writer, body, inside));
}

function writeLoop(writer: Writer, loop: Loop, range: Range, writeInside: () => void): void {
  const source = hasIterArgs(loop) ? bodyOf(loop.op) : undefined;
  const initial = source ? initialValues(loop.op).map((value) => writer.value(value)) : [];
  const args: Value[] = [];
  const yielded: Value[] = [];
  const ops = writer.block(() => {
    args.push(...(source?.args ?? [loop.value]).map((arg) => writer.bind(arg)));
    writeInside();
    yielded.push(...(source?.ops.at(-1)?.operands ?? []).map((value) => writer.value(value)));
  });
  const body = region(args, ops, yielded);
  const made = standingFor(loop.op, loop.parallel ? affineParallel(range, body) : affineFor(range, body, initial));
  // The results of the outermost loop are used beyond the nest, so they stay the same values.
  const kept = loop.op === writer.nest.op;
  const results = source ? loop.op.results.map((result) => writer.bind(result, kept ? result : undefined)) : [];
  writer.emit({ ...made, results });
}
