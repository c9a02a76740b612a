/** Makes a failing description smaller. */
import { DIVISIONS } from "./indices.js";
import { closed, withoutUnused } from "./nodes.js";

/** Takes simpler programs for as long as `stillFails(program)` is true, and returns one that has no such neighbour. */
export function shrink(program, stillFails) {
  const tried = new Set([JSON.stringify(program)]);
  const isNewFailure = (candidate) => {
    const key = JSON.stringify(candidate);
    return !tried.has(key) && tried.add(key) && stillFails(candidate);
  };
  const firstFailure = (current) => {
    for (const candidate of simplerPrograms(current)) {
      const repaired = withoutUnused({
        ...candidate,
        body: closed(candidate, candidate.body, Object.keys(candidate.symbols)),
      });
      if (isNewFailure(repaired)) return repaired;
    }
    return undefined;
  };
  let smallest = program;
  for (let next = program; next; next = firstFailure(next)) smallest = next;
  return smallest;
}

/** Copies of `record` with one field changed to each of `simpler(its value)`. */
function* changing(record, field, simpler) {
  if (record[field] === undefined) return;
  for (const value of simpler(record[field])) yield { ...record, [field]: value };
}

const to = (simplest) => (value) => (value === simplest ? [] : [simplest]);

/** Lists with one item dropped, down to `least` items, and then with one item simpler. */
const inList = (simpler, least = 0) =>
  function* (items) {
    if (items.length > least) for (const i of items.keys()) yield items.toSpliced(i, 1);
    for (const [i, item] of items.entries()) for (const other of simpler(item)) yield items.with(i, other);
  };

const inTable = (simpler) =>
  function* (table) {
    for (const name of Object.keys(table)) yield* changing(table, name, simpler);
  };

function* simplerPrograms(program) {
  yield* changing(program, "body", cutBodies);
  for (const flag of ["outlined", "lowered", "narrow"]) yield* changing(program, flag, to(false));
  yield* changing(program, "element", to("f64"));
  yield* changing(program, "arrays", inTable(simplerArrays));
  yield* changing(program, "body", simplerBodies);
  yield* changing(program, "symbols", inTable(smallerNumbers));
}

function* simplerArrays(array) {
  if (array.view) yield* changing(array, "view", to("same"));
  else if (array.storage !== "local") yield* changing(array, "storage", to("argument"));
}

/** Bodies with one node, at any depth, dropped or replaced by one of its own bodies. */
function* cutBodies(nodes) {
  yield* inList(() => [])(nodes);
  for (const [i, node] of nodes.entries()) {
    for (const field of ["body", "otherwise"]) {
      if (node[field]?.length > 0) yield nodes.toSpliced(i, 1, ...node[field]);
      for (const cut of changing(node, field, cutBodies)) yield nodes.with(i, cut);
    }
  }
}

const simplerBodies = inList(simplerNodes, Infinity);

function* simplerNodes(node) {
  for (const field of ["stamp", "lanes", "through"]) yield* changing(node, field, to(undefined));
  if (node.flagged) yield { ...node, flagged: false };
  yield* changing(node, "form", to("for"));
  yield* changing(node, "step", to(1));
  yield* changing(node, "reads", inList(simplerPlaces, node.kind === "assign" ? 0 : Infinity));
  yield* changing(node, "target", simplerPlaces);
  yield* changing(
    node,
    "constraints",
    inList((each) => changing(each, "index", simplerIndices), 1),
  );
  for (const field of ["lower", "upper"]) yield* changing(node, field, inList(simplerIndices, 1));
  for (const field of ["body", "otherwise"]) yield* changing(node, field, simplerBodies);
}

function simplerPlaces(place) {
  return changing(place, "at", inList(simplerIndices, Infinity));
}

function* simplerIndices(index) {
  if (!Array.isArray(index)) return yield* typeof index === "number" ? smallerNumbers(index) : [0];
  const operands = DIVISIONS.includes(index[0]) ? [index[1]] : index.slice(1);
  yield* operands;
  for (const [i, operand] of operands.entries())
    for (const other of simplerIndices(operand)) yield index.with(i + 1, other);
}

function smallerNumbers(value) {
  return value === 0 ? [] : [...new Set([0, Math.trunc(value / 2) + 0, value - Math.sign(value)])];
}
