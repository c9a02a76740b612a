/**
 * The body of a register tile. Where the tile lies wholly in the domain of a kernel, for some stretch of the stream, the
 * kernel runs that stretch, and plain loops run what comes before and after. Plain loops run any other tile.
 */
import { atLeast, offset, variable, type Linear, type System } from "../../presburger/linear.js";
import { inequalities } from "../../region/domain.js";
import { statementsIn, type Statement } from "../../region/nest.js";
import { writeBody } from "../generate.js";
import { writeKernel, type Packed } from "./kernel.js";
import type { Plan, Tile } from "./plan.js";
import { boxOf, conditionsOf, emitIf, narrowed, stripMine, type Box, type Place } from "./strips.js";

export function writePlain({ writer, nodes, context }: Place): void {
  writeBody(writer, nodes, context);
}

export function writeTile(place: Place, plan: Plan, tile: Tile, packed: Packed): void {
  const { writer, context, nodes } = place;
  const kernels = nodes.flatMap(statementsIn).filter(({ ops }) => plan.kernels.some((kernel) => kernel.ops === ops));

  function writeCases([kernel, ...others]: readonly (Statement | undefined)[]): void {
    if (!kernel) return writeRest();
    const box = boxOf(inequalities(kernel.domain, writer.nest.space), tile, context.known);
    if (!box) return writeCases(others);
    const whole = { ...place, context: { ...context, known: [...context.known, ...box.test] } };
    const then = writer.block(() => writeWhole(whole, kernel, box), true);
    emitIf(place, box.test, then, box.test.length > 0 ? writer.block(() => writeCases(others), true) : []);
  }

  function writeWhole(whole: Place, kernel: Statement, box: Box): void {
    const { stream } = tile;
    if (!stream) return writeKernel(writer, plan, kernel, tile, box, packed);
    const from = (start: Linear): System[number] => atLeast(variable(stream.variable), start);
    const below = (end: Linear): System[number] => atLeast(offset(end, -1n), variable(stream.variable));
    const stretch = (constraints: System): void => writePlain(narrowed(whole, conditionsOf(constraints, stream)));
    box.lower.forEach((start, at) => stretch([...box.lower.slice(0, at).map(from), below(start)]));
    writeKernel(writer, plan, kernel, tile, box, packed);
    box.upper.forEach((end, at) => stretch([from(end), ...box.upper.slice(at + 1).map(below)]));
  }

  function writeRest(): void {
    const { lanes } = tile;
    if (!lanes || !plan.narrow || lanes.size === plan.narrow) return writePlain(place);
    stripMine(place, { ...lanes, size: plan.narrow }, { role: "rest", length: lanes.size }, (inner, strip) =>
      writeTile(inner, plan, { ...tile, lanes: strip }, packed),
    );
  }

  writeCases(kernels);
}
