/** MiniSat, as logic-solver ships it: clauses in, a model out. */
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { compileFunction } from "node:vm";

/** A solver variable, or its negative for the variable's negation. */
export type Literal = number;

export const ALWAYS: Literal = 1;
export const NEVER: Literal = -1;

/**
 * What Emscripten exports of MiniSat. logic-solver's own layers above it keep every clause and copy every model,
 * which costs more than solving our problems does.
 */
interface Native {
  readonly HEAP8: Int8Array;
  readonly HEAP32: Int32Array;
  readonly Runtime: { stackSave(): number; stackAlloc(bytes: number): number; stackRestore(top: number): void };
  print: () => void;
  printErr: () => void;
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
const VARIABLE_COUNT = 962;
const SOLVER = 964;

let instance: Native | undefined;

function load(): Native {
  // A CommonJS bundle has no import.meta.url.
  const require = createRequire(import.meta.url ?? __filename);
  const { setFlagsFromString } = require("node:v8") as typeof import("node:v8");
  // Validating MiniSat as asm.js takes 300 ms; as plain JavaScript it loads in a tenth of that.
  setFlagsFromString("--no-validate-asm");
  // MiniSat allocates its 64 MiB with `new ArrayBuffer`, which makes V8 collect all garbage. A shared one does not.
  const filename = require.resolve("logic-solver/minisat.js");
  const source = `${readFileSync(filename, "latin1")}\nreturn C_MINISAT();`;
  const start = compileFunction(source, ["ArrayBuffer"], { filename }) as (heap: unknown) => Native;
  const native = start(SharedArrayBuffer);
  setFlagsFromString("--validate-asm");
  native.print = native.printErr = () => undefined;
  return native;
}

/** The search must stop: it has used up its calls or the solver's memory. */
export class Exhausted extends Error {}

/** All of these share one MiniSat, so only the newest may be used. Each starts from the same state. */
export class Sat {
  private readonly native = (instance ??= load());
  private variables = ALWAYS;

  constructor(private calls: number) {
    this.native._unyo(this.native.HEAP32[SOLVER]);
    this.native.HEAP32[VARIABLE_COUNT] = 0;
    this.native._createTheSolver();
    this.send([ALWAYS]);
  }

  variable(): Literal {
    return ++this.variables;
  }

  add(clause: readonly Literal[]): void {
    if (!clause.includes(ALWAYS)) this.send(clause);
  }

  /** Whether the clauses can hold together with all of `assumptions`. */
  solve(assumptions: readonly Literal[]): boolean {
    if (assumptions.includes(NEVER)) return false;
    if (this.calls-- <= 0) throw new Exhausted();
    // MiniSat is built to take one assumption, and a positive one.
    const guard = this.variable();
    for (const literal of assumptions) this.add([-guard, literal]);
    try {
      this.native._ensureVar(guard);
      return this.native._solveAssuming(guard) !== 0;
    } catch (error) {
      return abandon(error);
    } finally {
      if (instance) this.send([-guard]);
    }
  }

  /** The value of a variable in the model that `solve` has just found. */
  holds(variable: Literal): boolean {
    return this.native.HEAP8[this.native._getSolution() + variable - 1] === 0;
  }

  private send(clause: readonly Literal[]): void {
    const { HEAP32, Runtime } = this.native;
    const top = Runtime.stackSave();
    const address = Runtime.stackAlloc(4 * (clause.length + 1));
    let word = address >> 2;
    for (const literal of clause) HEAP32[word++] = literal;
    HEAP32[word] = 0;
    try {
      this.native._addClause(address);
    } catch (error) {
      abandon(error);
    }
    Runtime.stackRestore(top);
  }
}

/** When its fixed heap is full, MiniSat throws a string and is of no further use. */
function abandon(error: unknown): never {
  instance = undefined;
  throw typeof error === "string" ? new Exhausted() : error;
}
