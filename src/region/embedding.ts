/** The body of a loop as one perfect nest: the places that rules/enable/placement.dl gives its statements, as forms. */
import { offset, variable, type Linear } from "../presburger/linear.js";
import type { Loop, Nest, Statement } from "./nest.js";

/** Where a statement stands in a new loop: at a loop of its own, or at a form of its own outer loops. */
export type Coordinate = { readonly form: Linear; readonly loop?: Loop };

export interface Embedding {
  /** The loops that the new ones are named after. */
  readonly hosts: readonly Loop[];
  /** The statements in their new order, with a coordinate for each new loop. */
  readonly members: ReadonlyMap<Statement, readonly Coordinate[]>;
}

/** In one new loop, a statement runs along a loop of its own, or once beside another. */
export interface Place {
  readonly how: "along" | "after" | "before";
  readonly loop: Loop;
}

/** `places` has the statements in their new order, each with a place for each host, outermost first. */
export function embeddingAt(
  { space }: Nest,
  hosts: readonly Loop[],
  places: ReadonlyMap<Statement, readonly Place[]>,
): Embedding {
  function coordinatesOf(own: readonly Place[]): Coordinate[] {
    const coordinates: Coordinate[] = [];
    for (const { how, loop } of own) {
      // The other loop's bound reads the loops around that one, which stand where this statement does.
      const around = [...places].find(([{ loops }]) => loops.includes(loop))?.[1].slice(0, coordinates.length) ?? [];
      const same = new Map(
        around.flatMap((place, at) => (place.how === "along" ? [[place.loop.variable, coordinates[at].form]] : [])),
      );
      const bound = how === "after" ? loop.upper[0] : offset(loop.lower[0], -1n);
      coordinates.push(
        how === "along" ? { form: variable(loop.variable), loop } : { form: space.substitute(bound, same) },
      );
    }
    return coordinates;
  }
  return { hosts, members: new Map([...places].map(([statement, own]) => [statement, coordinatesOf(own)])) };
}
