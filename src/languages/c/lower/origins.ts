/** Where pointers come from, and the C that names their memory just before the region. */
import { fixed, idsIn, keyOf, product, term, ZERO, type Form } from "../../kernel/forms.js";
import type { Given } from "../../kernel/given.js";
import type { Base } from "../../kernel/needs.js";
import { GREATEST } from "../../kernel/test.js";
import { unfit } from "../../kernel/unfit.js";
import type { CType, IntegerType } from "../syntax.js";
import { cellOf, limitsOf } from "../types.js";
import type { Reader } from "./reader.js";
import type { Origin, Pointer } from "./values.js";

export function written(text: string): Given {
  return { key: text, description: text, spell: () => text };
}

/** The expression, with something done to its text. */
export function respelled(given: Given, change: (text: string) => string): Given {
  return {
    ...given,
    key: change(given.key),
    description: change(given.description),
    spell: (form) => change(given.spell(form)),
  };
}

const pointee = (text: string): string | undefined => /^\(\*([\w$.>[\]-]+)\)$/.exec(text)?.[1];

export const dereferenced = (text: string): string => (/^[\w$.>[\]-]+$/.test(text) ? `(*${text})` : `(*(${text}))`);
export const addressOf = (text: string): string => pointee(text) ?? `&${text}`;
export const memberOf = (text: string, name: string): string =>
  pointee(text) ? `${pointee(text)}->${name}` : `${text}.${name}`;
const firstOf = (text: string): string => `${text}[0]`;

/** An identifier, from the text of an expression. */
export function nameFor(description: string): string {
  return (
    description
      .match(/[A-Za-z_]\w*/g)
      ?.slice(-2)
      .join("_") ?? "memory"
  );
}

export function givenInteger(
  { builder }: Reader,
  given: Given,
  type: IntegerType,
  name = nameFor(given.description),
): Form {
  const [least, most] = limitsOf(type);
  const isBounded = most <= GREATEST;
  const [low, high] = isBounded ? [least, most] : [least < 0n ? -GREATEST : 0n, GREATEST];
  return term(builder.atoms.add(name, { kind: "given", given, low, high, isBounded }, given.key).id);
}

const SIZE: IntegerType = { kind: "integer", bits: 64, isSigned: false };

/** The type of an object, with each open length of its arrays taken from `sizeof`. */
export function measured(reader: Reader, type: CType, object: Given): CType {
  if (type.kind !== "array") return type;
  const element = measured(reader, type.element, respelled(object, firstOf));
  const length = respelled({ ...object, loads: [] }, (text) => `sizeof(${text}) / sizeof(${firstOf(text)})`);
  const name = type.length?.kind === "name" ? `${type.length.name}_length` : `${nameFor(object.description)}_length`;
  return { ...type, element, count: type.count ?? (type.length && givenInteger(reader, length, SIZE, name)) };
}

export function sizeOf(reader: Reader, type: CType): Form {
  switch (type.kind) {
    case "integer":
    case "float":
      return fixed(BigInt(type.bits / 8));
    case "pointer":
      return fixed(BigInt(reader.setting.dialect.pointerBits / 8));
    case "array":
      return product(type.count ?? unfit("it uses an array of unknown length"), sizeOf(reader, type.element));
    case "record":
      return reader.recordSizes.get(type.record) ?? unfit("it needs the size of a struct that no variable points at");
    case "void":
      return fixed(1n);
    default:
      return unfit(`it uses ${type.kind === "other" ? type.what : "a function as a value"}`);
  }
}

/** A pointer to an object that the program can name before the region. */
export function pointerTo(
  reader: Reader,
  object: Given,
  given: CType,
  base: Pick<Base, "kind" | "whole" | "field">,
  record?: string,
): Pointer {
  const target = measured(reader, given, object);
  const address = respelled(object, (text) => (target.kind === "array" && !pointee(text) ? text : addressOf(text)));
  let first = object;
  for (let type = target; type.kind === "array"; type = type.element) first = respelled(first, firstOf);
  const cell = cellOf(target);
  if (cell.kind === "record" && !reader.recordSizes.has(cell.record))
    reader.recordSizes.set(
      cell.record,
      givenInteger(
        reader,
        respelled({ ...first, loads: [] }, (text) => `sizeof(${text})`),
        SIZE,
        `${nameFor(first.description)}_bytes`,
      ),
    );
  const description = address.description.replace(/^&/, "");
  const origin: Origin = {
    base: { ...base, address: { ...address, description }, name: nameFor(description) },
    cell,
    object: first,
    record,
  };
  return { kind: "pointer", target, origin, offset: ZERO, declared: [], needs: [] };
}

/** The object that a pointer of a fixed offset points at. */
export function objectAt({ builder }: Reader, { origin: { object }, offset }: Pointer): Given {
  if (offset.size === 0) return object;
  const at = (text: string, bytes: string): string => `(*(__typeof__(&${text}))((const char *)&${text} + (${bytes})))`;
  return {
    ...object,
    key: at(object.key, keyOf(offset)),
    description: `${addressOf(object.description)}[${idsIn(offset).length > 0 ? builder.atoms.describe(offset).replace(/\b\d+ \* /g, "") : "..."}]`,
    spell: (form) => at(object.spell(form), form(offset)),
    forms: [...(object.forms ?? []), offset],
  };
}
