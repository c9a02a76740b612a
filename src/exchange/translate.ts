/** A file of OpenScop for the passes, with a function for each scop. */
import type { Op } from "../ir/ir.js";
import { bodyOf, textOf } from "../ir/ops.js";
import { printOps } from "../ir/print.js";
import { moduleOf } from "../languages/kernel/function.js";
import { printScops } from "../languages/openscop/print.js";
import { readScops } from "../languages/openscop/read.js";
import type { Scop } from "../languages/openscop/syntax.js";
import { Analysis } from "../passes/analysis.js";
import type { Translation } from "../passes/run.js";
import { Intractable } from "../region/pieces.js";
import { lineOf, UserError, type Source } from "../source.js";
import { loopsAsC } from "./loops.js";
import { lower, type Lowered } from "./lower.js";
import { withScatteringsIn } from "./scatterings.js";

export interface ScopUnit {
  readonly name: string;
  readonly scop: Scop;
  /** Absent if it has no loops that can be written. */
  readonly lowered?: Lowered;
  /** Why the passes do not get it. It follows "it". */
  readonly reason?: string;
}

export interface ScopTranslation extends Translation {
  readonly scops: readonly ScopUnit[];
  readonly writeC: (module: Op) => string;
}

function unitOf(scop: Scop, number: number): ScopUnit {
  const name = number === 0 ? "scop" : `scop.${number + 1}`;
  try {
    const lowered = lower(scop, number, name);
    return { name, scop, lowered, reason: lowered.endless && "has an endless loop" };
  } catch (error) {
    if (error instanceof Intractable) return { name, scop, reason: error.message };
    throw error;
  }
}

export function translateScops(source: Source): ScopTranslation {
  const scops = readScops(source).map(unitOf);
  const functionIn = (module: Op, { name }: ScopUnit): Op | undefined =>
    bodyOf(module).ops.find((op) => textOf(op, "sym_name") === name);
  const positionOf = ({ span }: Scop): { source: Source; offset: number } => ({ source, offset: span?.start ?? 0 });
  return {
    scops,
    unit: {
      source,
      span: { start: 0, end: source.text.length },
      module: moduleOf(scops.flatMap(({ lowered, reason }) => (lowered && !reason ? lowered.func : []))),
    },
    facts: {},
    left: scops.flatMap(({ name, scop, reason }) =>
      reason && scop.span
        ? {
            span: scop.span,
            raising: {
              op: "whole scop",
              function: name,
              line: lineOf(positionOf(scop)),
              status: "skipped",
              reason: `it ${reason}`,
            },
          }
        : [],
    ),
    write: (module, rules) =>
      printScops(
        scops.map((unit) => {
          const [{ scop, lowered }, func] = [unit, functionIn(module, unit)];
          return lowered && func && func !== lowered.func
            ? withScatteringsIn(lowered, func, new Analysis(rules(), module, source))
            : scop;
        }),
      ),
    writeC: (module) =>
      scops
        .map((unit) => {
          const { scop, lowered, reason } = unit;
          if (!lowered) throw new UserError(`this scop cannot be written as loops: it ${reason}`, positionOf(scop));
          return loopsAsC(lowered, functionIn(module, unit) ?? lowered.func);
        })
        .join("\n"),
    print: (module) => `${printOps([module])}\n`,
  };
}
