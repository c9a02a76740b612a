/** Decides how much of a known op's spelling the printer must keep, for the version that wrote it to read it again. */
import { isInherent } from "../dialects/annotations.js";
import { formatOf } from "../dialects/format.js";
import type { OpView } from "../dialects/definition.js";
import type { Spelling } from "../ir.js";
import type { OpBody } from "./syntax.js";

function propertiesOf({ properties }: OpBody): string[] {
  return properties?.kind === "dictionary" ? [...properties.entries.keys()] : [];
}

/** A property is part of an op's meaning, so with one that is not known the op may do anything. */
export function hasUnknownProperty({ definition }: OpView, body: OpBody): boolean {
  return propertiesOf(body).some((name) => !isInherent(name, definition));
}

export function spellingOf(view: OpView, body: OpBody): Spelling | undefined {
  if (!body.isGeneric) return body.keywords && { kind: "keywords", names: body.keywords };
  const isPortable = !hasUnknownProperty(view, body) && [...view.attributes.keys()].every((name) => fits(view, name));
  return isPortable ? undefined : { kind: "generic", properties: propertiesOf(body) };
}

/** Whether every version gives the attribute one place, and one meaning, in the op's custom form. */
function fits(view: OpView, name: string): boolean {
  const { definition, attributes } = view;
  if (!isInherent(name, definition)) {
    const { syntax } = definition;
    return typeof syntax !== "string" || formatOf(definition, syntax).elements.some(({ kind }) => kind === "attrs");
  }
  const [spec, attribute] = [definition.attributes?.[name], attributes.get(name)];
  return !(attribute && spec?.needsGenericForm?.(attribute)) && !(spec?.versioned && view.normalized(name));
}
