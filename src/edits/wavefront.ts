/**
 * Tiles two loops, and runs the tiles by diagonals. If tile (a, b) needs only tiles with a lesser a or b, those on one
 * diagonal a + b can run at once.
 */
import { add, atLeast, constant, subtract, variable } from "../presburger/linear.js";
import { conditionsOf, newLoop, within } from "../region/strips.js";
import type { LoopHead, Region } from "../region/tree.js";
import { chainOf } from "./chain.js";
import { startOf, withStrips, type Tiling } from "./tile.js";

export function wavefront(region: Region, { loops, sizes, outside }: Tiling): Region {
  const chain = chainOf(region, outside ? [...loops, outside] : loops);
  const cut = chain.heads.slice(0, 2);
  const [wave, along] = ["wave", "block"].map((role) => newLoop(region.nest.space, cut[0].loop, role));
  const indices = [variable(along.variable), subtract(variable(wave.variable), variable(along.variable))];
  const strips = cut.map(({ loop }, at) => ({
    loop,
    origin: add(startOf(region, chain, loop), indices[at], sizes[at]),
    size: sizes[at],
  }));
  const constraints = [...indices.map((index) => atLeast(index, constant(0n))), ...strips.flatMap(within)];
  const heads: LoopHead[] = [
    { kind: "loop", loop: wave, strips: [], purpose: "tile" },
    { kind: "loop", loop: { ...along, parallel: true }, strips, purpose: "tile" },
  ];
  return withStrips(region, chain, cut, heads, conditionsOf(constraints, wave, wave.variable));
}
