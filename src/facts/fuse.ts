/** The facts and functors of rules/fuse/schema.dl. */
import type { Layer } from "../datalog/database.js";
import type { Tuple } from "../datalog/values.js";
import { range } from "../presburger/bounds.js";
import { offset, subtract } from "../presburger/linear.js";
import { walk } from "../ir/ops.js";
import { canSpan, gapOf } from "../region/reach.js";
import { positionOf, type Sweep } from "../region/sweeps.js";
import { accessKeys } from "./directions.js";
import { positionsIn, statementId, type Entities } from "./entities.js";
import { Meetings } from "./meeting.js";
import { stepFacts } from "./steps.js";

/** With `inTime`, the outermost loop is one of the program. Without, it runs once and only holds the sweeps together. */
export function sweepFacts(entities: Entities, sweeps: readonly Sweep[], inTime: boolean): Layer {
  const { nest, accesses } = entities;
  const numbers = nest.statements.map(({ loops }) => sweeps.findIndex(({ loop }) => loop === loops[1]));
  const stretches = sweeps.flatMap((_, first) => sweeps.slice(first).map((_, more) => [first, first + more]));
  const pairs = (holds: (first: number, last: number) => boolean) => (): Tuple[] =>
    stretches.filter(([first, last]) => holds(first, last));
  const overlap = (first: number, last: number): boolean => {
    const [a, b] = [sweeps[first].loop.op.span, sweeps[last].loop.op.span];
    return first < last && a !== undefined && b !== undefined && a.start < b.end && b.start < a.end;
  };

  const meetings = new Meetings(entities);
  const keys = accessKeys(entities);
  const known = new Map<string, Tuple[]>();
  function gaps(from: number, to: number, compared: string, later: boolean): Tuple[] {
    const [a, b] = [accesses[from], accesses[to]];
    const { system, distances } = meetings.of(a, b, compared);
    const [mine, theirs] = [a, b].map(({ statement }) => positionOf(sweeps[numbers[statement]]));
    const steps = { expr: offset(distances[0], later ? -1n : 0n), equality: !later };
    const values = range([...system, steps], subtract(mine, meetings.formInSecond(theirs)));
    if (values === "empty") return [];
    return values.max === undefined
      ? [["unbounded", 0]]
      : [[values.min === values.max ? "exactly" : "at most", values.max]];
  }

  const { facts, functors } = stepFacts(entities, { steps: [], before: [] });
  return {
    facts: {
      ...facts,
      sweep: numbers.map((sweep, statement) => [sweep, statementId(statement)]),
      sweep_op: () =>
        sweeps.flatMap(({ loop }, sweep) => {
          const rows: Tuple[] = [];
          walk(loop.op, ({ name, results }) => rows.push([sweep, name, results.length]));
          return rows;
        }),
      sweeps_in_time: inTime ? [[]] : [],
      pinned_sweep: sweeps.flatMap(({ pin }, sweep) => (pin ? [[sweep]] : [])),
      sweeps_spanned: pairs((first, last) => canSpan(nest, sweeps.slice(first, last + 1))),
      sweeps_gap: () =>
        stretches.flatMap(([first, last]) => {
          const gap = gapOf(sweeps.slice(first, last + 1));
          return Number.isSafeInteger(gap) ? [[first, last, gap]] : [];
        }),
      sweeps_parted: pairs(overlap),
    },
    functors: {
      ...functors,
      ahead_by: (a, b, compared, later) => {
        const [[from], [to]] = [positionsIn(a), positionsIn(b)];
        const key = [keys[from], keys[to], compared, later].join("|");
        const rows = known.get(key) ?? gaps(from, to, String(compared), Number(later) > 0);
        known.set(key, rows);
        return rows;
      },
    },
  };
}
