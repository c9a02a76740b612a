/** A nest of the suite as MLIR, in each order that the rules allow. */
import { loopId } from "#dist/facts/entities.js";
import { allDecisions } from "../../test/support/decisions.js";
import { kernel, models } from "../../test/support/kernel.js";

/** The sizes of each buffer. Subscripts are sums of loops and constants, with factors that are not negative. */
export function shapesOf({ trips, statement }) {
  const largest = (factor) => (factor in trips ? trips[factor] - 1 : Number(factor));
  const product = (term) => term.split(" * ").reduce((value, factor) => value * largest(factor), 1);
  const shapes = {};
  for (const [, buffer, subscripts] of statement.matchAll(/(\w+)\[(.*?)\]/g)) {
    const sizes = subscripts.split(", ").map((sum) => sum.split(" + ").reduce((size, term) => size + product(term), 1));
    shapes[buffer] = sizes.map((size, dim) => Math.max(size, shapes[buffer]?.[dim] ?? 0));
  }
  return shapes;
}

/** The nest with its loops in `order`. The loop named `threaded` is an `affine.parallel`. */
export function textOf(nest, order = Object.keys(nest.trips), threaded) {
  const buffers = Object.entries(shapesOf(nest)).map(([name, sizes]) => [name, [...sizes, nest.element].join("x")]);
  const loops = order.map((loop) => `${loop === threaded ? "pfor" : "for"} ${loop} 0 ${nest.trips[loop]} {`);
  const text = kernel(Object.fromEntries(buffers), `${loops.join(" ")} ${nest.statement}; ${"}".repeat(loops.length)}`);
  return nest.divides ? text.replace("arith.mulf", "arith.divf") : text;
}

/** Each legal order, the source's first, with its outermost parallel loop if it has one. */
export function legalOrders(nest) {
  const [{ nest: schedule, database }] = models(textOf(nest));
  const names = Object.keys(nest.trips);
  return allDecisions(schedule, Infinity).flatMap(({ placements: [{ statement, loops }], decision }) => {
    const decided = database.extend({ facts: decision });
    if (decided.rows("violation").length > 0) return [];
    const depths = loops.map((loop) => statement.loops.indexOf(loop));
    const parallel = decided.rows("parallel").flat();
    const threaded = names[depths.find((depth) => parallel.includes(loopId(0, depth)))];
    return [{ order: depths.map((depth) => names[depth]), threaded }];
  });
}
