/** Every op that the reader knows. */
import { AFFINE } from "./affine.js";
import { ARITH, MATH } from "./arith.js";
import { BUILTIN, FUNC, LLVM, UB } from "./builtin.js";
import { CF } from "./cf.js";
import type { Definition } from "./definition.js";
import { MEMREFS } from "./memref.js";
import { SCF } from "./scf.js";
import { VECTORS } from "./vector.js";

const DIALECTS = {
  affine: AFFINE,
  arith: ARITH,
  builtin: BUILTIN,
  cf: CF,
  func: FUNC,
  llvm: LLVM,
  math: MATH,
  memref: MEMREFS,
  scf: SCF,
  ub: UB,
  vector: VECTORS,
};

export const DEFINITIONS: ReadonlyMap<string, Definition> = new Map(
  Object.entries(DIALECTS).flatMap(([dialect, ops]) =>
    Object.entries(ops).map(([name, definition]) => [`${dialect}.${name}`, definition] as const),
  ),
);

/** The full name of a known op that may be written without its dialect, such as `return`. */
export function withDefaultDialect(word: string): string | undefined {
  return [`builtin.${word}`, `func.${word}`].find((name) => DEFINITIONS.has(name));
}
