/** Reads statements in turn, in any language. */
import type { Span } from "../../ir/ir.js";
import type { Builder } from "./builder.js";
import { Unfit } from "./unfit.js";

/**
 * A statement that may jump is executed with the `rest`, and is the last. Inside a function that is looked through,
 * nodes and refusals keep the place of the call.
 */
export function runInTurn<Statement extends Span>(
  { builder, calls }: { readonly builder: Builder; readonly calls: readonly unknown[] },
  statements: readonly Statement[],
  mayJump: (statement: Statement) => boolean,
  execute: (statement: Statement, rest: readonly Statement[]) => void,
): void {
  const outer = builder.span;
  for (const [at, statement] of statements.entries()) {
    const isOwn = calls.length === 0;
    if (isOwn) builder.span = { start: statement.start, end: statement.end };
    try {
      const endsHere = mayJump(statement);
      execute(statement, endsHere ? statements.slice(at + 1) : []);
      if (endsHere) break;
    } catch (error) {
      if (error instanceof Unfit && isOwn) error.offset ??= statement.start;
      throw error;
    }
  }
  builder.span = outer;
}
