/** Reads from the rules what edits leave to them: what a register tile may keep, where to peel, and how to merge. */
import type { Value } from "../datalog/values.js";
import type { Defaults } from "../edits/apply.js";
import { nameOf, positionOf } from "../edits/chain.js";
import { Unsupported, type LoopRef } from "../edits/edit.js";
import type { Allowance, Packable, Shape } from "../edits/registers.js";
import { passingPoint } from "../facts/distances.js";
import { loopId, positionsIn, statementId } from "../facts/entities.js";
import { numberingOf } from "../facts/ops.js";
import { embeddingOf } from "../facts/placement.js";
import type { Op } from "../ir/ir.js";
import type { Loop, LoopPosition } from "../region/nest.js";
import type { NestModel } from "./analysis.js";

const TILE = "the tile";

export function allowanceFor(
  { nest, accesses, database }: NestModel,
  shape: Shape,
  statements: readonly number[],
): Allowance {
  const { rows, stream, lanes } = shape;
  const roles = Object.entries({ rows: rows?.loop, stream, lanes: lanes?.loop });
  const asked = database.extend({
    facts: {
      asked_statement: statements.map((position) => [TILE, statementId(position)]),
      asked_role: statements.flatMap((position) =>
        nest.statements[position].loops.flatMap(({ value }, depth) =>
          roles.filter(([, loop]) => loop?.value === value).map(([role]) => [TILE, role, loopId(position, depth)]),
        ),
      ),
      asked_size: Object.entries({ rows, lanes }).flatMap(([role, strip]) =>
        strip ? [[TILE, role, Number(strip.size)]] : [],
      ),
    },
  });
  const about = (relation: string): Value[][] =>
    asked.rows(relation).flatMap(([tile, ...rest]) => (tile === TILE ? [rest] : []));
  const opOf = (access: Value): Op => accesses[positionsIn(access)[0]].op;
  const opsIn = (relation: string): Set<Op> => new Set(about(relation).map(([access]) => opOf(access)));
  const packable = ([access, side]: Value[]): [Op, Packable] => {
    const numbered = [...numberingOf(nest).values.keys()];
    const values = asked.match("value_to_pack", [access, undefined]).map(([, id]) => numbered[positionsIn(id)[0]]);
    const [, square] = about("packed_in_squares").find(([each]) => each === access) ?? [];
    return [
      opOf(access),
      {
        side: side === "rows" ? side : "lanes",
        values,
        square: square ? BigInt(square) : undefined,
        inVectors: about("packed_in_vectors").some(([each]) => each === access),
      },
    ];
  };
  const narrow = about("narrow_lanes")
    .slice(0, 1)
    .map(([lanes]) => BigInt(lanes));
  return {
    faults: about("unfit").map(String),
    kernels: about("has_kernel").map(([statement]) => positionsIn(statement)[0]),
    narrow: about("single_lanes").length > 0 ? [...narrow, 1n] : narrow,
    shortened: new Set(about("last_tile").map(([side]) => (side === "rows" ? side : "lanes"))),
    descends: about("descends").length > 0,
    interleaved: opsIn("deinterleaved"),
    prefetched: new Map(about("prefetched").map(([access, elements]) => [opOf(access), BigInt(elements)])),
    steady: opsIn("steady"),
    held: opsIn("held"),
    transposed: opsIn("transposed"),
    packable: new Map(about("packable").map(packable)),
  };
}

export function defaultsFor(model: NestModel): Defaults {
  const { nest, accesses, database } = model;
  const loopOf = (ref: LoopRef): LoopPosition & { readonly loop: Loop } => {
    const statement = positionOf(nest, ref);
    const depth = nest.statements[statement].loops.findIndex(({ value }) => value === ref.value);
    return { statement, depth, loop: nest.statements[statement].loops[depth] };
  };
  return {
    embeddingOf(ref) {
      const { loop, ...position } = loopOf(ref);
      const embedding = embeddingOf(model, position);
      if (!embedding)
        throw new Unsupported(`the body of ${nameOf(loop)} cannot be laid out as one perfect nest, or is one`);
      return embedding;
    },
    peeledAt(ref) {
      const { loop, statement, depth } = loopOf(ref);
      const [, ...pair] = database.match("peel", [loopId(statement, depth), undefined, undefined]).at(0) ?? [];
      const [moving, fixed] = pair.map((access) => accesses[positionsIn(access)[0]]);
      const point = pair.length > 0 && passingPoint(nest, moving, fixed, loop);
      if (!point) throw new Unsupported(`no one iteration of ${nameOf(loop)} stands out; name one with 'at'`);
      return point;
    },
  };
}
