/** The scf dialect. */
import { integersIn } from "../attributes.js";
import type { Type } from "../ir.js";
import { I1, INDEX } from "../types.js";
import type { Definition, Dialect, OpView, Phrases, RegionSpec } from "./definition.js";
import {
  A_BOOLEAN,
  AN_INDEX,
  ANY,
  dynamicIn,
  indices,
  INTEGERS,
  like,
  MANY,
  marker,
  requireCount,
  resultTypes,
  segment,
  STATIC_SIZES,
  UNCHECKED,
  versioned,
  YIELD,
} from "./parts.js";

const BODY: RegionSpec = { args: () => [], terminator: "scf.yield", implicit: true, yields: resultTypes };
const RESULTS = { results: MANY };
const INITS = { ...MANY, types: resultTypes };

function arrow(op: OpView, out: Phrases): string {
  return op.op.results.length > 0 ? ` -> ${out.spell.resultTypes(resultTypes(op))}` : "";
}

const FOR: Definition = {
  operands: { lower: INTEGERS, upper: like("lower"), step: like("lower"), inits: INITS },
  results: RESULTS,
  attributes: { unsignedCmp: marker("unsigned") },
  regions: [{ ...BODY, args: (op) => [op.type("lower"), ...resultTypes(op)] }],
  syntax: (op, out) => {
    const header = (): string => {
      const [variable, ...carried] = op.args();
      const [lower, upper, step] = op.op.operands.map((operand) => out.value(operand));
      const type = op.type("lower").kind === "index" ? "" : ` : ${out.spell.type(op.type("lower"))} `;
      const loop = `${out.argument(variable)} = ${lower} to ${upper} step ${step}`;
      return `${op.attributes.has("unsignedCmp") ? " unsigned" : ""} ${loop}${out.carried("iter_args", carried, op.values("inits"))} ${type}`;
    };
    return out.region(op, 0, header) + out.attributes(op, ["unsignedCmp"]);
  },
};

const IF: Definition = {
  operands: { condition: A_BOOLEAN },
  results: RESULTS,
  regions: (op) => [BODY, op.op.results.length > 0 ? BODY : { ...BODY, blocks: "optional" }],
  syntax: (op, out) => {
    const types = op.op.results.length > 0 ? ` -> (${out.spell.typeList(resultTypes(op))})` : "";
    return ` ${out.values(op.op.operands)}${types} ${out.branches(op)}${out.attributes(op)}`;
  },
};

const initTypes = (op: OpView): readonly Type[] => op.types("inits");

const WHILE: Definition = {
  operands: { inits: MANY },
  results: RESULTS,
  regions: [
    { args: initTypes, terminator: "scf.condition", yields: (op) => [I1, ...resultTypes(op)] },
    { args: resultTypes, terminator: "scf.yield", yields: initTypes },
  ],
  syntax: (op, out) => {
    const before = out.region(op, 0, () => {
      const inits = op.args().length > 0 ? ` (${out.assignments(op.args(), op.op.operands)})` : "";
      return `${inits} : ${out.spell.signature(initTypes(op), resultTypes(op))} `;
    });
    const after = out.region(op, 1);
    const rest = out.attributes(op);
    return `${before} do ${after}${rest && ` attributes${rest}`}`;
  },
};

const BOUNDS = indices(segment(0));

const PARALLEL: Definition = {
  operands: { lower: BOUNDS, upper: BOUNDS, steps: BOUNDS, inits: INITS },
  results: RESULTS,
  regions: [{ ...BODY, args: (op) => op.types("steps"), terminator: "scf.reduce" }],
  segments: true,
  syntax: (op, out) => {
    const [lower, upper, steps, inits] = ["lower", "upper", "steps", "inits"].map((group) =>
      out.values(op.values(group)),
    );
    const loop = `(${lower}) to (${upper}) step (${steps})${inits && ` init (${inits})`}${arrow(op, out)}`;
    return out.region(op, 0, () => ` (${out.variables(op.args())}) = ${loop} `, "shown") + out.attributes(op);
  },
};

const REDUCE: Definition = {
  operands: { operands: MANY },
  regions: (op) =>
    op
      .types("operands")
      .map((type) => ({ args: () => [type, type], terminator: "scf.reduce.return", yields: () => [type] })),
  terminator: true,
  syntax: (op, out) => {
    const values = op.op.operands.length > 0 ? `(${out.typedValues(op.op.operands)})` : "";
    return `${values} ${op.op.regions.map((_, at) => out.region(op, at)).join(", ")}${out.attributes(op)}`;
  },
};

const FORALL_BOUNDS = { staticLowerBound: STATIC_SIZES, staticUpperBound: STATIC_SIZES, staticStep: STATIC_SIZES };

function printForallHeader(op: OpView, out: Phrases): string {
  const [lower, upper, steps] = Object.keys(FORALL_BOUNDS).map((name) =>
    out.mixed(integersIn(op.attributes, name), op.values(name)),
  );
  const rank = op.args().length - op.op.results.length;
  const isNormal = /^[0, ]*$/.test(lower) && integersIn(op.attributes, "staticStep").every((step) => step === 1n);
  const range = isNormal ? `in (${upper})` : `= (${lower}) to (${upper}) step (${steps})`;
  const shared = out.carried("shared_outs", op.args().slice(rank), op.values("outputs"));
  return ` (${out.variables(op.args().slice(0, rank))}) ${range}${shared} `;
}

const FORALL: Definition = {
  operands: {
    ...Object.fromEntries(Object.keys(FORALL_BOUNDS).map((name) => [name, dynamicIn(name)])),
    outputs: INITS,
  },
  results: RESULTS,
  attributes: { ...FORALL_BOUNDS, mapping: UNCHECKED },
  regions: [
    {
      args: (op) => [...integersIn(op.attributes, "staticStep").map(() => INDEX), ...resultTypes(op)],
      terminator: "scf.forall.in_parallel",
      implicit: true,
    },
  ],
  segments: true,
  verify: ({ attributes }) => {
    const [lower, upper, steps] = Object.keys(FORALL_BOUNDS).map((name) => integersIn(attributes, name).length);
    requireCount("lower bounds", lower, steps);
    requireCount("upper bounds", upper, steps);
  },
  syntax: (op, out) =>
    out.region(op, 0, () => printForallHeader(op, out), op.op.results.length > 0 ? "shown" : undefined) +
    out.attributes(op, Object.keys(FORALL_BOUNDS)),
};

const INDEX_SWITCH: Definition = {
  operands: { selector: AN_INDEX },
  results: RESULTS,
  attributes: { cases: STATIC_SIZES },
  regions: (op) => [BODY, ...integersIn(op.attributes, "cases").map(() => BODY)],
  syntax: (op, out) => {
    const types = op.op.results.length > 0 ? ` -> ${out.spell.typeList(resultTypes(op))}` : "";
    const header = ` ${out.values(op.op.operands)}${out.attributes(op, ["cases"])}${types} `;
    const cases = integersIn(op.attributes, "cases").map((value, at) =>
      out.region(op, at + 1, () => `${out.newline()}case ${value} `, "shown"),
    );
    return `${header}${cases.join("")}${out.newline()}default ${out.region(op, 0)}`;
  },
};

export const SCF: Dialect = {
  for: FOR,
  if: IF,
  while: WHILE,
  parallel: PARALLEL,
  reduce: REDUCE,
  forall: FORALL,
  index_switch: INDEX_SWITCH,
  yield: YIELD,
  condition: {
    operands: { condition: A_BOOLEAN, operands: MANY },
    terminator: true,
    syntax: "($condition)$attrs{ $operands : $type(operands)}",
  },
  "reduce.return": { operands: { value: ANY }, terminator: true, syntax: " $value$attrs : $type(value)" },
  "forall.in_parallel": { regions: [{ args: () => [] }], terminator: true, syntax: " $region$attrs" },
  execute_region: {
    results: RESULTS,
    attributes: { no_inline: versioned(marker("no_inline")) },
    regions: [{ ...BODY, blocks: "any", implicit: false }],
    syntax: "{ -> $results(results)}{ $no_inline} $region$attrs",
  },
};
