/**
 * Lays the body of a loop out as one perfect nest. The deepest loops at each level become one. What is less deep is
 * pinned to the iteration just past the loop before it, or else just before the loop after it:
 *
 *     for j in [0, i) { for k in [0, j) { S }; T }        for j { for k { T if j < i, k = j
 *     for j in [i, n) { for k in [0, i) { U } }                          S if j < i, k < j;  U if j >= i, k < i } }
 *
 * See Ahmed, Mateev and Pingali, "Synthesizing transformations for locality enhancement of imperfectly-nested loop
 * nests", 2000. Whether the result keeps all dependences is for the rules to say.
 */
import { offset, variable, type Linear } from "../presburger/linear.js";
import { sourcePlacements, statementsIn, treeOf, type Loop, type LoopPosition, type Nest, type Node } from "./nest.js";
import type { Statement } from "./nest.js";

/** Where a statement stands in a new loop: at a loop of its own, or at a form of its own outer loops. */
export type Coordinate = { readonly form: Linear; readonly loop?: Loop };

export interface Embedding {
  /** The loops that the new ones are named after. */
  readonly hosts: readonly Loop[];
  /** The statements in their new order, with a coordinate for each new loop. */
  readonly members: ReadonlyMap<Statement, readonly Coordinate[]>;
}

type LoopNode = Extract<Node, { kind: "loop" }>;

function heightOf(node: Node): number {
  return node.kind === "statement" ? 0 : 1 + Math.max(...node.body.map(heightOf));
}

/** What stands before the first of the deepest loops is left out. Nothing, if fewer than two parts remain. */
export function embeddingOf(nest: Nest, { statement, depth }: LoopPosition): Embedding | undefined {
  let body: readonly Node[] = treeOf(sourcePlacements(nest));
  for (const loop of nest.statements[statement].loops.slice(0, depth + 1)) {
    body = body.find((node): node is LoopNode => node.kind === "loop" && node.loop === loop)?.body ?? [];
  }
  const height = Math.max(...body.map(heightOf));
  let parts = body.slice(body.findIndex((node) => heightOf(node) === height));
  if (height === 0 || parts.length < 2) return undefined;

  const hosts: Loop[] = [];
  const members = new Map(parts.flatMap(statementsIn).map((each): [Statement, Coordinate[]] => [each, []]));
  const coordinatesOf = (each: Statement): Coordinate[] => members.get(each) ?? [];
  for (let level = height; level > 0; level--) {
    const isFull = (node: Node): node is LoopNode => heightOf(node) === level;
    hosts.push(parts.filter(isFull)[0].loop);
    for (const [index, node] of parts.entries()) {
      const before = parts.slice(0, index + 1).findLast(isFull);
      const beside = before ?? parts.filter(isFull)[0];
      const bounds = before ? beside.loop.upper : beside.loop.lower.map((lower) => offset(lower, -1n));
      if (beside !== node && bounds.length > 1) return undefined;
      const outer = coordinatesOf(statementsIn(beside)[0]).slice(0, height - level);
      for (const each of statementsIn(node)) {
        const own = coordinatesOf(each);
        const same = new Map(outer.flatMap(({ loop }, at) => (loop ? [[loop.variable, own[at].form]] : [])));
        const { loop } = beside;
        own.push(
          beside === node ? { form: variable(loop.variable), loop } : { form: nest.space.substitute(bounds[0], same) },
        );
      }
    }
    parts = parts.flatMap((node) => (isFull(node) ? node.body : [node]));
  }
  // What is pinned to an iteration usually finishes a value that the rest of that iteration reads.
  const free = (coordinates: readonly Coordinate[]): number => coordinates.filter(({ loop }) => loop).length;
  return { hosts, members: new Map([...members].sort(([, a], [, b]) => free(a) - free(b))) };
}
