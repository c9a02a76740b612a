/** Prints an op by its format. */
import { integersIn, mapIn } from "../attributes.js";
import type { AttributeSpec, OpView, Phrases } from "../dialects/definition.js";
import { formatOf, type Element } from "../dialects/format.js";
import { wordFor } from "../dialects/parts.js";
import type { Attribute } from "../ir.js";
import { reject } from "../malformed.js";
import { spellBareMap } from "../spell.js";

export function printFormatted(op: OpView, syntax: string, out: Phrases): string {
  const { elements, shown } = formatOf(op.definition, syntax);
  let text = "";
  let successors = 0;
  for (let at = 0; at < elements.length; at++) {
    const element = elements[at];
    if (element.kind === "optional") at += isFilled(op, elements, at + 1) ? 0 : element.length;
    else if (element.kind === "attrs") text += out.attributes(op, shown);
    else if (element.kind === "successor") text += out.successor(op, successors++, op.values(element.group));
    else text += printElement(op, element, out);
  }
  return text;
}

/** Whether the first hole from `at` on has anything to show. */
function isFilled(op: OpView, elements: readonly Element[], at: number): boolean {
  const element = elements[at];
  if (element.kind === "attribute") {
    return (!element.spec.versioned || op.keywords.includes(element.name)) && op.normalized(element.name) !== undefined;
  }
  return "group" in element ? op.values(element.group).length > 0 : isFilled(op, elements, at + 1);
}

function printElement(op: OpView, element: Element, out: Phrases): string {
  const { spell } = out;
  switch (element.kind) {
    case "space":
    case "literal":
      return element.text;
    case "operands":
      return out.values(op.values(element.group));
    case "type":
      return spell.typeList(op.types(element.group));
    case "results":
      return element.other
        ? `(${spell.typeList(op.types(element.group))})`
        : spell.resultTypes(op.types(element.group));
    case "signature":
      return spell.signature(op.types(element.group), op.types(element.other));
    case "subscripts":
      return out.subscripts(mapIn(op.attributes, element.other), op.values(element.group));
    case "inputs":
      return out.inputs(op.values(element.group), mapIn(op.attributes, element.other).dims);
    case "mixed":
      return out.mixed(integersIn(op.attributes, element.other), op.values(element.group));
    case "attribute":
      return printAttribute(op.normalized(element.name) ?? reject(`needs '${element.name}'`), element.spec, out);
    default:
      return out.region(op, 0);
  }
}

function printAttribute(attribute: Attribute, { notation, description }: AttributeSpec, { spell }: Phrases): string {
  if (!notation) return spell.attribute(attribute);
  if (notation.kind === "word") return wordFor(notation.words, attribute) ?? reject(`needs ${description}`);
  if (notation.kind === "angles") return spell.attribute(attribute).slice(notation.prefix.length);
  if (attribute.kind === "map") return spellBareMap(attribute.map);
  return attribute.kind === "integers" ? attribute.values.join(", ") : spell.untyped(attribute);
}
