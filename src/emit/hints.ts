/** The hints to compilers that the rules give loops, as macros that are empty for any other compiler. */
import { withinLimit } from "../datalog/work.js";
import { loopAt } from "../facts/entities.js";
import type { Op, Value } from "../ir/ir.js";
import type { Analysis } from "../passes/analysis.js";
import { rewriteNests } from "../passes/nests.js";
import { ask } from "./promises.js";

export interface Hint {
  readonly macro: string;
  readonly definition: string;
}

function hint(macro: string, compiler: string, pragma: string): Hint {
  const definition = `#if ${compiler}\n#define ${macro} _Pragma("${pragma}")\n#else\n#define ${macro}\n#endif`;
  return { macro, definition };
}

const HINTS = new Map<unknown, Hint>([
  ["no vectors", hint("lw_no_vectors", "defined(__clang__)", "clang loop vectorize(disable)")],
  ["no unrolling", hint("lw_no_unrolling", "__GNUC__ >= 8 && !defined(__clang__)", "GCC unroll 1")],
]);

/** By the variables of the loops. */
export function hintsIn(func: Op, analysis: Analysis): Map<Value, Hint> {
  const hints = new Map<Value, Hint>();
  rewriteNests(func, (root, name) => {
    const { nest, database } = analysis.study(analysis.nestAt(root), name);
    for (const [id, kind] of withinLimit(() => ask(database, "loop_hint", undefined, undefined)) ?? []) {
      const { statement, depth } = loopAt(id);
      const known = HINTS.get(kind);
      if (known) hints.set(nest.statements[statement].loops[depth].value, known);
    }
    return [root];
  });
  return hints;
}
