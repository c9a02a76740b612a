/**
 * Compilers make no vectors of a loop that computes with reals under a condition. So where both sides of a branch on
 * data are short and store the same elements, both are computed, and the condition picks what is stored.
 */
import type { Value } from "../../../ir/ir.js";
import type { Builder } from "../../kernel/builder.js";
import type { Flatten } from "../../kernel/conditions.js";
import { difference, isSame, shifted, type Form } from "../../kernel/forms.js";
import { joined, type Access, type Need } from "../../kernel/needs.js";
import type { Node } from "../../kernel/nodes.js";
import type { Reader } from "./reader.js";

const MOST_NODES = 48;

/** A division or a root is what such a condition often guards, and would raise an exception. */
const HARMLESS = /^(arith\.(?!div|rem|fpto)|math\.(absf|copysign)$)/;

export function isSameElement(a: Access, b: Access): boolean {
  return a.base === b.base && (a.subscripts ?? []).every((form, dim) => isSame(form, b.subscripts?.[dim] as Form));
}

/** Whether the loops around may change it. */
function varies(builder: Builder, value: Value): boolean {
  const node = builder.nodes.findLast((each) => each.kind === "op" && each.op.results[0] === value);
  if (node?.kind === "op") return node.op.operands.some((operand) => varies(builder, operand));
  return !builder.isConstant(value) && ![...builder.inputs.values()].some((input) => input.value === value);
}

/** What must hold for the element to be there. Nothing, if that cannot be said. */
function needsToLoad({ builder, bounds }: Reader, { base, subscripts = [] }: Access): Need[] | undefined {
  const extents = bounds.get(base.address.key)?.extents.toReversed();
  if (base.isMade) return [];
  if (!extents || extents.includes(undefined) || subscripts.some((form) => !builder.atoms.linear(form)))
    return undefined;
  const claim = `${base.address.description} has each element that a condition guards`;
  return subscripts.flatMap((form, dim) =>
    [form, shifted(difference(extents[dim] as Form, form), -1n)].flatMap((each) => builder.holds(each, claim)),
  );
}

/** With `areInBounds`, the sides load only from arrays that conform. */
export function flattening(reader: Reader, condition: Value, areInBounds: boolean): Flatten {
  return (then, otherwise, meet) => {
    const { builder } = reader;
    const all = [...then, ...otherwise];
    const isPlain = (node: Node): boolean =>
      node.kind === "index" || "access" in node || (node.kind === "op" && HARMLESS.test(node.op.name));
    const hasMemory = all.some((node) => "access" in node);
    if (!all.every(isPlain) || all.length > MOST_NODES || (hasMemory && !varies(builder, condition))) return undefined;
    const [stores, others] = [then, otherwise].map((nodes) => nodes.filter((node) => node.kind === "store"));
    const isReadAgain = (nodes: readonly Node[]): boolean =>
      nodes.some(
        (node, at) =>
          node.kind === "store" &&
          nodes.slice(at + 1).some((later) => "access" in later && later.access.base === node.access.base),
      );
    const partners = stores.map(({ access }) => others.find((other) => isSameElement(access, other.access)));
    if (stores.length !== others.length || partners.includes(undefined) || isReadAgain(then) || isReadAgain(otherwise))
      return undefined;

    const isTouched = (access: Access, nodes: readonly Node[]): boolean =>
      nodes.some((node) => "access" in node && isSameElement(access, node.access));
    const ahead = all.flatMap((node): (Node | undefined)[] => {
      if (node.kind !== "load") return node.kind === "store" ? [] : [node];
      const { access } = node;
      const isThere =
        areInBounds || isTouched(access, builder.nodes) || (isTouched(access, then) && isTouched(access, otherwise));
      const needs = isThere ? [] : needsToLoad(reader, access);
      return [needs && { ...node, access: { ...access, domain: builder.domain, needs: joined(access.needs, needs) } }];
    });
    if (ahead.includes(undefined)) return undefined;
    const after = stores.map((node, at): Node => {
      const { access, value } = partners[at] as typeof node;
      return {
        ...node,
        access: { ...node.access, domain: builder.domain, needs: joined(node.access.needs, access.needs) },
        value: meet(node.value, value),
      };
    });
    return { ahead: ahead as Node[], after };
  };
}
