/** Follows an op's format: tells the grammar what comes next, and files what the grammar read. */
import { DYNAMIC, integerIn, integers, mapIn, number } from "../attributes.js";
import type { Definition, Group, Typing } from "../dialects/definition.js";
import { formatOf, type Element } from "../dialects/format.js";
import type { Attribute, Type } from "../ir.js";
import { counted, reject } from "../malformed.js";
import { inline } from "../spell.js";
import { I32 } from "../types.js";
import type { AppliedMap } from "./expressions.js";
import { matchEnd } from "./lexical.js";
import { MOST_CHARACTERS } from "./limits.js";
import type { Label, OpBody, RegionSyntax, Use } from "./syntax.js";

const TOKEN = /[A-Za-z_][\w$.]*|->|[^]?/y;

const tokenAt = (text: string, at: number): string => text.slice(at, matchEnd(TOKEN, text, at));

/** The alternatives of the rule FormattedOp. */
type Phrase =
  | "token"
  | "operand"
  | "operands"
  | "types"
  | "results"
  | "signature"
  | "subscripts"
  | "inputs"
  | "mixed"
  | "successor"
  | "region"
  | "attrs"
  | "attribute"
  | "angles"
  | "integer"
  | "integers"
  | "map";

export function withTypes(uses: readonly Use[], types: readonly Type[]): readonly Use[] {
  if (uses.length !== types.length)
    reject(`has ${counted(uses.length, "operand")} for ${counted(types.length, "type")}`);
  uses.forEach((use, at) => (use.type = types[at]));
  return uses;
}

/** Adds the entries of an attribute dictionary to those that the op's own syntax gave. */
export function merge(attributes: Map<string, Attribute>, entries: Iterable<readonly [string, Attribute]>): void {
  for (const [name, value] of entries) {
    if (attributes.has(name)) reject(`the attribute '${name}' is given twice`);
    attributes.set(name, value);
  }
}

/** Splits `%n, 4` into static sizes and operands. */
export function splitMixed(entries: readonly (Use | bigint)[]): { sizes: Attribute; operands: Use[] } {
  const sizes = integers(entries.map((entry) => (typeof entry === "bigint" ? entry : DYNAMIC)));
  return { sizes, operands: entries.filter((entry) => typeof entry !== "bigint") };
}

export function requireInputs(
  { dims, symbols }: { dims: number; symbols: number },
  given: readonly (readonly Use[])[],
): void {
  if (given[0].length !== dims || given[1].length !== symbols) {
    reject(`expected operands for ${counted(dims, "dimension")} and ${counted(symbols, "symbol")}`);
  }
}

export class Form implements Typing {
  readonly attributes = new Map<string, Attribute>();
  /** What the grammar is to read next; undefined once the op is complete. */
  phrase: Phrase | undefined;
  private readonly elements: readonly Element[];
  private position = -1;
  private readonly uses = new Map<string, readonly Use[]>();
  private readonly written = new Map<string, readonly Type[]>();
  private readonly regions: RegionSyntax[] = [];
  private readonly successors: Label[] = [];
  private keywords: string[] | undefined;

  constructor(
    private readonly definition: Definition,
    syntax: string,
  ) {
    this.elements = formatOf(definition, syntax).elements;
  }

  /** Moves to the next element that the text at `at` may hold, and says whether there is one. */
  advance(text: string, at: number): boolean {
    for (this.phrase = undefined; !this.phrase && ++this.position < this.elements.length;) {
      const element = this.elements[this.position];
      const earlier = element.kind === "attrs" && this.keywords ? this.keywordPart(tokenAt(text, at)) : -1;
      if (earlier >= 0) this.position = earlier;
      else if (element.kind !== "optional") this.phrase = this.phraseFor(element, text.charAt(at));
      else if (!this.opens(this.position + 1, tokenAt(text, at))) this.position += element.length;
    }
    return this.phrase !== undefined;
  }

  get mostPhrases(): number {
    return this.elements.length + 1;
  }

  /** How many types to read at most. */
  get mostTypes(): number {
    const { count } = this.group(this.names.group);
    return count === "rest" ? MOST_CHARACTERS : typeof count === "function" ? count(this) : 1;
  }

  takeToken(token: string): void {
    const element = this.elements[this.position];
    const notation = element.kind === "attribute" ? element.spec.notation : undefined;
    if (notation?.kind === "word") {
      this.takeAttribute(
        notation.words.get(token) ?? reject(`expected one of ${[...notation.words.keys()].join(", ")}`),
      );
    } else if (element.kind === "literal" && token !== element.text) {
      reject(`expected '${element.text}'`);
    }
  }

  takeAttribute(attribute: Attribute): void {
    const { group: name } = this.names;
    merge(this.attributes, [[name, attribute]]);
    if (this.definition.attributes?.[name]?.versioned) (this.keywords ??= []).push(name);
  }

  /** Text in one of the notations that need a prefix or a type to become an attribute. */
  takeNotation(texts: readonly string[]): void {
    const element = this.elements[this.position];
    const notation = element.kind === "attribute" ? element.spec.notation : undefined;
    if (notation?.kind === "angles") this.takeAttribute({ kind: "other", text: notation.prefix + texts[0] });
    if (notation?.kind === "integer") this.takeAttribute(number(texts[0], notation.type));
    if (notation?.kind === "integers") {
      this.takeAttribute(
        integers(
          texts.map((text) => integerIn(notation.type, text)),
          notation.type,
        ),
      );
    }
  }

  takeOperands(uses: readonly Use[]): void {
    this.uses.set(this.names.group, uses);
  }

  takeTypes(types: readonly Type[], group = this.names.group): void {
    const { is } = this.group(group);
    const misfit = is && types.find((type) => !is.has(type));
    if (misfit) reject(`expected ${is.description}, not ${inline.type(misfit)}`);
    this.written.set(group, types);
  }

  takeSignature(inputs: readonly Type[], results: readonly Type[]): void {
    this.takeTypes(inputs);
    this.takeTypes(results, this.names.other);
  }

  takeSubscripts({ map, operands }: AppliedMap): void {
    this.attributes.set(this.names.other, { kind: "map", map });
    this.takeOperands(operands);
  }

  takeInputs(inputs: readonly (readonly Use[])[]): void {
    requireInputs(mapIn(this.attributes, this.names.other), inputs);
    this.takeOperands(inputs.flat());
  }

  takeMixed(entries: readonly (Use | bigint)[]): void {
    const { sizes, operands } = splitMixed(entries);
    this.attributes.set(this.names.other, sizes);
    this.takeOperands(operands);
  }

  takeSuccessor(label: Label, operands: readonly Use[]): void {
    this.successors.push(label);
    this.takeOperands(operands);
  }

  takeRegion(region: RegionSyntax): void {
    this.regions.push(region);
  }

  type(group: string): Type {
    return this.types(group)[0];
  }

  types(name: string): readonly Type[] {
    const { type, types } = this.group(name);
    return this.written.get(name) ?? types?.(this) ?? (type ? [type(this)] : []);
  }

  finish(): OpBody {
    const { definition, attributes, regions, successors, keywords } = this;
    const operands: Use[] = [];
    const sizes: number[] = [];
    for (const name in definition.operands) {
      const uses = this.typedUses(name);
      uses.forEach((use) => operands.push(use));
      sizes.push(uses.length);
    }
    if (definition.segments) attributes.set("operandSegmentSizes", integers(sizes, I32));
    const resultTypes: Type[] = [];
    for (const name in definition.results) this.types(name).forEach((type) => resultTypes.push(type));
    return { operands, resultTypes, attributes, regions, successors, keywords };
  }

  private typedUses(name: string): readonly Use[] {
    const uses = this.uses.get(name) ?? [];
    const { type, types } = this.group(name);
    if (types || this.written.has(name)) return withTypes(uses, this.types(name));
    if (type) uses.forEach((use) => (use.type = type(this)));
    return uses;
  }

  private group(name: string): Group {
    return this.definition.operands?.[name] ?? this.definition.results?.[name] ?? {};
  }

  /** What the current element fills. */
  private get names(): { readonly group: string; readonly other: string } {
    const element = this.elements[this.position];
    if ("other" in element) return element;
    return { group: "group" in element ? element.group : "name" in element ? element.name : "", other: "" };
  }

  /** The position of the optional part that a keyword opens, among those that lead up to the dictionary; or -1. */
  private keywordPart(token: string): number {
    let end = this.position;
    for (let at = end - 1; at >= 0; at--) {
      const element = this.elements[at];
      if (element.kind !== "optional" || at + element.length + 1 !== end) continue;
      if (/^\w/.test(token) && this.opens(at + 1, token)) return at;
      end = at;
    }
    return -1;
  }

  /** Whether the optional part that starts at `position` is present. */
  private opens(position: number, token: string): boolean {
    const element = this.elements[position];
    if (element.kind === "space") return this.opens(position + 1, token);
    if (element.kind === "literal") return token === element.text;
    const notation = element.kind === "attribute" ? element.spec.notation : undefined;
    return notation?.kind === "word" ? notation.words.has(token) : token === "%";
  }

  /** Undefined for an element that is absent, given the next character. */
  private phraseFor(element: Element, next: string): Phrase | undefined {
    switch (element.kind) {
      case "space":
      case "optional":
        return undefined;
      case "literal":
        return "token";
      case "attrs":
        return next === "{" ? "attrs" : undefined;
      case "operands": {
        const { count } = this.group(element.group);
        return count === undefined || count === "optional" ? "operand" : "operands";
      }
      case "attribute": {
        const kind = element.spec.notation?.kind ?? "attribute";
        return kind === "word" ? "token" : kind;
      }
      case "type":
        return "types";
      default:
        return element.kind;
    }
  }
}
