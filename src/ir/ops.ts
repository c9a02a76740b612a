/** Looking into ops: their attributes, their regions, and what defines each value. */
import { integersIn, mapIn } from "./attributes.js";
import { blockWith, opWith, type AffineMap, type Block, type MemrefType, type Op, type Value } from "./ir.js";

/** Visits `op` and then everything in its regions, in source order. */
export function walk(op: Op, visit: (op: Op) => void): void {
  visit(op);
  for (let region = 0; region < op.regions.length; region++) {
    const { blocks } = op.regions[region];
    for (let block = 0; block < blocks.length; block++) {
      const { ops } = blocks[block];
      for (let at = 0; at < ops.length; at++) walk(ops[at], visit);
    }
  }
}

/** Replaces each op directly in the regions of `op`. What does not change stays the same object. */
export function replaceInside(op: Op, replace: (inner: Op) => readonly Op[]): Op {
  if (op.regions.length === 0) return op;
  let changed = false;
  const regions = op.regions.map((region) => ({
    blocks: region.blocks.map((block) => {
      const replacements = block.ops.map((inner) => replace(inner));
      if (replacements.every((ops, index) => ops.length === 1 && ops[0] === block.ops[index])) return block;
      changed = true;
      return blockWith(block, { ops: replacements.flat() });
    }),
  }));
  return changed ? opWith(op, { regions }) : op;
}

/** The op that gives each result. */
export type Definitions = Map<Value, Op>;

export function addDefinitions(definitions: Definitions, root: Op): Definitions {
  walk(root, (op) => op.results.forEach((result) => definitions.set(result, op)));
  return definitions;
}

/** A new value with the name and type of `value`. What is known of the one holds for the other. */
export function copyOf(value: Value): Value {
  return { name: value.name, type: value.type, location: value.location, original: originalOf(value) };
}

/** A copy of a buffer of this type, with another shape. */
export function reshaped(buffer: Value, { element, layout, space }: MemrefType, shape: MemrefType["shape"]): Value {
  const type: MemrefType = { kind: "memref", shape, element, layout, space };
  return { name: buffer.name, type, location: buffer.location, original: originalOf(buffer) };
}

export function originalOf(value: Value): Value {
  return value.original ?? value;
}

export function bodyOf(op: Op, region = 0): Block {
  return op.regions[region].blocks[0];
}

export function mapOf(op: Op, name: string): AffineMap {
  return mapIn(op.attributes, name);
}

export function integerOf(op: Op, name: string): bigint | undefined {
  const attribute = op.attributes.get(name);
  return attribute?.kind === "integer" ? attribute.value : undefined;
}

export function integersOf(op: Op, name: string): readonly bigint[] {
  return integersIn(op.attributes, name);
}

/** A string, or the last name of a symbol reference. */
export function textOf(op: Op, name: string): string | undefined {
  const attribute = op.attributes.get(name);
  if (attribute?.kind === "symbol") return attribute.path.at(-1);
  return attribute?.kind === "string" ? attribute.value : undefined;
}

/** The symbol that an op defines. Foreign syntax has it after the op's name and keywords, as in `gpu.func @f`. */
export function symbolDefinedBy(op: Op): string | undefined {
  const [first] = op.regions.length > 0 ? (op.foreign ?? []) : [];
  return first?.kind === "text" ? /^[\w$.\s]+@([\w$.-]+)/.exec(first.text)?.[1] : textOf(op, "sym_name");
}

export function memrefOf(value: Value): MemrefType | undefined {
  return value.type?.kind === "memref" ? value.type : undefined;
}

/** True too where the type is not known, or belongs to another dialect. */
export function mayBeBuffer({ type }: Value): boolean {
  return (
    type === undefined || type.kind === "memref" || (type.kind === "other" && !/^(vector|complex)</.test(type.text))
  );
}

/** The name that the table of effects knows an op by: `@f` for a call of `f`. No table lists an ambiguous one. */
export function effectName(op: Op): string {
  if (op.isAmbiguous) return `ambiguous ${op.name}`;
  return op.name === "func.call" ? `@${textOf(op, "callee")}` : op.name;
}

const ELEMENT_ACCESSES = new Set(["affine.load", "affine.store", "memref.load", "memref.store"]);

/** The memref of an op that loads or stores one element. */
export function accessedBy(op: Op): Value | undefined {
  return ELEMENT_ACCESSES.has(op.name) ? op.operands[op.results.length > 0 ? 0 : 1] : undefined;
}

export function isScalar({ type }: Value): boolean {
  return type?.kind === "integer" || type?.kind === "float";
}

export function countUses(root: Op): Map<Value, number> {
  const uses = new Map<Value, number>();
  walk(root, ({ operands }) => operands.forEach((operand) => uses.set(operand, (uses.get(operand) ?? 0) + 1)));
  return uses;
}
