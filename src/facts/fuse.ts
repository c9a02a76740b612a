/** The facts and functors about sweeps, of rules/fuse/schema.dl. */
import type { Layer } from "../datalog/database.js";
import type { Tuple, Value } from "../datalog/values.js";
import type { Op } from "../ir/ir.js";
import { walk } from "../ir/ops.js";
import { range, samplePoint } from "../presburger/bounds.js";
import { atLeast, constant, offset, subtract, type Linear, type System } from "../presburger/linear.js";
import { canSpan, gapOf } from "../region/reach.js";
import { formKey } from "../region/space.js";
import { fixedRowOf, pinnedSweeps, positionOf, sweepsOf, type Sweep } from "../region/sweeps.js";
import type { Source } from "../source.js";
import { accessKeys } from "./directions.js";
import { accessId, positionsIn, statementId, placed, type Entities } from "./entities.js";
import { inBounds, Meetings, second } from "./meeting.js";
import { lineOfOp } from "./nest.js";
import { stepFacts } from "./steps.js";

/** By statement, the number of the sweep that holds it. */
export function sweepNumbers({ nest }: Entities): number[] {
  const sweeps = sweepsOf(nest);
  return nest.statements.map(({ loops }) => sweeps.findIndex(({ loop }) => loop === loops[1]));
}

/** With `inTime`, the outermost loop is one of the program. Without, it runs once and only holds the sweeps together. */
export function sweepFacts(entities: Entities, inTime: boolean, source: Source): Layer {
  const { nest, accesses } = entities;
  const loops = sweepsOf(nest).map(({ loop }) => loop.op);
  const forOps = (more: (op: Op) => Tuple): Tuple[] =>
    loops.flatMap((loop, sweep) => {
      const first = new Map<string, Tuple>();
      walk(loop, (op) => {
        const key = `${op.name} ${op.results.length}`;
        if (!first.has(key)) first.set(key, [sweep, op.name, op.results.length, ...more(op)]);
      });
      return [...first.values()];
    });

  const { facts, functors } = stepFacts(entities, { steps: [], before: [] });
  return {
    facts: {
      ...facts,
      sweep: sweepNumbers(entities).map((sweep, statement) => [sweep, statementId(statement)]),
      sweep_op: () => forOps(() => []),
      ...placed(entities, { sweep_op_line: () => forOps((op) => [lineOfOp(source, op)]) }),
      sweeps_in_time: inTime ? [[]] : [],
      stores_to_row: () =>
        accesses.flatMap((access, index) => {
          const row = fixedRowOf(nest, access);
          return row ? [[accessId(index), formKey(row)]] : [];
        }),
      sweeps_parted: () => partedAmong(loops),
    },
    functors: { ...functors, ...positionFunctors(entities) },
  };
}

/** The pairs of these loops that were one in the source. */
export function partedAmong(loops: readonly Op[]): Tuple[] {
  const overlap = ({ span: a }: Op, { span: b }: Op): boolean =>
    a !== undefined && b !== undefined && a.start < b.end && b.start < a.end;
  return loops.flatMap((a, first) =>
    loops.flatMap((b, last) => (first < last && overlap(a, b) ? [[first, last]] : [])),
  );
}

/** The iterations in which two accesses meet, and how far the position of the first is beyond that of the second. */
interface Lead {
  readonly system: System;
  readonly ahead: Linear;
}

function positionFunctors(entities: Entities): NonNullable<Layer["functors"]> {
  const { nest, accesses } = entities;
  const [numbers, meetings, keys] = [sweepNumbers(entities), new Meetings(entities), accessKeys(entities)];
  const byPins = new Map<Value, readonly Sweep[]>();
  const sweepsUnder = (pins: Value): readonly Sweep[] => {
    const sweeps = byPins.get(pins) ?? pinnedSweeps(nest, accesses, BigInt(pins));
    byPins.set(pins, sweeps);
    return sweeps;
  };
  const stretchOf = (first: Value, last: Value, pins: Value): Sweep[] =>
    sweepsUnder(pins).slice(Number(first), Number(last) + 1);

  const along =
    (pins: Value) =>
    (statement: number): Linear =>
      positionOf(sweepsUnder(pins)[numbers[statement]]);
  const across = (statement: number): Linear => positionOf({ loop: nest.statements[statement].loops[2] });

  function leadOf(
    from: Value,
    to: Value,
    compared: Value,
    later: Value,
    positionIn: (statement: number) => Linear,
  ): Lead {
    const [a, b] = [from, to].map((id) => accesses[positionsIn(id)[0]]);
    const { system, distances } = meetings.of(a, b, String(compared));
    const [mine, theirs] = [a, b].map(({ statement }) => positionIn(statement));
    const steps = { expr: offset(distances[0], -BigInt(later)), equality: later === 0 };
    return { system: [...system, steps], ahead: subtract(mine, meetings.formInSecond(theirs)) };
  }

  function furthest({ system, ahead }: Lead): Tuple[] {
    const values = range(system, ahead);
    if (values === "empty") return [];
    if (values.max === undefined) return [["unbounded", 0]];
    return [[values.min === values.max ? "exactly" : "at most", values.max]];
  }

  const known = new Map<string, Tuple[]>();
  /** Without `pins`, positions are those across the rows. */
  function aheadBy(a: Value, b: Value, compared: Value, later: Value, pins?: Value): Tuple[] {
    const key = [keys[positionsIn(a)[0]], keys[positionsIn(b)[0]], compared, later, pins].join("|");
    const rows = known.get(key) ?? furthest(leadOf(a, b, compared, later, pins === undefined ? across : along(pins)));
    known.set(key, rows);
    return rows;
  }

  return {
    one_span: (first, last, pins) => canSpan(nest, stretchOf(first, last, pins)),
    span_gap: (first, last, pins) => {
      const gap = gapOf(stretchOf(first, last, pins));
      return Number.isSafeInteger(gap) ? [[gap]] : [];
    },
    ahead_by: (a, b, compared, later, pins) => aheadBy(a, b, compared, later, pins),
    ahead_across: (a, b, compared, later) => aheadBy(a, b, compared, later),
    panel_gap: () => {
      const inner = [...new Set(nest.statements.map(({ loops }) => loops[2]))].map((loop) => ({ loop }));
      return canSpan(nest, inner) && Number.isSafeInteger(gapOf(inner)) ? [[gapOf(inner)]] : [];
    },
    meeting: (a, b, compared, later, pins, positions) => {
      const { system, ahead } = leadOf(a, b, compared, later, along(pins));
      const least = constant(BigInt(positions));
      const far = least.constant < 0n ? atLeast(least, ahead) : atLeast(ahead, least);
      return iterationsIn(entities, [...system, far], a, b, later === 0 ? 1 : 0);
    },
  };
}

/** A point of the system, as the iterations of two accesses in their loops from `depth` on. */
export function iterationsIn(entities: Entities, system: System, a: Value, b: Value, depth: number): Tuple[] {
  const sides = [a, b].map((id, at) => {
    const { statement } = entities.accesses[positionsIn(id)[0]];
    const rename: (name: string) => string = at === 0 ? String : second;
    const loops = entities.nest.statements[statement].loops.slice(depth);
    return {
      safe: inBounds(entities, statement, rename),
      loops: loops.map(({ variable, value }) => ({ variable: rename(variable), name: value.name ?? "" })),
    };
  });
  const order = sides.flatMap(({ loops }) => loops.map(({ variable }) => variable));
  // Iterations that stay within their buffers make the better example.
  const point = samplePoint([...system, ...sides.flatMap(({ safe }) => safe)], order) ?? samplePoint(system, order);
  if (!point) return [];
  return [
    sides.map(({ loops }) => loops.map(({ variable, name }) => `${name} = ${point.get(variable) ?? 0}`).join(", ")),
  ];
}
