/** A pointer that the source has followed already is safe for the test before a region to follow. */
import type { Span } from "../../../ir/ir.js";
import { partsOf, variableOf, within, withoutCasts } from "../syntax.js";
import type { Definition, Syntax } from "../syntax.js";

/** Whether the function is sure to have read a member of the struct, such as `(*m)`, before the region. */
export function isFollowed(record: string | undefined, { parameters, body }: Definition, region: Span): boolean {
  const entity = parameters.find(({ name }) => record === `(*${name})`);
  if (!entity || entity.assignments > 0 || entity.escapes || body.kind !== "block") return false;
  const nodes = within(body);
  const isFreed = nodes.some(
    (node) =>
      node.kind === "call" &&
      node.start < region.start &&
      node.args.some((arg) => variableOf(withoutCasts(arg)) === entity),
  );
  const follows = (node: Syntax): boolean => {
    if (node.kind === "member" && node.operand.kind === "unary" && variableOf(node.operand.operand) === entity)
      return true;
    if (node.kind === "if" || node.kind === "conditional") return follows(node.test);
    if (node.kind === "binary" && /^(&&|\|\|)$/.test(node.operator)) return follows(node.left);
    return (
      (/^(declaration|expression|binary|assign|cast|call)$/.test(node.kind) ||
        (node.kind === "unary" && node.operator !== "&")) &&
      partsOf(node).some(follows)
    );
  };
  return (
    !isFreed &&
    !nodes.some((node) => node.kind === "label" && !node.isCase) &&
    body.items.some((item) => item.start < region.start && follows(item))
  );
}
