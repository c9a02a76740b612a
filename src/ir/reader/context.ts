/** What the grammar remembers while it reads one input: aliases, resources, and how close it is to the limits. */
import type { Source } from "../../source.js";
import type { Definition } from "../dialects/definition.js";
import { DEFINITIONS, withDefaultDialect } from "../dialects/index.js";
import type { Attribute, Type } from "../ir.js";
import { reject } from "../malformed.js";
import { isOpaque } from "../types.js";
import { MOST_CHARACTERS, MOST_NESTING } from "./limits.js";

/** Every op of these dialects is known, so any other name in them is a mistake that must not pass for foreign syntax. */
export const COMPLETE_DIALECTS = /^(?:affine|builtin|func)\./;

/** An attribute that means nothing to the reader keeps its alias, since its text may be long, or refer to itself. */
const KEEPS_ALIAS = /^(?:#(?!arith\.|vector\.|ub\.)|loc\b|distinct\b)/;

interface OpenOp {
  readonly name: string;
  /** The name as it is written. */
  readonly word: string;
  readonly definition: Definition | undefined;
  readonly isForeign: boolean;
}

export class Context {
  readonly aliases = new Map<string, Attribute>();
  readonly resources: string[] = [];
  /** Types by their text. Most of a file is the same few types over and over. */
  readonly types = new Map<string, Type>();
  /** The ops that are being read, innermost last. */
  readonly parents: OpenOp[] = [];
  /** The type of dense elements, where the syntax around them has already given it. */
  elementsType: Type | undefined;
  /** Where the latest op began. */
  opStart = 0;
  /** Where the parser is. The grammar supplies this. */
  offset = (): number => 0;

  private depth = 0;
  /** The deepest nesting, and the characters that aliases added, since the current alias definition began. */
  private reach = { depth: 0, characters: 0 };
  private readonly reaches = new Map<string, { readonly depth: number; readonly characters: number }>();
  private expanded = 0;

  constructor(readonly source: Source) {}

  enter(): true {
    this.descendTo(++this.depth);
    return true;
  }

  leave(): void {
    this.depth--;
  }

  beginAlias(): true {
    this.reach = { depth: 0, characters: 0 };
    return true;
  }

  defineAlias(name: string, value: Attribute, length: number): void {
    if (name.includes(".")) reject("the name of an alias cannot hold a '.'");
    if (this.aliases.has(name)) reject(`'${name}' is defined twice`);
    this.aliases.set(name, value);
    this.reaches.set(name, { depth: this.reach.depth, characters: this.reach.characters + length });
  }

  /** What `#name` or `!name` stands for. */
  alias(name: string): Attribute {
    const [value, reach] = [this.aliases.get(name), this.reaches.get(name)];
    if (!value || !reach) return reject(`'${name}' is not defined`);
    if (value.kind === "other" && KEEPS_ALIAS.test(value.text) && !value.type) return { kind: "other", text: name };
    if (value.kind === "type" && name.startsWith("!") && isOpaque(value.type)) {
      return { kind: "type", type: { kind: "other", text: name } };
    }
    // The alias's name and the outermost level of its value are one level.
    this.descendTo(this.depth + reach.depth - 1);
    this.reach.characters += reach.characters;
    this.expanded += reach.characters;
    if (this.expanded > MOST_CHARACTERS) reject(`aliases expand to more than ${MOST_CHARACTERS} characters`);
    return value;
  }

  /** The op that is being read. */
  get op(): OpenOp | undefined {
    return this.parents.at(-1);
  }

  /** The op that holds that one. */
  get holder(): OpenOp | undefined {
    return this.parents.at(-2);
  }

  beginGenericOp(name: string): string {
    if (name === "" || (COMPLETE_DIALECTS.test(name) && !DEFINITIONS.has(name))) reject(`unknown op '${name}'`);
    this.parents.push({ name, word: name, definition: DEFINITIONS.get(name), isForeign: false });
    return name;
  }

  beginCustomOp(word: string): OpenOp {
    const name = this.fullName(word);
    const definition = DEFINITIONS.get(name);
    const op = { name, word, definition, isForeign: !definition };
    this.parents.push(op);
    return op;
  }

  private fullName(word: string): string {
    if (word.includes(".")) {
      return DEFINITIONS.has(word) || !COMPLETE_DIALECTS.test(word) ? word : reject(`unknown op '${word}'`);
    }
    // A foreign op may make its own dialect the default, and then its `return` is not `func.return`.
    const own = this.op?.isForeign && word !== "module" && `${this.op.name.split(".")[0]}.${word}`;
    if (own && !DEFINITIONS.has(own)) return own;
    if (word === "func") reject("unknown op 'func': write 'func.func'");
    return withDefaultDialect(word) ?? reject(`unknown op '${word}'`);
  }

  private descendTo(depth: number): void {
    if (depth > MOST_NESTING) reject(`this is nested more than ${MOST_NESTING} levels deep`);
    this.reach.depth = Math.max(this.reach.depth, depth);
  }
}
