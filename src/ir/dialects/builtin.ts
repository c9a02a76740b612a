/** Modules and functions, and the two ops that front ends use for an undefined value. */
import { required } from "../attributes.js";
import type { Attribute, Attributes, Type } from "../ir.js";
import { reject } from "../malformed.js";
import { quoteIfNeeded } from "../strings.js";
import type { AttributeSpec, Dialect, OpView, Phrases } from "./definition.js";
import { A_STRING, A_SYMBOL, ANY, MANY, optional, requireCount, typed, UNCHECKED, YIELD } from "./parts.js";

type FunctionType = Extract<Type, { kind: "function" }>;

function asFunction(type: Type): FunctionType {
  return type.kind === "function" ? type : reject("needs a function type");
}

export function signatureOf(attributes: Attributes): FunctionType {
  return asFunction(required(attributes, "function_type", "type").type);
}

export function spellSymbolName(attributes: Attributes): string {
  return `@${quoteIfNeeded(required(attributes, "sym_name", "string").value)}`;
}

const isEmptyDictionary = (attribute: Attribute): boolean =>
  attribute.kind === "dictionary" && attribute.entries.size === 0;

const DICTIONARIES: AttributeSpec = {
  description: "an array of dictionaries",
  optional: true,
  accepts: (attribute) => attribute.kind === "array" && attribute.elements.every(({ kind }) => kind === "dictionary"),
  normalize: (attribute) =>
    attribute.kind === "array" && attribute.elements.every(isEmptyDictionary) ? undefined : attribute,
};

const VISIBILITY: AttributeSpec = {
  description: "public, private or nested",
  optional: true,
  accepts: (attribute) => attribute.kind === "string" && ["public", "private", "nested"].includes(attribute.value),
};

function printFunction(op: OpView, out: Phrases): string {
  const { attributes } = op;
  const { inputs, results } = signatureOf(attributes);
  const [body] = op.op.regions;
  const annotation = (name: string, at: number): string => {
    const dictionary = attributes.has(name) && required(attributes, name, "array").elements[at];
    return dictionary && !isEmptyDictionary(dictionary) ? ` ${out.spell.attribute(dictionary)}` : "";
  };
  const header = (): string => {
    const visibility = attributes.has("sym_visibility")
      ? `${required(attributes, "sym_visibility", "string").value} `
      : "";
    const args = inputs.map((type, at) => {
      const name = body.blocks.length > 0 ? `${out.value(op.args()[at])}: ` : "";
      return name + out.spell.type(type) + annotation("arg_attrs", at);
    });
    const outputs = attributes.has("res_attrs")
      ? `(${results.map((type, at) => out.spell.type(type) + annotation("res_attrs", at)).join(", ")})`
      : out.spell.resultTypes(results);
    const rest = out.attributes(op, ["sym_name", "sym_visibility", "function_type", "arg_attrs", "res_attrs"]);
    const arrow = results.length > 0 ? ` -> ${outputs}` : "";
    return ` ${visibility}${spellSymbolName(attributes)}(${args.join(", ")})${arrow}${rest && ` attributes${rest}`}`;
  };
  return body.blocks.length > 0 ? out.region(op, 0, () => `${header()} `) : header();
}

function verifyFunction({ attributes }: OpView): void {
  const { inputs, results } = signatureOf(attributes);
  for (const [name, types] of Object.entries({ arg_attrs: inputs, res_attrs: results })) {
    if (attributes.has(name)) requireCount(name, required(attributes, name, "array").elements.length, types.length);
  }
}

export const BUILTIN: Dialect = {
  module: {
    attributes: { sym_name: optional(A_STRING), sym_visibility: UNCHECKED },
    regions: [{ args: () => [] }],
    isolated: true,
    syntax: (op, out) => {
      const name = op.attributes.has("sym_name") ? ` ${spellSymbolName(op.attributes)}` : "";
      const rest = out.attributes(op, ["sym_name"]);
      return out.region(op, 0, () => `${name}${rest && ` attributes${rest}`} `);
    },
  },
  unrealized_conversion_cast: {
    operands: { inputs: MANY },
    results: { outputs: MANY },
    syntax: "{ $inputs : $type(inputs)} to $type(outputs)$attrs",
  },
};

const A_FUNCTION = typed("a function", (type) => type.kind === "function");

export const FUNC: Dialect = {
  func: {
    attributes: {
      sym_name: A_STRING,
      sym_visibility: VISIBILITY,
      arg_attrs: DICTIONARIES,
      res_attrs: DICTIONARIES,
      function_type: UNCHECKED,
      no_inline: UNCHECKED,
    },
    regions: [
      {
        blocks: "any",
        args: (op) => signatureOf(op.attributes).inputs,
        terminator: "func.return",
        yields: (op) => signatureOf(op.attributes).results,
      },
    ],
    isolated: true,
    verify: verifyFunction,
    syntax: printFunction,
  },
  return: YIELD,
  call: {
    operands: { operands: MANY },
    results: { results: MANY },
    attributes: { callee: A_SYMBOL, arg_attrs: UNCHECKED, res_attrs: UNCHECKED, no_inline: UNCHECKED },
    syntax: " $callee($operands)$attrs : $signature(operands, results)",
  },
  call_indirect: {
    operands: { callee: A_FUNCTION, operands: { ...MANY, types: (op) => asFunction(op.type("callee")).inputs } },
    results: { results: { ...MANY, types: (op) => asFunction(op.type("callee")).results } },
    attributes: { arg_attrs: UNCHECKED, res_attrs: UNCHECKED },
    syntax: " $callee($operands)$attrs : $type(callee)",
  },
  constant: {
    results: { result: { ...A_FUNCTION, name: "f" } },
    attributes: { value: A_SYMBOL },
    syntax: "$attrs $value : $type(result)",
  },
};

export const LLVM: Dialect = {
  "mlir.undef": { results: { result: ANY }, syntax: "$attrs : $type(result)" },
};

const POISON: AttributeSpec = {
  ...UNCHECKED,
  normalize: (attribute) => (attribute.kind === "other" && attribute.text === "#ub.poison" ? undefined : attribute),
};

export const UB: Dialect = {
  poison: { results: { result: ANY }, attributes: { value: POISON }, syntax: "$attrs{ <$value>} : $type(result)" },
};
