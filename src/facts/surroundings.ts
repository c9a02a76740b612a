/** The facts of rules/schema/surroundings.dl: the ops around a nest, and what annotations on loops switch off. */
import type { Layer } from "../datalog/database.js";
import type { Op } from "../ir/ir.js";
import { disabledBy, type Aliases } from "../ir/loop-annotations.js";
import { loopId, type Entities } from "./entities.js";

export function surroundingFacts({ nest }: Entities, around: readonly Op[], aliases: Aliases): Layer {
  return {
    facts: {
      enclosed_by: around.map(({ name }) => [name]),
      disabled_around: around.flatMap((op) => disabledBy(op, aliases).map((what) => [what])),
      loop_disables: nest.statements.flatMap(({ loops }, statement) =>
        loops.flatMap(({ op }, depth) => disabledBy(op, aliases).map((what) => [loopId(statement, depth), what])),
      ),
    },
  };
}
