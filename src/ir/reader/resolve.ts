/** Turns what the grammar produced into IR: names become values, and each known op is verified. */
import type { Source } from "../../source.js";
import type { Definition, OpView, RegionSpec } from "../dialects/definition.js";
import { DEFINITIONS } from "../dialects/index.js";
import {
  opOf,
  type Attribute,
  type Block,
  type MutableOp,
  type Op,
  type Piece,
  type Region,
  type Value,
} from "../ir.js";
import { counted } from "../malformed.js";
import { dominance } from "./dominance.js";
import { fail } from "./lexical.js";
import { Scope, type Binding, type OpenValue } from "./scope.js";
import { hasUnknownProperty, spellingOf } from "./spelling.js";
import type { Argument, BlockSyntax, ForeignItem, OpSyntax, RegionSyntax } from "./syntax.js";
import { blaming, verifyHeader, verifyRegion, verifySymbols, verifyTerminators } from "./verify.js";

/** An op's results, declared before any op of their region is resolved. */
interface Declared {
  readonly syntax: OpSyntax;
  readonly results: readonly Value[];
  readonly bindings: readonly Binding[];
}

export function resolveModule(source: Source, module: OpSyntax): Op {
  const resolver = new Resolver(source);
  const scope = new Scope(source, undefined, "isolated", true);
  return resolver.op(resolver.declareResults(module, scope, 0), scope);
}

/** Adds what the custom form may leave out: the block of `{}`, and a terminator that has nothing to pass on. */
function complete(region: RegionSyntax, { terminator, implicit, blocks }: RegionSpec): RegionSyntax {
  const { end } = region;
  if (end === undefined || blocks === "any") return region;
  const block = region.blocks.at(-1) ?? { at: end, args: [], ops: [] };
  const { label, at, args } = block;
  const ops = block.ops.slice();
  if (terminator && implicit && !DEFINITIONS.get(ops.at(-1)?.name ?? "")?.terminator) {
    const specs = DEFINITIONS.get(terminator)?.regions;
    const regions = typeof specs === "object" ? specs.map(() => ({ blocks: [], end })) : [];
    ops.push({ name: terminator, results: [], body: { regions }, location: undefined, span: { start: end, end } });
  }
  return { blocks: [...region.blocks.slice(0, -1), { label, at, args, ops }], end };
}

/** Gives `attributes`, which are the op's own, their usual spelling, and drops those at their default. */
function normalize(view: OpView, attributes: Map<string, Attribute>): void {
  for (const name in view.definition.attributes) {
    const normal = view.normalized(name);
    if (normal) attributes.set(name, normal);
    else attributes.delete(name);
  }
}

function define(binding: Binding): void {
  binding.isDefined = true;
}

class Resolver {
  /** The calls in the module that is being resolved. */
  private calls: Op[] = [];
  private readonly names = new Map<string, string>();

  constructor(private readonly source: Source) {}

  declareResults(syntax: OpSyntax, scope: Scope, block: number): Declared {
    const { foreign, resultTypes = [], isGeneric } = syntax.body;
    if (syntax.results.length === 0) {
      const unnamed = !isGeneric && DEFINITIONS.get(syntax.name)?.resultIsRecent ? [] : resultTypes;
      return { syntax, results: unnamed.map((type) => ({ type })), bindings: [] };
    }
    const isKnown = DEFINITIONS.has(syntax.name);
    const named = syntax.results.reduce((total, { count }) => total + count, 0);
    if (!foreign && named !== resultTypes.length) {
      const message = `'${syntax.name}' has ${counted(resultTypes.length, "result")}, but the names are for ${named}`;
      fail(this.source, syntax.span.start, message);
    }
    const results: OpenValue[] = [];
    const bindings = syntax.results.map(({ name, count, at }) => {
      const first = results.length;
      for (let index = 0; index < count; index++) {
        results.push({ name: count > 1 ? `${name}#${index}` : name, type: resultTypes[first + index] });
      }
      return scope.declare(name, at, count === named ? results : results.slice(first), block, isKnown);
    });
    return { syntax, results, bindings };
  }

  op({ syntax, results, bindings }: Declared, scope: Scope): Op {
    const { body, span, location } = syntax;
    const name = this.interned(syntax.name);
    const definition = DEFINITIONS.get(name);
    const attributes = body.attributes ?? new Map<string, Attribute>();
    const operands = body.operands?.map((use) => scope.resolve(use, definition !== undefined)) ?? [];
    const op = opOf(name, operands, results, attributes);
    op.span = span;
    op.location = location;
    if (body.successors?.length) op.successors = body.successors.map(({ label }) => label);

    if (definition) blaming(this.source, op, () => this.completeKnown(op, attributes, syntax, definition, scope));
    else this.completeUnknown(op, syntax, scope);
    bindings.forEach(define);
    return op;
  }

  /** V8 compares the keys of objects by their address, and other strings letter by letter. */
  private interned(name: string): string {
    let key = this.names.get(name);
    if (key === undefined) this.names.set(name, (key = Object.keys({ [name]: 0 })[0]));
    return key;
  }

  private completeKnown(
    op: MutableOp,
    attributes: Map<string, Attribute>,
    { body }: OpSyntax,
    definition: Definition,
    scope: Scope,
  ): void {
    const { source, calls } = this;
    const { regions = [], isGeneric } = body;
    op.regions = regions.map(() => ({ blocks: [] }));
    if (definition.implied) {
      for (const [name, value] of Object.entries(definition.implied(op.operands.length)))
        if (!attributes.has(name)) attributes.set(name, value);
    }
    const view = verifyHeader(op, definition);
    op.spelling = spellingOf(view, body);
    if (op.spelling?.kind === "generic") op.isAmbiguous = hasUnknownProperty(view, body);
    else normalize(view, attributes);
    if (op.name === "func.call") calls.push(op);
    if (regions.length === 0) return;

    const isModule = op.name === "builtin.module";
    if (isModule) this.calls = [];
    op.regions = view.regionSpecs().map((spec, at) => {
      const inner = new Scope(source, scope, definition.isolated ? "isolated" : "nested", isModule);
      const region = this.region(isGeneric ? regions[at] : complete(regions[at], spec), inner);
      verifyRegion(source, view, region, spec);
      return region;
    });
    if (isModule) verifySymbols(source, op, this.calls);
    this.calls = calls;
  }

  private completeUnknown(op: MutableOp, { body }: OpSyntax, scope: Scope): void {
    const { regions = [], foreign, properties } = body;
    op.properties = properties;
    op.isAmbiguous = body.isAmbiguous;
    const introduced = foreign ? this.mentions(op, foreign, scope, regions.length > 0) : [];
    if (regions.length === 0) return;
    // The op may be a symbol table of its own, so the calls inside it need not be to the module's functions.
    const { calls } = this;
    this.calls = [];
    op.regions = regions.map((region) =>
      this.region(region, new Scope(this.source, scope, "unknown", true), introduced),
    );
    this.calls = calls;
  }

  /** Makes operands of the mentions that are in scope, and returns the others: those the op introduces to its regions. */
  private mentions(op: MutableOp, items: readonly ForeignItem[], scope: Scope, hasRegions: boolean): Argument[] {
    const operands: Value[] = [];
    const introduced: Argument[] = [];
    const perhaps: Value[] = [];
    op.foreign = items.map((item): Piece => {
      if (item.kind !== "mention") return item;
      const { use, binds, text } = item;
      // With regions about, a name that is defined only further on is far more likely to be a new one.
      const isInScope = hasRegions ? !binds && scope.find(use.name)?.isDefined : scope.offers(use.name);
      if (isInScope) return { kind: "operand", index: operands.push(scope.resolve(use, false)) - 1 };
      if (hasRegions) introduced.push(use);
      // It may be a use after all, as in `linear(%x = %step)`.
      const value = scope.offers(use.name) ? scope.find(use.name)?.values.at(use.index ?? 0) : undefined;
      if (value && !op.results.includes(value)) perhaps.push(value);
      return { kind: "text", text };
    });
    op.operands = perhaps.length > 0 ? operands.concat(perhaps) : operands;
    return introduced;
  }

  private region(syntax: RegionSyntax, scope: Scope, introduced: readonly Argument[] = []): Region {
    const declared = syntax.blocks.map((block, index) => ({
      args: block.args.map((arg) => this.declareArgument(arg, scope, index)),
      ops: block.ops.map((op) => this.declareResults(op, scope, index)),
    }));
    const extra: Binding[] = [];
    for (const arg of introduced) if (!scope.declares(arg.name)) extra.push(this.declareArgument(arg, scope, 0));
    extra.forEach(define);

    const blocks = declared.map(({ args, ops }, index): Block => {
      scope.block = index;
      args.forEach(define);
      // What foreign syntax introduces stands as the entry block's arguments. With no label, it prints no header.
      const isIntroduced = index === 0 && args.length === 0 && extra.length > 0;
      return {
        label: isIntroduced ? undefined : syntax.blocks[index].label,
        args: (isIntroduced ? extra : args).map(({ values }) => values[0]),
        ops: ops.map((op) => this.op(op, scope)),
      };
    });
    this.verifyFlow(syntax.blocks, blocks, scope);
    return { blocks };
  }

  private declareArgument({ name, at, type, location }: Argument, scope: Scope, block: number): Binding {
    return scope.declare(name, at, [location ? { name, type, location } : { name, type }], block, false);
  }

  private verifyFlow(syntax: readonly BlockSyntax[], blocks: readonly Block[], { crossings }: Scope): void {
    const { source } = this;
    const indices = new Map<string, number>();
    syntax.forEach(({ label, at }, index) => {
      if (label === undefined) return;
      if (indices.has(label)) fail(source, at, `^${label} is defined twice`);
      indices.set(label, index);
    });
    const successors = syntax.map(({ ops }) => {
      const targets: number[] = [];
      ops.forEach(({ body }) =>
        body.successors?.forEach(({ label, at }) => {
          const index = indices.get(label) ?? fail(source, at, `^${label} is not defined`);
          targets.push(index > 0 ? index : fail(source, at, "nothing can branch to the first block of a region"));
        }),
      );
      return targets;
    });
    for (const block of blocks) verifyTerminators(source, block, (label) => blocks[indices.get(label) ?? 0]);
    if (crossings.length === 0) return;
    const dominates = dominance(successors);
    for (const { use, from, to, mayCycle } of crossings) {
      if (!(dominates(from, to) ?? !mayCycle))
        fail(source, use.at, `%${use.name} is not defined on every path to this use`);
    }
  }
}
