/** The common ops of the vector dialect. The others pass through as foreign syntax. */
import { isMinorIdentity } from "../affine.js";
import { integers, integersIn, integersOf } from "../attributes.js";
import type { AffineMap, Type } from "../ir.js";
import { reject } from "../malformed.js";
import { containerOf, dimensionsOf, elementOf, I1, I64, rankOf, shapedType } from "../types.js";
import type { AttributeSpec, Dialect, Group, OpView, Typing } from "./definition.js";
import {
  A_MAP,
  ALIGNMENT,
  ANY,
  choice,
  dynamicIn,
  elementIn,
  FASTMATH,
  indicesInto,
  INTEGER_LIST,
  like,
  MEMREF,
  optional,
  requireCount,
  requireSameElement,
  STATIC_SIZES,
  SWITCH,
  typed,
  VECTOR,
} from "./parts.js";

const INDEXED = { base: MEMREF, indices: indicesInto("base") };
const HINTED = "$base[$indices]{ alignment = $alignment}{ nontemporal = $nontemporal}";
const TRANSFERRED = {
  base: typed("a memref or a tensor", (type) => type.kind === "memref" || containerOf(type) === "tensor"),
  indices: indicesInto("base"),
};

function vectorType(dimensions: readonly string[], element: Type): Type {
  return shapedType({ container: "vector", dimensions, element, parameters: [] });
}

function permutationOf({ attributes }: Typing): AffineMap | undefined {
  const attribute = attributes.get("permutation_map");
  return attribute?.kind === "map" ? attribute.map : undefined;
}

/** How many dimensions a transfer has: those of the vector, less those of a memref's elements. */
function transferRank(op: Typing): number {
  return rankOf(op.type("vector")) - rankOf(elementOf(op.type("base")));
}

/** A mask has the sizes of the vector, in the order of the memref's dimensions, and none for a broadcast. */
const MASK: Group = {
  count: "optional",
  type: (op) => {
    const sizes = dimensionsOf(op.type("vector")).slice(0, transferRank(op));
    const results = permutationOf(op)?.results;
    const read = sizes.flatMap((size, at) => {
      const expr = results?.at(at);
      if (!expr) return [{ size, position: at }];
      return expr.kind === "dim" ? [{ size, position: expr.position }] : [];
    });
    const ordered = read.sort((a, b) => a.position - b.position).map(({ size }) => size);
    return vectorType(ordered.length > 0 ? ordered : ["1"], I1);
  },
};

const TRANSFER_ATTRIBUTES: Record<string, AttributeSpec> = {
  permutation_map: {
    ...optional(A_MAP),
    normalize: (attribute) => (attribute.kind === "map" && isMinorIdentity(attribute.map) ? undefined : attribute),
  },
  in_bounds: {
    ...optional(INTEGER_LIST),
    normalize: (attribute) => (integersOf(attribute)?.every((flag) => flag === 0n) ? undefined : attribute),
  },
};

function verifyTransfer(op: OpView): void {
  const map = permutationOf(op);
  if (map) {
    requireCount("dimensions in its permutation map", map.dims, rankOf(op.type("base")));
    requireCount("results in its permutation map", map.results.length, transferRank(op));
  }
  if (op.attributes.has("in_bounds")) {
    requireCount("in_bounds flags", integersIn(op.attributes, "in_bounds").length, transferRank(op));
  }
}

function verifyPosition(op: OpView): void {
  requireSameElement(op, "part", "whole");
  if (integersIn(op.attributes, "static_position").length > rankOf(op.type("whole"))) {
    reject("has more positions than the vector has dimensions");
  }
}

function shuffled(op: Typing): Type {
  const length = String(integersIn(op.attributes, "mask").length);
  return vectorType([length, ...dimensionsOf(op.type("a")).slice(1)], elementOf(op.type("a")));
}

/** MLIR 19 has `[0, 5]` where later versions have `array<i64: 0, 5>`. */
const LANES: AttributeSpec = {
  ...INTEGER_LIST,
  normalize: (attribute) => integers(integersOf(attribute) ?? []),
  notation: { kind: "integers", type: I64 },
};

export const VECTORS: Dialect = {
  load: {
    operands: INDEXED,
    results: { vector: VECTOR },
    attributes: { alignment: ALIGNMENT, nontemporal: SWITCH },
    verify: (op) => requireSameElement(op, "base", "vector"),
    syntax: ` ${HINTED}$attrs : $type(base), $type(vector)`,
  },
  store: {
    operands: { vector: VECTOR, ...INDEXED },
    attributes: { alignment: ALIGNMENT, nontemporal: SWITCH },
    verify: (op) => requireSameElement(op, "base", "vector"),
    syntax: ` $vector, ${HINTED}$attrs : $type(base), $type(vector)`,
  },
  transfer_read: {
    operands: { ...TRANSFERRED, padding: elementIn("base"), mask: MASK },
    results: { vector: VECTOR },
    attributes: TRANSFER_ATTRIBUTES,
    segments: true,
    verify: verifyTransfer,
    syntax: " $base[$indices], $padding{, $mask}$attrs : $type(base), $type(vector)",
  },
  transfer_write: {
    operands: { vector: VECTOR, ...TRANSFERRED, mask: MASK },
    results: { result: { count: "optional", types: (op) => op.types("base").filter(({ kind }) => kind !== "memref") } },
    attributes: TRANSFER_ATTRIBUTES,
    segments: true,
    verify: verifyTransfer,
    syntax: " $vector, $base[$indices]{, $mask}$attrs : $type(vector), $type(base)",
  },
  broadcast: {
    operands: { source: ANY },
    results: { vector: VECTOR },
    verify: (op) => requireSameElement(op, "source", "vector"),
    syntax: " $source$attrs : $type(source) to $type(vector)",
  },
  extract: {
    operands: { whole: VECTOR, position: dynamicIn("static_position") },
    results: { part: ANY },
    attributes: { static_position: STATIC_SIZES },
    verify: verifyPosition,
    syntax: " $whole[$mixed(position, static_position)]$attrs : $type(part) from $type(whole)",
  },
  insert: {
    operands: { part: ANY, whole: VECTOR, position: dynamicIn("static_position") },
    results: { result: like("whole") },
    attributes: { static_position: STATIC_SIZES },
    verify: verifyPosition,
    syntax: " $part, $whole [$mixed(position, static_position)]$attrs : $type(part) into $type(whole)",
  },
  reduction: {
    operands: { vector: VECTOR, accumulator: { ...like("result"), count: "optional" } },
    results: { result: elementIn("vector") },
    attributes: {
      kind: choice("#vector.kind", "add mul minui minsi minnumf maxui maxsi maxnumf and or xor minimumf maximumf"),
      fastmath: FASTMATH,
    },
    syntax: " $kind, $vector{, $accumulator}{ fastmath$fastmath}$attrs : $type(vector) into $type(result)",
  },
  fma: {
    operands: { a: VECTOR, b: like("a"), c: like("a") },
    results: { result: like("a") },
    syntax: " $a, $b, $c$attrs : $type(a)",
  },
  from_elements: {
    operands: {
      elements: {
        ...elementIn("vector"),
        count: (op) => dimensionsOf(op.type("vector")).reduce((product, size) => product * (Number(size) || 1), 1),
      },
    },
    results: { vector: VECTOR },
    syntax: " $elements$attrs : $type(vector)",
  },
  shuffle: {
    operands: { a: VECTOR, b: VECTOR },
    results: { result: { type: shuffled } },
    attributes: { mask: LANES },
    verify: (op) => requireSameElement(op, "a", "b"),
    syntax: " $a, $b [$mask]$attrs : $type(a), $type(b)",
  },
};
