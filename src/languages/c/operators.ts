/** Builds the trees of operators from the lists that the grammar reads. */
import type { Expression } from "./syntax.js";

const LEVELS = [",", "||", "&&", "|", "^", "&", "== !=", "< <= > >=", "<< >>", "+ -", "* / %"];
const PRECEDENCE = new Map(LEVELS.flatMap((level, rank) => level.split(" ").map((operator) => [operator, rank])));

export function fold(head: Expression, tail: readonly (readonly [string, Expression])[]): Expression {
  let next = 0;
  const rankAhead = (): number => PRECEDENCE.get(tail.at(next)?.[0] ?? "") ?? -1;
  const climb = (first: Expression, least: number): Expression => {
    let left = first;
    for (let rank = rankAhead(); rank >= least; rank = rankAhead()) {
      const [operator, operand] = tail[next++];
      const right = climb(operand, rank + 1);
      left = { kind: "binary", operator, left, right, start: left.start, end: right.end };
    }
    return left;
  };
  return climb(head, 0);
}

type Suffix = { readonly end: number } & (
  | { readonly kind: "index"; readonly index: Expression }
  | { readonly kind: "call"; readonly args: readonly Expression[] }
  | { readonly kind: "." | "->"; readonly name: string }
  | { readonly kind: "step"; readonly operator: string }
);

export function postfix(operand: Expression, suffix: Suffix): Expression {
  const span = { start: operand.start, end: suffix.end };
  const target = (pointer: Expression): Expression => ({ ...span, kind: "unary", operator: "*", operand: pointer });
  switch (suffix.kind) {
    case "index":
      return target({ ...span, kind: "binary", operator: "+", left: operand, right: suffix.index });
    case "call":
      return { ...span, kind: "call", callee: operand, args: suffix.args };
    case "step":
      return { ...span, kind: "step", operator: suffix.operator, isPrefix: false, operand };
    case ".":
    case "->":
      return { ...span, kind: "member", operand: suffix.kind === "." ? operand : target(operand), name: suffix.name };
  }
}
