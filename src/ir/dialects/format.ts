/**
 * Formats. A format is an op's custom form as mlir-opt prints it, with holes:
 *
 *     " $memref[$indices]$attrs : $type(memref)"
 *
 * Reading ignores its spaces. The holes are:
 *
 * - `$name`: the operands of that group, or that attribute
 * - `$attrs`: a dictionary of the attributes that have no hole of their own, if there are any
 * - `$type(group)`, `$results(group)` (as after an arrow) and `$signature(operands, results)`
 * - `$subscripts(group, map)`: `%i + 1, symbol(%n)`
 * - `$inputs(group, map)`: `(%i)[%n]`
 * - `$mixed(group, sizes)`: `%n, 4`
 * - `$successor(group)`: `^bb1(%x : f32)`
 * - `$region`
 *
 * Braces enclose an optional part. It is read if its first element is next, and printed if its first hole is filled.
 * Parts that hold versioned attributes are read in any order, and printed only where the source had them.
 */
import type { AttributeSpec, Definition } from "./definition.js";

const DIRECTIVES = ["type", "results", "signature", "subscripts", "inputs", "mixed", "successor"] as const;

export type Element =
  | { readonly kind: "space" | "literal"; readonly text: string }
  | { readonly kind: "attrs" | "region" }
  | { readonly kind: "operands"; readonly group: string }
  | { readonly kind: "attribute"; readonly name: string; readonly spec: AttributeSpec }
  | { readonly kind: (typeof DIRECTIVES)[number]; readonly group: string; readonly other: string }
  /** The `length` elements that follow are optional. */
  | { readonly kind: "optional"; readonly length: number };

export interface Format {
  readonly elements: readonly Element[];
  /** The attributes that `$attrs` leaves out, beside the versioned ones that an op has as keywords. */
  readonly shown: readonly string[];
}

const TOKEN = new RegExp(String.raw`\$(${DIRECTIVES.join("|")})\((\w+)(?:, (\w+))?\)|\$(\w+)|\w+|->| +|.`, "g");

const formats = new Map<Definition, Format>();

export function formatOf(definition: Definition, syntax: string): Format {
  let format = formats.get(definition);
  if (!format) formats.set(definition, (format = compile(syntax, definition)));
  return format;
}

function compile(syntax: string, definition: Definition): Format {
  const elements = syntax.split(/[{}]/).flatMap((part, at): Element[] => {
    const inner = Array.from(part.matchAll(TOKEN), (token) => elementFor(token, definition));
    return at % 2 === 0 ? inner : [{ kind: "optional", length: inner.length }, ...inner];
  });
  const shown = elements.flatMap((element) => {
    if (element.kind === "attribute") return element.spec.versioned ? [] : [element.name];
    return element.kind === "subscripts" || element.kind === "mixed" ? [element.other] : [];
  });
  return { elements, shown };
}

function elementFor([text, directive, group, other, name]: RegExpMatchArray, definition: Definition): Element {
  const kind = DIRECTIVES.find((known) => known === directive);
  if (kind) return { kind, group, other };
  if (!name) return { kind: text.startsWith(" ") ? "space" : "literal", text };
  if (name === "attrs" || name === "region") return { kind: name };
  const spec = definition.attributes?.[name];
  return spec ? { kind: "attribute", name, spec } : { kind: "operands", group: name };
}
