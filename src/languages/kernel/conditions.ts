/** Conditions, and the two ways on from one. */
import { integer } from "../../ir/attributes.js";
import type { Value } from "../../ir/ir.js";
import { I1 } from "../../ir/types.js";
import type { Builder } from "./builder.js";
import { complement, constantOf, negation, shifted, type Cases, type Form } from "./forms.js";
import type { Domain, Need } from "./needs.js";
import type { Merged, Node } from "./nodes.js";

/** A condition. Where it is affine, `cases` say when it holds, provided that the needs are met. */
export interface Truth {
  readonly data: Value;
  readonly cases?: Cases;
  /** Why there are none, for a message. */
  readonly why?: string;
  readonly needs: readonly Need[];
}

export function decided({ cases, needs }: Truth): boolean | undefined {
  const values = needs.length === 0 ? cases?.map((forms) => forms.map(constantOf)) : undefined;
  if (!values || values.flat().includes(undefined)) return undefined;
  return values.some((each) => each.every((value) => (value as bigint) >= 0n));
}

/** When `left OPERATOR right` holds, given `left - right`. */
export function casesOf(operator: string, gap: Form): Cases {
  const [above, below] = [shifted(gap, -1n), negation(gap)];
  const table: Record<string, Cases> = {
    "<": [[below]],
    "<=": [[negation(above)]],
    ">": [[above]],
    ">=": [[gap]],
    "==": [[gap, negation(above)]],
    "!=": [[above], [below]],
  };
  return table[operator];
}

const INTEGER_PREDICATES = ["==", "!=", "<", "<=", ">", ">="];
const FLOAT_PREDICATES: Readonly<Record<string, number>> = { "==": 1, ">": 2, ">=": 3, "<": 4, "<=": 5, "!=": 13 };

export function comparison(
  builder: Builder,
  operator: string,
  type: { readonly kind: string; readonly isSigned?: boolean },
  left: Value,
  right: Value,
): Value {
  const rank = INTEGER_PREDICATES.indexOf(operator);
  const predicate = type.kind === "float" ? FLOAT_PREDICATES[operator] : rank < 2 || type.isSigned ? rank : rank + 4;
  return builder.op(type.kind === "float" ? "arith.cmpf" : "arith.cmpi", [left, right], I1, {
    predicate: integer(BigInt(predicate)),
  });
}

export function negated(builder: Builder, { data, cases, needs }: Truth): Truth {
  return {
    data: builder.op("arith.xori", [data, builder.constant(1n, I1)], I1),
    cases: cases && complement(cases),
    needs,
  };
}

/** With more ops than this, a branch is not computed ahead of its condition. */
const MOST_AHEAD = 12;

/** It touches no memory, and cannot fail. */
function isHarmless(node: Node): boolean {
  return node.kind === "index" || (node.kind === "op" && /^arith\.(?!div.i|rem|fpto)/.test(node.op.name));
}

/** Gives one value for the two that the branches have. */
export type Meet = (then: Value, otherwise: Value) => Value;

/** If both sides can run whatever the condition says: what comes before their values are selected, and what after. */
export type Flatten = (
  then: readonly Node[],
  otherwise: readonly Node[],
  meet: Meet,
) => { readonly ahead: readonly Node[]; readonly after: readonly Node[] } | undefined;

const ifHarmless: Flatten = (then, otherwise) => {
  const ahead = [...then, ...otherwise];
  return ahead.every(isHarmless) && ahead.length <= MOST_AHEAD ? { ahead, after: [] } : undefined;
};

/** Reads both sides, and joins what they give. */
export function inBranches<Side, Joined>(
  builder: Builder,
  truth: Truth,
  sides: readonly (() => Side)[],
  join: (then: Side, otherwise: Side, meet: Meet) => Joined,
  flatten = ifHarmless,
): Joined {
  const cases = [truth.cases, truth.cases && complement(truth.cases)].map((each) => affineCases(builder, each));
  const [then, otherwise] = sides.map((side, at) => {
    const domain: Domain = {
      parent: builder.domain,
      cases: cases[at] ?? [[]],
      isGuarded: builder.domain.isGuarded || !cases[at],
    };
    return builder.aside(domain, side);
  });
  const merged: Merged[] = [];
  const meet: Meet = (a, b) => {
    if (a === b) return a;
    merged.push({ then: a, otherwise: b, result: { type: a.type, name: a.name ?? b.name } });
    return merged[merged.length - 1].result;
  };
  const joined = join(then.result, otherwise.result, meet);

  // What is read under affine cases may rest on them.
  const flat = (cases.some(Boolean) ? ifHarmless : flatten)(then.nodes, otherwise.nodes, meet);
  if (flat) {
    for (const node of flat.ahead) builder.add(node);
    for (const { then: a, otherwise: b, result } of merged) builder.select(truth.data, a, b, result);
    for (const node of flat.after) builder.add(node);
    return joined;
  }
  const side = cases.findIndex((each) => each?.length === 1);
  const guard = side >= 0 ? { forms: (cases[side] as Cases)[0], isSwapped: side === 1 } : undefined;
  const needs = cases.some(Boolean) ? truth.needs : [];
  builder.add({
    kind: "if",
    condition: truth.data,
    guard,
    needs,
    merged,
    then: then.nodes,
    otherwise: otherwise.nodes,
    span: builder.span,
  });
  return joined;
}

/** Nothing, unless the condition is affine, and reads a counter. */
function affineCases({ atoms }: Builder, cases: Cases | undefined): Cases | undefined {
  if (!cases?.flat().some((form) => atoms.varies(form))) return undefined;
  const linear = cases.map((forms) => forms.map((form) => atoms.conjuncts(form)));
  return linear.flat().includes(undefined) ? undefined : linear.map((forms) => forms.flat() as Form[]);
}
