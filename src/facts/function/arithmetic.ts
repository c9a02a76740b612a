/** The functors of rules/function/arithmetic.dl. */
import type { Layer } from "../../datalog/database.js";
import { isAnnotated } from "../../ir/dialects/annotations.js";
import { fastmathOf } from "../../ir/dialects/parts.js";
import type { Op } from "../../ir/ir.js";
import { mayBeBuffer, walk } from "../../ir/ops.js";
import { inline } from "../../ir/spell.js";
import { elementOf } from "../../ir/types.js";
import { isAffineAccess } from "../../region/accesses.js";
import { carriedBy, computationOf, type Computation } from "../../region/function/computation.js";
import type { Sites } from "../../region/function/sites.js";
import { isContiguous } from "../../region/straight.js";

export function arithmeticFunctors(sites: Sites): Layer["functors"] {
  const computation = (loop: unknown): Computation => computationOf(sites.at(loop).op);
  const opIn = (loop: unknown, op: unknown): Op => computation(loop).ops[Number(op)];
  return {
    has_fastmath(loop) {
      let found = false;
      walk(sites.at(loop).op, (op) => (found ||= fastmathOf(op).length > 0));
      return found;
    },
    op_in: (loop) => computation(loop).ops.map(({ name }, at) => [at, name, computation(loop).blocks[at]]),
    fastmath_in: (loop, op) => fastmathOf(opIn(loop, op)).map((flag) => [flag]),
    plain_in(loop, number) {
      const op = opIn(loop, number);
      return !op.foreign && !op.isAmbiguous && !isAnnotated(op) && !op.attributes.has("roundingmode");
    },
    arith_in: (loop, op) => opIn(loop, op).name.startsWith("arith."),
    type_in(loop, number) {
      const op = opIn(loop, number);
      const moved = op.results.length > 0 ? op.results : op.operands.slice(0, 1);
      const values = isAffineAccess(op) ? moved : [...op.operands, ...op.results];
      return values.map(({ type }) =>
        type && !mayBeBuffer({ type }) ? [inline.type(type), inline.type(elementOf(type))] : ["other", "other"],
      );
    },
    operand_in: (loop, op) =>
      opIn(loop, op).operands.flatMap((operand, at) => {
        const source = computation(loop).sources.get(operand);
        return source === undefined ? [] : [[at, source]];
      }),
    uses_in: (loop, source) => [[computation(loop).uses.get(Number(source)) ?? 0]],
    carried_in: (loop) => carriedBy(sites.at(loop).op).map((_, at) => [at, -1 - at]),
    place_in: (loop, op) =>
      sites.within(sites.at(loop)).flatMap((site) => (site.op === opIn(loop, op) ? [[site.number]] : [])),
    contiguous_at(access, loop) {
      sites.loopsTo(sites.at(access));
      return isContiguous(sites.at(access).op, sites.counterAt(loop), sites.space);
    },
    has_plain_range(loop) {
      const { lower, upper, step } = sites.counterAt(loop);
      const bounds = [...lower, ...upper];
      return (
        step === 1n &&
        bounds.length === 2 &&
        bounds.every((form) => sites.space.isAffine(form) && !sites.space.mayFail(form))
      );
    },
  };
}
