/**
 * The IR. It is MLIR's generic data model, so an op is the same value whether it was written in custom or generic
 * form: operands and attributes have the order and the names that `mlir-opt -mlir-print-op-generic` shows.
 */
import type { Source } from "../source.js";

export type AffineExpr =
  | { readonly kind: "constant"; readonly value: bigint }
  | { readonly kind: "dim" | "symbol"; readonly position: number }
  | { readonly kind: AffineOperator; readonly left: AffineExpr; readonly right: AffineExpr };

export type AffineOperator = "add" | "mul" | "mod" | "floordiv" | "ceildiv";

export interface AffineMap {
  readonly dims: number;
  readonly symbols: number;
  readonly results: readonly AffineExpr[];
}

export interface IntegerSet {
  readonly dims: number;
  readonly symbols: number;
  /** Each says `expr == 0` or `expr >= 0`. */
  readonly constraints: readonly { readonly expr: AffineExpr; readonly equality: boolean }[];
}

/** A size, stride or offset; `undefined` is MLIR's `?`. */
export type Extent = bigint | undefined;

export type Layout =
  | { readonly kind: "identity" }
  | { readonly kind: "strided"; readonly strides: readonly Extent[]; readonly offset: Extent }
  | { readonly kind: "map"; readonly map: AffineMap }
  | { readonly kind: "other"; readonly attribute: Attribute };

export interface MemrefType {
  readonly kind: "memref";
  readonly shape: readonly Extent[];
  readonly element: Type;
  readonly layout: Layout;
  readonly space?: Attribute;
}

export interface VectorType {
  readonly kind: "vector";
  readonly shape: readonly bigint[];
  readonly element: Type;
}

export type Type =
  | { readonly kind: "index" }
  | { readonly kind: "integer"; readonly name: string; readonly bits: number }
  | { readonly kind: "float"; readonly name: string; readonly bits: number }
  | MemrefType
  | VectorType
  | { readonly kind: "function"; readonly inputs: readonly Type[]; readonly results: readonly Type[] }
  /** Tensors, unranked memrefs, scalable vectors and the types of other dialects. */
  | { readonly kind: "other"; readonly text: string; readonly shaped?: Shaped };

/** What a tensor, an unranked memref or a scalable vector has in common with a memref. */
export interface Shaped {
  readonly container: "tensor" | "memref" | "vector";
  /** Each as it is written: `4`, `?` or `[4]`. Absent if the type is unranked. */
  readonly dimensions?: readonly string[];
  readonly element: Type;
  /** An encoding or a memory space. */
  readonly parameters: readonly Attribute[];
}

export type Attribute =
  | { readonly kind: "integer"; readonly value: bigint; readonly type: Type }
  /** `text` is the literal as MLIR prints it, which keeps what `value` cannot, such as a NaN's payload. */
  | { readonly kind: "float"; readonly value: number; readonly text: string; readonly type: Type }
  | { readonly kind: "string"; readonly value: string }
  | { readonly kind: "symbol"; readonly path: readonly string[] }
  | { readonly kind: "type"; readonly type: Type }
  | { readonly kind: "map"; readonly map: AffineMap }
  | { readonly kind: "set"; readonly set: IntegerSet }
  | { readonly kind: "array"; readonly elements: readonly Attribute[] }
  /** `array<i64: 1, 2>` */
  | { readonly kind: "integers"; readonly values: readonly bigint[]; readonly type: Type }
  | { readonly kind: "dictionary"; readonly entries: Attributes }
  | { readonly kind: "unit" }
  /**
   * Dense elements, and the attributes of dialects, such as `#arith.fastmath<reassoc>`. `text` stops before `: type`.
   * `strided<...>` also has its `layout`.
   */
  | { readonly kind: "other"; readonly text: string; readonly type?: Type; readonly layout?: Layout };

export type Attributes = ReadonlyMap<string, Attribute>;

/** An SSA value. Two values are the same only if they are the same object. */
export interface Value {
  /** As in the source, without `%`; `pair#1` in a group of results. Only a hint: the printer makes names unique. */
  readonly name?: string;
  /** Unknown for a value that foreign syntax defines and no known op uses. */
  readonly type?: Type;
  /** The text of a block argument's `loc(...)`. */
  readonly location?: string;
  /** The value that a rewrite copied this one from, directly or not. */
  readonly original?: Value;
  /** A rewrite has allocated this buffer, so no other value names its memory. */
  readonly isFresh?: boolean;
  /** Of an array of Fortran, for reports: the source's subscripts where the memref's are zero. Each is 0 if it is no constant. */
  readonly firsts?: readonly bigint[];
}

export interface Block {
  readonly label?: string;
  readonly args: readonly Value[];
  /** Ends with its terminator, even where the custom form leaves that out. */
  readonly ops: readonly Op[];
}

export interface Region {
  readonly blocks: readonly Block[];
}

export interface Span {
  readonly start: number;
  readonly end: number;
}

export interface Op {
  /** With its dialect: `func.return`, never `return`. */
  readonly name: string;
  /** For foreign syntax, every value that the text mentions and that is in scope; last, those that it may mean. */
  readonly operands: readonly Value[];
  readonly results: readonly Value[];
  /** Properties and discardable attributes alike. An attribute at its default value may be absent. */
  readonly attributes: Attributes;
  /** What an unknown op in generic form has between `<` and `>`. A dictionary's entries are among `attributes` too. */
  readonly properties?: Attribute;
  readonly regions: readonly Region[];
  /** Labels of blocks in the region that holds this op. */
  readonly successors?: readonly string[];
  /** The text of a trailing `loc(...)`. */
  readonly location?: string;
  /** Where the op, or the op that it was made from, stands in the source. */
  readonly span?: Span;
  /** Present for custom syntax that the reader does not know. */
  readonly foreign?: readonly Piece[];
  /** The op's name does not tell what it does: its foreign text could be several ops, or it has an unknown property. */
  readonly isAmbiguous?: boolean;
  readonly spelling?: Spelling;
  /** On the outermost module: what the aliases stand for that foreign text, attributes and types may name. */
  readonly aliased?: ReadonlyMap<string, Attribute>;
  /** It stands for a statement of OpenScop, at the iteration that these values give. Both numbers count from 0. */
  readonly instance?: { readonly scop: number; readonly statement: number; readonly iterators: readonly Value[] };
}

/** How a known op was written, where versions of MLIR differ on what they read. */
export type Spelling =
  /** In generic form, with these attributes between `<` and `>`. */
  | { readonly kind: "generic"; readonly properties: readonly string[] }
  /** In custom form, with these versioned attributes outside the dictionary: `alignment = 64`, not `{alignment = 64}`. */
  | { readonly kind: "keywords"; readonly names: readonly string[] };

export type MutableOp = { -readonly [Key in keyof Op]: Op[Key] };

/** An op with no regions yet. It has every field, so that all ops have one shape, which V8 reads and copies faster. */
export function opOf(
  name: string,
  operands: readonly Value[],
  results: readonly Value[],
  attributes: Attributes,
): MutableOp {
  return {
    name,
    operands,
    results,
    attributes,
    regions: [],
    properties: undefined,
    successors: undefined,
    location: undefined,
    span: undefined,
    foreign: undefined,
    isAmbiguous: undefined,
    spelling: undefined,
    aliased: undefined,
    instance: undefined,
  };
}

/** A copy with some fields changed. A spread would give it a shape of its own, and slow all code that reads ops. */
export function opWith(op: Op, changes: Partial<Op>): Op {
  const copy = opOf(op.name, op.operands, op.results, op.attributes);
  copy.regions = op.regions;
  copy.properties = op.properties;
  copy.successors = op.successors;
  copy.location = op.location;
  copy.span = op.span;
  copy.foreign = op.foreign;
  copy.isAmbiguous = op.isAmbiguous;
  copy.spelling = op.spelling;
  copy.aliased = op.aliased;
  copy.instance = op.instance;
  return Object.assign(copy, changes);
}

/** The same for a block. */
export function blockWith(block: Block, { args = block.args, ops = block.ops }: Partial<Block>): Block {
  return { label: block.label, args, ops };
}

/** Foreign syntax is its text from the op's name on, with holes for what a rewrite may replace. */
export type Piece =
  { readonly kind: "text"; readonly text: string } | { readonly kind: "operand" | "region"; readonly index: number };

/** One input, or one chunk of an input that is split. */
export interface Unit {
  readonly source: Source;
  readonly span: Span;
  /** A `builtin.module`, which has no span if the source left it out. */
  readonly module: Op;
  /** Each `#name` and `!name`, in source order. Foreign syntax and the text of other dialects may refer to them. */
  readonly aliases?: ReadonlyMap<string, Attribute>;
  /** The text of each `{-# ... #-}`. */
  readonly resources?: readonly string[];
}
