/** The enabling steps: what the rules offer for each, as edits. */
import type { Tuple, Value } from "../datalog/values.js";
import { refTo } from "../edits/chain.js";
import type { LoopEdit, LoopRef, StorageEdit } from "../edits/edit.js";
import type { Expansion } from "../edits/storage/expand.js";
import { loopAt, positionsIn } from "../facts/entities.js";
import type { Crossing } from "../region/crossings.js";
import type { NestModel } from "./analysis.js";
import { crossingsIn, expansionOf, type Ask } from "./storage.js";

export type { Ask };

export interface Offer {
  /** What the edit does, in the source's names. */
  readonly what: string;
  readonly edit: LoopEdit | StorageEdit;
}

export interface Step {
  readonly name: string;
  /** The relation that offers it. */
  readonly relation: string;
  /** Called only if there are rows. */
  readonly offers: (rows: readonly Tuple[], model: NestModel, ask: Ask) => Offer[];
  /** From this step on, statements end after each store. */
  readonly refines?: boolean;
}

/** An edit of the whole nest names its outermost loop. */
const ROOT = "S0.L0";

export const STEPS: readonly Step[] = [
  {
    name: "select",
    relation: "select_in",
    offers: (_, model) => [
      { what: "computing both sides of each scf.if", edit: { kind: "select", loops: [refOf(model, ROOT)] } },
    ],
  },
  {
    name: "iter_args to cells",
    relation: "iter_args_to_cells",
    offers: (rows, model) => [
      {
        what: `keeping the iter_args of ${list(rows.map(([id]) => nameOf(model, id)))} in memory`,
        edit: { kind: "spill iter_args", loops: [refOf(model, ROOT)] },
      },
    ],
  },
  {
    name: "recompute",
    relation: "recompute",
    offers: (rows, model) => [
      {
        what: `computing ${valuesOf(crossingsIn(model, rows))} again at each use`,
        edit: { kind: "recompute", loops: [refOf(model, ROOT)] },
      },
    ],
  },
  {
    name: "values to cells",
    relation: "value_to_cell",
    offers: (rows, model) => [
      {
        what: `passing ${valuesOf(crossingsIn(model, rows))} in memory`,
        edit: { kind: "spill values", loops: [refOf(model, ROOT)] },
      },
    ],
  },
  {
    name: "expand",
    relation: "expansion",
    offers: (rows, model, ask) =>
      byFirst(rows).map((variant) => {
        const expansions = variant.map((row) => expansionOf(row, model, ask));
        const loops = variant.map(([, , id]) => refOf(model, id));
        const buffers = expansions.map(({ cell }) => cell.name ?? "");
        return {
          what: list(expansions.map(describeExpansion)),
          edit: { kind: "expand", loops, buffers, rank: Number(variant[0][0]) },
        };
      }),
  },
  {
    name: "defer",
    relation: "deferred",
    offers: (rows, model) =>
      byFirst(rows).map((deferred) => {
        const [[id]] = deferred;
        const loop = refOf(model, id);
        const late = new Set(deferred.map(([, statement]) => positionsIn(statement)[0]));
        const held = model.nest.statements.filter(({ loops }) => loops.some(({ value }) => value === loop.value));
        const counts = (isLate: boolean): number[] =>
          held.flatMap(({ position }, at) => (late.has(position) === isLate ? [at + 1] : []));
        return {
          what: `accumulating the single terms of ${nameOf(model, id)} after those of its inner loop`,
          edit: { kind: "sort", loops: [loop], order: [...counts(false), ...counts(true)] },
        };
      }),
  },
  {
    name: "merge",
    relation: "merge",
    offers: (rows, model) =>
      rows.map(([id]) => ({
        what: `making the body of ${nameOf(model, id)} one perfect nest`,
        edit: { kind: "merge", loops: [refOf(model, id)] },
      })),
  },
  {
    name: "reverse",
    relation: "reverse",
    offers: (rows, model) =>
      rows.map(([id]) => ({
        what: `running ${nameOf(model, id)} backward`,
        edit: { kind: "reverse", loops: [refOf(model, id)] },
      })),
  },
  {
    name: "skew",
    relation: "skew",
    offers: (rows, model) =>
      rows.map(([id, by, factor]) => ({
        what: `adding ${factor} * ${nameOf(model, by)} to ${nameOf(model, id)}`,
        edit: { kind: "skew", loops: [refOf(model, id), refOf(model, by)], amount: BigInt(factor) },
      })),
  },
  {
    name: "split",
    relation: "split",
    refines: true,
    offers: (_, model) => [
      { what: "ending a statement after each store", edit: { kind: "split", loops: [refOf(model, ROOT)] } },
    ],
  },
  {
    name: "sort",
    relation: "statement_rank",
    offers: (rows, model) =>
      byFirst(rows).flatMap((ranks): Offer[] => {
        const keys = ranks.map(([, id, from, rank]) => [Number(from), Number(rank), ...positionsIn(id)]);
        keys.sort((a, b) => a[0] - b[0] || a[1] - b[1] || a[2] - b[2]);
        const order = keys.map(([, , position]) => position + 1);
        if (order.every((count, at) => count === at + 1)) return [];
        const what = "putting statements in the order of their dependences";
        return [{ what, edit: { kind: "sort", loops: [refOf(model, ROOT)], order } }];
      }),
  },
  {
    name: "peel",
    relation: "peel",
    offers: (rows, model) =>
      rows.map(([id]) => ({
        what: `splitting ${nameOf(model, id)} around the one iteration that others depend on`,
        edit: { kind: "peel", loops: [refOf(model, id)] },
      })),
  },
];

function byFirst(rows: readonly Tuple[]): Tuple[][] {
  return [...new Set(rows.map(([first]) => first))].map((key) => rows.filter(([first]) => first === key));
}

function list(items: readonly string[]): string {
  return [...new Set(items)].join(", ");
}

function refOf({ nest }: NestModel, id: Value): LoopRef {
  const { statement, depth } = loopAt(id);
  return refTo(nest, nest.statements[statement].loops[depth], nest.statements[statement]);
}

function nameOf(model: NestModel, id: Value): string {
  return refOf(model, id).value.name ?? "";
}

function valuesOf(crossings: readonly Crossing[]): string {
  return list(crossings.map(({ value }) => `%${value.name ?? ""}`));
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
