/** Starts MiniSat, which logic-solver ships compiled to asm.js by Emscripten. */
import { createRequire } from "node:module";
import { start } from "#dist/select/plain-minisat.js";

/**
 * What Emscripten exports of MiniSat. logic-solver's own layers above it keep every clause and copy every model,
 * which costs more than solving our problems does.
 */
interface Exports {
  readonly HEAP8: Int8Array;
  readonly HEAP32: Int32Array;
  readonly Runtime: { stackSave(): number; stackAlloc(bytes: number): number; stackRestore(top: number): void };
  _createTheSolver(): void;
  /** Deletes a solver, unless it is null. */
  _unyo(solver: number): void;
  _ensureVar(variable: number): void;
  _addClause(zeroTerminated: number): number;
  _solveAssuming(variable: number): number;
  _getSolution(): number;
}

export interface Native extends Exports {
  readonly stackBottom: number;
}

/** As plain JavaScript, which starts in a few milliseconds. */
export function startPlain(): Native {
  // MiniSat allocates its 64 MiB with `new ArrayBuffer`, which makes V8 collect all garbage. A shared one does not.
  return prepared(start(SharedArrayBuffer) as Exports);
}

/** As asm.js, which takes a fifth of a second to compile and then runs several times as fast. */
export function startCompiled(): Native {
  // A CommonJS bundle has no import.meta.url.
  const require = createRequire(import.meta.url ?? __filename);
  return prepared((require("logic-solver/minisat.js") as () => Exports)());
}

function prepared(exports: Exports): Native {
  const silent = (): void => undefined;
  return Object.assign(exports, { print: silent, printErr: silent, stackBottom: exports.Runtime.stackSave() });
}
