/** Whether a function may read a local variable again, before it next assigns it. */
import { holds, partsOf, within, type Definition, type Entity, type Statement, type Syntax } from "./syntax.js";

/** Whether the variable is live where `break` and `continue` lead. */
interface Exits {
  readonly onBreak: boolean;
  readonly onContinue: boolean;
}

export function isLiveAfter(entity: Entity, target: Statement, { body }: Definition): boolean {
  const isNamedIn = (node: Syntax): boolean =>
    entity.mentions.some((offset) => holds(node, offset)) || holds(node, entity.start);
  let found = false;

  function before(node: Syntax | undefined, after: boolean, exits: Exits): boolean {
    if (!node) return after;
    if (node === target) found ||= after;
    const inTurn = (parts: readonly (Syntax | undefined)[], end = after): boolean =>
      parts.reduceRight((live, part) => before(part, live, exits), end);
    switch (node.kind) {
      case "name":
        return after || node.entity === entity;
      case "assign":
        return !node.operator && node.left.kind === "name" && node.left.entity === entity
          ? before(node.right, false, exits)
          : inTurn([node.right, node.left]);
      case "declaration":
        return inTurn(partsOf(node), after && !node.declared.some((each) => each.entity === entity));
      case "block":
      case "expression":
      case "cast":
      case "label":
        return inTurn(partsOf(node));
      case "binary":
        return node.operator === "," ? inTurn(partsOf(node)) : unordered(node, after, exits);
      case "if":
        return before(
          node.test,
          [node.then, node.otherwise].map((side) => before(side, after, exits)).includes(true),
          exits,
        );
      case "jump": {
        const lands = { break: exits.onBreak, continue: exits.onContinue, return: false, goto: true }[node.keyword];
        return before(node.value, lands, exits);
      }
      case "loop": {
        const round = (atTop: boolean): { atTest: boolean; atBody: boolean } => {
          const atTest = before(node.test, after || atTop, exits);
          const atStep = before(node.step, atTest, exits);
          return { atTest, atBody: before(node.body, atStep, { onBreak: after, onContinue: atStep }) };
        };
        // What is live at the top after one round stays so. A second tells the target, if it is inside.
        const first = round(false);
        const { atTest, atBody } = first.atBody && holds(node.body, target.start) ? round(true) : first;
        return before(node.init, node.keyword === "do" ? atBody : atTest || before(node.test, atBody, exits), exits);
      }
      case "switch":
        before(node.body, after, { ...exits, onBreak: after });
        return after || isNamedIn(node) || within(node).some(({ kind }) => kind === "jump");
      default:
        return unordered(node, after, exits);
    }
  }

  /** No assignment in it is sure to come first. */
  function unordered(node: Syntax, after: boolean, exits: Exits): boolean {
    return (
      partsOf(node)
        .map((part) => before(part, after, exits))
        .includes(true) || after
    );
  }

  before(body, false, { onBreak: true, onContinue: true });
  return found;
}
