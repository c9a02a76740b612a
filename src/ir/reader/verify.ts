/** Holds a known op to its definition, so that later stages can trust its counts, ranks and types. */
import { UserError, type Source } from "../../source.js";
import { integersIn } from "../attributes.js";
import { signatureOf } from "../dialects/builtin.js";
import { OpView, typeOf, type Definition, type Group, type RegionSpec } from "../dialects/definition.js";
import { DEFINITIONS } from "../dialects/index.js";
import type { Block, Op, Region, Type, Value } from "../ir.js";
import { counted, Malformed, reject } from "../malformed.js";
import { inline } from "../spell.js";
import { sameType } from "../types.js";

/** Runs a check, and blames `op` for what it rejects. */
export function blaming<T>(source: Source, op: Op, check: () => T): T {
  try {
    return check();
  } catch (error) {
    if (!(error instanceof Malformed)) throw error;
    throw new UserError(`'${op.name}' ${error.message}`, { source, offset: op.span?.start ?? 0 });
  }
}

/** Checks the attributes and groups of an op. */
export function verifyHeader(op: Op, definition: Definition): OpView {
  const specs = definition.attributes ?? {};
  for (const name in specs) {
    const { accepts, description, optional } = specs[name];
    const attribute = op.attributes.get(name);
    if (attribute ? !accepts(attribute) : !optional) reject(`needs '${name}' to be ${description}`);
  }
  const view = new OpView(op, definition);
  if (definition.segments) verifySegments(view);
  definition.verify?.(view);
  verifyTypes(view, definition.operands);
  verifyTypes(view, definition.results);
  requireSame("successor", op.successors?.length ?? 0, definition.successors?.(view).length ?? 0);
  requireSame("region", op.regions.length, view.regionSpecs().length);
  return view;
}

function requireSame(noun: string, found: number, expected: number): void {
  if (found !== expected) reject(`expects ${counted(expected, noun)}, but has ${found}`);
}

function verifySegments(view: OpView): void {
  const written = integersIn(view.attributes, "operandSegmentSizes").join(", ");
  const names = Object.keys(view.definition.operands ?? {});
  const expected = names.map((name) => view.values(name).length).join(", ");
  if (written !== expected) reject(`expects ${expected} operands as ${names.join(", ")}, but has ${written}`);
}

function verifyTypes(view: OpView, groups: Readonly<Record<string, Group>> = {}): void {
  for (const name in groups) {
    const { type, types } = groups[name];
    const values = view.values(name);
    if (types) requireTypes(`'${name}'`, values, types(view));
    else if (type && values.length > 0) {
      const expected = type(view);
      const misfit = values.find((value) => !sameType(typeOf(value), expected));
      if (misfit) requireTypes(`'${name}'`, [misfit], [expected]);
    }
  }
}

function requireTypes(what: string, values: readonly Value[], expected: readonly Type[]): void {
  if (values.length === expected.length && values.every((value, at) => sameType(typeOf(value), expected[at]))) return;
  reject(`expects ${what} of type (${inline.typeList(expected)}), but has (${inline.typeList(values.map(typeOf))})`);
}

export function verifyRegion(source: Source, view: OpView, region: Region, spec: RegionSpec): void {
  const { blocks } = region;
  if (blocks.length > 1 && spec.blocks !== "any") reject("expects a single block in each region");
  if (blocks.length === 0 && !spec.blocks) reject("expects a block in each region");
  if (blocks.length > 0 && spec.args) requireTypes("region arguments", blocks[0].args, spec.args(view));
  if (spec.terminator) for (const block of blocks) verifyTerminator(source, view, block, spec);
}

function verifyTerminator(source: Source, view: OpView, { ops }: Block, spec: RegionSpec): void {
  const last = ops.at(-1);
  if (last && last.name === spec.terminator) {
    const expected = spec.yields?.(view);
    if (expected) blaming(source, last, () => requireTypes("operands", last.operands, expected));
    return;
  }
  const definition = last && DEFINITIONS.get(last.name);
  const mayBranch = last && spec.blocks === "any" && (!definition || definition.successors);
  if (!mayBranch) reject(`expects each block to end with '${spec.terminator}'`);
}

/** Checks where terminators stand, and what they pass to the blocks of `byLabel`. */
export function verifyTerminators(source: Source, { ops }: Block, byLabel: (label: string) => Block): void {
  ops.forEach((op, position) => {
    const definition = DEFINITIONS.get(op.name);
    if (!definition?.terminator) return;
    blaming(source, op, () => {
      if (position < ops.length - 1) reject("must be the last op of its block");
      definition.successors?.(new OpView(op, definition)).forEach((types, at) => {
        const label = op.successors?.[at] ?? "";
        const { args } = byLabel(label);
        if (args.length !== types.length || args.some((arg, index) => !sameType(typeOf(arg), types[index]))) {
          reject(`passes (${inline.typeList(types)}) to ^${label}, which takes (${inline.typeList(args.map(typeOf))})`);
        }
      });
    });
  });
}

/** Checks that a module's symbols are distinct, and that each call to one of its functions fits that function. */
export function verifySymbols(source: Source, module: Op, calls: readonly Op[]): void {
  const symbols = new Map<string, Op>();
  for (const op of module.regions[0].blocks[0].ops) {
    const name = op.attributes.get("sym_name");
    if (name?.kind !== "string") continue;
    if (symbols.has(name.value)) blaming(source, op, () => reject(`defines @${name.value} a second time`));
    symbols.set(name.value, op);
  }
  for (const call of calls) {
    const symbol = call.attributes.get("callee");
    const callee = symbol?.kind === "symbol" ? symbols.get(symbol.path[0]) : undefined;
    if (callee?.name !== "func.func") continue;
    const { inputs, results } = signatureOf(callee.attributes);
    blaming(source, call, () => {
      requireTypes("operands", call.operands, inputs);
      requireTypes("results", call.results, results);
    });
  }
}
