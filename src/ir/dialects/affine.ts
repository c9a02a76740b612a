/** The affine dialect. */
import { DYNAMIC, integers, integersIn, mapIn, required } from "../attributes.js";
import type { AffineMap, Type } from "../ir.js";
import { reject } from "../malformed.js";
import { INDEX, rankOf } from "../types.js";
import {
  each,
  type Definition,
  type Dialect,
  type Group,
  type OpView,
  type Phrases,
  type RegionSpec,
} from "./definition.js";
import { certainName, KINDS } from "./kinds.js";
import { PREFETCH_HINTS } from "./memref.js";
import {
  A_MAP,
  AN_INDEX,
  dynamicIn,
  elementIn,
  indices,
  inputsOf,
  INTEGER_LIST,
  MANY,
  marker,
  MEMREF,
  ofKind,
  requireCount,
  requireSameElement,
  resultTypes,
  segment,
  STATIC_SIZES,
  VECTOR,
  YIELD,
} from "./parts.js";

const BODY: RegionSpec = { terminator: "affine.yield", implicit: true, yields: resultTypes, args: () => [] };

function requireSubscripts(op: OpView, memref: string, map: string): void {
  requireCount("subscripts", mapIn(op.attributes, map).results.length, rankOf(op.type(memref)));
}

const ACCESSED = { memref: MEMREF, indices: inputsOf("map") };
const SUBSCRIPTED = "$memref[$subscripts(indices, map)]";

function load(result: Group, types: string): Definition {
  return {
    operands: ACCESSED,
    results: { value: result },
    attributes: { map: A_MAP },
    verify: (op) => {
      requireSubscripts(op, "memref", "map");
      if (result === VECTOR) requireSameElement(op, "memref", "value");
    },
    syntax: ` ${SUBSCRIPTED}$attrs : ${types}`,
  };
}

function store(value: Group, types: string): Definition {
  const syntax = ` $value, ${SUBSCRIPTED}$attrs : ${types}`;
  return { ...load(value, types), operands: { value, ...ACCESSED }, results: {}, syntax };
}

const APPLICATION: Definition = {
  operands: { operands: inputsOf("map") },
  results: { result: AN_INDEX },
  attributes: { map: A_MAP },
  verify: (op) => requireResults(op, "map"),
  syntax: " $map$inputs(operands, map)$attrs",
};

function requireResults(op: OpView, name: string): void {
  if (mapIn(op.attributes, name).results.length === 0) reject(`needs at least one result in '${name}'`);
}

function printBound(op: OpView, out: Phrases, side: "lower" | "upper"): string {
  const map = mapIn(op.attributes, `${side}BoundMap`);
  const [first] = map.results;
  if (map.results.length === 1 && map.dims === 0) {
    if (first.kind === "constant" && map.symbols === 0) return String(first.value);
    if (first.kind === "symbol" && map.symbols === 1) return out.values(op.values(side));
  }
  const extreme = map.results.length === 1 ? "" : side === "lower" ? "max " : "min ";
  return extreme + out.spell.attribute({ kind: "map", map }) + out.inputs(op.values(side), map.dims);
}

const FOR: Definition = {
  operands: {
    lower: inputsOf("lowerBoundMap"),
    upper: inputsOf("upperBoundMap"),
    inits: { ...MANY, types: resultTypes },
  },
  results: { results: MANY },
  attributes: { lowerBoundMap: A_MAP, upperBoundMap: A_MAP, step: ofKind("integer", "an integer") },
  regions: [{ ...BODY, args: (op) => [INDEX, ...resultTypes(op)] }],
  segments: true,
  verify: (op) => {
    requireResults(op, "lowerBoundMap");
    requireResults(op, "upperBoundMap");
    if (required(op.attributes, "step", "integer").value <= 0n) reject("needs a positive step");
  },
  syntax: (op, out) => {
    const header = (): string => {
      const [variable, ...carried] = op.args();
      const step = op.attributes.has("step") ? required(op.attributes, "step", "integer").value : 1n;
      const range = `${printBound(op, out, "lower")} to ${printBound(op, out, "upper")}${step === 1n ? "" : ` step ${step}`}`;
      return ` ${out.argument(variable)} = ${range}${out.carried("iter_args", carried, op.values("inits"))} `;
    };
    return out.region(op, 0, header) + out.attributes(op, ["lowerBoundMap", "upperBoundMap", "step"]);
  },
};

/** For each loop of an `affine.parallel`, the map of its bounds on one side. */
function parallelBounds(op: OpView, side: "lower" | "upper"): AffineMap[] {
  const map = mapIn(op.attributes, `${side}BoundsMap`);
  let taken = 0;
  return integersIn(op.attributes, `${side}BoundsGroups`).map((size) => ({
    ...map,
    results: map.results.slice(taken, (taken += Number(size))),
  }));
}

function verifyParallel(op: OpView): void {
  const steps = integersIn(op.attributes, "steps");
  if (steps.some((step) => step <= 0n)) reject("needs positive steps");
  for (const side of ["lower", "upper"]) {
    const sizes = integersIn(op.attributes, `${side}BoundsGroups`).map(Number);
    requireCount(`${side} bounds`, sizes.length, steps.length);
    if (sizes.some((size) => size <= 0)) reject("needs at least one expression in each bound");
    const total = sizes.reduce((sum, size) => sum + size, 0);
    requireCount(`results in '${side}BoundsMap'`, mapIn(op.attributes, `${side}BoundsMap`).results.length, total);
  }
  requireCount("reductions", required(op.attributes, "reductions", "array").elements.length, op.op.results.length);
}

function printParallelHeader(op: OpView, out: Phrases): string {
  const bounds = (side: "lower" | "upper", extreme: string): string =>
    parallelBounds(op, side)
      .map((map) => {
        const exprs = out.subscripts(map, op.values(side));
        return map.results.length === 1 ? exprs : `${extreme}(${exprs})`;
      })
      .join(", ");
  let text = ` (${out.variables(op.args())}) = (${bounds("lower", "max")}) to (${bounds("upper", "min")})`;
  const steps = integersIn(op.attributes, "steps");
  if (steps.some((step) => step !== 1n)) text += ` step (${steps.join(", ")})`;
  if (op.op.results.length === 0) return `${text} `;
  const kinds = required(op.attributes, "reductions", "array").elements.map((kind) => `"${certainName(kind)}"`);
  return `${text} reduce (${kinds.join(", ")}) -> (${out.spell.typeList(resultTypes(op))}) `;
}

const PARALLEL_ATTRIBUTES = {
  lowerBoundsMap: A_MAP,
  upperBoundsMap: A_MAP,
  lowerBoundsGroups: INTEGER_LIST,
  upperBoundsGroups: INTEGER_LIST,
  steps: INTEGER_LIST,
  reductions: KINDS,
};

const PARALLEL: Definition = {
  operands: { lower: inputsOf("lowerBoundsMap"), upper: inputsOf("upperBoundsMap") },
  results: { results: MANY },
  attributes: PARALLEL_ATTRIBUTES,
  regions: [{ ...BODY, args: (op): Type[] => integersIn(op.attributes, "steps").map(() => INDEX) }],
  verify: verifyParallel,
  syntax: (op, out) =>
    out.region(op, 0, () => printParallelHeader(op, out)) + out.attributes(op, Object.keys(PARALLEL_ATTRIBUTES)),
};

const IF: Definition = {
  operands: {
    operands: indices(({ attributes }) => {
      const { set } = required(attributes, "condition", "set");
      return set.dims + set.symbols;
    }),
  },
  results: { results: MANY },
  attributes: { condition: ofKind("set", "an integer set") },
  regions: (op) => [BODY, op.op.results.length > 0 ? BODY : { ...BODY, blocks: "optional" }],
  syntax: (op, out) => {
    const condition = required(op.attributes, "condition", "set");
    const test = out.spell.attribute(condition) + out.inputs(op.op.operands, condition.set.dims);
    const arrow = op.op.results.length > 0 ? ` -> ${out.spell.resultTypes(resultTypes(op))}` : "";
    return ` ${test}${arrow} ${out.branches(op)}${out.attributes(op, ["condition"])}`;
  },
};

function transfer(names: readonly string[]): Definition["operands"] {
  return Object.fromEntries(
    names.flatMap((name) => [
      [name, MEMREF],
      [`${name}Indices`, inputsOf(`${name}_map`)],
    ]),
  );
}

/** The basis may leave out its outermost size. */
function requireBasis(op: OpView, group: string): void {
  const [sizes, count] = [integersIn(op.attributes, "static_basis").length, op.values(group).length];
  if (count !== sizes + 1) requireCount(`'${group}' for its basis`, count, sizes);
}

export const AFFINE: Dialect = {
  for: FOR,
  parallel: PARALLEL,
  if: IF,
  yield: YIELD,
  load: load(elementIn("memref"), "$type(memref)"),
  store: store(elementIn("memref"), "$type(memref)"),
  vector_load: load(VECTOR, "$type(memref), $type(value)"),
  vector_store: store(VECTOR, "$type(memref), $type(value)"),
  apply: {
    ...APPLICATION,
    verify: (op) => requireCount("results in its map", mapIn(op.attributes, "map").results.length, 1),
  },
  ...each("min max", APPLICATION),
  prefetch: {
    operands: ACCESSED,
    attributes: { map: A_MAP, ...PREFETCH_HINTS },
    verify: (op) => requireSubscripts(op, "memref", "map"),
    syntax: ` ${SUBSCRIPTED}, $isWrite, locality<$localityHint>, $isDataCache$attrs : $type(memref)`,
  },
  dma_start: {
    operands: { ...transfer(["src", "dst", "tag"]), count: AN_INDEX, stride: indices("rest") },
    attributes: { src_map: A_MAP, dst_map: A_MAP, tag_map: A_MAP },
    verify: (op) => {
      for (const name of ["src", "dst", "tag"]) requireSubscripts(op, name, `${name}_map`);
      if (op.values("stride").length > 0) requireCount("stride operands", op.values("stride").length, 2);
    },
    syntax:
      " $src[$subscripts(srcIndices, src_map)], $dst[$subscripts(dstIndices, dst_map)]," +
      " $tag[$subscripts(tagIndices, tag_map)], $count{, $stride} : $type(src), $type(dst), $type(tag)",
  },
  dma_wait: {
    operands: { ...transfer(["tag"]), count: AN_INDEX },
    attributes: { tag_map: A_MAP },
    verify: (op) => requireSubscripts(op, "tag", "tag_map"),
    syntax: " $tag[$subscripts(tagIndices, tag_map)], $count : $type(tag)",
  },
  delinearize_index: {
    operands: { index: AN_INDEX, basis: dynamicIn("static_basis") },
    results: { results: indices("rest") },
    attributes: { static_basis: STATIC_SIZES },
    // In MLIR 19 each size is an operand.
    implied: (operands) => ({ static_basis: integers(Array.from({ length: operands - 1 }, () => DYNAMIC)) }),
    verify: (op) => requireBasis(op, "results"),
    syntax: " $index into ($mixed(basis, static_basis))$attrs : $type(results)",
  },
  linearize_index: {
    operands: { indices: indices(segment(0)), basis: dynamicIn("static_basis") },
    results: { result: AN_INDEX },
    attributes: { static_basis: STATIC_SIZES, disjoint: marker("disjoint") },
    segments: true,
    verify: (op) => requireBasis(op, "indices"),
    syntax: "{ $disjoint} [$indices] by ($mixed(basis, static_basis))$attrs : $type(result)",
  },
};
