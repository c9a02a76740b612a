/** Numbers and lists of elements as C literals with the same bits. */
import { number } from "../ir/attributes.js";
import type { Attribute, Type } from "../ir/ir.js";
import { reject } from "../ir/malformed.js";
import { bitsOf, scalarName, widthOf } from "./prelude.js";
import { literal } from "./text.js";

function floatLiteral(value: number, text: string, type: Type): string {
  const suffix = scalarName(type) === "float" ? "f" : "";
  if (Number.isNaN(value)) {
    const [bits, quiet] = [BigInt(text), suffix ? 22 : 51];
    const sign = bits >> BigInt(bitsOf(type) - 1) ? "-" : "";
    const kind = (bits >> BigInt(quiet)) & 1n ? "nan" : "nans";
    return `${sign}__builtin_${kind}${suffix}("0x${BigInt.asUintN(quiet, bits).toString(16)}")`;
  }
  if (!Number.isFinite(value)) return `${value < 0 ? "-" : ""}__builtin_inf${suffix}()`;
  // Nine digits tell any two floats apart.
  const digits = Object.is(value, -0) ? "-0" : String(suffix ? Number(value.toPrecision(9)) : value);
  return (/[.e]/.test(digits) ? digits : `${digits}.0`) + suffix;
}

export function scalarLiteral(attribute: Attribute | undefined): string {
  if (attribute?.kind === "float") return floatLiteral(attribute.value, attribute.text, attribute.type);
  if (attribute?.kind !== "integer") return reject("its value is not a number");
  const bits = bitsOf(attribute.type);
  return literal(bits === 1 ? attribute.value & 1n : BigInt.asIntN(bits, attribute.value));
}

/** The elements of `dense<...>` in row-major order, or just one if it stands for all. */
export function elementLiterals(attribute: Attribute | undefined, element: Type): string[] {
  const body = attribute?.kind === "other" ? /^dense<(.*)>$/s.exec(attribute.text)?.[1].trim() : undefined;
  if (body === undefined) return reject("its elements are not given as dense<...>");
  scalarName(element);
  const bytes = /^"0x([\da-f]*)"$/i.exec(body)?.[1];
  const words = bytes === undefined ? (body.match(/[^[\],\s]+/g) ?? []) : wordsIn(bytes, element);
  return words.map((word) => {
    if (word === "true" || word === "false") return word === "true" ? "1" : "0";
    if (!/^-?\d/.test(word)) reject("its elements are not numbers");
    return scalarLiteral(number(word, bytes !== undefined && element.kind !== "float" ? signless(element) : element));
  });
}

function signless(type: Type): Type {
  return { kind: "integer", name: `i${bitsOf(type)}`, bits: bitsOf(type) };
}

/** The bytes of each element stand least significant first. */
function wordsIn(bytes: string, element: Type): string[] {
  if (bitsOf(element) === 1) reject("its elements are packed bits");
  const words = bytes.match(new RegExp(`.{${2 * widthOf(element)}}`, "g")) ?? [];
  return words.map((word) => `0x${(word.match(/../g) ?? []).reverse().join("")}`);
}
