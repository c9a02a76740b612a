/** The aliases of one output: maps and sets are hoisted and numbered, and other aliases are kept where text needs them. */
import type { Attribute } from "../ir.js";
import { replaceOutsideStrings } from "../reader/lexical.js";
import { Speller, type References } from "../spell.js";

/** A name that may be an alias. */
const REFERENCE = /[#!][\w$.-]+/;

const isAffine = ({ kind }: Attribute): boolean => kind === "map" || kind === "set";

export class Aliases implements References {
  readonly spell: Speller = new Speller(this);
  private readonly hoisted = { map: new Map<string, string>(), set: new Map<string, string>() };
  private readonly numbers = { map: 0, set: 0 };
  private readonly renamed = new Map<string, string>();
  private readonly needed = new Set<string>();

  constructor(private readonly defined: ReadonlyMap<string, Attribute>) {}

  affine(text: string): string {
    const kind = text.startsWith("affine_map") ? "map" : "set";
    let name = this.hoisted[kind].get(text);
    while (name === undefined) {
      const candidate = `#${kind}${this.numbers[kind]++ || ""}`;
      const holder = this.defined.get(candidate);
      if (!holder || isAffine(holder)) this.hoisted[kind].set(text, (name = candidate));
    }
    return name;
  }

  opaque(text: string): string {
    if (this.defined.size === 0 || !/[#!]/.test(text)) return text;
    const renamed = this.renamed.get(text) ?? replaceOutsideStrings(text, REFERENCE, (name) => this.use(name));
    this.renamed.set(text, renamed);
    return renamed;
  }

  private use(name: string): string {
    const value = this.defined.get(name);
    if (value && isAffine(value)) return this.spell.attribute(value);
    if (value) this.needed.add(name);
    return name;
  }

  /** The lines that define every alias that has been used. */
  definitions(): string {
    const kept: string[] = [];
    // An alias refers only to earlier ones, so going backward finds all that are needed.
    for (const [name, value] of [...this.defined].reverse()) {
      if (this.needed.has(name)) kept.push(`${name} = ${this.spell.attribute(value)}\n`);
    }
    const hoisted = [...this.hoisted.map, ...this.hoisted.set].map(([text, name]) => `${name} = ${text}\n`);
    return hoisted.join("") + kept.reverse().join("");
  }
}
