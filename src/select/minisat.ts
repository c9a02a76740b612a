/**
 * MiniSat, which logic-solver ships compiled to asm.js by Emscripten. This is the only source file that knows its exports
 * and the layout of its heap, which are no public interface; test/select/minisat.test.js fails if they move.
 * scripts/build.js makes plain-minisat.js from the same file of the package, by patching its text.
 */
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

/**
 * Where logic-solver 2.0.1 keeps its two globals, as indexes of HEAP32. It has no reset: `_createTheSolver` alone
 * leaks the old solver and keeps its count of variables, and a new instance takes 10 ms and 64 MiB.
 */
export const VARIABLE_COUNT = 962;
export const SOLVER = 964;

/** Variables count from 1, and a negative number is a negation. When its fixed heap is full, a method throws a string. */
export class MiniSat {
  private readonly stackBottom: number;
  /** Clauses are written at the bottom of MiniSat's stack, where this many words are set aside. */
  private room = 0;

  constructor(private readonly native: Exports) {
    const silent = (): void => undefined;
    Object.assign(native, { print: silent, printErr: silent });
    this.stackBottom = native.Runtime.stackSave();
  }

  /** Frees all clauses and variables. Call it before the first use too. */
  reset(): void {
    this.native._unyo(this.native.HEAP32[SOLVER]);
    this.native.HEAP32[VARIABLE_COUNT] = 0;
    this.native._createTheSolver();
    this.room = 0;
  }

  add(clause: readonly number[]): void {
    const { HEAP32, Runtime } = this.native;
    if (clause.length >= this.room) {
      this.room = clause.length + 64;
      Runtime.stackRestore(this.stackBottom);
      Runtime.stackAlloc(4 * this.room);
    }
    let word = this.stackBottom >> 2;
    for (const literal of clause) HEAP32[word++] = literal;
    HEAP32[word] = 0;
    this.native._addClause(this.stackBottom);
  }

  /** Whether the clauses have a model, of so many variables, in which the variable `assumed` is true. */
  solve(variables: number, assumed: number): boolean {
    this.native._ensureVar(variables);
    return this.native._solveAssuming(assumed) !== 0;
  }

  /** The value of a variable in the model that `solve` has just found. */
  holds(variable: number): boolean {
    return this.native.HEAP8[this.native._getSolution() + variable - 1] === 0;
  }
}

/** As plain JavaScript, which starts in a few milliseconds. */
export function startPlain(): MiniSat {
  // MiniSat allocates its 64 MiB with `new ArrayBuffer`, which makes V8 collect all garbage. A shared one does not.
  return new MiniSat(start(SharedArrayBuffer) as Exports);
}

/** As asm.js, which takes a fifth of a second to compile and then runs several times as fast. */
export function startCompiled(): MiniSat {
  // A CommonJS bundle has no import.meta.url.
  const require = createRequire(import.meta.url ?? __filename);
  return new MiniSat((require("logic-solver/minisat.js") as () => Exports)());
}
