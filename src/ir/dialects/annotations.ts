/** Tells an op's own attributes from annotations: those that its definition does not list, and that mean nothing here. */
import type { Attribute, Op } from "../ir.js";
import type { Definition } from "./definition.js";
import { DEFINITIONS } from "./index.js";

export function isInherent(name: string, { attributes = {}, segments = false }: Definition): boolean {
  return name === "operandSegmentSizes" ? segments : Object.hasOwn(attributes, name);
}

/** An unknown op has none: nothing takes it apart. */
export function annotationsOf(op: Op): [name: string, value: Attribute][] {
  const definition = op.attributes.size > 0 && DEFINITIONS.get(op.name);
  return definition ? [...op.attributes].filter(([name]) => !isInherent(name, definition)) : [];
}

export function isAnnotated(op: Op): boolean {
  const definition = op.attributes.size > 0 && DEFINITIONS.get(op.name);
  if (definition) for (const name of op.attributes.keys()) if (!isInherent(name, definition)) return true;
  return false;
}
