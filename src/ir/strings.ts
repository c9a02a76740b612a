/**
 * String literals. MLIR's strings are bytes; here they are text, and an escaped byte that is no part of valid UTF-8 is
 * kept as the lone surrogate U+DC00 + byte.
 */
import { isUtf8 } from "node:buffer";
import { reject } from "./malformed.js";

const ESCAPES: Readonly<Record<string, string | undefined>> = { n: "\n", t: "\t", '"': '"', "\\": "\\" };
const STRAY_BYTES = 0xdc00;

export function unquote(literal: string): string {
  return literal.slice(1, -1).replace(/((?:\\[0-9a-fA-F]{2})+)|\\(.)/g, (_, hex?: string, letter?: string) => {
    if (hex === undefined) return ESCAPES[letter ?? ""] ?? reject(`unknown escape '\\${letter}' in a string`);
    const bytes = Buffer.from(hex.replaceAll("\\", ""), "hex");
    if (isUtf8(bytes)) return bytes.toString();
    return Array.from(bytes, (byte) => String.fromCharCode(byte < 0x80 ? byte : STRAY_BYTES + byte)).join("");
  });
}

export function quote(value: string): string {
  return `"${value.replace(/[^ !#-[\]-~]/gu, escape)}"`;
}

function escape(character: string): string {
  if (character === "\\") return "\\\\";
  const stray = character.charCodeAt(0) - STRAY_BYTES;
  const bytes = stray >= 0x80 && stray <= 0xff ? Buffer.of(stray) : Buffer.from(character);
  return bytes.toString("hex").toUpperCase().replace(/../g, "\\$&");
}

/** A key or a symbol's name, which is quoted only if it must be. */
export function quoteIfNeeded(name: string): string {
  return /^[A-Za-z_][\w$.]*$/.test(name) ? name : quote(name);
}
