/** Reads the plan for a band out of the rules that offered it, as edits. */
import type { Database } from "../datalog/database.js";
import type { Value } from "../datalog/values.js";
import { refTo } from "../edits/chain.js";
import type { LoopRef, TreeEdit } from "../edits/edit.js";
import { positionsIn, type Entities } from "../facts/entities.js";
import type { Placement } from "../region/nest.js";

export interface Plan {
  /** The positions of its statements, in order. */
  readonly statements: readonly number[];
  readonly edits: readonly TreeEdit[];
}

interface Side {
  readonly loop: LoopRef;
  readonly size: bigint;
  readonly block: bigint;
}

/** `decided` has the decision as facts. */
export function planOf(
  id: Value,
  { nest, accesses }: Entities,
  decided: Database,
  placements: readonly Placement[],
): Plan {
  const about = (relation: string): Value[][] =>
    decided.rows(relation).flatMap(([plan, ...rest]) => (plan === id ? [rest] : []));
  const statements = about("plan_statement")
    .map(([statement]) => positionsIn(statement)[0])
    .sort((a, b) => a - b);
  const { statement, loops } = placements[statements[0]];
  const sides: Record<string, Side> = Object.fromEntries(
    about("side").map(([role, depth, size, block]) => [
      role,
      { loop: refTo(nest, statement.loops[Number(depth)], statement), size: BigInt(size), block: BigInt(block) },
    ]),
  );
  const band = loops.slice(-Object.keys(sides).length).map((loop) => refTo(nest, loop, statement));
  const levels = about("tile_loop").sort(([a], [b]) => Number(a) - Number(b));
  const [blocks, registers] = ["block", "register"].map((kind) =>
    levels.filter((row) => row[2] === kind).map(([, role]) => String(role)),
  );
  const threads = about("block_threads").at(0)?.[0].toString();

  /** All strips go outside the whole band. An edit says so unless one of `around` is its outermost loop. */
  const strips = (
    kind: "tile" | "wavefront" | "jam" | "vectorize",
    roles: readonly string[],
    around = roles,
  ): TreeEdit => ({
    kind,
    loops: roles.map((role) => sides[role].loop),
    sizes: roles.map((role) => sides[role][kind === "tile" || kind === "wavefront" ? "block" : "size"]),
    ...(!around.some((role) => sides[role].loop.value === band[0].value) && { outside: band[0] }),
  });
  const edits: TreeEdit[] = threads === "wave" ? [strips("wavefront", blocks.splice(0, 2))] : [];
  if (blocks.length > 0) edits.push(strips("tile", blocks));
  registers.forEach((role, at) =>
    edits.push(strips(role === "rows" ? "jam" : "vectorize", [role], registers.slice(0, at + 1))),
  );

  const packs = new Map(
    about("packs").map(([access, side]) => {
      const buffer = accesses[positionsIn(access)[0]].buffer?.name ?? "";
      return [`${buffer} ${side}`, { buffer, side: String(side) }];
    }),
  );
  const isTiled = (role: string): boolean => role in sides && sides[role].block > 0n;
  for (const { buffer, side } of packs.values())
    if (isTiled("stream") && (side === "rows" || isTiled(side)))
      edits.push({ kind: "pack", loops: [sides[side].loop], buffer });

  if (threads === "rows" || threads === "lanes") {
    const isByBlocks = blocks.includes(threads) && (threads === "lanes" || !registers.includes(threads));
    const register = registers.includes(threads) ? (threads === "rows" ? "jam" : "vector") : undefined;
    edits.push({ kind: "parallel", loops: [sides[threads].loop], strips: isByBlocks ? "tile" : register });
  }
  const least = about("least_length");
  if (least.length > 0)
    edits.push({
      kind: "version",
      loops: least.map(([role]) => sides[String(role)].loop),
      sizes: least.map(([, size]) => BigInt(size)),
    });
  return { statements, edits };
}
