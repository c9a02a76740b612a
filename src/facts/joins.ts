/** What rules/fuse/schema.dl says of a nest with tiles and its neighbours, which are each a sweep. */
import type { Layer } from "../datalog/database.js";
import type { Tuple, Value } from "../datalog/values.js";
import { range } from "../presburger/bounds.js";
import { atLeast, constant, subtract, variable, type Linear, type System } from "../presburger/linear.js";
import type { Loop } from "../region/nest.js";
import { formKey } from "../region/space.js";
import { loopAt, loopId, positionsIn, type Entities } from "./entities.js";
import { iterationsIn, sweepNumbers } from "./fuse.js";
import { Meetings, second } from "./meeting.js";

/** What a nest's own solve has decided. Loops have the ids of that solve. */
export interface Decided {
  /** Rows of `offers_strip` and of `tiled`, for the host alone. */
  readonly strips: readonly Tuple[];
  readonly blocks: readonly Tuple[];
  readonly innermost: readonly Tuple[];
  readonly isThreaded: boolean;
}

/** `nests` has an entry for each sweep. */
export function joinFacts(entities: Entities, nests: readonly Decided[]): Layer {
  const numbers = sweepNumbers(entities);
  const inFrame = (rowsOf: (nest: Decided) => readonly Tuple[]): Tuple[] =>
    nests.flatMap((nest, sweep) =>
      rowsOf(nest).map(([id, ...rest]) => {
        const { statement, depth } = loopAt(id);
        return [loopId(numbers.indexOf(sweep) + statement, depth + 1), ...rest];
      }),
    );
  const loopOf = (id: Value): Loop => entities.nest.statements[loopAt(id).statement].loops[loopAt(id).depth];
  const rangeKey = ({ lower, upper }: Loop): string =>
    [lower, upper].map((forms) => forms.map(formKey).sort().join()).join(";");

  const meetings = new Meetings(entities);
  function meeting(a: Value, b: Value, compared: Value, from: Value, to: Value): { system: System; apart: Linear } {
    const [first, later] = [a, b].map((id) => entities.accesses[positionsIn(id)[0]]);
    const apart = subtract(variable(loopOf(from).variable), variable(second(loopOf(to).variable)));
    return { system: meetings.of(first, later, String(compared)).system, apart };
  }

  return {
    facts: {
      host_strip: inFrame(({ strips }) => strips),
      host_block: inFrame(({ blocks }) => blocks),
      runs_innermost: inFrame(({ innermost }) => innermost),
      threaded_sweep: nests.flatMap(({ isThreaded }, sweep) => (isThreaded ? [[sweep]] : [])),
    },
    functors: {
      same_range: (a, b) => rangeKey(loopOf(a)) === rangeKey(loopOf(b)),
      meet_apart: (a, b, compared, from, to) => {
        const { system, apart } = meeting(a, b, compared, from, to);
        const values = range(system, apart);
        return values !== "empty" && (values.min !== 0n || values.max !== 0n);
      },
      meeting_apart: (a, b, compared, from, to) => {
        const { system, apart } = meeting(a, b, compared, from, to);
        const sides = [atLeast(apart, constant(1n)), atLeast(constant(-1n), apart)];
        return sides.flatMap((side) => iterationsIn(entities, [...system, side], a, b, 1)).slice(0, 1);
      },
    },
  };
}
