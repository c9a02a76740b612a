/** The facts of rules/schema/ops.dl. They are found when a rule first reads one. */
import type { Layer } from "../datalog/database.js";
import { isAnnotated } from "../ir/dialects/annotations.js";
import { INTEGER_PREDICATES, ROUNDING_MODES } from "../ir/dialects/arith.js";
import type { Op, Value } from "../ir/ir.js";
import { effectName, integerOf, walk } from "../ir/ops.js";
import { isAffineAccess, subscriptsOf } from "../region/accesses.js";
import { rootsOf, type Nest } from "../region/nest.js";
import { accessId, opId, statementId, valueId, type Entities } from "./entities.js";
import { lazily, type FactTable } from "./table.js";

const RELATIONS =
  `op dialect_of floating_values op_operand op_result has_region inner_block op_flag annotated kept_as_text floating access_op
  irregular_subscript value_type used_by_control`.split(/\s+/);

/** The ops of a nest's statements, and the values that they take and give, each with the number in its id. */
export interface Numbering {
  readonly ops: ReadonlyMap<Op, number>;
  readonly values: ReadonlyMap<Value, number>;
}

export function numberingOf({ statements }: Nest): Numbering {
  const [ops, values] = [new Map<Op, number>(), new Map<Value, number>()];
  const number = (value: Value): unknown => values.has(value) || values.set(value, values.size);
  const visit = (op: Op): void => {
    ops.set(op, ops.size);
    op.operands.forEach(number);
    op.results.forEach(number);
  };
  for (const statement of statements) for (const op of statement.ops) walk(op, visit);
  return { ops, values };
}

export function opFacts(entities: Entities): Layer["facts"] {
  return lazily(RELATIONS, (facts) => addOps(facts, entities));
}

function addOps(facts: FactTable, { nest, accesses }: Entities): void {
  const { ops, values } = numberingOf(nest);
  const idOf = (op: Op): string => opId(ops.get(op) ?? 0);
  const idOfValue = (value: Value): string => valueId(values.get(value) ?? 0);
  let blocks = 0;

  function addOp(op: Op, statement: string): void {
    const id = idOf(op);
    facts.add("op", id, statement, effectName(op));
    op.operands.forEach((operand, index) => facts.add("op_operand", id, index, idOfValue(operand)));
    for (const result of op.results) facts.add("op_result", id, idOfValue(result));
    for (const [attribute, flag] of flagsOf(op)) facts.add("op_flag", id, attribute, flag);
    if (isAnnotated(op)) facts.add("annotated", id);
    if (op.foreign) facts.add("kept_as_text", id);
    if (nest.floating.has(op.results[0])) facts.add("floating", id);
    if (isAffineAccess(op) && hasIrregularSubscript(op, nest)) facts.add("irregular_subscript", id);
    if (op.regions.length > 0) facts.add("has_region", id);
    for (const block of op.regions.flatMap((region) => region.blocks)) {
      for (const inner of block.ops) facts.add("inner_block", idOf(inner), blocks);
      blocks++;
    }
  }

  nest.statements.forEach((statement, position) => {
    for (const op of statement.ops) walk(op, (inner) => addOp(inner, statementId(position)));
  });
  const dialects = new Map([...ops.keys()].map((op) => [effectName(op), op.name.split(".", 1)[0]]));
  dialects.forEach((dialect, name) => facts.add("dialect_of", name, dialect));
  facts.add("floating_values", nest.floating.size);
  accesses.forEach(({ op }, index) => facts.add("access_op", accessId(index), idOf(op)));
  values.forEach((number, { type }) =>
    facts.add("value_type", valueId(number), type?.kind ?? "other", type && "bits" in type ? type.bits : 0),
  );
  for (const root of rootsOf(nest))
    walk(root, (op) => {
      if (ops.has(op)) return;
      for (const operand of op.operands) if (values.has(operand)) facts.add("used_by_control", idOfValue(operand));
    });
}

function hasIrregularSubscript(op: Op, { space }: Nest): boolean {
  return subscriptsOf(op, space).some(({ form }) => !space.isAffine(form) || space.mayFail(form));
}

function flagsOf(op: Op): [attribute: string, flag: string][] {
  const flags: [string, string][] = [];
  for (const [name, attribute] of op.attributes) {
    if ((name === "fastmath" || name === "overflowFlags") && attribute.kind === "other")
      for (const flag of /<(.*)>/.exec(attribute.text)?.[1].match(/\w+/g) ?? []) flags.push([name, flag]);
    const words =
      name === "roundingmode" ? ROUNDING_MODES : op.name === "arith.cmpi" && name === "predicate" && INTEGER_PREDICATES;
    if (words) flags.push([name, words[Number(integerOf(op, name))] ?? "unknown"]);
  }
  return flags;
}
