/** `where`: one nest with an `if` where that means the same, and otherwise a mask in a temporary. */
import { type Form } from "../../kernel/forms.js";
import type { Access } from "../../kernel/needs.js";
import { type Node } from "../../kernel/nodes.js";
import { unfit } from "../../kernel/unfit.js";
import type { Branch, Statement, StatementOf } from "../syntax.js";
import { LOGICAL } from "../types.js";
import { evaluated, store } from "./arrays.js";
import { assignment, atPoint, targetOf } from "./assignments.js";
import { conform } from "./bounds.js";
import { branch, connected } from "./branches.js";
import { eachPoint } from "./loops.js";
import { unary } from "./numbers.js";
import type { Reader } from "./reader.js";
import { isSameElement } from "./speculation.js";
import { accessesIn, tried } from "./stores.js";
import type { Elements, Scalar } from "./values.js";

/** Whether an array that the nodes store is also touched at another element. */
function overlaps(nodes: readonly Node[]): boolean {
  const [loads, stores] = [accessesIn(nodes, "load"), accessesIn(nodes, "store")];
  return [...loads, ...stores].some((access) =>
    stores.some((other) => other.base === access.base && !isSameElement(access, other)),
  );
}

function inMasked(reader: Reader, statement: Statement, read: (own: StatementOf<"assign" | "where">) => void): void {
  const outer = reader.builder.span;
  reader.builder.span = { start: statement.start, end: statement.end };
  if (statement.kind !== "assign" && statement.kind !== "where")
    unfit("a where holds more than assignments", undefined, statement.start);
  read(statement);
  reader.builder.span = outer;
}

/** Each mask is evaluated once, and each statement is done for all elements before the next. */
function masked(reader: Reader, [first, ...rest]: readonly Branch[], outer?: Elements): void {
  const test = first.test && reader.elementsOf(first.test);
  if (test && (test.type.base !== "logical" || test.shape.length === 0)) unfit("a mask is no array of logicals");
  const within = (inner: Elements, isNegated: boolean): Elements => {
    const own = (point: readonly Form[]): Scalar =>
      isNegated ? unary(reader, ".not.", inner.at(point)) : inner.at(point);
    return {
      type: LOGICAL,
      shape: conform(reader, inner.shape, outer?.shape ?? []),
      at: (point) => (outer ? connected(reader, true, outer.at(point), () => own(point), false) : own(point)),
    };
  };
  const mask = test ? evaluated(reader, "mask", within(test, false)) : outer;
  for (const statement of first.body)
    inMasked(reader, statement, (own) =>
      own.kind === "assign" ? assignment(reader, own, mask) : masked(reader, own.branches, mask),
    );
  if (rest.length > 0 && mask) masked(reader, rest, within(mask, true));
}

export function where(reader: Reader, { branches }: StatementOf<"where">): void {
  const shapes: (readonly Form[])[] = [];
  /** The same for one element, with `if`. */
  function stepOf([first, ...rest]: readonly Branch[]): (point: readonly Form[]) => void {
    if (!first) return () => undefined;
    const test = first.test && reader.elementsOf(first.test);
    if (test) shapes.push(test.shape);
    const steps: ((point: readonly Form[]) => void)[] = [];
    for (const statement of first.body)
      inMasked(reader, statement, (own) => {
        if (own.kind !== "assign") return void steps.push(stepOf(own.branches));
        const value = reader.elementsOf(own.value);
        const target = targetOf(reader, own.target, value);
        shapes.push(target.shape);
        steps.push((point) => inMasked(reader, own, () => store(reader, target, point, atPoint(value, point))));
      });
    const [all, otherwise] = [(point: readonly Form[]): void => steps.forEach((step) => step(point)), stepOf(rest)];
    return (point) =>
      test
        ? branch(
            reader,
            test.at(point),
            () => all(point),
            () => otherwise(point),
            true,
          )
        : all(point);
  }
  /** What reductions read, before the nest. */
  const ahead: Access[] = [];
  const isSound = (nodes: readonly Node[]): boolean =>
    !overlaps(nodes) && !accessesIn(nodes, "store").some(({ base }) => ahead.some((load) => load.base === base));
  const inOneNest = (): void => {
    const step = stepOf(branches);
    ahead.push(...accessesIn(reader.builder.nodes, "load"));
    if (shapes.some((shape) => shape.length === 0)) unfit("a mask is no array of logicals");
    eachPoint(
      reader,
      shapes.reduce((a, b) => conform(reader, a, b)),
      step,
    );
  };
  reader.costly.add("where");
  // A mask that each element needs only for itself is an `if`.
  if (!tried(reader, inOneNest, isSound)) masked(reader, branches);
}
