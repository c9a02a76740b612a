/** The cf dialect: branches between blocks. */
import { integersIn } from "../attributes.js";
import type { Value } from "../ir.js";
import { I32 } from "../types.js";
import { typeOf, type Dialect, type OpView, type Phrases } from "./definition.js";
import {
  A_BOOLEAN,
  A_STRING,
  MANY,
  requireCount,
  segment,
  STATIC_SIZES,
  typed,
  UNCHECKED,
  versioned,
} from "./parts.js";

/** What a switch passes to its default block, and then to each case. */
function passedBySwitch(op: OpView): (readonly Value[])[] {
  let taken = 0;
  const sizes = integersIn(op.attributes, "case_operand_segments");
  return [op.values("default"), ...sizes.map((size) => op.values("cases").slice(taken, (taken += Number(size))))];
}

function caseValues({ attributes }: OpView): readonly bigint[] {
  return attributes.has("case_values") ? integersIn(attributes, "case_values") : [];
}

function printSwitch(op: OpView, out: Phrases): string {
  const type = op.type("flag");
  const labels = ["default", ...caseValues(op).map((value) => BigInt.asUintN("bits" in type ? type.bits : 64, value))];
  const cases = passedBySwitch(op).map(
    (values, at) => `${out.newline(1)}${labels[at]}: ${out.successor(op, at, values)}`,
  );
  const flag = `${out.values(op.values("flag"))} : ${out.spell.type(type)}`;
  const end = cases.length > 1 ? out.newline() : "";
  return ` ${flag}, [${cases.join(",")}${end}]${out.attributes(op, ["case_values", "case_operand_segments"])}`;
}

export const CF: Dialect = {
  assert: { operands: { condition: A_BOOLEAN }, attributes: { msg: A_STRING }, syntax: " $condition, $msg$attrs" },
  br: {
    operands: { operands: MANY },
    successors: (op) => [op.types("operands")],
    terminator: true,
    syntax: " $successor(operands)$attrs",
  },
  cond_br: {
    operands: { condition: A_BOOLEAN, whenTrue: { count: segment(1) }, whenFalse: MANY },
    attributes: { branch_weights: { ...versioned(STATIC_SIZES), notation: { kind: "integers", type: I32 } } },
    successors: (op) => [op.types("whenTrue"), op.types("whenFalse")],
    segments: true,
    terminator: true,
    syntax: " $condition{ weights([$branch_weights])}, $successor(whenTrue), $successor(whenFalse)$attrs",
  },
  switch: {
    operands: {
      flag: typed("an integer", ({ kind }) => kind === "integer"),
      default: { count: segment(1) },
      cases: MANY,
    },
    attributes: { case_values: UNCHECKED, case_operand_segments: UNCHECKED },
    successors: (op) => passedBySwitch(op).map((values) => values.map(typeOf)),
    segments: true,
    terminator: true,
    verify: (op) => {
      const [, ...cases] = passedBySwitch(op);
      requireCount("case values", caseValues(op).length, cases.length);
      requireCount("case operands", op.values("cases").length, cases.flat().length);
    },
    syntax: printSwitch,
  },
};
