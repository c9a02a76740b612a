/** Changes of a function's IR, each with the edits that it comes from. A script is printed from these. */
import type { ScheduleEdit } from "../edits/apply.js";
import { isStorage, type Edit, type LoopEdit, type StorageEdit } from "../edits/edit.js";
import { generated, type Edited } from "../edits/storage/editor.js";
import { blockFacts } from "../facts/blocks.js";
import { stepFacts } from "../facts/steps.js";
import type { Op } from "../ir/ir.js";
import { addDefinitions } from "../ir/ops.js";
import type { Analysis, NestModel } from "./analysis.js";
import { carryOut, lossOf, orUnsupported, type Fault } from "./carry-out.js";
import { applyStorage, type Ask } from "./storage.js";

/** A change that is made of loops which an earlier one has changed already takes the place of that one. */
export interface Change {
  /** Of the loops as they stood. */
  readonly model: NestModel;
  readonly edits: readonly Edit[];
  /** What takes their place. */
  readonly ops: readonly Op[];
}

/** Where sibling loops stand, which may be ones that earlier edits have made. */
export interface Site {
  readonly analysis: Analysis;
  readonly functionName: string;
  /** The loop of the module whose annotations and surroundings they have, if that matters to the edits. */
  readonly place?: Op;
  /** Statements end after each store. */
  readonly fine?: boolean;
}

export function changeOf(model: NestModel, edits: readonly ScheduleEdit[]): Change | Fault {
  const { ops, fault } = carryOut(model, edits);
  return fault ?? { model, edits, ops };
}

/** Reads sibling loops as one region. */
export function modelLoops({ analysis, functionName, place, fine }: Site, roots: readonly Op[]): NestModel {
  for (const root of roots) addDefinitions(analysis.definitions, root);
  return analysis.model(analysis.nestAt(roots, fine), functionName, (entities) => [
    stepFacts(entities, { steps: [], before: [] }),
    blockFacts(entities),
    ...(place ? [analysis.surroundingsOf(place, entities)] : []),
  ]);
}

/** An edit that gives a nest other loops or other storage. The result is read anew, as a variant of the nest. */
export function stepped(model: NestModel, edit: LoopEdit | StorageEdit, ask: Ask): Edited | Fault {
  if (!isStorage(edit)) {
    const { ops, fault } = carryOut(model, [edit], true);
    return fault ?? generated(ops);
  }
  return orUnsupported(() => {
    const edited = applyStorage(model, edit, ask);
    return lossOf(model, opsOf(edited)) ?? edited;
  });
}

export function opsOf({ before, root, after }: Edited): Op[] {
  return [...before, root, ...after];
}

/** Sibling ops, once `made` stands for the loops `roots` among them. Of what stood between those, only releases follow it. */
export function withRootsReplaced(ops: readonly Op[], roots: readonly Op[], made: readonly Op[]): Op[] {
  const [first, last] = [ops.indexOf(roots[0]), ops.indexOf(roots[roots.length - 1])];
  const between = ops.slice(first, last).filter((op) => !roots.includes(op));
  const [releases, others] = [true, false].map((side) =>
    between.filter(({ name }) => (name === "memref.dealloc") === side),
  );
  return [...ops.slice(0, first), ...others, ...made, ...releases, ...ops.slice(last + 1)];
}
