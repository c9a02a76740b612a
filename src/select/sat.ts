/** The SAT solver: clauses in, a model out. */
import { startCompiled, startPlain, type MiniSat } from "./minisat.js";

/** A solver variable, or its negative for the variable's negation. */
export type Literal = number;

export const ALWAYS: Literal = 1;
export const NEVER: Literal = -1;

/** After so many clauses, the input is large enough for compiling MiniSat to pay. Both forms give the same answers. */
const CLAUSES_BEFORE_COMPILING = 10_000;

let instance: MiniSat | undefined;
let isCompiled = false;
let clausesSent = 0;

function currentInstance(expectedClauses: number): MiniSat {
  if (!isCompiled && clausesSent + expectedClauses > CLAUSES_BEFORE_COMPILING)
    [instance, isCompiled] = [undefined, true];
  return (instance ??= isCompiled ? startCompiled() : startPlain());
}

/** The search must stop: it has used up its calls or the solver's memory. */
export class Exhausted extends Error {}

/** All of these share one MiniSat, so only the newest may be used. Each starts from the same state. */
export class Sat {
  private readonly minisat: MiniSat;
  private variables = ALWAYS;

  constructor(
    private calls: number,
    expectedClauses = 0,
  ) {
    this.minisat = currentInstance(expectedClauses);
    this.minisat.reset();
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
      return this.minisat.solve(this.variables, guard);
    } catch (error) {
      return abandon(error);
    } finally {
      if (instance && !isDirect) this.send([-guard]);
    }
  }

  /** The value of a variable in the model that `solve` has just found. */
  holds(variable: Literal): boolean {
    return this.minisat.holds(variable);
  }

  private send(clause: readonly Literal[]): void {
    clausesSent++;
    try {
      this.minisat.add(clause);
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
