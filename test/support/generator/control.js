/** Writes loops and branches. What affine ops cannot express falls back to scf. See statements.js for `context`. */
import { namesIn } from "./indices.js";
import { isParallel, reassigned } from "./nodes.js";
import { dataCondition, writeAssign, writeEffect, writeLocal } from "./statements.js";

const WRITERS = {
  loop: writeLoop,
  guard: writeBranch,
  test: writeBranch,
  assign: writeAssign,
  effect: writeEffect,
  local: (context, { array }) => writeLocal(context, array),
};

export function writeNodes(context, nodes) {
  for (const node of nodes) WRITERS[node.kind](context, node);
}

/** The SSA variables that a node carries: their names, types, values before it, and fresh values for its results. */
function carriedBy({ out, values, program }, node) {
  const names = reassigned(node, Object.keys(values));
  const [types, initial] = [names.map(() => program.element), names.map((name) => values[name])];
  return { names, types, initial, results: names.map(() => out.fresh()) };
}

const bound = (names, values) => Object.fromEntries(names.map((name, i) => [name, values[i]]));
const defining = (results) => (results.length > 0 ? `${results.join(", ")} = ` : "");
const returning = (types) => (types.length > 0 ? ` -> (${types.join(", ")})` : "");
const pairs = (left, separator, right) => left.map((each, i) => each + separator + right[i]).join(", ");

/** Writes a region in which the carried variables start as `start`, and which yields their last values. */
function writeRegion(context, dialect, nodes, { names, types }, start) {
  const inner = { ...context, values: { ...context.values, ...bound(names, start) } };
  context.out.indented(() => {
    writeNodes(inner, nodes);
    const last = names.map((name) => inner.values[name]);
    if (names.length > 0) context.out.line(`${dialect}.yield ${last.join(", ")} : ${types.join(", ")}`);
  });
}

function writeLoop(context, loop) {
  const { out } = context;
  const carried = carriedBy(context, loop);
  if (canRunInParallel(context, loop)) writeParallel(context, loop);
  else if (loop.form.endsWith("while")) writeWhile(context, loop, carried);
  else writeFor(context, loop, carried, loop.form !== "scf" && out.isAffine([...loop.lower, ...loop.upper]));
  out.line("}");
  Object.assign(context.values, bound(carried.names, carried.results));
}

function canRunInParallel({ out, program, values }, loop) {
  if (loop.form !== "parallel" || !out.isAffine([...loop.lower, ...loop.upper])) return false;
  return reassigned(loop, Object.keys(values)).length === 0 && isParallel(program.arrays, loop);
}

function writeFor(context, loop, carried, isAffine) {
  const { out } = context;
  const args = carried.names.map(() => out.fresh());
  const iterArgs = args.length > 0 ? ` iter_args(${pairs(args, " = ", carried.initial)})` : "";
  const [dialect, range] = isAffine ? ["affine", affineRange(out, loop)] : ["scf", computedRange(out, loop)];
  out.line(
    `${defining(carried.results)}${dialect}.for %${loop.name} = ${range}${iterArgs}${returning(carried.types)} {`,
  );
  if (isAffine) out.affineLoops.add(loop.name);
  writeRegion(context, dialect, loop.body, carried, args);
}

function affineRange(out, { lower, upper, step }) {
  const write = (keyword, indices) => {
    if (indices.length > 1) return `${keyword} ${out.map(indices)}`;
    if (typeof indices[0] === "number") return indices[0];
    return typeof indices[0] === "string" && indices[0] in out.symbols ? `%${indices[0]}` : out.map(indices);
  };
  return `${write("max", lower)} to ${write("min", upper)}${step === 1 ? "" : ` step ${step}`}`;
}

function computedBounds(out, { lower, upper }) {
  const extreme = (op, indices) =>
    out.folded(
      op,
      indices.map((index) => out.computed(index)),
      "index",
    );
  return [extreme("maxsi", lower), extreme("minsi", upper)];
}

function computedRange(out, loop) {
  return `${computedBounds(out, loop).join(" to ")} step ${out.constant(loop.step, "index")}`;
}

/** Parallel loops that are nested directly, with bounds that do not depend on each other, become one op. */
function writeParallel(context, outermost) {
  const { out } = context;
  const loops = [outermost];
  const isFree = (loop) =>
    [...loop.lower, ...loop.upper].flatMap(namesIn).every((name) => !loops.some((each) => each.name === name));
  for (let { body } = outermost; body.length === 1; { body } = body[0]) {
    if (!canRunInParallel(context, body[0]) || !isFree(body[0])) break;
    loops.push(body[0]);
  }
  const list = (write) => `(${loops.map(write).join(", ")})`;
  const extreme = (keyword, indices) =>
    indices.length > 1 ? `${keyword}(${out.inline(indices)})` : out.inline(indices);
  const range = `${list(({ lower }) => extreme("max", lower))} to ${list(({ upper }) => extreme("min", upper))}`;
  out.line(`affine.parallel ${list(({ name }) => `%${name}`)} = ${range} step ${list(({ step }) => step)} {`);
  for (const { name } of loops) out.affineLoops.add(name);
  writeRegion(context, "affine", loops.at(-1).body, { names: [], types: [] }, []);
}

/** A counted loop as a C front end writes it. The counter of a `narrow while` is an i32. */
function writeWhile(context, loop, carried) {
  const { out } = context;
  const type = loop.form === "while" ? "index" : "i32";
  const narrowed = (value) => (type === "index" ? value : out.value(`arith.index_cast ${value} : index to i32`));
  const [first, end] = computedBounds(out, loop).map(narrowed);
  const types = [type, ...carried.types];
  const before = types.map(() => out.fresh());
  const [counter, ...args] = types.map((_, i) => (i === 0 && type === "index" ? `%${loop.name}` : out.fresh()));
  const header = `(${pairs(before, " = ", [first, ...carried.initial])}) : (${types.join(", ")})${returning(types)}`;
  out.line(`${defining([out.fresh(), ...carried.results])}scf.while ${header} {`);
  out.indented(() => {
    const goesOn = out.value(`arith.cmpi slt, ${before[0]}, ${end} : ${type}`);
    out.line(`scf.condition(${goesOn}) ${before.join(", ")} : ${types.join(", ")}`);
  });
  out.line("} do {");
  out.line(`^bb0(${pairs([counter, ...args], ": ", types)}):`);
  out.indented(() => {
    if (type !== "index") out.line(`%${loop.name} = arith.index_cast ${counter} : i32 to index`);
    const inner = { ...context, values: { ...context.values, ...bound(carried.names, args) } };
    writeNodes(inner, loop.body);
    const next = out.value(`arith.addi ${counter}, ${out.constant(loop.step, type)} overflow<nsw> : ${type}`);
    out.line(
      `scf.yield ${[next, ...carried.names.map((name) => inner.values[name])].join(", ")} : ${types.join(", ")}`,
    );
  });
}

function writeBranch(context, node) {
  const { out } = context;
  const [dialect, condition] = conditionOf(context, node);
  const carried = carriedBy(context, node);
  out.line(`${defining(carried.results)}${dialect}.if ${condition}${returning(carried.types)} {`);
  writeRegion(context, dialect, node.body, carried, carried.initial);
  if (node.otherwise.length + carried.names.length > 0) {
    out.line("} else {");
    writeRegion(context, dialect, node.otherwise, carried, carried.initial);
  }
  out.line("}");
  Object.assign(context.values, bound(carried.names, carried.results));
}

function conditionOf(context, { kind, constraints, reads }) {
  const { out } = context;
  if (kind === "test") return ["scf", dataCondition(context, reads[0])];
  if (out.isAffine(constraints.map(({ index }) => index))) return ["affine", out.set(constraints)];
  const tests = constraints.map(({ index, equality }) =>
    out.value(`arith.cmpi ${equality ? "eq" : "sge"}, ${out.computed(index)}, ${out.constant(0, "index")} : index`),
  );
  return ["scf", out.folded("andi", tests, "i1")];
}
