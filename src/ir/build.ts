/** Constructors of ops, in the generic form that the printer takes. */
import { boolean, denseIntegers, integer, integers } from "./attributes.js";
import { annotationsOf } from "./dialects/annotations.js";
import {
  opWith,
  opOf,
  type AffineMap,
  type Attribute,
  type Extent,
  type Op,
  type Region,
  type Type,
  type Value,
} from "./ir.js";
import { I32, INDEX } from "./types.js";
import { memrefOf } from "./ops.js";

/** A map with its operands. */
export interface Applied {
  readonly map: AffineMap;
  readonly operands: readonly Value[];
}

export function makeOp(
  name: string,
  operands: readonly Value[],
  resultTypes: readonly (Type | undefined)[] = [],
  attributes: Readonly<Record<string, Attribute>> = {},
): Op {
  const results = resultTypes.map((type) => ({ type }));
  return opOf(name, operands, results, new Map(Object.entries(attributes)));
}

export function region(args: readonly Value[], ops: readonly Op[], yielded: readonly Value[] = []): Region {
  return { blocks: [{ label: undefined, args, ops: [...ops, makeOp("affine.yield", yielded)] }] };
}

export interface Range {
  readonly lower: Applied;
  readonly upper: Applied;
  readonly step: bigint;
}

export function affineFor({ lower, upper, step }: Range, body: Region, initial: readonly Value[] = []): Op {
  const op = makeOp(
    "affine.for",
    [...lower.operands, ...upper.operands, ...initial],
    initial.map(({ type }) => type),
    {
      lowerBoundMap: { kind: "map", map: lower.map },
      upperBoundMap: { kind: "map", map: upper.map },
      step: integer(step, INDEX),
      operandSegmentSizes: integers([lower.operands.length, upper.operands.length, initial.length], I32),
    },
  );
  return opWith(op, { regions: [body] });
}

export function affineParallel({ lower, upper, step }: Range, body: Region): Op {
  const op = makeOp("affine.parallel", [...lower.operands, ...upper.operands], [], {
    lowerBoundsMap: { kind: "map", map: lower.map },
    lowerBoundsGroups: denseIntegers([lower.map.results.length], "tensor", I32),
    upperBoundsMap: { kind: "map", map: upper.map },
    upperBoundsGroups: denseIntegers([upper.map.results.length], "tensor", I32),
    steps: { kind: "array", elements: [integer(step)] },
    reductions: { kind: "array", elements: [] },
  });
  return opWith(op, { regions: [body] });
}

/** Tests that each result of `test` is zero, where `equalities` says so, or else at least zero. */
export function affineIf(
  test: Applied,
  equalities: readonly boolean[],
  then: readonly Op[],
  otherwise: readonly Op[],
): Op {
  const { dims, symbols, results } = test.map;
  const constraints = results.map((expr, index) => ({ expr, equality: equalities[index] }));
  const op = makeOp("affine.if", test.operands, [], {
    condition: { kind: "set", set: { dims, symbols, constraints } },
  });
  return opWith(op, { regions: [region([], then), otherwise.length > 0 ? region([], otherwise) : { blocks: [] }] });
}

export function affineApply({ map, operands }: Applied): Op {
  return makeOp("affine.apply", operands, [INDEX], { map: { kind: "map", map } });
}

export function affineLoad(memref: Value, { map, operands }: Applied, type?: Type): Op {
  const name = type ? "affine.vector_load" : "affine.load";
  return makeOp(name, [memref, ...operands], [type ?? memrefOf(memref)?.element], { map: { kind: "map", map } });
}

export function affineStore(value: Value, memref: Value, { map, operands }: Applied, name = "affine.store"): Op {
  return makeOp(name, [value, memref, ...operands], [], { map: { kind: "map", map } });
}

/** For reading, into the second cache. */
export function affinePrefetch(memref: Value, { map, operands }: Applied): Op {
  const hints = { isWrite: boolean(false), localityHint: integer(2n, I32), isDataCache: boolean(true) };
  return makeOp("affine.prefetch", [memref, ...operands], [], { map: { kind: "map", map }, ...hints });
}

/** `sizes` has a value for each dimension of `shape` that is left open. */
export function allocation(name: string, element: Type, shape: readonly Extent[], sizes: readonly Value[] = []): Op {
  const type: Type = { kind: "memref", shape, element, layout: { kind: "identity" } };
  const op = makeOp("memref.alloc", sizes, [], { operandSegmentSizes: integers([sizes.length, 0], I32) });
  return opWith(op, { results: [{ name, type, isFresh: true }] });
}

/** It is spelled in the generic form, since no custom form of an alignment is read by every version of MLIR. */
export function aligned(allocation: Op, bytes: bigint): Op {
  const attributes = new Map([...allocation.attributes, ["alignment", integer(bytes)]]);
  return opWith(allocation, { attributes, spelling: { kind: "generic", properties: [...attributes.keys()] } });
}

export function deallocation(memref: Value): Op {
  return makeOp("memref.dealloc", [memref]);
}

/** `made` with the position of the op that it comes from. If it is the same kind of op, it gets the annotations too. */
export function madeFrom(source: Op, made: Op): Op {
  return source.name === made.name
    ? standingFor(source, made)
    : opWith(made, { span: source.span, location: source.location });
}

/** `made` with the position and the annotations of the op whose place it takes. */
export function standingFor(source: Op, made: Op): Op {
  const attributes = new Map([...annotationsOf(source), ...made.attributes]);
  return opWith(made, { attributes, span: source.span, location: source.location });
}
