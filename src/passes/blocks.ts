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
    about("side").map(([role, depth, size, block]): [string, Side] => [
      String(role),
      { loop: refTo(nest, statement.loops[Number(depth)], statement), size: BigInt(size), block: BigInt(block) },
    ]),
  );
  const band = loops.slice(-Object.keys(sides).length).map((loop) => refTo(nest, loop, statement));
  const levels = about("tile_loop").sort(([a], [b]) => Number(a) - Number(b));
  const [blocks, registers] = ["block", "register"].map((kind) =>
    levels.filter((row) => row[2] === kind).map(([, role]) => String(role)),
  );
  const wave = blocks.filter((role) => about("wave_loop").some(([each]) => each === role));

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
  const passed = about("hoisted_past").map(([loop]) => statement.loops[positionsIn(loop)[1]].value);
  const outermost = loops.find(({ value }) => passed.includes(value));
  const hoisted = outermost && blocks.includes("lanes") ? ["lanes"] : [];
  const plain = blocks.filter((role) => !wave.includes(role) && !hoisted.includes(role));
  const edits: TreeEdit[] = wave.length > 0 ? [strips("wavefront", wave)] : [];
  if (outermost && hoisted.length > 0)
    edits.push({
      kind: "tile",
      loops: [sides.lanes.loop],
      sizes: [sides.lanes.block],
      outside: refTo(nest, outermost, statement),
    });
  if (plain.length > 0) edits.push(strips("tile", plain));
  registers.forEach((role, at) =>
    edits.push(strips(role === "rows" ? "jam" : "vectorize", [role], registers.slice(0, at + 1))),
  );

  const packs = new Map(
    about("packed_in_blocks").map(([access, side]) => {
      const buffer = accesses[positionsIn(access)[0]].buffer?.name ?? "";
      return [`${buffer} ${side}`, { buffer, side: String(side) }];
    }),
  );
  for (const { buffer, side } of packs.values()) edits.push({ kind: "pack", loops: [sides[side].loop], buffer });
  for (const [role, kind] of about("shared_tile_loop").map((row) => row.map(String))) {
    const strips = kind === "register" ? (role === "rows" ? "jam" : "vector") : kind === "block" ? "tile" : undefined;
    edits.push({ kind: "parallel", loops: [sides[role].loop], strips });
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
