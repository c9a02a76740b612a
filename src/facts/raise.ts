/** States the loops of a function, and the guards and accesses in them, for the rules in rules/raise. */
import type { Tuple } from "../datalog/values.js";
import { constant } from "../ir/affine.js";
import { annotationsOf } from "../ir/dialects/annotations.js";
import type { Op, Value } from "../ir/ir.js";
import { bodyOf, effectName, integerOf, mapOf, walk } from "../ir/ops.js";
import { lineOf, type Source } from "../source.js";
import { Terms, type Origin } from "./raise-terms.js";
import { FactTable } from "./table.js";
import { isLoop as isNestLoop } from "../region/extract.js";

export interface RaiseFacts {
  readonly rows: Readonly<Record<string, readonly Tuple[]>>;
  /** In the order of the text. */
  readonly sites: ReadonlyMap<Op, string>;
  readonly terms: Terms;
}

export const SCF_LOOPS: ReadonlySet<string> = new Set(["scf.for", "scf.while", "scf.parallel"]);
const AFFINE_LOOPS: ReadonlySet<string> = new Set(["affine.for", "affine.parallel"]);
const IN_LOOPS: ReadonlySet<string> = new Set(["scf.if", "memref.load", "memref.store"]);

export const isAffineLoop = ({ name }: Op): boolean => AFFINE_LOOPS.has(name);

/** Whether the op is, or holds, one that might be raised. */
export function hasCandidate(op: Op, inLoop = false): boolean {
  if (SCF_LOOPS.has(op.name) || (inLoop && IN_LOOPS.has(op.name))) return true;
  if (op.regions.length === 0) return false;
  const inside = inLoop || isAffineLoop(op);
  return op.regions.some(({ blocks }) => blocks.some(({ ops }) => ops.some((inner) => hasCandidate(inner, inside))));
}

/** How many operands of a load or a store come before its subscripts. */
export const subscriptsFrom = ({ name }: Op): number => (name === "memref.load" ? 1 : 2);

export function raiseFacts(func: Op, source: Source, prefix: string): RaiseFacts {
  const table = new FactTable();
  const origins = new Map<Value, Origin>();
  const lineOfOp = (op: Op): number => lineOf({ source, offset: op.span?.start ?? 0 });
  const terms = new Terms(table, origins, prefix, lineOfOp);
  const sites = new Map<Op, string>();

  function visit(owner: Op, around: readonly string[], inLoop: boolean): void {
    const atTop = owner === func;
    for (const { args, ops } of owner.regions.flatMap(({ blocks }) => blocks)) {
      for (const arg of args) origins.set(arg, { op: owner, isArgument: true, atTop });
      for (const op of ops) {
        for (const result of op.results) origins.set(result, { op, isArgument: false, atTop });
        // Nothing in or after a nest that is affine throughout turns on its loops.
        if (!inLoop && !hasCandidate(op)) continue;
        const isLoop = SCF_LOOPS.has(op.name) || isAffineLoop(op);
        if (!op.isAmbiguous && (isLoop || (inLoop && IN_LOOPS.has(op.name)))) stateSite(op, around);
        if (op.regions.length > 0) visit(op, [...new Set([...around, effectName(op)])], inLoop || isLoop);
      }
    }
  }

  function stateSite(op: Op, around: readonly string[]): void {
    const site = `${prefix}s${sites.size}`;
    sites.set(op, site);
    table.add("site", site, op.name, lineOfOp(op));
    for (const name of around) table.add("site_within", site, name);
    for (const name of op.attributes.keys()) table.add("site_attribute", site, name);
    if (op.results.length > 0) table.add("site_has_results", site);
    if (op.name === "scf.if") table.add("site_condition", site, terms.of(op.operands[0]));
    else if (op.name === "scf.while") stateWhile(op, site);
    else if (op.regions.length > 0) stateVariables(op, site);
    else for (const index of op.operands.slice(subscriptsFrom(op))) table.add("site_subscript", site, terms.of(index));
  }

  function stateVariables(op: Op, site: string): void {
    const variables = bodyOf(op).args.slice(0, op.name.endsWith(".for") ? 1 : undefined);
    variables.forEach((variable, position) => {
      table.add("site_variable", site, position, terms.of(variable));
      if (op.name === "affine.parallel") return;
      const range = isAffineLoop(op)
        ? affineRange(op, terms)
        : [0, 1, 2].map((group) => terms.of(op.operands[group * variables.length + position]));
      table.add("site_range", terms.of(variable), ...range);
    });
  }

  function stateWhile(op: Op, site: string): void {
    const [test, body] = [bodyOf(op, 0), bodyOf(op, 1)];
    const [[condition, ...passed], yielded] = [test, body].map(({ ops }) => ops[ops.length - 1].operands);
    const ids = (...values: Value[]): string[] => values.map((value) => terms.of(value));
    table.add("site_condition", site, terms.of(condition));
    test.args.forEach((arg, at) => table.add("while_carries", site, at, ...ids(arg, op.operands[at], yielded[at])));
    passed.forEach((value, at) => table.add("while_passes", site, at, ...ids(value, body.args[at])));
    for (const [name] of test.ops.flatMap(annotationsOf)) table.add("site_test_annotation", site, name);
    for (const each of test.ops)
      walk(each, (inner) => table.add("while_tests_with", site, inner.name, inner.name.split(".")[0], lineOfOp(inner)));
  }

  visit(func, [], false);
  terms.finish();
  return { rows: table.rows, sites, terms };
}

function affineRange(op: Op, terms: Terms): string[] {
  const [lower, upper] = [mapOf(op, "lowerBoundMap"), mapOf(op, "upperBoundMap")];
  const step = { dims: 0, symbols: 0, results: [constant(integerOf(op, "step") ?? 1n)] };
  return [
    terms.ofMap(lower, op.operands, "max", op),
    terms.ofMap(upper, op.operands.slice(lower.dims + lower.symbols), "min", op),
    terms.ofMap(step, [], "min", op),
  ];
}

/** A loop that the passes can look at, as it is or once it is raised. */
export function isLoopOrScfLoop(op: Op): boolean {
  return isNestLoop(op) || SCF_LOOPS.has(op.name);
}
