/** A function that is to be measured, and its versions as programs. */
import type { Database } from "../datalog/database.js";
import { didYouMean } from "../datalog/nearest.js";
import { emitC, type CFile } from "../emit/emit.js";
import { hasBody, symbolName, Symbols } from "../emit/symbols.js";
import { isLoopOrScfLoop, SCF_LOOPS } from "../facts/raise.js";
import { fastmathOf } from "../ir/dialects/parts.js";
import type { Op, Unit } from "../ir/ir.js";
import { Analysis } from "../passes/analysis.js";
import { raisedIfPossible } from "../passes/raise.js";
import { walk } from "../ir/ops.js";
import { UserError, type Source } from "../source.js";
import { argumentsFor, type Argument, type AskedSizes } from "./call.js";
import { programOf, type Program } from "./harness.js";
import { loweredProgramOf } from "./mlir-harness.js";
import { Reach } from "./reach.js";

function functionsIn({ all }: Symbols): Op[] {
  return all.filter((op) => op.name === "func.func" && hasBody(op));
}

function holds(func: Op, test: (op: Op) => boolean): boolean {
  let found = false;
  walk(func, (op) => (found ||= test(op)));
  return found;
}

const isFast = (op: Op): boolean => fastmathOf(op).length > 0;
const isScfLoop = ({ name }: Op): boolean => SCF_LOOPS.has(name);
const hasLoop = (func: Op): boolean => holds(func, isLoopOrScfLoop);

/** The function of that name; without one, each that reaches a loop and that no other calls. */
export function entriesOf(module: Op, name: string | undefined, source: Source): Op[] {
  const symbols = new Symbols(module);
  const functions = functionsIn(symbols);
  if (name !== undefined) {
    const found = functions.find((func) => symbolName(func) === name.replace(/^@/, ""));
    if (found) return [found];
    throw new UserError(`'${source.name}' defines no function '${name}'${didYouMean(name, functions.map(symbolName))}`);
  }
  const reached = new Map(functions.map((func) => [func, symbols.reachedFrom(func)]));
  const isCalled = (func: Op): boolean =>
    functions.some((other) => reached.get(other)?.has(func) && !reached.get(func)?.has(other));
  const entries = functions.filter((func) => !isCalled(func) && [...symbols.reachedFrom(func)].some(hasLoop));
  if (entries.length === 0) throw new UserError(`'${source.name}' has no function with a loop to measure`);
  return entries;
}

export class Subject {
  readonly name: string;
  private readonly symbols: Symbols;
  private readonly reached: readonly Op[];

  constructor(
    readonly entry: Op,
    readonly module: Op,
    readonly source: Source,
    private readonly rules: Database,
  ) {
    this.name = symbolName(entry);
    this.symbols = new Symbols(module);
    this.reached = [...this.symbols.reachedFrom(entry)];
  }

  /** Whether a call may run this op of the source. */
  reaches({ span }: Op): boolean {
    return this.reached.some((op) => span && op.span && op.span.start <= span.start && span.end <= op.span.end);
  }

  hasScfLoop(): boolean {
    return this.reached.some((op) => holds(op, isScfLoop));
  }

  hasFastMath(): boolean {
    return this.reached.some((op) => holds(op, isFast));
  }

  /** Whether the function, and all that it calls, is the same in another version of the module. */
  isSameIn(version: Op): boolean {
    const { all } = new Symbols(version);
    return this.reached.every((op) => all.includes(op));
  }

  /** Throws if the call is certain to go out of bounds. */
  argumentsFor(asked: AskedSizes): Argument[] {
    // Types that C lacks are reported first, at their ops.
    this.emit(this.module, false);
    // Only affine loops show how far their accesses reach.
    const module = raisedIfPossible(this.module, this.rules, this.source);
    const reach = new Reach(this.entryIn(module), new Symbols(module), new Analysis(this.rules, module, this.source));
    return argumentsFor(this.entryIn(module), asked, reach, this.source);
  }

  /** With `volatile`, the compiler must keep each load and store. */
  program(version: Op, args: readonly Argument[], volatile: boolean): Program {
    const { file, entry } = this.emit(version, volatile);
    return programOf(file, entry, args, new Set(this.reached.map(symbolName)));
  }

  lowered(version: Unit, args: readonly Argument[]): Program {
    return loweredProgramOf(version, this.entryIn(version.module), args);
  }

  private entryIn(version: Op): Op {
    const entry = functionsIn(new Symbols(version)).find(({ span }) => span?.start === this.entry.span?.start);
    if (!entry) throw new Error(`a pass has removed @${this.name}`);
    return entry;
  }

  private emit(version: Op, volatile: boolean): { file: CFile; entry: Op } {
    const entry = this.entryIn(version);
    const settings = { entry, volatile, threads: "declared", zeroed: true } as const;
    return { file: emitC(version, this.source, this.rules, settings), entry };
  }
}
