/** A nest with all the facts that edits and their rules read. */
import type { Layer } from "../datalog/database.js";
import type { Edited } from "../edits/storage/editor.js";
import { blockFacts } from "../facts/blocks.js";
import { distanceFunctors } from "../facts/distances.js";
import { stepFacts } from "../facts/steps.js";
import type { Op } from "../ir/ir.js";
import { addDefinitions } from "../ir/ops.js";
import type { Analysis, NestModel } from "./analysis.js";

/** How a nest came from one of the module. */
export interface Lineage {
  readonly analysis: Analysis;
  readonly functionName: string;
  /** The module's loop. */
  readonly loop: Op;
  readonly edited: Edited;
  readonly steps: readonly string[];
  /** Statements end after each store. */
  readonly fine: boolean;
}

/** With `roots`, the nest is read together with siblings. */
export function modelOf(
  { analysis, functionName, loop, edited, steps, fine }: Lineage,
  { roots, more = [] }: { readonly roots?: readonly Op[]; readonly more?: readonly Layer[] } = {},
): NestModel {
  const { before, root, after } = edited;
  for (const each of roots ?? []) addDefinitions(analysis.definitions, each);
  return analysis.model(analysis.nestAt(roots ?? root, fine), functionName, (entities) => [
    stepFacts(entities, { before, steps }),
    { facts: {}, functors: distanceFunctors(entities) },
    blockFacts(entities),
    analysis.livenessOf(loop, [...before, root, ...after], entities),
    analysis.surroundingsOf(loop, entities),
    ...more,
  ]);
}
