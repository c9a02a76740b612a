/** Edits of storage. Each is made where its rules say that it is sound, and as they say. */
import type { Tuple, Value } from "../datalog/values.js";
import { Unsupported, type StorageEdit } from "../edits/edit.js";
import { iterArgsToCells, valuesToCells } from "../edits/storage/cells.js";
import type { Edited } from "../edits/storage/editor.js";
import { expand, type Expansion, type Home } from "../edits/storage/expand.js";
import { recompute } from "../edits/storage/recompute.js";
import { branchesToSelects } from "../edits/storage/select.js";
import { loopAt, positionsIn } from "../facts/entities.js";
import { crossingsOf, type Crossing } from "../region/crossings.js";
import type { NestModel } from "./analysis.js";

/** The rows of a relation, for the nest that a step is to edit. */
export type Ask = (relation: string) => readonly Tuple[];

/** It throws `Unsupported` if the rules allow none of it. */
export function applyStorage(model: NestModel, edit: StorageEdit, ask: Ask): Edited {
  const { nest } = model;
  const rowsOf = (relation: string, otherwise: string): readonly Tuple[] => {
    const rows = ask(relation);
    if (rows.length === 0) throw new Unsupported(otherwise);
    return rows;
  };
  switch (edit.kind) {
    case "select": {
      const rows = rowsOf("select_in", "the nest has no scf.if whose two sides may both be computed");
      return branchesToSelects(
        nest,
        rows.map(([id]) => nest.statements[positionsIn(id)[0]]),
      );
    }
    case "spill iter_args":
      rowsOf("iter_args_to_cells", "it takes a nest of two or more loops, whose iter_args are integers or floats");
      return iterArgsToCells(nest);
    case "spill values":
      return valuesToCells(
        nest,
        crossingsIn(model, rowsOf("value_to_cell", "no statement passes another a scalar that needs it")),
      );
    case "recompute":
      return recompute(
        nest,
        crossingsIn(model, rowsOf("recompute", "no statement passes another a value that may be computed again")),
      );
    case "split":
      rowsOf("split", "no statement has several stores");
      return recompute(nest, crossingsIn(model, ask("recompute_in_part")));
    case "expand": {
      const offered = ask("expansion")
        .filter(([most]) => most === edit.rank)
        .map((row) => expansionOf(row, model, ask));
      const isNamed = ({ cell, loops }: Expansion, at: number): boolean =>
        (cell.name ?? "") === edit.buffers[at] && loops[loops.length - 1].value === edit.loops[at].value;
      const missing = edit.buffers.findIndex((_, at) => !offered.some((each) => isNamed(each, at)));
      if (missing >= 0) {
        const [buffer, loop] = [edit.buffers[missing], edit.loops[missing].value.name];
        const names = [...new Set(offered.map(({ cell }) => cell.name ?? ""))];
        if (names.length > 0 && !names.includes(buffer))
          throw new Unsupported(`nothing named ${buffer} can be expanded here, only ${names.join(", ")}`);
        throw new Unsupported(
          `${buffer} is not one element that each iteration of ${loop} writes before it reads it, or has no room for copies of rank ${edit.rank}`,
        );
      }
      return expand(
        nest,
        offered.filter((each) => edit.buffers.some((_, at) => isNamed(each, at))),
      );
    }
  }
}

export function crossingsIn({ nest }: NestModel, rows: readonly Tuple[]): Crossing[] {
  return crossingsOf(nest).filter((_, index) => rows.some(([id]) => id === index));
}

export function expansionOf([most, buffer, loop]: Tuple, { nest, accesses, buffers }: NestModel, ask: Ask): Expansion {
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
