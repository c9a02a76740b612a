/** Loops, branches, calls, and the affine ops that compute an index. */
import { reductionsOf } from "#dist/ir/dialects/kinds.js";
import { combinerOf, identityOf, opOfKind } from "./arithmetic.js";
import { compileExpressions, compileMap, greatest, integersOf, least, reader } from "./maps.js";
import { constantElements, INTEGER } from "./numbers.js";

const add = INTEGER.add(64);

const inputCount = (map) => map.dims + map.symbols;

const valuesAt = (frame, slots) => slots.map((slot) => frame[slot]);

/** Calls `visit(value)` for each value of an induction variable. */
function iterate(op, scope, frame, { lower, upper, step }, visit) {
  const [end, stride] = [upper(frame), step(frame)];
  if (stride <= 0) throw scope.fault(op, `the step is ${stride}`);
  for (let value = lower(frame); value < end; value = add(value, stride)) {
    scope.countIteration(op);
    visit(value);
  }
}

function sequentialLoop(op, scope, range, initial) {
  const body = scope.loopBody(op, 1);
  return scope.defineAll(op, (frame) => {
    let carried = valuesAt(frame, initial);
    iterate(op, scope, frame, range, (value) => (carried = body(frame, [value, ...carried])));
    return carried;
  });
}

function affineFor(op, scope) {
  const slots = scope.slots(op.operands);
  const bound = (name) => {
    const { map } = op.attributes.get(name);
    return compileMap(map, slots.splice(0, inputCount(map)));
  };
  const [lower, upper] = [greatest(bound("lowerBoundMap")), least(bound("upperBoundMap"))];
  const step = Number(op.attributes.get("step")?.value ?? 1);
  return sequentialLoop(op, scope, { lower, upper, step: () => step }, slots);
}

function scfFor(op, scope) {
  if (op.attributes.has("unsignedCmp")) throw new Error("the interpreter cannot run an unsigned scf.for");
  const slots = scope.slots(op.operands);
  const [lower, upper, step] = slots.splice(0, 3).map(reader);
  return sequentialLoop(op, scope, { lower, upper, step }, slots);
}

/** Each reduction is `{initial(frame), combine(frame, a, b)}`. They combine in the written order even in reverse. */
function parallelLoop(op, scope, ranges, reductions) {
  const body = scope.loopBody(op, ranges.length);
  const pointsOf = (frame) =>
    ranges.reduce(
      (prefixes, range) => {
        const points = [];
        for (const prefix of prefixes) iterate(op, scope, frame, range, (value) => points.push([...prefix, value]));
        return points;
      },
      [[]],
    );
  const ordered = (list) => (scope.machine.options.reverseParallel ? list.reverse() : list);
  return scope.defineAll(op, (frame) => {
    const yielded = ordered(ordered(pointsOf(frame)).map((point) => body(frame, point)));
    return reductions.map(({ initial, combine }, i) =>
      yielded.reduce((total, values) => combine(frame, total, values[i]), initial(frame)),
    );
  });
}

function affineParallel(op, scope) {
  const slots = scope.slots(op.operands);
  const steps = integersOf(op.attributes.get("steps")).map(Number);
  const bounds = (side, extreme) => {
    const { map } = op.attributes.get(`${side}BoundsMap`);
    const parts = compileMap(map, slots.splice(0, inputCount(map)));
    const groups = constantElements(op.attributes.get(`${side}BoundsGroups`), { kind: "index" }, steps.length);
    return groups.map((count) => extreme(parts.splice(0, count)));
  };
  const [lower, upper] = [bounds("lower", greatest), bounds("upper", least)];
  const ranges = steps.map((step, dim) => ({ lower: lower[dim], upper: upper[dim], step: () => step }));
  const reductions = op.results.map(({ type }, i) => {
    const kind = opOfKind(reductionsOf(op)[i]);
    const combine = combinerOf(kind, type);
    return { initial: () => identityOf(kind, type), combine: (_, a, b) => combine(a, b) };
  });
  return parallelLoop(op, scope, ranges, reductions);
}

function scfParallel(op, scope) {
  const [{ args, ops }] = op.regions[0].blocks;
  const readers = scope.slots(op.operands).map(reader);
  const [lower, upper, step] = [0, 1, 2].map(() => readers.splice(0, args.length));
  const ranges = args.map((_, dim) => ({ lower: lower[dim], upper: upper[dim], step: step[dim] }));
  const reductions = ops.at(-1).regions.map((region, i) => {
    const body = scope.region(region);
    return { initial: readers[i], combine: (frame, a, b) => body(frame, [a, b])[0] };
  });
  return parallelLoop(op, scope, ranges, reductions);
}

function scfWhile(op, scope) {
  const [initial, [before, after]] = [scope.slots(op.operands), op.regions.map((region) => scope.region(region))];
  return scope.defineAll(op, (frame) => {
    let carried = valuesAt(frame, initial);
    for (;;) {
      const [goesOn, ...passed] = before(frame, carried);
      if (!goesOn) return passed;
      scope.countIteration(op);
      carried = after(frame, passed);
    }
  });
}

function branch(op, scope, holds) {
  const [body, otherwise] = op.regions.map((region) => scope.region(region));
  return scope.defineAll(op, (frame) => (holds(frame) ? body : otherwise)(frame, []));
}

function affineIf(op, scope) {
  const { dims, constraints } = op.attributes.get("condition").set;
  const sides = compileExpressions(
    constraints.map(({ expr }) => expr),
    dims,
    scope.slots(op.operands),
  );
  return branch(op, scope, (frame) =>
    sides.every((side, i) => (constraints[i].equality ? side(frame) === 0 : side(frame) >= 0)),
  );
}

function call(op, scope) {
  const [[name], slots, { machine }] = [op.attributes.get("callee").path, scope.slots(op.operands), scope];
  const loopsIn = scope.enclosingLoops();
  return scope.defineAll(op, (frame) => {
    const { callerLoops } = machine;
    if (machine.options.onAccess) machine.callerLoops = loopsIn(frame);
    const results = machine.functionNamed(name).invoke(valuesAt(frame, slots));
    machine.callerLoops = callerLoops;
    return results;
  });
}

function allocaScope(op, scope) {
  const body = scope.region(op.regions[0]);
  return scope.defineAll(op, (frame) => scope.machine.withStackScope(() => body(frame, [])));
}

function executeRegion(op, scope) {
  const body = scope.region(op.regions[0]);
  return scope.defineAll(op, (frame) => body(frame, []));
}

const ofMap = (choose) => (op, scope) =>
  scope.define(op, choose(compileMap(op.attributes.get("map").map, scope.slots(op.operands))));

export const CONTROL_OPS = {
  "affine.apply": ofMap(([only]) => only),
  "affine.min": ofMap(least),
  "affine.max": ofMap(greatest),
  "affine.for": affineFor,
  "affine.parallel": affineParallel,
  "affine.if": affineIf,
  "scf.for": scfFor,
  "scf.parallel": scfParallel,
  "scf.while": scfWhile,
  "scf.if": (op, scope) => branch(op, scope, reader(scope.slot(op.operands[0]))),
  "scf.execute_region": executeRegion,
  "memref.alloca_scope": allocaScope,
  "func.call": call,
};
