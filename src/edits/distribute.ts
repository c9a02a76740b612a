/**
 * Ends a loop after some of its statements, and starts a copy for the rest.
 *
 *     for i { S; T }      distribute i      for i { S }; for i { T }
 */
import type { Region } from "../region/tree.js";
import { chainOf, nameOf, replaced } from "./chain.js";
import { Unsupported, type LoopRef } from "./edit.js";

/** `after` counts the loop's statements from 1. Without it, each statement or loop directly inside gets a copy. */
export function distribute(region: Region, loop: LoopRef, after?: readonly number[]): Region {
  const chain = chainOf(region, [loop]);
  const { inside, path, heads } = chain;
  const isPart = (at: number): boolean =>
    !inside[at].path[path.length] || inside[at].path[path.length] !== inside[at - 1].path[path.length];
  const cuts = after ?? [...inside.keys()].slice(1).filter(isPart);
  const name = nameOf(heads[0].loop);
  if (inside.length === 1) throw new Unsupported(`${name} holds only 1 statement; 'split' ends one after each store`);
  if (cuts.some((count) => count >= inside.length))
    throw new Unsupported(`${name} holds only ${inside.length} statements`);
  if (cuts.length === 0) throw new Unsupported(`${name} holds only one loop; say 'after' which statement to cut both`);
  let copy = heads[0];
  const made = inside.map((leaf, at) => {
    if (cuts.includes(at)) copy = { ...copy };
    return { ...leaf, path: leaf.path.with(path.length - 1, copy) };
  });
  return replaced(region, chain, made);
}
