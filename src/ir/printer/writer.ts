/** Prints ops, regions and blocks, and lends the definitions of ops the phrases that they print with. */
import { DYNAMIC } from "../attributes.js";
import { DEFINITIONS } from "../dialects/index.js";
import { OpView, typeOf, type Phrases } from "../dialects/definition.js";
import type { AffineMap, Attribute, Block, Op, Piece, Region, Value } from "../ir.js";
import { spellExpr, type Speller } from "../spell.js";
import { quote } from "../strings.js";
import { printFormatted } from "./formatted.js";
import type { Names } from "./names.js";

export interface Style {
  readonly spell: Speller;
  readonly lineBreak: string;
  /** One level of indentation. */
  readonly step: string;
  readonly showsLocations: boolean;
  /** The names for the inside of an op, if they are not those around it. */
  readonly namesInside?: (op: Op) => Names | undefined;
  /** What to write in place of an op's usual text. `newline` starts another line at the op's indentation. */
  readonly decorate?: (op: Op, text: string, newline: string) => string;
}

interface RegionOptions {
  /** Text before the brace, which may name the entry block's arguments. */
  readonly header?: () => string;
  readonly showsEntry: (entry: Block) => boolean;
  /** The terminator that goes without saying. */
  readonly implicit?: string;
}

const DEFAULT_DIALECTS = new Map([
  ["builtin.module", "builtin."],
  ["func.func", "func."],
]);

export class Writer implements Phrases {
  readonly spell: Speller;
  private labels = new Map<string | undefined, string>();

  /** `parent` is the name of the op that holds those to be printed. */
  constructor(
    private readonly style: Style,
    private names: Names,
    private indentation = "",
    private parent = "builtin.module",
  ) {
    this.spell = style.spell;
  }

  /** An op's text, from its results to its location, without the indentation before it. */
  op(op: Op): string {
    const text = this.plainOp(op);
    this.names.passed(op);
    return this.style.decorate?.(op, text, this.newline()) ?? text;
  }

  newline(deeper = 0): string {
    return this.style.lineBreak + this.indentation + this.style.step.repeat(deeper);
  }

  value(value: Value): string {
    const name = this.names.of(value);
    if (name === undefined) throw new Error(`%${value.name ?? ""} is used outside the region that defines it`);
    return `%${name}`;
  }

  values(values: readonly Value[]): string {
    return values.length === 1 ? this.value(values[0]) : values.map((value) => this.value(value)).join(", ");
  }

  /** A value where it is defined, as a loop's variable is. */
  argument(value: Value, type = ""): string {
    return this.value(value) + type + this.location(value);
  }

  variables(values: readonly Value[]): string {
    return values.map((value) => this.argument(value)).join(", ");
  }

  typedValues(values: readonly Value[]): string {
    return `${this.values(values)} : ${this.spell.typeList(values.map(typeOf))}`;
  }

  /** `(%i)[%n]` */
  inputs(values: readonly Value[], dims: number): string {
    const symbols = this.values(values.slice(dims));
    return `(${this.values(values.slice(0, dims))})${symbols && `[${symbols}]`}`;
  }

  /** `%i + 1, symbol(%n)` */
  subscripts({ dims, results }: AffineMap, operands: readonly Value[]): string {
    const exprs = results.map((expr) =>
      spellExpr(expr, ({ kind, position }) =>
        kind === "dim" ? this.value(operands[position]) : `symbol(${this.value(operands[dims + position])})`,
      ),
    );
    return exprs.join(", ");
  }

  /** `%n, 4` */
  mixed(sizes: readonly bigint[], operands: readonly Value[]): string {
    let next = 0;
    return sizes.map((size) => (size === DYNAMIC ? this.value(operands[next++]) : String(size))).join(", ");
  }

  assignments(args: readonly Value[], inits: readonly Value[]): string {
    return args.map((arg, at) => `${this.argument(arg)} = ${this.value(inits[at])}`).join(", ");
  }

  /** ` iter_args(%a = %x) -> (f32)`, or nothing. */
  carried(keyword: string, args: readonly Value[], inits: readonly Value[]): string {
    if (args.length === 0) return "";
    return ` ${keyword}(${this.assignments(args, inits)}) -> (${this.spell.typeList(inits.map(typeOf))})`;
  }

  successor({ op }: OpView, index: number, operands: readonly Value[]): string {
    return this.label(op.successors?.[index]) + (operands.length > 0 ? `(${this.typedValues(operands)})` : "");
  }

  /** ` {a = 1}` of the attributes that are neither `shown` elsewhere nor at their default, or nothing. */
  attributes(op: OpView, shown: readonly string[] = []): string {
    const entries: [string, Attribute][] = [];
    for (const name of op.attributes.keys()) {
      const isImplied = name === "operandSegmentSizes" && op.definition.segments;
      const attribute = !shown.includes(name) && !op.keywords.includes(name) && !isImplied && op.normalized(name);
      if (attribute) entries.push([name, attribute]);
    }
    return entries.length > 0 ? ` ${this.spell.dictionary(entries)}` : "";
  }

  /** A region of a known op. With a `header`, that names the arguments; without, the entry block does. */
  region(op: OpView, index: number, header?: () => string, terminator?: "shown"): string {
    const spec = op.regionSpecs()[index];
    const implicit = spec.implicit && !terminator ? spec.terminator : undefined;
    return this.anyRegion(op.op, index, { header, implicit, showsEntry: ({ args }) => !header && args.length > 0 });
  }

  /** `{ ... } else { ... }` */
  branches(op: OpView): string {
    return this.region(op, 0) + (op.op.regions.at(1)?.blocks.length ? ` else ${this.region(op, 1)}` : "");
  }

  private plainOp(op: Op): string {
    const results = this.results(op.results);
    const definition = DEFINITIONS.get(op.name);
    if (op.foreign) return results + this.foreignOp(op, op.foreign) + this.location(op);
    if (!definition || op.spelling?.kind === "generic") return results + this.genericOp(op) + this.location(op);
    const prefix = DEFAULT_DIALECTS.get(this.parent);
    const name =
      prefix && op.name.startsWith(prefix) && op.name !== "func.func" ? op.name.slice(prefix.length) : op.name;
    const view = new OpView(op, definition);
    const { syntax } = definition;
    const rest = typeof syntax === "string" ? printFormatted(view, syntax, this) : syntax(view, this);
    return results + name + rest + this.location(op);
  }

  private results(results: readonly Value[]): string {
    if (results.length === 0) return "";
    if (results.length === 1) return `${this.value(results[0])} = `;
    const groups: string[] = [];
    for (const value of results) {
      const [name, index] = this.value(value).split("#");
      if (Number(index) > 0) groups[groups.length - 1] = `${name}:${Number(index) + 1}`;
      else groups.push(name);
    }
    return `${groups.join(", ")} = `;
  }

  private location({ location }: Op | Value): string {
    return this.style.showsLocations && location ? ` ${location}` : "";
  }

  private label(label: string | undefined): string {
    return `^${this.labels.get(label) ?? label}`;
  }

  private genericOp(op: Op): string {
    const properties = propertiesOf(op);
    const successors = op.successors?.length ? `[${op.successors.map((label) => this.label(label)).join(", ")}]` : "";
    const showsEntry = ({ args, ops }: Block): boolean => args.length > 0 || ops.length === 0;
    // Aliases are numbered as they are met, and mlir-opt meets these parts in this order.
    const regions = op.regions.map((_, index) => this.anyRegion(op, index, { showsEntry })).join(", ");
    const signature = this.spell.signature(op.operands.map(typeOf), op.results.map(typeOf));
    const inherent = properties ? ` <${this.spell.attribute(properties)}>` : "";
    const rest = [...op.attributes].filter(
      ([name, value]) => properties?.kind !== "dictionary" || properties.entries.get(name) !== value,
    );
    const dictionary = rest.length > 0 ? ` ${this.spell.dictionary(rest)}` : "";
    return `${quote(op.name)}(${this.values(op.operands)})${successors}${inherent}${regions && ` (${regions})`}${dictionary} : ${signature}`;
  }

  private foreignOp(op: Op, pieces: readonly Piece[]): string {
    const { indentation } = this;
    const showsEntry = ({ label, args }: Block): boolean => label !== undefined && args.length > 0;
    let text = "";
    for (const piece of pieces) {
      if (piece.kind === "text") {
        // A region is indented from the line that opens it.
        const lastLine = piece.text.includes("\n") && /\n([ \t]*)(?![ \t]).*$/.exec(piece.text);
        if (lastLine) this.indentation = indentation + lastLine[1];
        const spelled = this.spell.text(piece.text);
        text += lastLine ? spelled.replaceAll("\n", this.style.lineBreak + indentation) : spelled;
      } else if (piece.kind === "operand") text += this.value(op.operands[piece.index]);
      else text += this.anyRegion(op, piece.index, { showsEntry });
    }
    this.indentation = indentation;
    return text;
  }

  private anyRegion(owner: Op, index: number, { header, showsEntry, implicit }: RegionOptions): string {
    const { names, labels, parent, indentation } = this;
    const region = owner.regions[index];
    this.names = this.style.namesInside?.(owner) ?? names;
    this.names.enter(region, owner);
    let text = `${header?.() ?? ""}{`;
    const predecessors = region.blocks.length > 1 ? predecessorsIn(region) : undefined;
    this.labels = labelsOf(region);
    this.parent = owner.name;
    region.blocks.forEach((block, at) => {
      if (at > 0) text += this.blockHeader(block, at) + this.predecessorNote(predecessors?.get(block.label));
      else if (showsEntry(block)) text += this.blockHeader(block, at);
      this.indentation = indentation + this.style.step;
      const newline = this.newline();
      for (const op of block.ops) if (op.name !== implicit || !isBare(op)) text += newline + this.op(op);
      this.indentation = indentation;
    });
    this.names.leave();
    this.names = names;
    this.labels = labels;
    this.parent = parent;
    return `${text}${this.newline()}}`;
  }

  private blockHeader({ label, args }: Block, index: number): string {
    const list = args.map((arg) => this.argument(arg, `: ${this.spell.type(typeOf(arg))}`)).join(", ");
    return `${this.newline()}${this.label(label ?? `bb${index}`)}${list && `(${list})`}:`;
  }

  private predecessorNote(labels: readonly string[] = []): string {
    if (labels.length === 0) return "  // no predecessors";
    return `  // ${labels.length === 1 ? "pred" : `${labels.length} preds`}: ${labels.map((label) => this.label(label)).join(", ")}`;
  }
}

/** A rewrite may have changed a known op's attributes, so only their names are taken from the source. */
function propertiesOf({ spelling, properties, attributes }: Op): Attribute | undefined {
  if (spelling?.kind !== "generic") return properties;
  const entries = new Map([...attributes].filter(([name]) => spelling.properties.includes(name)));
  return entries.size > 0 ? { kind: "dictionary", entries } : undefined;
}

function isBare({ operands, attributes, regions }: Op): boolean {
  return operands.length === 0 && attributes.size === 0 && regions.every(({ blocks }) => !blocks[0]?.ops.length);
}

/** Blocks are renumbered, unless foreign text names them. */
function labelsOf({ blocks }: Region): Map<string | undefined, string> {
  const areNamedInText = blocks.length > 1 && blocks.some(({ ops }) => ops.some((op) => op.foreign && op.successors));
  return new Map(areNamedInText ? [] : blocks.map(({ label }, index) => [label, `bb${index}`]));
}

function predecessorsIn({ blocks }: Region): Map<string | undefined, string[]> {
  const predecessors = new Map<string | undefined, string[]>(blocks.slice(1).map(({ label }) => [label, []]));
  for (const { label = "bb0", ops } of blocks) {
    for (const successor of ops.at(-1)?.successors ?? []) predecessors.get(successor)?.push(label);
  }
  return predecessors;
}
