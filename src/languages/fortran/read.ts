/** From the statements of a file to its regions, and the reasons why other loops are in none. */
import type { Database } from "../../datalog/database.js";
import type { Left } from "../kernel/translation.js";
import { orUnfit, Unfit } from "../kernel/unfit.js";
import type { Allocation, Setting } from "./lower/reader.js";
import { modulesFor } from "./modules.js";
import { parseUnits } from "./parse.js";
import { findRegions, isNest, type Found } from "./regions.js";
import type { Scanned } from "./scan.js";
import { Scope } from "./scope.js";
import type { Summary } from "./summaries.js";
import { holds, within, type Statement, type Unit } from "./syntax.js";

export interface Reading {
  readonly regions: readonly Found[];
  readonly left: readonly Left[];
  /** Those of all its procedures and programs. */
  readonly scopes: readonly Scope[];
  /** Why the file as a whole is not understood, if so. */
  readonly failure?: Unfit;
}

export interface Surroundings extends Pick<Setting, "isFinal" | "isInexact" | "hasSteadyFunctions" | "sumsInOrder"> {
  readonly obstacle?: string;
  readonly summaryOf: (module: string) => Summary | undefined;
  /** What to do about a module that has no summary. */
  readonly advice: string;
  readonly rules: () => Database;
  /** Picks the procedures to look at. */
  readonly isWanted: (unit: Unit) => boolean;
}

/** Under these, a compiler gives plain statements another meaning, or runs them on another device. */
const TAKES_OVER = /^\$acc|^\$omp.*(workshare|target|teams|workdistribute|simd|loop\b)/;

const unitsIn = (units: readonly Unit[]): Unit[] => units.flatMap((unit) => [unit, ...unitsIn(unit.contained ?? [])]);

function allocationsIn(units: readonly Unit[]): Map<string, Allocation[]> {
  const found = new Map<string, Allocation[]>();
  for (const statement of unitsIn(units).flatMap(({ body }) => within(body)))
    for (const { value, keyword } of statement.kind === "allocate" ? statement.items : []) {
      const { name = "", args } = (value.kind === "path" && !keyword ? value.parts.at(-1) : undefined) ?? {};
      const own = found.get(name.toLowerCase()) ?? [];
      if (args)
        own.push({
          statement,
          dimensions: args.map((each) => (each.value.kind === "range" ? each.value : { high: each.value })),
        });
      found.set(name.toLowerCase(), own);
    }
  return found;
}

function usesEnvironment(scope: Scope | undefined): boolean {
  return (
    scope !== undefined &&
    (scope.uses.some(({ module }) => module.startsWith("ieee_")) || usesEnvironment(scope.parent))
  );
}

export function readFortran(scanned: readonly Scanned[], surroundings: Surroundings): Reading {
  const units = orUnfit(() => parseUnits(scanned));
  if (units instanceof Unfit) return { regions: [], left: [], scopes: [], failure: units };
  const modules = modulesFor(units, surroundings.summaryOf, surroundings.advice);
  const withInner = (scope: Scope): Scope[] => [
    scope,
    ...(scope.unit?.contained ?? []).flatMap((unit) => withInner(scope.scopeOf(unit))),
  ];
  const scopes = units.flatMap((unit) => {
    const known = unit.kind === "module" ? modules(unit.name.toLowerCase()) : undefined;
    return withInner(
      known instanceof Scope && known.unit === unit ? known : new Scope(unit.declarations, modules, undefined, unit),
    );
  });
  const allocations = allocationsIn(units);
  const [regions, left]: [Found[], Left[]] = [[], []];
  const counts = new Map<string, number>();

  for (const owner of scopes) {
    const unit = owner.unit as Unit;
    if (!surroundings.isWanted(unit)) continue;
    const name = unit.name.toLowerCase();
    const statements = within(unit.body);
    const directives = statements.flatMap(({ kind, text }) =>
      kind === "directive" && text.startsWith("$") ? text : [],
    );
    const leave = (statement: Statement, why: Unfit): void =>
      void left.push({
        keyword: /^(assign|where|forall)$/.test(statement.kind) ? "array statement" : "do",
        owner: name,
        span: statement,
        why,
      });
    const obstacle =
      surroundings.obstacle ??
      (usesEnvironment(owner)
        ? "its procedure uses the floating-point environment"
        : directives.some((text) => TAKES_OVER.test(text))
          ? "its procedure has directives for devices, vectors or workshare"
          : unit.contained?.some((each) => /^lw_/i.test(each.name)) ||
              /^lw_/i.test(name) ||
              statements.some((each) => /^lw_/i.test(each.name ?? ""))
            ? "Loopwright has written this procedure"
            : undefined);
    const nextName = (): string => (counts.has(name) ? `${name}.${(counts.get(name) ?? 0) + 1}` : name);
    const add = (region: Found): void => void (regions.push(region), counts.set(name, (counts.get(name) ?? 0) + 1));
    const setting = { ...surroundings, allocations, hasThreads: directives.length > 0 };
    const failure = obstacle
      ? new Unfit(obstacle)
      : orUnfit(() => findRegions(owner, { setting, rules: surroundings.rules, nextName, leave, add }));
    const nests = failure instanceof Unfit ? statements.filter((each) => isNest(each, owner)) : [];
    for (const nest of nests)
      if (!nests.some((outer) => outer !== nest && holds(outer, nest.start))) leave(nest, failure as Unfit);
  }
  return { regions: regions.sort((a, b) => a.start - b.start), left, scopes };
}
