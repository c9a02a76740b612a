/** Turns the parts that grammar/mlir/structured.peggy has read into the generic model. */
import type { Source } from "../../source.js";
import { constant } from "../affine.js";
import { denseIntegers, integer, integerIn, integers, UNIT } from "../attributes.js";
import type { Attribute, Attributes, Type } from "../ir.js";
import { reject } from "../malformed.js";
import { I1, I32, INDEX } from "../types.js";
import { appliedMap, type AppliedMap, type ExprSyntax } from "./expressions.js";
import { merge, requireInputs, splitMixed, withTypes } from "./form.js";
import type { Argument, Label, OpBody, RegionSyntax, Use } from "./syntax.js";

type Optional<T> = T | null;
type Entries = Readonly<Record<string, Attribute | null | undefined | false>>;

/** `iter_args(%a = %x) -> (f32)` and its like. */
interface Carried {
  readonly pairs: readonly (readonly [Argument, Use])[];
  readonly types: readonly Type[];
}

const ABSENT: RegionSyntax = { blocks: [] };

export function attributesOf(entries: Entries, dictionary: Optional<Attributes>): Map<string, Attribute> {
  const attributes = new Map<string, Attribute>();
  for (const [name, value] of Object.entries(entries)) if (value) attributes.set(name, value);
  if (dictionary) merge(attributes, dictionary);
  return attributes;
}

export const string = (value: Optional<string>): Optional<Attribute> =>
  value === null ? null : { kind: "string", value };

function allOf(type: Type, values: readonly Argument[]): Argument[] {
  return values.map(({ name, index, at, location }) => ({ name, index, at, type, location }));
}

function segments(...groups: readonly (readonly unknown[])[]): Attribute {
  return integers(
    groups.map(({ length }) => length),
    I32,
  );
}

/** Gives a region the arguments that its op's header names. */
function withArguments(region: RegionSyntax, args: readonly Argument[]): RegionSyntax {
  if (args.length === 0) return region;
  const entry = region.blocks.at(0) ?? { at: args[0].at, args: [], ops: [] };
  if (entry.args.length > 0) reject("the op names the arguments of its region, so the first block cannot");
  return {
    blocks: [{ label: entry.label, at: entry.at, args, ops: entry.ops }, ...region.blocks.slice(1)],
    end: region.end,
  };
}

function carry(carried: Optional<Carried>): { args: Argument[]; inits: readonly Use[]; resultTypes: readonly Type[] } {
  const { pairs = [], types = [] } = carried ?? {};
  const inits = withTypes(
    pairs.map(([, init]) => init),
    types,
  );
  return { args: pairs.map(([arg], at) => ({ ...arg, type: types[at] })), inits, resultTypes: types };
}

interface Parameter extends Partial<Argument> {
  readonly type: Type;
  readonly attributes: Optional<Attributes>;
}

interface FunctionParts {
  readonly visibility: Optional<string>;
  readonly name: string;
  readonly inputs: readonly Parameter[];
  readonly outputs: readonly Parameter[];
  readonly dictionary: Optional<Attributes>;
  readonly body: Optional<RegionSyntax>;
}

export function func({ visibility, name, inputs, outputs, dictionary, body }: FunctionParts): OpBody {
  const annotations = (parameters: readonly Parameter[]): Attribute => ({
    kind: "array",
    elements: parameters.map(({ attributes }) => ({ kind: "dictionary", entries: attributes ?? new Map() })),
  });
  const named = inputs.filter((input): input is Parameter & Argument => input.name !== undefined);
  if (named.length > 0 && named.length < inputs.length) reject("either every argument has a name or none has");
  const region = body ? withArguments(body, named) : ABSENT;
  if (body && region.blocks.length === 0) reject("a function's body cannot be empty");
  const type: Type = {
    kind: "function",
    inputs: inputs.map(({ type }) => type),
    results: outputs.map(({ type }) => type),
  };
  const entries: Entries = {
    sym_name: string(name),
    sym_visibility: string(visibility),
    function_type: { kind: "type", type },
    arg_attrs: inputs.some(({ attributes }) => attributes) && annotations(inputs),
    res_attrs: outputs.some(({ attributes }) => attributes) && annotations(outputs),
  };
  return { attributes: attributesOf(entries, dictionary), regions: [region] };
}

export function constantBound(value: bigint): AppliedMap {
  return { map: { dims: 0, symbols: 0, results: [constant(value)] }, operands: [] };
}

export function valueBound(use: Use): AppliedMap {
  return { map: { dims: 0, symbols: 1, results: [{ kind: "symbol", position: 0 }] }, operands: [use] };
}

export function mapBound(attribute: Attribute, inputs: readonly (readonly Use[])[]): AppliedMap {
  if (attribute.kind !== "map") return reject("expected a number, a value or an affine map as the bound");
  requireInputs(attribute.map, inputs);
  return { map: attribute.map, operands: inputs.flat() };
}

export function checkedBound(bound: AppliedMap, hasKeyword: boolean, keyword: string): AppliedMap {
  return bound.map.results.length > 1 && !hasKeyword
    ? reject(`a bound with several results needs '${keyword}'`)
    : bound;
}

interface Loop<Bound, Step = Bound> {
  readonly variables: readonly Argument[];
  readonly lower: Bound;
  readonly upper: Bound;
  readonly step: Step;
  readonly body: RegionSyntax;
  readonly dictionary: Optional<Attributes>;
}

export function affineFor(loop: Loop<AppliedMap, bigint>, carried: Optional<Carried>): OpBody {
  const { lower, upper } = loop;
  const { args, inits, resultTypes } = carry(carried);
  const entries: Entries = {
    lowerBoundMap: { kind: "map", map: lower.map },
    upperBoundMap: { kind: "map", map: upper.map },
    step: integer(loop.step, INDEX),
    operandSegmentSizes: segments(lower.operands, upper.operands, inits),
  };
  return {
    operands: [...allOf(INDEX, [...lower.operands, ...upper.operands]), ...inits],
    resultTypes,
    attributes: attributesOf(entries, loop.dictionary),
    regions: [withArguments(loop.body, [...allOf(INDEX, loop.variables), ...args])],
  };
}

export function affineParallel(
  source: Source,
  loop: Loop<readonly (readonly ExprSyntax[])[], Optional<readonly bigint[]>>,
  reductions: readonly string[],
  resultTypes: readonly Type[],
): OpBody {
  const [lower, upper] = [loop.lower, loop.upper].map((groups) => appliedMap(source, groups.flat(), true));
  const list = (values: readonly bigint[]): Attribute => ({
    kind: "array",
    elements: values.map((value) => integer(value)),
  });
  const entries: Entries = {
    lowerBoundsMap: { kind: "map", map: lower.map },
    upperBoundsMap: { kind: "map", map: upper.map },
    lowerBoundsGroups: denseIntegers(
      loop.lower.map(({ length }) => length),
      "tensor",
    ),
    upperBoundsGroups: denseIntegers(
      loop.upper.map(({ length }) => length),
      "tensor",
    ),
    steps: list(loop.step ?? loop.variables.map(() => 1n)),
    reductions: { kind: "array", elements: reductions.map((value) => ({ kind: "string", value })) },
  };
  return {
    operands: allOf(INDEX, [...lower.operands, ...upper.operands]),
    resultTypes,
    attributes: attributesOf(entries, loop.dictionary),
    regions: [withArguments(loop.body, allOf(INDEX, loop.variables))],
  };
}

interface Branches {
  readonly resultTypes: readonly Type[];
  readonly then: RegionSyntax;
  readonly otherwise: Optional<RegionSyntax>;
  readonly dictionary: Optional<Attributes>;
}

function conditional(operands: readonly Use[], entries: Entries, branches: Branches): OpBody {
  const { resultTypes, then, otherwise, dictionary } = branches;
  return { operands, resultTypes, attributes: attributesOf(entries, dictionary), regions: [then, otherwise ?? ABSENT] };
}

export function affineIf(condition: Attribute, inputs: readonly (readonly Use[])[], branches: Branches): OpBody {
  if (condition.kind !== "set") return reject("expected an integer set as the condition");
  requireInputs(condition.set, inputs);
  return conditional(allOf(INDEX, inputs.flat()), { condition }, branches);
}

export function scfIf(condition: Use, branches: Branches): OpBody {
  return conditional(allOf(I1, [condition]), {}, branches);
}

export function scfFor(loop: Loop<Use>, carried: Optional<Carried>, type: Optional<Type>, isUnsigned: boolean): OpBody {
  const { args, inits, resultTypes } = carry(carried);
  return {
    operands: [...allOf(type ?? INDEX, [loop.lower, loop.upper, loop.step]), ...inits],
    resultTypes,
    attributes: attributesOf({ unsignedCmp: isUnsigned && UNIT }, loop.dictionary),
    regions: [withArguments(loop.body, [...allOf(type ?? INDEX, loop.variables), ...args])],
  };
}

export function scfParallel(loop: Loop<readonly Use[]>, inits: readonly Use[], resultTypes: readonly Type[]): OpBody {
  const { lower, upper, step } = loop;
  return {
    operands: [...allOf(INDEX, [...lower, ...upper, ...step]), ...withTypes(inits, resultTypes)],
    resultTypes,
    attributes: attributesOf({ operandSegmentSizes: segments(lower, upper, step, inits) }, loop.dictionary),
    regions: [withArguments(loop.body, allOf(INDEX, loop.variables))],
  };
}

export function scfForall(loop: Loop<readonly (Use | bigint)[]>, carried: Optional<Carried>): OpBody {
  const [lower, upper, step] = [loop.lower, loop.upper, loop.step].map(splitMixed);
  const { args, inits, resultTypes } = carry(carried);
  const entries: Entries = {
    staticLowerBound: lower.sizes,
    staticUpperBound: upper.sizes,
    staticStep: step.sizes,
    operandSegmentSizes: segments(lower.operands, upper.operands, step.operands, inits),
  };
  return {
    operands: [...allOf(INDEX, [...lower.operands, ...upper.operands, ...step.operands]), ...inits],
    resultTypes,
    attributes: attributesOf(entries, loop.dictionary),
    regions: [withArguments(loop.body, [...allOf(INDEX, loop.variables), ...args])],
  };
}

export function scfWhile(
  carried: Carried,
  resultTypes: readonly Type[],
  [before, after]: readonly RegionSyntax[],
  dictionary: Optional<Attributes>,
): OpBody {
  const { args, inits } = carry(carried);
  const regions = [withArguments(before, args), after];
  return { operands: inits, resultTypes, attributes: attributesOf({}, dictionary), regions };
}

interface Target {
  readonly label: Label;
  readonly operands: readonly Use[];
}

export function cfSwitch(
  flag: Use & { type: Type },
  otherwise: Target,
  cases: readonly (Target & { readonly literal: string })[],
  dictionary: Optional<Attributes>,
): OpBody {
  const passed = cases.map(({ operands }) => operands);
  const values = cases.map(({ literal }) => integerIn(flag.type, literal));
  const entries: Entries = {
    case_values: cases.length > 0 && denseIntegers(values, "vector", flag.type),
    case_operand_segments: integers(
      passed.map(({ length }) => length),
      I32,
    ),
    operandSegmentSizes: segments([flag], otherwise.operands, passed.flat()),
  };
  return {
    operands: [flag, ...otherwise.operands, ...passed.flat()],
    attributes: attributesOf(entries, dictionary),
    successors: [otherwise, ...cases].map(({ label }) => label),
  };
}

/** `types` is the result's, after the condition's if that is no `i1`. */
export function select(operands: readonly Use[], types: readonly Type[], dictionary: Optional<Attributes>): OpBody {
  const [condition, result] = types.length === 1 ? [I1, types[0]] : types;
  const attributes = attributesOf({}, dictionary);
  return { operands: withTypes(operands, [condition, result, result]), resultTypes: [result], attributes };
}
