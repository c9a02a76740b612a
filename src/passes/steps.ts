/** The enabling steps, in the order in which they are tried: what the rules offer for each, and the edit that it means. */
import type { Tuple, Value } from "../datalog/values.js";
import { passingPoint } from "../facts/distances.js";
import { loopAt, positionsIn } from "../facts/entities.js";
import { iterArgsToCells, valuesToCells } from "../edits/cells.js";
import type { Edited } from "../edits/edit.js";
import { expand, type Expansion, type Home } from "../edits/expand.js";
import { merge } from "../edits/merge.js";
import { peel } from "../edits/peel.js";
import { recompute } from "../edits/recompute.js";
import { reverse, skew } from "../edits/renumber.js";
import { branchesToSelects } from "../edits/select.js";
import { sortStatements } from "../edits/sort.js";
import { crossingsOf, type Crossing } from "../region/crossings.js";
import type { Loop } from "../region/nest.js";
import type { Study } from "./analysis.js";

export interface Offer {
  /** What the edit does, in the source's names. */
  readonly what: string;
  readonly edit: () => Edited | undefined;
}

/** The rows of a relation, for the nest that a step is to edit. */
export type Ask = (relation: string) => readonly Tuple[];

export interface Step {
  readonly name: string;
  /** The relation that offers it. */
  readonly relation: string;
  /** Called only if there are rows. */
  readonly offers: (rows: readonly Tuple[], study: Study, ask: Ask) => Offer[];
  /** From this step on, statements end after each store. */
  readonly refines?: boolean;
}

export const STEPS: readonly Step[] = [
  {
    name: "select",
    relation: "select_in",
    offers: (rows, { nest }) => [
      {
        what: "computing both sides of each scf.if",
        edit: () =>
          branchesToSelects(
            nest,
            rows.map(([id]) => nest.statements[positionsIn(id)[0]]),
          ),
      },
    ],
  },
  {
    name: "iter_args to cells",
    relation: "iter_args_to_cells",
    offers: (rows, study) => [
      {
        what: `keeping the iter_args of ${list(rows.map(([id]) => nameOf(study, id)))} in memory`,
        edit: () => iterArgsToCells(study.nest),
      },
    ],
  },
  {
    name: "recompute",
    relation: "recompute",
    offers: (rows, study) => {
      const crossings = crossingsIn(study, rows);
      return [
        { what: `computing ${valuesOf(crossings)} again at each use`, edit: () => recompute(study.nest, crossings) },
      ];
    },
  },
  {
    name: "values to cells",
    relation: "value_to_cell",
    offers: (rows, study) => {
      const crossings = crossingsIn(study, rows);
      return [{ what: `passing ${valuesOf(crossings)} in memory`, edit: () => valuesToCells(study.nest, crossings) }];
    },
  },
  {
    name: "expand",
    relation: "expansion",
    offers: (rows, study, ask) =>
      byFirst(rows).map((variant) => {
        const expansions = variant.map((row) => expansionOf(row, study, ask));
        return { what: list(expansions.map(describeExpansion)), edit: () => expand(study.nest, expansions) };
      }),
  },
  {
    name: "merge",
    relation: "merge",
    offers: (rows, study) =>
      rows.map(([id]) => ({
        what: `making the body of ${nameOf(study, id)} one perfect nest`,
        edit: () => merge(study.nest, loopAt(id)),
      })),
  },
  {
    name: "reverse",
    relation: "reverse",
    offers: (rows, study) =>
      rows.map(([id]) => ({
        what: `running ${nameOf(study, id)} backward`,
        edit: () => reverse(study.nest, loopOf(study, id)),
      })),
  },
  {
    name: "skew",
    relation: "skew",
    offers: (rows, study) =>
      rows.map(([id, by, factor]) => ({
        what: `adding ${factor} * ${nameOf(study, by)} to ${nameOf(study, id)}`,
        edit: () => skew(study.nest, loopOf(study, id), loopOf(study, by), BigInt(factor)),
      })),
  },
  {
    name: "split",
    relation: "split",
    refines: true,
    offers: (_, study, ask) => [
      {
        what: "ending a statement after each store",
        edit: () => recompute(study.nest, crossingsIn(study, ask("recompute_in_part"))),
      },
    ],
  },
  {
    name: "sort",
    relation: "statement_rank",
    offers: (rows, { nest }) =>
      byFirst(rows).map((ranks) => ({
        what: "putting statements in the order of their dependences",
        edit: () => {
          const keys = ranks.map(([, id, from, rank]) => [Number(from), Number(rank), ...positionsIn(id)]);
          keys.sort((a, b) => a[0] - b[0] || a[1] - b[1] || a[2] - b[2]);
          return sortStatements(
            nest,
            keys.map(([, , position]) => position),
          );
        },
      })),
  },
  {
    name: "peel",
    relation: "peel",
    offers: (rows, study) =>
      rows.slice(0, 1).map(([id, ...pair]) => ({
        what: `splitting ${nameOf(study, id)} around the one iteration that others depend on`,
        edit: () => {
          const [moving, fixed] = pair.map((access) => study.accesses[positionsIn(access)[0]]);
          const point = passingPoint(study.nest, moving, fixed, loopOf(study, id));
          return point && peel(study.nest, loopOf(study, id), point);
        },
      })),
  },
];

function byFirst(rows: readonly Tuple[]): Tuple[][] {
  return [...new Set(rows.map(([first]) => first))].map((key) => rows.filter(([first]) => first === key));
}

function list(items: readonly string[]): string {
  return [...new Set(items)].join(", ");
}

function loopOf({ nest }: Study, id: Value): Loop {
  const { statement, depth } = loopAt(id);
  return nest.statements[statement].loops[depth];
}

function nameOf(study: Study, id: Value): string {
  return loopOf(study, id).value.name ?? "";
}

function crossingsIn({ nest }: Study, rows: readonly Tuple[]): Crossing[] {
  return crossingsOf(nest).filter((_, index) => rows.some(([id]) => id === index));
}

function valuesOf(crossings: readonly Crossing[]): string {
  return list(crossings.map(({ value }) => `%${value.name ?? ""}`));
}

function expansionOf([most, buffer, loop]: Tuple, { nest, accesses, buffers }: Study, ask: Ask): Expansion {
  const { statement, depth } = loopAt(loop);
  const find = (relation: string, ...rest: Value[]): Tuple | undefined =>
    ask(relation).find((row) => [buffer, loop, ...rest].every((value, column) => row[column] === value));
  const holds = (relation: string, ...rest: Value[]): boolean => find(relation, ...rest) !== undefined;
  const store = find("in_place")?.[2];
  const home: Home = holds("forwarded")
    ? { kind: "values" }
    : store
      ? { kind: "in place", store: accesses[positionsIn(store)[0]].op }
      : { kind: "array", rank: holds("array", most) ? Number(most) : 1, live: !holds("dead_after") };
  return { cell: buffers[positionsIn(buffer)[0]], loops: nest.statements[statement].loops.slice(0, depth + 1), home };
}

function describeExpansion({ cell, loops, home }: Expansion): string {
  const name = `%${cell.name ?? ""}`;
  switch (home.kind) {
    case "values":
      return `replacing ${name} by SSA values`;
    case "in place":
      return `keeping ${name} in %${home.store.operands[1].name ?? ""}`;
    case "array":
      return `giving ${name} a copy for each ${loops
        .slice(-home.rank)
        .map(({ value }) => value.name)
        .join(" and ")}`;
  }
}
