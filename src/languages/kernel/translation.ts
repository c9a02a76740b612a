/** The regions of a file, as the module and the facts that the passes take. */
import type { Database, Tuple } from "../../datalog/database.js";
import { MAY_OVERLAP } from "../../facts/module.js";
import { UNIT } from "../../ir/attributes.js";
import { opWith, type Attribute, type Op, type Span } from "../../ir/ir.js";
import { bodyOf, textOf } from "../../ir/ops.js";
import { printAlike, printOps } from "../../ir/print.js";
import type { Translation } from "../../passes/run.js";
import { diagnostic, lineOf, UserError, type Diagnostic, type Source } from "../../source.js";
import { moduleOf } from "./function.js";
import type { Kernel } from "./kernel.js";
import type { Unfit } from "./unfit.js";

/** A loop that is in no region. */
export interface Left {
  readonly keyword: string;
  readonly owner: string;
  readonly span: Span;
  readonly why: Unfit;
}

interface Region<Target> {
  readonly kernel: Kernel<Target>;
  /** Its loops are worth writing even if no pass changes them. */
  readonly isBetter?: (func: Op) => boolean;
}

/** The rules, which must know how to test a region. */
export function withAssumptions(rules: Database): Database {
  if (rules.program.declarations.has("tested_apart")) return rules;
  throw new UserError("these rules have none for C and Fortran; 'loopwright rules --upgrade DIR' adds them");
}

/** `traits` are relations with no columns that hold for the language. */
export function translationOf<R extends Region<unknown>>(
  source: Source,
  regions: readonly R[],
  left: readonly Left[],
  rules: () => Database,
  write: (changes: readonly { region: R; func: Op }[], rules: () => Database, diagnostics: Diagnostic[]) => string,
  traits: readonly string[] = [],
): Translation {
  const facts: Record<string, Tuple[]> = Object.fromEntries(["translated", ...traits].map((name) => [name, [[]]]));
  for (const { kernel } of regions)
    for (const [relation, rows] of Object.entries(kernel.facts)) (facts[relation] ??= []).push(...rows);
  const functionsIn = (module: Op): Map<string | undefined, Op> =>
    new Map(bodyOf(module).ops.map((op) => [textOf(op, "sym_name"), op]));
  const line = (offset: number): number => lineOf({ source, offset });
  const claimsOf = (name: string): string[] =>
    rules()
      .extend({ facts })
      .match("tested_assumption", [name, undefined])
      .map(([, claim]) => String(claim))
      .sort();
  return {
    assumptionsOf: (name) => ({
      claims: claimsOf(name),
      mayOverlap: regions.some(({ kernel }) => kernel.name === name && kernel.overlap === "possible"),
    }),
    unit: {
      source,
      span: { start: 0, end: source.text.length },
      module: moduleOf(regions.map(({ kernel }) => kernel.func)),
    },
    facts,
    left: left
      .filter((loop) => !left.some((outer) => isLeftWith(loop, outer)))
      .toSorted((a, b) => a.span.start - b.span.start)
      .map(({ keyword, owner, span, why: { message, advice, offset = span.start } }) => ({
        span,
        raising: {
          op: keyword,
          function: owner,
          line: line(span.start),
          status: "skipped",
          reason: message,
          faultLine: line(offset),
          advice,
        },
      })),
    write(module, database, diagnostics) {
      const functions = functionsIn(module);
      const changes = regions.flatMap((region) => {
        const func = functions.get(region.kernel.name);
        const isChanged = func && !printAlike(func, region.kernel.func);
        return func && (isChanged || region.isBetter?.(func)) ? { region, func } : [];
      });
      return write(changes, database, diagnostics);
    },
    print(module) {
      const functions = functionsIn(module);
      const annotated = regions.map(({ kernel: { name, overlap, func } }) => {
        const claims = claimsOf(name);
        const tested: Attribute = {
          kind: "array",
          elements: claims.map((value) => ({ kind: "string", value })),
        };
        const own = functions.get(name) ?? func;
        const attributes = new Map([
          ...own.attributes,
          ...(claims.length > 0 ? [["loopwright.tested", tested] as const] : []),
          ...(overlap !== "none" ? [[MAY_OVERLAP, UNIT] as const] : []),
        ]);
        return opWith(own, { attributes });
      });
      return `${printOps([moduleOf(annotated)])}\n`;
    },
  };
}

/** What stops a loop around it stops this one too, and is said once. */
function isLeftWith({ span, why }: Left, outer: Left): boolean {
  const isInside = outer.span.start < span.start && span.end <= outer.span.end;
  return isInside && outer.why.message === why.message && outer.why.offset === why.offset;
}

export function warningOf(source: Source, offset: number, { message, advice }: Unfit): Diagnostic {
  return diagnostic("warning", `these loops are left as written: ${message}${advice ? `; ${advice}` : ""}`, {
    source,
    offset,
  });
}
