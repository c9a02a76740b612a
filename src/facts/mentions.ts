/** Finds the symbols that an op names. An op that names a function may call it, and one that names a global may write it. */
import type { Attribute, Op, Type } from "../ir/ir.js";
import { unquote } from "../ir/strings.js";

type Listener = (symbol: string) => void;

const SYMBOL = /@(?:("(?:[^"\\]|\\[0-9a-fA-F]{2}|\\[nt"\\])*")|([\w$.-]+))/g;

export function forSymbolsIn(op: Op, found: Listener): void {
  op.foreign?.forEach((piece) => piece.kind === "text" && inText(piece.text, found));
  op.aliased?.forEach((attribute) => inAttribute(attribute, found));
  if (op.properties) inAttribute(op.properties, found);
  if (op.attributes.size > 0) op.attributes.forEach((attribute) => inAttribute(attribute, found));
  for (const { type } of op.results) inType(type, found);
}

function inAttribute(attribute: Attribute, found: Listener): void {
  const { kind } = attribute;
  if (kind === "symbol") for (const symbol of attribute.path) found(symbol);
  if (kind === "array") for (const element of attribute.elements) inAttribute(element, found);
  if (kind === "dictionary") for (const entry of attribute.entries.values()) inAttribute(entry, found);
  if (kind === "type") inType(attribute.type, found);
  if (kind === "other") inText(attribute.text, found);
}

function inType(type: Type | undefined, found: Listener): void {
  if (type?.kind === "other") inText(type.text, found);
  if (type?.kind === "function") for (const part of [...type.inputs, ...type.results]) inType(part, found);
}

function inText(text: string, found: Listener): void {
  if (!text.includes("@")) return;
  for (const [, quoted, bare] of text.matchAll(SYMBOL)) found(quoted ? unquote(quoted) : bare);
}
