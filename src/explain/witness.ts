/** Two concrete iterations of a dependence that a decision runs in the wrong order. */
import { normalize, type Tuple } from "../datalog/values.js";
import { positionsIn } from "../facts/entities.js";
import { inBounds, Meetings, second } from "../facts/meeting.js";
import { samplePoint } from "../presburger/bounds.js";
import { atLeast, constant, equal, type Linear, type System } from "../presburger/linear.js";
import type { Access } from "../region/accesses.js";
import { approachOf } from "../region/approach.js";
import type { Loop, Nest } from "../region/nest.js";
import { doubtOf } from "./doubts.js";
import type { Integer, Witness } from "./explanation.js";
import { spelled } from "../passes/names.js";
import type { Rows } from "./rows.js";
import type { View } from "./view.js";

/** The convex pieces in which a distance has one of the signs. */
function pieces(signs: string, distance: Linear): System[] {
  if (signs === "*") return [[]];
  if (signs === "=") return [[equal(distance, constant(0n))]];
  const least = signs.includes("=") ? 0n : 1n;
  return [
    ...(signs.includes("<") ? [[atLeast(distance, constant(least))]] : []),
    ...(signs.includes(">") ? [[atLeast(constant(-least), distance)]] : []),
  ];
}

/** The ways in which the decision runs `to` first: a shared loop runs backward, or none differs and the text decides. */
function reversals(view: View, from: Access, to: Access, distances: readonly Linear[]): System[] {
  const { placements } = view;
  const { statement, loops } = placements[from.statement];
  const between = placements.slice(
    Math.min(from.statement, to.statement) + 1,
    Math.max(from.statement, to.statement) + 1,
  );
  const depth = Math.min(distances.length, ...between.map(({ shared }) => shared));
  const shared = loops.slice(0, depth).flatMap((loop) => distances[statement.loops.indexOf(loop)] ?? []);
  const level = (count: number): System => shared.slice(0, count).flatMap((distance) => pieces("=", distance)[0]);
  const backward = shared.map((distance, at) => [...level(at), ...pieces(">", distance)[0]]);
  return to.statement < from.statement ? [...backward, level(depth)] : backward;
}

/** For a row of `depends`. */
export function witnessOf(view: View, row: Tuple): Witness | undefined {
  const [from, to] = row.slice(0, 2).map((id) => view.model.accesses[positionsIn(id)[0]]);
  const { system, distances } = new Meetings(view.model).of(from, to, String(row[4]));
  const boxes = (String(row[2]).match(/[<=>*]+/g) ?? []).reduce<System[]>(
    (systems, signs, depth) =>
      systems.flatMap((box) => pieces(signs, distances[depth]).map((piece) => [...box, ...piece])),
    [system],
  );
  const reversed = reversals(view, from, to, distances).flatMap((reversal) =>
    boxes.map((box) => [...box, ...reversal]),
  );
  return witnessAmong(view, row, reversed);
}

/** A pair of iterations from one of these sets, for a row of `depends`. A nest that never runs has none. */
export function witnessAmong(view: Rows, row: Tuple, reversed: readonly System[]): Witness | undefined {
  const { nest, accesses } = view.model;
  const [from, to] = row.slice(0, 2).map((id) => accesses[positionsIn(id)[0]]);
  const element = { ...from, subscripts: new Meetings(view.model).subscriptsOf(from, String(row[4])) };
  const variablesOf = ({ statement }: Access): string[] =>
    nest.statements[statement].loops.map((loop) => loop.variable);
  const order = [...variablesOf(from), ...variablesOf(to).map(second)];
  const certain =
    view.declares("doubt") && !doubtOf(view, row) && [from, to].every((access) => runsThroughout(access, nest));
  // Iterations that stay within their buffers make the better example.
  const safe = [...inBounds(view.model, from.statement, String), ...inBounds(view.model, to.statement, second)];
  const approach = approachOf(nest, view.model.around());
  for (const candidate of [...reversed.map((each) => [...each, ...safe]), ...reversed]) {
    const point = samplePoint([...candidate, ...approach.system], order);
    if (!point) continue;
    // A symbol that both subscripts have may drop out of the system, though the element depends on it.
    const symbols = (element.subscripts ?? []).flatMap(({ form }) => [...form.terms.keys()]);
    for (const name of certain ? symbols : []) if (!point.has(name)) point.set(name, 0n);
    const { given, ...iterations } = iterationsAt(view, point, from, to);
    const outside = [...approach.others].map(
      ([name, value]) => [spelled(value.name), integer(point.get(name))] as const,
    );
    return {
      ...iterations,
      given: { ...Object.fromEntries(outside), ...given },
      element: certain ? elementAt(point, element) : undefined,
    };
  }
  return undefined;
}

/** Whether the access runs at every point of the system that stands for its domain. */
function runsThroughout({ op, statement }: Access, { statements, space }: Nest): boolean {
  const { ops, loops, domain } = statements[statement];
  return (
    ops.includes(op) &&
    loops.every(({ step, lower }) => step === 1n || lower.length === 1) &&
    domain.every(({ negated, constraints }) => !negated && constraints.every(({ expr }) => space.isAffine(expr)))
  );
}

function integer(value = 0n): Integer {
  const normal = normalize(value);
  return typeof normal === "number" ? normal : String(normal);
}

function iterationsAt({ model: { nest }, names }: Rows, point: Map<string, bigint>, from: Access, to: Access): Witness {
  const iteration = ({ statement }: Access, rename: (name: string) => string): Witness["first"] => {
    const { loops } = nest.statements[statement];
    // Edits can make several loops of one name and line, one inside another.
    const nameOf = (loop: Loop): string => {
      const alike = loops.filter((other) => names.loop(other) === names.loop(loop));
      return names.loop(loop) + (alike.length > 1 ? `#${alike.indexOf(loop) + 1}` : "");
    };
    return Object.fromEntries(loops.map((loop) => [nameOf(loop), integer(point.get(rename(loop.variable)))]));
  };
  const symbols = [...point].filter(([name]) => {
    const meaning = nest.space.variables.get(name);
    return meaning?.invariant && meaning.kind !== "division";
  });
  return {
    first: iteration(from, String),
    second: iteration(to, second),
    given: Object.fromEntries(symbols.map(([name, value]) => [names.variable(name), integer(value)])),
  };
}

function elementAt(point: Map<string, bigint>, { buffer, subscripts = [] }: Access): string {
  const indices = subscripts.map(({ form }, dim) =>
    [...form.terms].reduce(
      (sum, [name, factor]) => sum + factor * (point.get(name) ?? 0n),
      form.constant + (point.get(`lane${dim}`) ?? 0n),
    ),
  );
  return `${spelled(buffer?.name)}[${indices.join(", ")}]`;
}
