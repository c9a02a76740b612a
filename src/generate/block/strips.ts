/** Strip-mining as conditions on domains, from which the generator derives all bounds. */
import type { Op } from "../../ir/ir.js";
import { add, atLeast, offset, variable, type Linear, type System } from "../../presburger/linear.js";
import { maySolve } from "../../presburger/omega.js";
import { simplify } from "../../presburger/project.js";
import { inequalities } from "../../region/domain.js";
import { limitsOf, spanning, type Limits } from "../../region/extent.js";
import { statementsIn, type Condition, type Loop, type Statement } from "../../region/nest.js";
import type { Space } from "../../region/space.js";
import { boundsIn, type Context } from "../bounds.js";
import { affineIf } from "../../ir/build.js";
import { writeBody, type Tree } from "../generate.js";
import type { Writer } from "../writer.js";
import type { Strip, Tile } from "./plan.js";

/** What is left to write of a band, and where. */
export interface Place {
  readonly writer: Writer;
  readonly context: Context;
  readonly nodes: readonly Tree[];
}

export function conditionsOf(constraints: System, { op }: Loop): Condition[] {
  // With an op of its own, a condition does not pass for one of the loop's bounds.
  return constraints.map((constraint) => ({ constraints: [constraint], negated: false, op: { ...op } }));
}

export function within({ loop, origin, size }: Strip): System {
  return [atLeast(variable(loop.variable), origin), atLeast(offset(origin, size - 1n), variable(loop.variable))];
}

/** The same place, for the iterations at which the conditions hold. Statements that are left with none are dropped. */
export function narrowed(place: Place, conditions: readonly Condition[]): Place {
  const { space } = place.writer.nest;
  const isEmpty = ({ domain }: Statement): boolean =>
    !maySolve([...place.context.known, ...inequalities(domain, space)]);
  const narrow = (node: Tree): Tree[] => {
    if (node.kind === "loop") {
      const body = node.body.flatMap(narrow);
      return body.length > 0 ? [{ ...node, body }] : [];
    }
    return statementsIn(node)
      .map((statement) => ({ ...statement, domain: [...statement.domain, ...conditions] }))
      .flatMap((statement) => (isEmpty(statement) ? [] : [{ kind: "statement", statement }]));
  };
  return { ...place, nodes: place.nodes.flatMap(narrow) };
}

/** A value at or below every iteration of the loop, in terms of the loops that are open. */
export function startOf({ writer, context, nodes }: Place, loop: Loop): Linear {
  return boundsIn(context, loop, nodes.flatMap(statementsIn), writer.nest.space).lower[0];
}

/** A new loop, named after the one that it comes from. Its bounds are left to the generator. */
export function newLoop(space: Space, from: Loop, role: string, parallel = false): Loop {
  const name = from.value.name ?? "";
  const value = { name: /^[a-z]\w*$/i.test(name) ? `${name}_${role}` : role, type: from.value.type };
  return { variable: space.addLoop(value), value, op: { ...from.op }, lower: [], upper: [], step: 1n, parallel };
}

/** Writes the loop around the iterations at which the constraints hold. `inside` writes its body. */
export function scan(place: Place, loop: Loop, constraints: System, inside: (place: Place) => void): void {
  const { writer, context, nodes } = narrowed(place, conditionsOf(constraints, loop));
  if (nodes.length === 0) return;
  const write = (_: Writer, inner: Context): void => inside({ writer, context: inner, nodes });
  writeBody(
    writer,
    [{ kind: "loop", loop, body: [{ kind: "part", statements: nodes.flatMap(statementsIn), write }] }],
    context,
  );
}

/** Writes a loop over strips like `first`, one after another. If they fill an outer strip, `length` is its size. */
export function stripMine(
  place: Place,
  first: Strip,
  { role, parallel, length }: { role: string; parallel?: boolean; length?: bigint },
  inside: (place: Place, strip: Strip) => void,
): void {
  const { loop: source, origin: start, size } = first;
  const loop = { ...newLoop(place.writer.nest.space, source, role, parallel), lower: [start], step: size };
  const strip = { loop: source, origin: variable(loop.variable), size };
  const last = length && length % size === 0n ? [atLeast(offset(start, length - size), strip.origin)] : [];
  scan(place, loop, [atLeast(strip.origin, start), ...last, ...within(strip)], (inner) => inside(inner, strip));
}

/** Where the whole of a tile lies in a domain: if `test` holds, then between these limits of the stream. */
export interface Box extends Limits {
  readonly test: System;
}

/** Each constraint must hold at the corner of the tile where it is nearest to failing. Nothing, if no tile is whole. */
export function boxOf(domain: System, { rows, stream, lanes }: Tile, known: System): Box | undefined {
  const atCorners = domain.map(({ expr }) => ({
    equality: false,
    expr: [rows, lanes].reduce((form, strip) => {
      const factor = strip && form.terms.get(strip.loop.variable);
      if (!factor) return form;
      const corner = factor > 0n ? strip.origin : offset(strip.origin, strip.size - 1n);
      return add(add(form, variable(strip.loop.variable), -factor), corner, factor);
    }, expr),
  }));
  if (!maySolve([...known, ...atCorners])) return undefined;
  const streams = ({ expr }: System[number]): boolean => stream !== undefined && expr.terms.has(stream.variable);
  const others = atCorners.filter((constraint) => !streams(constraint));
  const { lower, upper } = limitsOf(simplify(atCorners.filter(streams), [...known, ...others]), stream?.variable ?? "");
  return { lower, upper, test: simplify([...others, ...spanning({ lower, upper })], known) };
}

/** Emits `then` where the test holds, and `otherwise` elsewhere. */
export function emitIf({ writer }: Place, test: System, then: readonly Op[], otherwise: readonly Op[]): void {
  const equalities = test.map(({ equality }) => equality);
  const ops =
    test.length > 0 ? [affineIf(writer.apply(test.map(({ expr }) => expr)), equalities, then, otherwise)] : then;
  for (const op of ops) writer.emit(op);
}
