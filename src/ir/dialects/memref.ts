/** The memref dialect. */
import { integersIn, integersOf, mapIn, required } from "../attributes.js";
import type { Type } from "../ir.js";
import { reject } from "../malformed.js";
import { dimensionsOf, elementOf, I1, I32, rankOf } from "../types.js";
import { spellSymbolName } from "./builtin.js";
import type { AttributeSpec, Definition, Dialect, Group, OpView, Phrases } from "./definition.js";
import { KIND } from "./kinds.js";
import {
  A_MAP,
  A_STRING,
  A_SYMBOL,
  ALIGNMENT,
  AN_INDEX,
  ANY,
  ANY_MEMREF,
  bareInteger,
  dynamicIn,
  elementIn,
  enumeration,
  indices,
  indicesInto,
  like,
  MANY,
  marker,
  MEMREF,
  ofKind,
  optional,
  requireCount,
  requireSameElement,
  requireSameShape,
  resultTypes,
  STATIC_SIZES,
  SWITCH,
  UNCHECKED,
  YIELD,
} from "./parts.js";

export const PREFETCH_HINTS = {
  isWrite: enumeration("read write", I1),
  localityHint: bareInteger(I32),
  isDataCache: enumeration("instr data", I1),
};

const INDEXED = { memref: MEMREF, indices: indicesInto("memref") };
const CONVERSION = "$attrs : $type(source) to $type(result)";
const ALIGNED = "{ alignment = $alignment}";
const HINTED = "$memref[$indices]{ alignment($alignment)}{ nontemporal($nontemporal)}";
const DYNAMIC_SIZES = indices((op) => dimensionsOf(op.type("result")).filter((size) => size === "?").length);

const named = (group: Group, name: string): Group => ({ ...group, name });

function layoutSymbols(type: Type): number {
  if (type.kind !== "memref") return 0;
  const { layout } = type;
  if (layout.kind === "strided") return [layout.offset, ...layout.strides].filter((part) => part === undefined).length;
  return layout.kind === "map" ? layout.map.symbols : 0;
}

function allocation(name: string): Definition {
  return {
    operands: { sizes: DYNAMIC_SIZES, symbols: indices((op) => layoutSymbols(op.type("result"))) },
    results: { result: named(MEMREF, name) },
    attributes: { alignment: ALIGNMENT },
    segments: true,
    syntax: `($sizes){[$symbols]}${ALIGNED}$attrs : $type(result)`,
  };
}

function cast(name: string): Definition {
  return {
    operands: { source: ANY_MEMREF },
    results: { result: named(ANY_MEMREF, name) },
    verify: (op) => {
      requireSameElement(op, "source", "result");
      requireSameShape(op, "source", "result");
    },
    syntax: ` $source${CONVERSION}`,
  };
}

const WINDOW = {
  offsets: dynamicIn("static_offsets"),
  sizes: dynamicIn("static_sizes"),
  strides: dynamicIn("static_strides"),
};
const STATIC_WINDOW = { static_offsets: STATIC_SIZES, static_sizes: STATIC_SIZES, static_strides: STATIC_SIZES };

function verifyWindow(op: OpView, offsets: number, rank: number): void {
  requireSameElement(op, "source", "result");
  for (const [name, count] of Object.entries({ offsets, sizes: rank, strides: rank })) {
    requireCount(name, integersIn(op.attributes, `static_${name}`).length, count);
  }
}

const REASSOCIATION: AttributeSpec = {
  description: "a list of lists of dimensions",
  accepts: (attribute) => attribute.kind === "array" && attribute.elements.every((group) => integersOf(group)),
};

function verifyReassociation(op: OpView, collapsed: string, expanded: string): void {
  requireSameElement(op, collapsed, expanded);
  const groups = required(op.attributes, "reassociation", "array").elements;
  requireCount("groups of dimensions", groups.length, rankOf(op.type(collapsed)));
  const dimensions = groups.flatMap((group) => integersOf(group) ?? []);
  if (groups.length > 0) requireCount("dimensions in its groups", dimensions.length, rankOf(op.type(expanded)));
  if (dimensions.some((dimension, at) => Number(dimension) !== at)) reject("needs its dimensions grouped in order");
}

function verifyTranspose(op: OpView): void {
  const { dims, results } = mapIn(op.attributes, "permutation");
  const positions = new Set(results.flatMap((expr) => (expr.kind === "dim" ? [expr.position] : [])));
  const counts = [results.length, positions.size, rankOf(op.type("source")), rankOf(op.type("result"))];
  if (counts.some((count) => count !== dims)) reject("needs a permutation of the memref's dimensions");
  requireSameElement(op, "source", "result");
}

const GLOBAL_ATTRIBUTES = {
  sym_name: A_STRING,
  sym_visibility: optional(A_STRING),
  constant: marker("constant"),
  type: ofKind("type", "a type"),
  initial_value: UNCHECKED,
};

function printGlobal(op: OpView, out: Phrases): string {
  const { attributes } = op;
  const [visibility, value] = [attributes.get("sym_visibility"), attributes.get("initial_value")];
  const qualifiers =
    (visibility ? ` ${out.spell.attribute(visibility)}` : "") + (attributes.has("constant") ? " constant" : "");
  const declaration = `${qualifiers} ${spellSymbolName(attributes)} : ${out.spell.attribute(required(attributes, "type", "type"))}`;
  const initial = value ? ` = ${value.kind === "unit" ? "uninitialized" : out.spell.untyped(value)}` : "";
  const aligned = op.keywords.length > 0 ? ` alignment = ${required(attributes, "alignment", "integer").value}` : "";
  return declaration + initial + aligned + out.attributes(op, Object.keys(GLOBAL_ATTRIBUTES));
}

export const MEMREFS: Dialect = {
  alloc: allocation("alloc"),
  alloca: allocation("alloca"),
  dealloc: { operands: { memref: ANY_MEMREF }, syntax: " $memref$attrs : $type(memref)" },
  realloc: {
    operands: { source: MEMREF, size: indices("optional") },
    results: { result: MEMREF },
    attributes: { alignment: ALIGNMENT },
    syntax: ` $source{($size)}${ALIGNED}${CONVERSION}`,
  },
  load: {
    operands: INDEXED,
    results: { result: elementIn("memref") },
    attributes: { alignment: ALIGNMENT, nontemporal: SWITCH, invariant: SWITCH },
    syntax: ` ${HINTED}{ invariant($invariant)}$attrs : $type(memref)`,
  },
  store: {
    operands: { value: elementIn("memref"), ...INDEXED },
    attributes: { alignment: ALIGNMENT, nontemporal: SWITCH },
    syntax: ` $value, ${HINTED}$attrs : $type(memref)`,
  },
  copy: {
    operands: { source: ANY_MEMREF, target: ANY_MEMREF },
    verify: (op) => {
      requireSameElement(op, "source", "target");
      requireSameShape(op, "source", "target");
    },
    syntax: " $source, $target$attrs : $type(source) to $type(target)",
  },
  dim: {
    operands: { source: ANY_MEMREF, index: AN_INDEX },
    results: { result: named(AN_INDEX, "dim") },
    syntax: "$attrs $source, $index : $type(source)",
  },
  rank: { operands: { memref: ANY_MEMREF }, results: { result: AN_INDEX }, syntax: " $memref$attrs : $type(memref)" },
  global: { attributes: { ...GLOBAL_ATTRIBUTES, alignment: ALIGNMENT }, syntax: printGlobal },
  get_global: { results: { result: MEMREF }, attributes: { name: A_SYMBOL }, syntax: " $name : $type(result)$attrs" },
  cast: cast("cast"),
  memory_space_cast: cast("memspacecast"),
  subview: {
    operands: { source: MEMREF, ...WINDOW },
    results: { result: named(MEMREF, "subview") },
    attributes: STATIC_WINDOW,
    segments: true,
    verify: (op) => {
      const rank = rankOf(op.type("source"));
      verifyWindow(op, rank, rank);
      if (rankOf(op.type("result")) > rank) reject("cannot have more dimensions than its source");
    },
    syntax: ` $source[$mixed(offsets, static_offsets)] [$mixed(sizes, static_sizes)] [$mixed(strides, static_strides)]${CONVERSION}`,
  },
  reinterpret_cast: {
    operands: { source: ANY_MEMREF, ...WINDOW },
    results: { result: named(MEMREF, "reinterpret_cast") },
    attributes: STATIC_WINDOW,
    segments: true,
    verify: (op) => verifyWindow(op, 1, rankOf(op.type("result"))),
    syntax:
      " $source to offset: [$mixed(offsets, static_offsets)], sizes: [$mixed(sizes, static_sizes)]," +
      ` strides: [$mixed(strides, static_strides)]${CONVERSION}`,
  },
  view: {
    operands: { source: MEMREF, shift: AN_INDEX, sizes: DYNAMIC_SIZES },
    results: { result: named(MEMREF, "view") },
    syntax: ` $source[$shift][$sizes]${CONVERSION}`,
  },
  transpose: {
    operands: { source: MEMREF },
    results: { result: named(MEMREF, "transpose") },
    attributes: { permutation: { ...A_MAP, notation: { kind: "map" } } },
    verify: verifyTranspose,
    syntax: ` $source $permutation${CONVERSION}`,
  },
  reshape: {
    operands: { source: ANY_MEMREF, shape: MEMREF },
    results: { result: named(ANY_MEMREF, "reshape") },
    syntax: " $source($shape)$attrs : ($type(source), $type(shape)) -> $type(result)",
  },
  collapse_shape: {
    operands: { source: MEMREF },
    results: { result: named(MEMREF, "collapse_shape") },
    attributes: { reassociation: REASSOCIATION },
    verify: (op) => verifyReassociation(op, "result", "source"),
    syntax: " $source $reassociation$attrs : $type(source) into $type(result)",
  },
  expand_shape: {
    operands: { source: MEMREF, sizes: dynamicIn("static_output_shape") },
    results: { result: named(MEMREF, "expand_shape") },
    attributes: { reassociation: REASSOCIATION, static_output_shape: STATIC_SIZES },
    verify: (op) => verifyReassociation(op, "source", "result"),
    syntax:
      " $source $reassociation output_shape [$mixed(sizes, static_output_shape)]$attrs : $type(source) into $type(result)",
  },
  assume_alignment: {
    operands: { memref: ANY_MEMREF },
    results: { result: { ...named(like("memref"), "assume_align"), count: "optional" } },
    resultIsRecent: true,
    attributes: { alignment: bareInteger(I32) },
    syntax: " $memref, $alignment$attrs : $type(memref)",
  },
  distinct_objects: {
    operands: { operands: { ...ANY_MEMREF, ...MANY } },
    results: { results: { ...MANY, types: (op) => op.types("operands") } },
    syntax: " $operands$attrs : $type(operands)",
  },
  extract_aligned_pointer_as_index: {
    operands: { source: ANY_MEMREF },
    results: { result: named(AN_INDEX, "intptr") },
    syntax: " $source : $type(source) -> $type(result)$attrs",
  },
  extract_strided_metadata: {
    operands: { source: MEMREF },
    results: {
      base: named(MEMREF, "base_buffer"),
      offset: named(AN_INDEX, "offset"),
      sizes: named(indicesInto("source"), "sizes"),
      strides: named(indicesInto("source"), "strides"),
    },
    syntax: " $source : $type(source) -> $type(base), $type(offset){, $type(sizes), $type(strides)}$attrs",
  },
  prefetch: {
    operands: INDEXED,
    attributes: PREFETCH_HINTS,
    syntax: " $memref[$indices], $isWrite, locality<$localityHint>, $isDataCache$attrs : $type(memref)",
  },
  atomic_rmw: {
    operands: { value: elementIn("memref"), ...INDEXED },
    results: { result: elementIn("memref") },
    attributes: { kind: KIND },
    syntax: " $kind $value, $memref[$indices]$attrs : ($type(value), $type(memref)) -> $type(result)",
  },
  generic_atomic_rmw: {
    operands: INDEXED,
    results: { results: elementIn("memref") },
    regions: [{ args: (op) => [elementOf(op.type("memref"))], terminator: "memref.atomic_yield", yields: resultTypes }],
    syntax: " $memref[$indices] : $type(memref) $region$attrs",
  },
  atomic_yield: { operands: { value: ANY }, terminator: true, syntax: " $value$attrs : $type(value)" },
  alloca_scope: {
    results: { results: MANY },
    regions: [{ args: () => [], terminator: "memref.alloca_scope.return", implicit: true, yields: resultTypes }],
    syntax: " { -> $results(results, parenthesized)} $region$attrs",
  },
  "alloca_scope.return": YIELD,
  dma_start: {
    operands: {
      source: MEMREF,
      from: indicesInto("source"),
      target: MEMREF,
      to: indicesInto("target"),
      count: AN_INDEX,
      tag: MEMREF,
      at: indicesInto("tag"),
      stride: indices("rest"),
    },
    syntax:
      " $source[$from], $target[$to], $count, $tag[$at]{, $stride}$attrs : $type(source), $type(target), $type(tag)",
  },
  dma_wait: {
    operands: { ...INDEXED, count: AN_INDEX },
    syntax: " $memref[$indices], $count$attrs : $type(memref)",
  },
};
