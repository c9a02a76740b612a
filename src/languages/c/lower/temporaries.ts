/** Finds the memory that only one region uses, which the passes may then shrink or remove. */
import type { Span } from "../../../ir/ir.js";
import { holds, libraryCall, variableOf, withoutCasts } from "../syntax.js";
import type { Entity, Expression, Syntax } from "../syntax.js";
import type { Setting } from "./reader.js";

/**
 * The kind of temporary that the variable is or points at, if the region alone uses that memory, and in one run: a
 * local array, or what `malloc` or `calloc` gave, which the function otherwise only tests and frees.
 */
export function temporaryKind(
  entity: Entity,
  { owner, knowledge, dialect }: Setting,
  region: Span,
): "scratch" | "zeros" | undefined {
  if (entity.storage !== "automatic" || entity.escapes) return undefined;
  const nodes = knowledge.nodesOf(owner);
  const isRepeated = (node: Syntax): boolean =>
    node.kind === "loop" && node.start < region.start && holds(node, region.start) && !holds(node.body, entity.start);
  if (nodes.some((node) => isRepeated(node) || (node.kind === "jump" && node.keyword === "goto"))) return undefined;
  const isIt = (each: Expression): boolean => variableOf(withoutCasts(each)) === entity;
  const assigned = nodes.flatMap((node) =>
    node.kind === "assign" && !node.operator && isIt(node.left) && node.end < region.start ? node : [],
  );
  const sources = [...(entity.init ? [entity.init] : []), ...assigned.map(({ right }) => right)];
  const harmless = nodes.flatMap((node): readonly Syntax[] => {
    if (node.kind === "sizeof") return [node];
    if (entity.type.kind === "array") return [];
    if (node.kind === "expression") return assigned.flatMap((each) => (each === node.value ? each.left : []));
    if (node.kind === "call") return libraryCall(node) === "free" ? node.args.filter(isIt) : [];
    if (node.kind === "if") return [node.test].filter(isIt);
    if (node.kind === "unary") return node.operator === "!" ? [node.operand].filter(isIt) : [];
    return node.kind === "binary" && /^(==|!=|&&|\|\|)$/.test(node.operator)
      ? [node.left, node.right].filter(isIt)
      : [];
  });
  if (!entity.mentions.every((offset) => holds(region, offset) || harmless.some((node) => holds(node, offset))))
    return undefined;
  if (entity.type.kind === "array") return entity.init ? undefined : "scratch";
  if (sources.length !== 1 || entity.assignments !== assigned.length || !dialect.hasLibrary) return undefined;
  const allocator = libraryCall(withoutCasts(sources[0]));
  return allocator === "calloc"
    ? "zeros"
    : allocator === "malloc" || allocator === "aligned_alloc"
      ? "scratch"
      : undefined;
}
