/**
 * Slices of the iteration space: two loops vary over a small window, and the others are held. An arrow is a pair of
 * points that one of the rules' dependences covers, and that touch the same element.
 */
import { accessId, positionsIn } from "../../facts/entities.js";
import { masksIn } from "../../facts/directions.js";
import type { NestModel } from "../../passes/analysis.js";
import { NEGATIVE, POSITIVE, ZERO } from "../../presburger/boxes.js";
import { atLeast, constant, variable } from "../../presburger/linear.js";
import type { Access } from "../../region/accesses.js";
import { sourcePlacements, type Loop, type Placement } from "../../region/nest.js";
import { kindsOf } from "../kinds.js";
import { Domain, rowsOf, spacingOf, valueAt, type Place, type Point } from "./domain.js";
import { elementsOf } from "./lines.js";

const WINDOW = 7;
const MOST_DEPENDENCES = 200;

/** One run of one statement. */
export interface Instance {
  readonly statement: number;
  readonly point: Point;
  readonly row: number;
  readonly column: number;
}

export interface Arrow {
  readonly from: Instance;
  readonly to: Instance;
  readonly kind: string;
  /** The access of `from`, by position. */
  readonly access: number;
  /** False where the rules take the two to meet because they cannot tell. */
  readonly certain: boolean;
}

export interface Axis {
  readonly loop: Loop;
  readonly values: readonly bigint[];
}

export interface Plane {
  readonly rows: Axis;
  readonly columns: Axis;
  readonly held: Point;
  /** In the source's order. */
  readonly instances: readonly Instance[];
  readonly arrows: readonly Arrow[];
}

/** `outer` and `inner` are loops of the domain's statement. Nothing, if no window that was tried holds a point. */
export function planeOf(model: NestModel, domain: Domain, outer: Loop, inner: Loop): Plane | undefined {
  const { loops } = domain.statement;
  const others = loops.filter((loop) => loop !== outer && loop !== inner);
  const drawn = model.nest.statements.flatMap((statement, position) =>
    [outer, inner].every((loop) => statement.loops.includes(loop)) &&
    statement.loops.every((loop) => loops.includes(loop))
      ? [{ position, domain: new Domain(model.nest.space, statement, domain.sizes) }]
      : [],
  );
  for (const [holdAt, startAt] of TRIED) {
    const held = domain.pointAt(holdAt, others);
    const rows = held && axisOf(outer, domain.extent(outer, held), startAt);
    if (!rows) continue;
    const inRows = [
      atLeast(variable(outer.variable), constant(rows.values[0])),
      atLeast(constant(rows.values[rows.values.length - 1]), variable(outer.variable)),
    ];
    const columns = axisOf(inner, domain.extent(inner, held, inRows), startAt);
    if (!columns) continue;
    const instances = rows.values.flatMap((down, row) =>
      columns.values.flatMap((across, column) => {
        const point = new Map(held).set(outer.variable, down).set(inner.variable, across);
        return drawn
          .filter((each) => each.domain.contains(point))
          .map((each) => ({ statement: each.position, point, row, column }));
      }),
    );
    instances.sort(runOrder(sourcePlacements(model.nest)));
    if (instances.length > 0) return { rows, columns, held, instances, arrows: arrowsAmong(model, domain, instances) };
  }
  return undefined;
}

/** The corner shows a domain's shape. The branch of an `else` may begin far from it. */
const TRIED: readonly (readonly [Place, Place])[] = [
  ["middle", "start"],
  ["start", "start"],
  ["middle", "middle"],
  ["end", "end"],
];

function axisOf(loop: Loop, extent: readonly [bigint, bigint] | undefined, place: Place): Axis | undefined {
  if (!extent) return undefined;
  const step = spacingOf(loop);
  const count = (extent[1] - extent[0]) / step + 1n;
  const shown = count < WINDOW ? count : BigInt(WINDOW);
  const skipped = { start: 0n, middle: (count - shown) / 2n, end: count - shown }[place];
  const values = Array.from({ length: Number(shown) }, (_, index) => extent[0] + (skipped + BigInt(index)) * step);
  return { loop, values };
}

/** Compares instances by when they run: by the loops that their statements share, and then by the text. */
export function runOrder(placements: readonly Placement[]): (a: Instance, b: Instance) => number {
  return (a, b) => {
    const between = placements.slice(Math.min(a.statement, b.statement) + 1, Math.max(a.statement, b.statement) + 1);
    const shared = placements[a.statement].loops.slice(0, Math.min(...between.map((each) => each.shared)));
    const deciding = shared.find((loop) => valueAt(a.point, loop) !== valueAt(b.point, loop));
    if (!deciding) return a.statement - b.statement;
    return valueAt(a.point, deciding) < valueAt(b.point, deciding) ? -1 : 1;
  };
}

/** Each instance gets, for each dependence, an arrow from the last instance that it must follow. */
function arrowsAmong(model: NestModel, domain: Domain, instances: readonly Instance[]): Arrow[] {
  const { database, accesses, nest } = model;
  const present = new Set(instances.map(({ statement }) => statement));
  const dependences = rowsOf(database, "depends", new Array<undefined>(5).fill(undefined))
    .map(([from, to, vector, , how]) => ({
      a: positionsIn(from)[0],
      b: positionsIn(to)[0],
      masks: masksIn(vector),
      how,
    }))
    .filter(
      ({ a, b, masks }) =>
        present.has(accesses[a].statement) && present.has(accesses[b].statement) && masks.some((mask) => mask !== ZERO),
    );
  const arrows = new Map<string, Arrow>();
  for (const { a, b, masks, how } of dependences.slice(0, MOST_DEPENDENCES)) {
    const { loops } = nest.statements[accesses[a].statement];
    const touching = (access: Access): { instance: Instance; elements?: readonly string[] }[] =>
      instances
        .filter(({ statement }) => statement === access.statement)
        .map((instance) => ({ instance, elements: placesOf(model, domain, access, instance.point, String(how)) }));
    const kinds = kindsOf(database, accessId(a), accessId(b));
    const sources = touching(accesses[a]);
    for (const { instance: to, elements } of touching(accesses[b])) {
      const source = sources.findLast(
        (each) =>
          masks.every(
            (mask, depth) =>
              mask & signOf(valueAt(to.point, loops[depth]) - valueAt(each.instance.point, loops[depth])),
          ) &&
          (!elements || !each.elements || each.elements.some((element) => elements.includes(element))),
      );
      if (!source) continue;
      const { instance: from } = source;
      const certain =
        elements !== undefined && source.elements !== undefined && accesses[a].buffer === accesses[b].buffer;
      for (const kind of kinds) {
        arrows.set(`${instances.indexOf(from)} ${instances.indexOf(to)} ${kind}`, {
          from,
          to,
          kind,
          access: a,
          certain,
        });
      }
    }
  }
  return [...arrows.values()];
}

function signOf(distance: bigint): number {
  return distance > 0n ? POSITIVE : distance < 0n ? NEGATIVE : ZERO;
}

/** What the rules compare to tell whether two accesses meet. Nothing, if the access may be anywhere. */
function placesOf(model: NestModel, domain: Domain, access: Access, point: Point, how: string): string[] | undefined {
  const elements = how === "anywhere" ? undefined : elementsOf(model, domain, access, point);
  return elements?.map(({ subscripts, address }) => (how === "by address" ? `${address}` : subscripts.join()));
}
