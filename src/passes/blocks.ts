/** Reads the plan for a band out of the rules that offered it. */
import type { Database } from "../datalog/database.js";
import type { Value } from "../datalog/values.js";
import { positionsIn, type Entities } from "../facts/entities.js";
import type { Op } from "../ir/ir.js";
import type { Plan, Side } from "../generate/block/plan.js";
import type { Statement } from "../region/nest.js";

/** `decided` has the decision as facts. */
export function planOf(id: Value, { nest, accesses }: Entities, decided: Database): Plan {
  const about = (relation: string): Value[][] =>
    decided.rows(relation).flatMap(([plan, ...rest]) => (plan === id ? [rest] : []));
  const statementsOf = (relation: string): Statement[] =>
    about(relation)
      .map(([statement]) => positionsIn(statement)[0])
      .sort((a, b) => a - b)
      .map((position) => nest.statements[position]);
  const opOf = (access: Value): Op => accesses[positionsIn(access)[0]].op;
  const statements = statementsOf("plan_statement");
  const [rows, stream, lanes] = ["rows", "stream", "lanes"].map((role): Side | undefined => {
    const [, depth, size, block] = about("side").find(([name]) => name === role) ?? [];
    const least = about("least_length").find(([name]) => name === role)?.[1];
    return size
      ? {
          loop: statements[0].loops[Number(depth)],
          size: BigInt(size),
          block: BigInt(block),
          least: least ? BigInt(least) : undefined,
        }
      : undefined;
  });
  const [narrow, threads] = ["narrow_lanes", "block_threads"].map((relation) => about(relation).at(0)?.[0]);
  return {
    statements,
    kernels: statementsOf("has_kernel"),
    rows,
    stream,
    lanes,
    lanesFirst: about("lanes_first").length > 0,
    narrow: narrow ? BigInt(narrow) : undefined,
    steady: new Set(about("steady").map(([access]) => opOf(access))),
    held: new Set(about("held").map(([access]) => opOf(access))),
    transposed: new Set(about("transposed").map(([access]) => opOf(access))),
    packed: new Map(about("packs").map(([access, side]) => [opOf(access), side === "rows" ? side : "lanes"])),
    threads: threads === "rows" || threads === "lanes" || threads === "wave" ? threads : undefined,
  };
}
