/**
 * Runs sweeps together, each behind the first by its shift. A window of one position gives the classical fused loop:
 *
 *     for i in [0, n): S(i)                       for p in [0, n + 1):
 *     for i in [0, n): T(i)        becomes          if p < n: S(p)
 *                                                   if p > 0: T(p - 1)
 *
 * In a wider window each sweep keeps its loop, cut down to the window. A time tile runs several steps in each window,
 * each further behind by the skew (Wonnacott, "Using time skewing to eliminate idle time due to memory bandwidth and
 * network limitations", 2000).
 */
import type { Op, Value } from "../ir/ir.js";
import { INDEX } from "../ir/types.js";
import { add, atLeast, constant, offset, subtract, variable, type Linear } from "../presburger/linear.js";
import { boundsOf } from "../region/extract.js";
import { treeOf, type Condition, type Loop, type Nest, type Placement } from "../region/nest.js";
import { bodyOf } from "../ir/ops.js";
import { reachOf, type Bound } from "../region/reach.js";
import { formKey } from "../region/space.js";
import type { Sweep } from "../region/sweeps.js";
import { applyForms } from "../generate/apply.js";
import { affineFor, makeOp, region } from "../ir/build.js";
import { generate } from "../generate/generate.js";

export interface Group {
  readonly sweeps: readonly Sweep[];
  readonly shifts: readonly bigint[];
  /** How many positions each sweep passes before the next has its turn. */
  readonly window: bigint;
}

/** A loop of one iteration around sibling loops, which makes them one nest. */
export function framed(loops: readonly Op[]): Op {
  const [lower, upper] = [0n, 1n].map((value) => ({
    map: { dims: 0, symbols: 0, results: [{ kind: "constant", value } as const] },
    operands: [],
  }));
  return { ...affineFor({ lower, upper, step: 1n }, region([{ type: INDEX }], loops)), span: loops[0].span };
}

/** The ops that take the place of the group's loops, in a nest that `framed` has made. */
export function fuse(nest: Nest, group: Group): Op[] | undefined {
  const { before, loop } = windowLoop(nest, group, 0n);
  const placements = group.window === 1n ? merged(group, loop) : inStrips(group, [loop], variable(loop.variable));
  return withGenerated(before, nest, placements);
}

export interface TimeTile {
  readonly steps: bigint;
  readonly skew: bigint;
  /** So many blocks of steps run at once, each `lead` positions behind the one before. */
  readonly threads: bigint;
  /** A multiple of the window. The threads wait for each other whenever they have come so far. */
  readonly lead: bigint;
}

/** The ops that take the place of a time loop. The group holds all of its sweeps. */
export function tileTime(nest: Nest, group: Group, { steps, skew, threads, lead }: TimeTile): Op[] | undefined {
  const [time] = nest.statements[0].loops;
  const block = { ...loopLike(nest, time, "steps"), step: steps * threads };
  const { before, loop } = windowLoop(nest, group, skew * (block.step - 1n) + lead * (threads - 1n));
  const loops = [block, { ...loop, parallel: false }];
  let first = variable(block.variable);
  if (threads > 1n) {
    const front = { ...loopLike(nest, loops[1], "front"), step: lead };
    const thread = {
      ...loopLike(nest, time, "thread"),
      lower: [constant(0n)],
      upper: [constant(threads)],
      parallel: true,
    };
    const from = add(variable(front.variable), variable(thread.variable), -lead);
    loops.splice(1, 1, front, thread, { ...loops[1], lower: [from], upper: [offset(from, lead)] });
    first = add(first, variable(thread.variable), steps);
  }
  const step = { ...time, lower: [first], upper: [...time.upper, offset(first, steps)] };
  const start = add(variable(loop.variable), subtract(variable(time.variable), variable(block.variable)), -skew);
  return withGenerated(before, nest, inStrips(group, [...loops, step], start));
}

function withGenerated(before: readonly Op[], nest: Nest, placements: readonly Placement[]): Op[] | undefined {
  const ops = generate(nest, treeOf(placements));
  return ops && [...before, ...ops];
}

function loopLike({ space }: Nest, like: Loop, name: string | undefined): Loop {
  const value: Value = { type: INDEX, name };
  return { ...like, value, variable: space.addLoop(value) };
}

/** The loop over all windows, and the ops that compute its bounds where no one sweep gives them. */
function windowLoop(nest: Nest, { sweeps, shifts, window }: Group, beyond: bigint): { before: Op[]; loop: Loop } {
  const before: Op[] = [];
  const extreme = (name: string, forms: readonly Linear[]): Linear => {
    if (forms.length === 1) return forms[0];
    const { map, operands } = applyForms(nest.space, forms);
    const op = makeOp(name, operands, [INDEX], { map: { kind: "map", map } });
    before.push(op);
    return nest.space.formsOf({ dims: 0, symbols: 1, results: [{ kind: "symbol", position: 0 }] }, op.results)[0];
  };
  const { starts, ends } = reachOf(sweeps, shifts);
  const joined = (bounds: readonly Bound[], ofEach: string, ofAll: string): Bound => {
    if (bounds.length === 1) return bounds[0];
    const values = bounds.map((forms) => extreme(ofEach, forms));
    return [extreme(ofAll, values)];
  };
  const lower = joined(starts, "affine.max", "affine.min");
  const upper = joined(ends, "affine.min", "affine.max").map((form) => offset(form, beyond));
  const { loop: like } = sweeps.find(({ pin }) => !pin) ?? sweeps[0];
  return {
    before,
    loop: { ...loopLike(nest, like, window > 1n ? "window" : like.value.name), lower, upper, step: window },
  };
}

function insideOf({ op }: Loop): readonly Op[] {
  return bodyOf(op).ops.slice(0, -1);
}

/** The test that a position lies within bounds. None, if there are no bounds. */
function rangeTest(position: Linear, { lower, upper, op }: Pick<Loop, "lower" | "upper" | "op">): Condition[] {
  const constraints = [
    ...lower.map((bound) => atLeast(position, bound)),
    ...upper.map((bound) => atLeast(offset(bound, -1n), position)),
  ];
  return constraints.length > 0 ? [{ constraints, negated: false, op }] : [];
}

function merged({ sweeps, shifts }: Group, fused: Loop): Placement[] {
  const [loops, bounds, position] = [[fused], boundsOf(fused), variable(fused.variable)];
  return sweeps.map(({ loop }, at) => {
    const tighter = (own: Bound, shared: Bound): Linear[] =>
      own.map((form) => offset(form, shifts[at])).filter((form) => !shared.map(formKey).includes(formKey(form)));
    const limits = { lower: tighter(loop.lower, fused.lower), upper: tighter(loop.upper, fused.upper), op: loop.op };
    const bindings = new Map([[loop.value, offset(position, -shifts[at])]]);
    const statement = { ops: insideOf(loop), loops, domain: [...bounds, ...rangeTest(position, limits)], bindings };
    return { statement, loops, shared: at === 0 ? 0 : 1 };
  });
}

/** `start` is the first position in the window, for a sweep that has no shift. */
function inStrips({ sweeps, shifts, window }: Group, outer: readonly Loop[], start: Linear): Placement[] {
  const bounds = outer.flatMap(boundsOf);
  return sweeps.map(({ loop, pin }, at) => {
    const first = offset(start, -shifts[at]);
    const [lower, upper] = [[first], [offset(first, window)]];
    const limits = pin ? {} : { lower: [...loop.lower, ...lower], upper: [...loop.upper, ...upper] };
    const strip = { ...loop, ...limits, parallel: false };
    const domain = [...bounds, ...(pin ? rangeTest(pin, { lower, upper, op: loop.op }) : []), ...boundsOf(strip)];
    const loops = [...outer, strip];
    return { statement: { ops: insideOf(loop), loops, domain }, loops, shared: at === 0 ? 0 : outer.length };
  });
}
