/**
 * The facts and the functor of rules/tree/contraction.dl. Two elements conflict if one is written between a write of the
 * other and a read of it. See Lefebvre and Feautrier, "Automatic storage management for parallel programs", 1998.
 */
import type { Layer } from "../datalog/database.js";
import type { Tuple } from "../datalog/values.js";
import type { Op, Value } from "../ir/ir.js";
import { accessedBy, memrefOf } from "../ir/ops.js";
import { range } from "../presburger/bounds.js";
import { abs } from "../presburger/integers.js";
import { constant, equal, scale, subtract, variable, type Linear, type System } from "../presburger/linear.js";
import { maySolve } from "../presburger/omega.js";
import type { Access } from "../region/accesses.js";
import { iterationsOf } from "../region/domain.js";
import { commonDepth, type Nest } from "../region/nest.js";
import type { Source } from "../source.js";
import { bufferId, type Entities } from "./entities.js";
import { carriedAt } from "./meeting.js";
import { lineOfOp } from "./nest.js";

/** `uses` are the ops that name the buffer, in the nest and beyond it. */
export function lifetimeFacts(
  entities: Entities,
  buffer: Value,
  uses: Record<"inside" | "outside", readonly Op[]>,
  source: Source,
): Layer {
  const id = bufferId(entities.buffers.indexOf(buffer));
  const isElement = (op: Op): boolean =>
    accessedBy(op) === buffer && op.operands.filter((each) => each === buffer).length === 1;
  return {
    facts: {
      named_beyond: uses.outside.map((op) => [id, op.name, lineOfOp(source, op)]),
      named_by: uses.inside.map((op) => [id, isElement(op) ? op.name : `use in ${op.name}`, lineOfOp(source, op)]),
      plain_layout: memrefOf(buffer)?.layout.kind === "identity" ? [[id]] : [],
    },
    functors: { live_extent: () => extentsOf(entities, buffer) },
  };
}

/** An access in one of three iterations. */
interface Instance {
  readonly access: Access;
  readonly position: number;
  readonly rename: (form: Linear) => Linear;
}

function extentsOf({ nest, accesses }: Entities, buffer: Value): Tuple[] {
  const instances = (mark: string, loads: boolean): Instance[] =>
    accesses.flatMap((access, position) => {
      if (access.buffer !== buffer || access.op.results.length > 0 !== loads) return [];
      const renamed = (name: string): string => (nest.space.variables.get(name)?.invariant ? name : name + mark);
      const rename = (form: Linear): Linear => ({
        ...form,
        terms: new Map([...form.terms].map(([name, factor]) => [renamed(name), factor])),
      });
      return { access, position, rename };
    });
  const elementOf = ({ access, rename }: Instance): Linear[] =>
    (access.subscripts ?? []).map(({ form }) => rename(form));
  const domainOf = ({ access: { statement, subscripts = [] }, rename }: Instance): System =>
    [
      ...iterationsOf(nest.statements[statement], nest.space),
      ...nest.space.divisionsIn(subscripts.map(({ form }) => form)),
    ].map(({ expr, equality }) => ({ expr: rename(expr), equality }));

  let conflicts: { system: System; gaps: readonly Linear[] }[] = [];
  for (const write of instances("", false)) {
    for (const read of instances('"', true)) {
      const live = [
        ...domainOf(write),
        ...domainOf(read),
        ...elementOf(write).map((index, dim) => equal(index, elementOf(read)[dim])),
      ];
      for (const other of maySolve(live) ? instances("'", false) : []) {
        const gaps = elementOf(other).map((index, dim) => subtract(index, elementOf(write)[dim]));
        const systems = orders(nest, write, other).flatMap((first) =>
          orders(nest, other, read).map((then) => [...live, ...domainOf(other), ...first, ...then]),
        );
        conflicts.push(...systems.filter((system) => maySolve(system)).map((system) => ({ system, gaps })));
      }
    }
  }

  // Conflicts that one dimension tells apart are no concern of those after it.
  return (memrefOf(buffer)?.shape ?? []).flatMap((_, dim) => {
    const ends = conflicts
      .map(({ system, gaps }) => range(system, gaps[dim]))
      .flatMap((gap) => (gap === "empty" ? [] : [gap.min, gap.max]));
    conflicts = conflicts.map(({ system, gaps }) => ({ system: [...system, equal(gaps[dim], constant(0n))], gaps }));
    const widest = ends.reduce(
      (most, end) => (most === undefined || end === undefined ? undefined : abs(end) > most ? abs(end) : most),
      0n,
    );
    return widest === undefined ? [] : [[dim, widest + 1n]];
  });
}

/** The ways in which `a` may run before `b`. The iterations of a parallel loop may run in any order. */
function orders({ statements }: Nest, a: Instance, b: Instance): System[] {
  const [{ loops }, other] = [statements[a.access.statement], statements[b.access.statement]];
  const common = loops.slice(0, commonDepth(loops, other.loops));
  const distances = common.map((loop) =>
    subtract(b.rename(variable(loop.variable)), a.rename(variable(loop.variable))),
  );
  const backward = distances.map((distance) => scale(distance, -1n));
  return [
    ...common.flatMap(({ parallel }, level) => [
      carriedAt(distances, level),
      ...(parallel ? [carriedAt(backward, level)] : []),
    ]),
    ...(a.position < b.position ? [carriedAt(distances, common.length)] : []),
  ];
}
