/** The C for the regions that have changed, and how it goes into a text. */
import type { Database } from "../../../datalog/database.js";
import { Prelude } from "../../../emit/prelude.js";
import { inRegisters } from "../../../emit/registers.js";
import type { Op } from "../../../ir/ir.js";
import { Analysis } from "../../../passes/analysis.js";
import type { Source } from "../../../source.js";
import { moduleOf } from "../../kernel/function.js";
import { wholeVectorTest } from "../../kernel/short-loops.js";
import { orUnfit, Unfit } from "../../kernel/unfit.js";
import type { Found } from "../regions.js";
import { helperFor, withoutHeaders } from "./function.js";
import { guardFor } from "./guard.js";

export interface Change {
  readonly region: Found;
  readonly func: Op;
  /** Any of these sends the program to the source's loops. */
  readonly conditions?: readonly string[];
}

export interface Rewrite {
  readonly region: Found;
  /** It goes before the region's function. */
  readonly helper: string;
  /** These go before and after the region's loops. */
  readonly opening: readonly string[];
  readonly closing: readonly string[];
}

export interface Setting {
  readonly source: Source;
  readonly rules: Database;
  /** Names that no variable may have. */
  readonly macros: readonly string[];
  readonly longBits: number;
  /** More of the prelude, if any region needs it. */
  readonly preamble?: string;
  /** Gives an empty list, for `flatMap`. */
  readonly giveUp: (region: Found, why: Unfit) => [];
}

export interface Rewrites {
  /** What the helpers need. It goes before them all. */
  readonly prelude: string;
  readonly rewrites: readonly Rewrite[];
}

const NOTICE = `/* Loopwright has written the lw_ names in this file, for the loops and the declarations that it found.
   After a change to those, or to a function that the loops call, write the file again from its source. */`;

export function rewritesFor(changes: readonly Change[], setting: Setting): Rewrites {
  const { source, rules, macros, longBits, preamble, giveUp } = setting;
  const [[, registerBytes]] = rules.match("parameter", ["vector_bytes", undefined]);
  const [[leastWork]] = rules.rows("least_region_work");
  const functions = changes.map(({ func }) => inRegisters(func, Number(registerBytes)));
  const analysis = new Analysis(rules, moduleOf(functions), source);
  // The source's `long` may be another type than ours of the same size.
  const punned = changes.some(({ region }) =>
    region.kernel.buffers.some(({ element }) => element.kind === "integer" && element.bits >= longBits),
  );
  const prelude = new Prelude({ punned, volatile: false, isGuest: true });
  if (preamble) prelude.need(preamble);
  const rewrites = changes.flatMap(({ region, func, conditions = [] }, at) => {
    const name = `lw_${region.kernel.name.replace(".", "_")}_loops`;
    const helper = orUnfit(() => helperFor(functions[at], name, analysis, prelude, macros));
    if (helper instanceof Unfit) return giveUp(region, helper);
    const { kernel } = region;
    const steps = [...kernel.steps, ...(leastWork === 0 ? [] : wholeVectorTest(func, kernel.args))];
    const guard = guardFor({ ...kernel, steps }, name, helper, prelude, conditions).map((line) => `  ${line}`);
    const opening = [
      `{ /* Loopwright: ${name} does the work of the loops below. Where a test fails, they run as written. */`,
      "int lw_done = 0;",
      "do {",
      ...guard,
      "} while (0);",
      "if (!lw_done) {",
    ];
    return { region, helper: withoutHeaders(helper.text), opening, closing: ["} }"] };
  });
  // The names of its variables may be the user's macros.
  const own = withoutHeaders(prelude.text()).replace(/\/\*[^]*?\*\/|\b([abci]|base|power|bytes|memory)\b/g, (word) =>
    macros.includes(word) ? `lw_own_${word}` : word,
  );
  return { prelude: `${NOTICE}\n${own}\n`, rewrites };
}

export interface Insertion {
  readonly offset: number;
  readonly text: string;
}

/** Those at one offset keep their order. */
export function withInsertions(text: string, insertions: readonly Insertion[]): string {
  const sorted = insertions.toSorted((a, b) => a.offset - b.offset);
  const parts = sorted.map(({ offset, text: added }, at) => text.slice(sorted[at - 1]?.offset ?? 0, offset) + added);
  return parts.join("") + text.slice(sorted.at(-1)?.offset ?? 0);
}
