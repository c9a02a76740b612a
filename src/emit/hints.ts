/** The hints to compilers that the rules give loops, as macros that are empty for any other compiler. */
import { loopAt } from "../facts/entities.js";
import type { NestModel } from "../passes/analysis.js";
import type { Loop } from "../region/nest.js";
import { ask } from "./ask.js";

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

export function hintsOf({ nest, database }: NestModel): [Loop, Hint][] {
  return ask(database, "loop_hint").flatMap(([id, kind]): [Loop, Hint][] => {
    const { statement, depth } = loopAt(id);
    const known = HINTS.get(kind);
    return known ? [[nest.statements[statement].loops[depth], known]] : [];
  });
}
