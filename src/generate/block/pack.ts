/**
 * Copies an operand into a buffer, in the order in which register tiles read it (Goto and van de Geijn, "Anatomy of
 * high-performance matrix multiplication", 2008). What is computed from the operand alone, such as `alpha * A[i, k]`,
 * is computed here, once. Only whole tiles are packed, and only where the source reads them.
 */
import { integer } from "../../ir/attributes.js";
import type { Op, Value } from "../../ir/ir.js";
import { INDEX } from "../../ir/types.js";
import { add, constant, scale, subtract, variable, type Linear, type System } from "../../presburger/linear.js";
import { inequalities } from "../../region/domain.js";
import { limitsOf, spanning } from "../../region/extent.js";
import { derivedValues } from "../../region/straight.js";
import { statementsIn } from "../../region/nest.js";
import { affineLoad, affineStore, allocation, deallocation } from "../../ir/build.js";
import { Copies } from "./copies.js";
import { writeStream, type Packed } from "./kernel.js";
import { vectorOf } from "./memory.js";
import type { Plan, Strip, Tile } from "./plan.js";
import { boxOf, emitIf, stripMine, type Place } from "./strips.js";

const ALIGNMENT = 64n;

/** The part of the band that one buffer holds: a cache block of the stream, by a tile of rows or a block of lanes. */
export interface Panel {
  readonly side: "rows" | "lanes";
  readonly stream: Strip;
  readonly across: Strip;
}

/** Packs the operands of one side, has `inside` write what reads them, and frees them. */
export function withPacked(
  place: Place,
  plan: Plan,
  panel: Panel,
  outer: Packed,
  inside: (packed: Packed) => void,
): void {
  const { writer } = place;
  const { side, stream, across } = panel;
  const [statement] = plan.statements;
  const derived = derivedValues(writer.nest, statement);
  const isPacked = (value: Value): boolean => plan.packed.get(derived.get(value) as Op) === side;
  const values = [
    ...new Set(statement.ops.filter(({ results }) => !isPacked(results[0])).flatMap(({ operands }) => operands)),
  ].filter(isPacked);
  const [own, other] = side === "rows" ? [plan.rows, plan.lanes] : [plan.lanes, plan.rows];
  if (values.length === 0 || !own || !other) return inside(outer);

  const buffers = values.map(({ type = INDEX }) => {
    const op = allocation("packed", type, [stream.size * across.size]);
    const attributes = new Map([...op.attributes, ["alignment", integer(ALIGNMENT)]]);
    // No custom form of an alignment is read by every version of MLIR.
    return writer.emit({ ...op, attributes, spelling: { kind: "generic", properties: [...attributes.keys()] } });
  });
  /** A tile's part of the buffer has a run of `own.size` elements for each step of the stream. */
  const index = (tile: Tile, row: bigint): Linear => {
    const before = scale(subtract((tile[side] ?? across).origin, across.origin), stream.size);
    return add(add(before, subtract(variable(stream.loop.variable), stream.origin), own.size), constant(row));
  };

  function pack({ context, nodes }: Place, strip: Strip): void {
    const tile = { stream: stream.loop, [side]: strip };
    const domain = inequalities(nodes.flatMap(statementsIn)[0].domain, writer.nest.space);
    const box = boxOf(exactShadow(domain, other?.loop.variable ?? ""), tile, context.known);
    if (!box) return;
    const copies = new Copies(writer, statement, tile);
    const ops = copies.block(() =>
      writeStream(copies, stream.loop, box, [], () => {
        values.forEach((value, at) => {
          for (const row of copies.rows) {
            const stored = copies.spread(copies.value(value, row, () => undefined));
            const name = side === "lanes" ? "affine.vector_store" : "affine.store";
            writer.emit(affineStore(stored, buffers[at], writer.apply([index(tile, row)]), name));
          }
        });
        return [];
      }),
    );
    emitIf(place, box.test, ops, []);
  }

  if (side === "rows") pack(place, across);
  else stripMine(place, { ...across, size: own.size }, { role: "pack", length: across.size }, pack);
  inside((copies, value, row) => {
    const { tile } = copies;
    const buffer = buffers[values.indexOf(value)] as Value | undefined;
    if (!buffer || tile[side]?.size !== own.size) return outer(copies, value, row);
    const [at, type] = side === "rows" ? [index(tile, row)] : [index(tile, 0n), vectorOf(tile, value)];
    return copies.once([buffer, side === "rows" && row], () => [
      writer.emit(affineLoad(buffer, writer.apply([at]), type)),
    ])[0];
  });
  for (const buffer of buffers) writer.emit(deallocation(buffer));
}

/** The points for which some value of the variable lies in the domain. Exact, since its coefficients are 1 and -1. */
function exactShadow(domain: System, name: string): System {
  return [...domain.filter(({ expr }) => !expr.terms.has(name)), ...spanning(limitsOf(domain, name))];
}
