/** Reads a loop of the IR, or several siblings, with all that is in them, as a nest. */
import type { Op, Value } from "../ir/ir.js";
import { atLeast, offset, scale, variable, type Constraint, type Linear } from "../presburger/linear.js";
import type { Condition, Floating, Flow, Loop, Nest, Statement } from "./nest.js";
import { bodyOf, integerOf, integersOf, mapOf, walk, type Definitions } from "../ir/ops.js";
import { Space } from "./space.js";

export interface Surroundings {
  readonly definitions: Definitions;
  readonly isPure: (op: Op) => boolean;
}

/** An `affine.parallel` that reduces is no loop of a nest: like `scf.for`, it is an op with a region. */
export function isLoop(op: Op): boolean {
  if (op.isAmbiguous) return false;
  return (
    op.name === "affine.for" || (op.name === "affine.parallel" && op.results.length === 0 && bodyOf(op).args.length > 0)
  );
}

export function isGuard(op: Op): boolean {
  return op.name === "affine.if" && op.results.length === 0 && !op.isAmbiguous;
}

/** The initial values of an `affine.for`'s `iter_args`. */
export function initialValues(op: Op): readonly Value[] {
  return op.operands.slice(op.operands.length - op.results.length);
}

/** With `fine`, a statement also ends after each store that no value outlives. */
export function extractNest(roots: readonly Op[], { definitions, isPure }: Surroundings, fine = false): Nest {
  const inside = new Set<Value>();
  const space = new Space(definitions, inside, isPure);
  const statements: Statement[] = [];
  const floating = new Map<Value, Floating>();
  const depths = new Map<Value, number>();
  const definers = new Map<Value, number>();
  const flows: Flow[] = [];

  function define(value: Value, depth: number, statement?: number): void {
    inside.add(value);
    depths.set(value, depth);
    if (statement !== undefined) definers.set(value, statement);
  }

  function use(value: Value, to: number): void {
    const from = definers.get(value);
    if (from !== undefined && from !== to) flows.push({ value, from, to });
  }

  function addRun(ops: readonly Op[], loops: readonly Loop[], domain: readonly Condition[]): void {
    const guarded = domain.some(({ op }) => isGuard(op));
    const lastUses = fine ? lastUsesIn(ops) : undefined;
    let [start, stays, neededUntil] = [0, false, -1];
    for (const [index, op] of ops.entries()) {
      const floats = op.regions.length === 0 && isPure(op) && !op.operands.some((operand) => definers.has(operand));
      stays ||= !floats;
      walk(op, (inner) => {
        for (const operand of inner.operands) use(operand, statements.length);
        for (const result of inner.results) define(result, loops.length, floats ? undefined : statements.length);
        for (const { blocks } of inner.regions)
          for (const { args } of blocks) for (const arg of args) define(arg, loops.length, statements.length);
      });
      if (floats) for (const result of op.results) floating.set(result, { op, loops, guarded });
      if (!lastUses || floats) continue;
      for (const result of op.results) neededUntil = Math.max(neededUntil, lastUses.get(result) ?? -1);
      if (op.results.length > 0 || neededUntil > index) continue;
      statements.push({ position: statements.length, ops: ops.slice(start, index + 1), loops, domain });
      [start, stays] = [index + 1, false];
    }
    if (stays) statements.push({ position: statements.length, ops: start > 0 ? ops.slice(start) : ops, loops, domain });
  }

  function addBlock(ops: readonly Op[], loops: readonly Loop[], domain: readonly Condition[]): void {
    let start = 0;
    ops.forEach((op, index) => {
      if (!isLoop(op) && !isGuard(op) && index < ops.length - 1) return;
      addRun(ops.slice(start, index), loops, domain);
      start = index + 1;
      if (isLoop(op)) addLoop(op, loops, domain);
      if (isGuard(op)) addGuard(op, loops, domain);
    });
  }

  function addGuard(op: Op, loops: readonly Loop[], domain: readonly Condition[]): void {
    const constraints = constraintsOf(op, space);
    op.regions.forEach(({ blocks }, index) => {
      const condition = index === 0 ? { constraints, negated: false, op } : negation(constraints, op);
      if (blocks.length > 0) addBlock(blocks[0].ops, loops, [...domain, condition]);
    });
  }

  function addLoop(op: Op, outer: readonly Loop[], outerDomain: readonly Condition[]): void {
    const own = loopsOf(op, space);
    const loops = [...outer, ...own];
    const domain = [...outerDomain, ...own.flatMap(boundsOf)];
    const { args, ops } = bodyOf(op);
    const first = statements.length;
    args.forEach((arg, index) => define(arg, loops.length, index < own.length ? undefined : first));
    for (const value of initialValues(op)) use(value, first);
    addBlock(ops, loops, domain);
    // What a loop yields counts in every iteration, whatever the guards and inner loops of its statements say.
    const isNarrower = (statement: Statement): boolean =>
      statement.domain.slice(domain.length).some((condition) => isGuard(condition.op)) ||
      statement.loops.slice(loops.length).some(({ lower, upper }) => !space.variation([...lower, ...upper]).invariant);
    if (statements.length === first || (op.results.length > 0 && statements.slice(first).every(isNarrower)))
      statements.push({ position: statements.length, ops: [], loops, domain });
    const last = statements.length - 1;
    for (const value of ops[ops.length - 1].operands) use(value, last);
    for (const result of op.results) define(result, outer.length, last);
  }

  for (const root of roots) addLoop(root, [], []);
  return { op: roots[0], space, statements, floating, flows, depths };
}

function lastUsesIn(ops: readonly Op[]): Map<Value, number> {
  const uses = new Map<Value, number>();
  ops.forEach((op, index) => walk(op, ({ operands }) => operands.forEach((operand) => uses.set(operand, index))));
  return uses;
}

export function boundsOf({ variable: name, lower, upper, op }: Loop): Condition[] {
  const constraints = [
    ...lower.map((bound) => atLeast(variable(name), bound)),
    ...upper.map((bound) => atLeast(offset(bound, -1n), variable(name))),
  ];
  return constraints.map((constraint) => ({ constraints: [constraint], negated: false, op }));
}

/** The tests of an `affine.if`. */
export function constraintsOf(op: Op, space: Space): Constraint[] {
  const condition = op.attributes.get("condition");
  if (condition?.kind !== "set") throw new Error("affine.if has no condition");
  const { dims, symbols, constraints } = condition.set;
  const forms = space.formsOf({ dims, symbols, results: constraints.map(({ expr }) => expr) }, op.operands);
  return constraints.map(({ equality }, index) => ({ expr: forms[index], equality }));
}

/** The condition of the `else` of an `affine.if`. */
export function negation(constraints: readonly Constraint[], op: Op): Condition {
  if (constraints.length !== 1 || constraints[0].equality) return { constraints, negated: true, op };
  return { constraints: [{ expr: offset(scale(constraints[0].expr, -1n), -1n), equality: false }], negated: false, op };
}

function boundForms(op: Op, lowerName: string, upperName: string, space: Space): [Linear[], Linear[]] {
  const [lower, upper] = [mapOf(op, lowerName), mapOf(op, upperName)];
  return [space.formsOf(lower, op.operands), space.formsOf(upper, op.operands.slice(lower.dims + lower.symbols))];
}

/** It adds their variables to the space. */
export function loopsOf(op: Op, space: Space): Loop[] {
  return op.name === "affine.for" ? [sequentialLoop(op, space)] : parallelLoops(op, space);
}

function sequentialLoop(op: Op, space: Space): Loop {
  const [lower, upper] = boundForms(op, "lowerBoundMap", "upperBoundMap", space);
  const [value] = bodyOf(op).args;
  return {
    variable: space.addLoop(value),
    value,
    op,
    lower,
    upper,
    step: integerOf(op, "step") ?? 1n,
    parallel: false,
  };
}

function parallelLoops(op: Op, space: Space): Loop[] {
  const [lower, upper] = boundForms(op, "lowerBoundsMap", "upperBoundsMap", space);
  const [lowerGroups, upperGroups] = [integersOf(op, "lowerBoundsGroups"), integersOf(op, "upperBoundsGroups")];
  return bodyOf(op).args.map((value, index) => ({
    variable: space.addLoop(value),
    value,
    op,
    lower: lower.splice(0, Number(lowerGroups[index])),
    upper: upper.splice(0, Number(upperGroups[index])),
    step: integersOf(op, "steps")[index],
    parallel: true,
  }));
}
