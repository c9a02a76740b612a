/** MiniSat, as logic-solver ships it: clauses in, a model out. */
import { startCompiled, startPlain, type Native } from "./minisat.js";

/** A solver variable, or its negative for the variable's negation. */
export type Literal = number;

export const ALWAYS: Literal = 1;
export const NEVER: Literal = -1;

/**
 * Where logic-solver 2.0.1 keeps its two globals, as indexes of HEAP32. It has no reset: `_createTheSolver` alone
 * leaks the old solver and keeps its count of variables, and a new instance takes 10 ms and 64 MiB.
 */
const VARIABLE_COUNT = 962;
const SOLVER = 964;

/** After so many clauses, the input is large enough for compiling MiniSat to pay. Both forms give the same answers. */
const CLAUSES_BEFORE_COMPILING = 10_000;

let instance: Native | undefined;
let isCompiled = false;
let clausesSent = 0;

function currentInstance(expectedClauses: number): Native {
  if (!isCompiled && clausesSent + expectedClauses > CLAUSES_BEFORE_COMPILING)
    [instance, isCompiled] = [undefined, true];
  return (instance ??= isCompiled ? startCompiled() : startPlain());
}

/** The search must stop: it has used up its calls or the solver's memory. */
export class Exhausted extends Error {}

/** All of these share one MiniSat, so only the newest may be used. Each starts from the same state. */
export class Sat {
  private readonly native: Native;
  private variables = ALWAYS;
  /** Clauses are written at the bottom of MiniSat's stack, where this many words are set aside. */
  private room = 0;

  constructor(
    private calls: number,
    expectedClauses = 0,
  ) {
    this.native = currentInstance(expectedClauses);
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
    // MiniSat is built to take one assumption, and a positive one. Any others go behind a guard.
    const isDirect = assumptions.length === 1 && assumptions[0] > 0;
    const guard = isDirect ? assumptions[0] : this.variable();
    if (!isDirect) for (const literal of assumptions) this.add([-guard, literal]);
    try {
      this.native._ensureVar(this.variables);
      return this.native._solveAssuming(guard) !== 0;
    } catch (error) {
      return abandon(error);
    } finally {
      if (instance && !isDirect) this.send([-guard]);
    }
  }

  /** The value of a variable in the model that `solve` has just found. */
  holds(variable: Literal): boolean {
    return this.native.HEAP8[this.native._getSolution() + variable - 1] === 0;
  }

  private send(clause: readonly Literal[]): void {
    const { HEAP32, Runtime, stackBottom } = this.native;
    clausesSent++;
    if (clause.length >= this.room) {
      this.room = clause.length + 64;
      Runtime.stackRestore(stackBottom);
      Runtime.stackAlloc(4 * this.room);
    }
    let word = stackBottom >> 2;
    for (const literal of clause) HEAP32[word++] = literal;
    HEAP32[word] = 0;
    try {
      this.native._addClause(stackBottom);
    } catch (error) {
      abandon(error);
    }
  }
}

/** When its fixed heap is full, MiniSat throws a string and is of no further use. */
function abandon(error: unknown): never {
  instance = undefined;
  throw typeof error === "string" ? new Exhausted() : error;
}
