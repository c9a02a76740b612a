/** Turns a schedule tree into IR. Each statement runs exactly on its domain: what no bound enforces, a guard does. */
import { affineFor, affineIf, affineParallel, madeFrom, region, standingFor, type Range } from "../ir/build.js";
import { opWith, type Op, type Value } from "../ir/ir.js";
import { addDefinitions, bodyOf } from "../ir/ops.js";
import { implies } from "../presburger/bounds.js";
import { initialValues } from "../region/extract.js";
import { hasIterArgs, type Condition, type Loop, type Nest, type Statement } from "../region/nest.js";
import { statementsUnder, withoutStrips, type Tree } from "../region/tree.js";
import { boundsIn, contextUnder, loopsIn, OUTSIDE, Unbounded, type Context } from "../region/bounds.js";
import { emitIf, type Place } from "./place.js";
import { withPacked } from "./registers/pack.js";
import { writeTile } from "./registers/tile.js";
import { Writer } from "./writer.js";

/** Gives nothing if the bounds are too hard to derive. With `bare`, no guard is lifted out of an outermost loop. */
export function generate(nest: Nest, tree: readonly Tree[], bare = false): Op[] | undefined {
  const writer = new Writer(nest);
  const top: Place = { writer, context: OUTSIDE, packed: () => undefined, write: writeBody, scan };
  try {
    const ops = writer.block(() => (bare ? tree.forEach((node) => writeNode(top, node)) : writeBody(top, tree)));
    if (writer.hasOverflowed) return undefined;
    for (const op of ops) addDefinitions(nest.space.definitions, op);
    return ops;
  } catch (error) {
    if (error instanceof Unbounded) return undefined;
    throw error;
  }
}

function writeBody(place: Place, nodes: readonly Tree[]): void {
  const guards = nodes.map((node) => guardsOf(place, statementsUnder(node)));
  for (let start = 0, end = 1; start < nodes.length; start = end++) {
    const guard = guards[start].at(0);
    if (!guard) {
      writeNode(place, nodes[start]);
      continue;
    }
    // Neighbours under one condition stay in one block, since values may flow between them.
    while (end < nodes.length && guards[end].includes(guard)) end++;
    writeGuard(place, guard, (inside) => writeBody(inside, nodes.slice(start, end)));
  }
}

function writeGuard(place: Place, guard: Condition, writeInside: (inside: Place) => void): void {
  const { writer, context } = place;
  const known = guard.negated ? context.known : [...context.known, ...guard.constraints];
  const inside = { ...context, known, enforced: new Set([...context.enforced, guard]) };
  const test = writer.apply(guard.constraints.map(({ expr }) => expr));
  const body = writer.block(() => writeInside({ ...place, context: inside }), true);
  const equalities = guard.constraints.map(({ equality }) => equality);
  writer.emit(madeFrom(guard.op, affineIf(test, equalities, guard.negated ? [] : body, guard.negated ? body : [])));
}

/** The conditions of all the statements that can be tested here, and are not known to hold. */
function guardsOf(
  { writer, context: { open, known, enforced } }: Place,
  statements: readonly Statement[],
): Condition[] {
  const { space } = writer.nest;
  return statements[0].domain.filter((condition) => {
    if (enforced.has(condition) || !statements.every(({ domain }) => domain.includes(condition))) return false;
    const { constraints, negated } = condition;
    if (!loopsIn(constraints, space).every((name) => open.includes(name))) return false;
    const facts = [...known, ...space.divisionsIn([...known, ...constraints].map(({ expr }) => expr))];
    return negated || !constraints.every((constraint) => implies(facts, constraint));
  });
}

function writeNode(place: Place, node: Tree): void {
  const { writer } = place;
  const under = (context: Context): Place => ({ ...place, context });
  switch (node.kind) {
    case "statement":
      return node.statement.ops.forEach((op) => writer.emit(writer.copy(op)));
    case "loop":
      return writeLoop(place, node.loop, statementsUnder(node), (inside) => writeBody(inside, node.body));
    case "let": {
      // A neighbour may give the variable another value, so nothing that is computed from it outlives the node.
      const ops = writer.block(() => {
        writer.bind(node.loop.value, writer.index(node.form));
        writeBody(under(contextUnder(place.context, node)), node.body);
      });
      return ops.forEach((op) => writer.emit(op));
    }
    case "registers":
      return writeTile(place, node, node.body);
    case "pack":
      return withPacked(place, node, statementsUnder(node), (inside) => writeBody(inside, node.body));
    case "version": {
      const then = writer.block(() => writeBody(under(contextUnder(place.context, node)), node.body), true);
      const otherwise = writer.block(() => writeBody(place, withoutStrips(node.body)), true);
      return emitIf(writer, node.test, then, otherwise);
    }
  }
}

function scan(place: Place, loop: Loop, statements: readonly Statement[], writeInside: (inside: Place) => void): void {
  const guarded = (at: Place, write: (inside: Place) => void): void => {
    const guard = guardsOf(at, statements).at(0);
    return guard ? writeGuard(at, guard, (inside) => guarded(inside, write)) : write(at);
  };
  guarded(place, (outside) => writeLoop(outside, loop, statements, (inside) => guarded(inside, writeInside)));
}

function writeLoop(
  place: Place,
  loop: Loop,
  statements: readonly Statement[],
  writeInside: (inside: Place) => void,
): void {
  const { writer } = place;
  const { lower, upper, inside } = boundsIn(place.context, loop, statements, writer.nest.space);
  const range: Range = { lower: writer.apply(lower), upper: writer.apply(upper), step: loop.step };
  const source = hasIterArgs(loop) ? bodyOf(loop.op) : undefined;
  const initial = source ? initialValues(loop.op).map((value) => writer.value(value)) : [];
  const args: Value[] = [];
  const yielded: Value[] = [];
  const ops = writer.block(() => {
    args.push(...(source?.args ?? [loop.value]).map((arg) => writer.bind(arg)));
    writeInside({ ...place, context: inside });
    yielded.push(...(source?.ops.at(-1)?.operands ?? []).map((value) => writer.value(value)));
  });
  const body = region(args, ops, yielded);
  const made = standingFor(loop.op, loop.parallel ? affineParallel(range, body) : affineFor(range, body, initial));
  // The results of the outermost loop are used beyond the nest, so they stay the same values.
  const kept = loop.op === writer.nest.op;
  const results = source ? loop.op.results.map((result) => writer.bind(result, kept ? result : undefined)) : [];
  writer.emit(opWith(made, { results }));
}
