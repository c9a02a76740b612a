/** Calls. A small function of the same file is read in the place of its call. */
import { orUnfit, unfit, Unfit } from "../../kernel/unfit.js";
import { definitionCalled, libraryCall, type Definition, type Entity, type Expression } from "../syntax.js";
import { libraryValue } from "./library.js";
import { declare } from "./declarations.js";
import { convertedTo } from "./numbers.js";
import type { Reader } from "./reader.js";
import { VOID, type Datum } from "./values.js";
import { unset, valueOf } from "./variables.js";

/** A larger function is a region of its own, or holds some. */
const MOST_NODES = 600;
const MOST_LOOPS = 2;
const DEEPEST = 8;

export function call(reader: Reader, expression: Expression & { kind: "call" }): Datum {
  const { callee, args } = expression;
  const evaluated = (): Datum[] => args.map((arg) => reader.evaluate(arg));
  const definition = definitionCalled(expression);
  if (definition) return lookThrough(reader, definition, evaluated());
  const name = libraryCall(expression);
  const known = name === undefined ? undefined : libraryValue(reader, name, evaluated);
  // The prototypes of system headers are not read, so their functions have no entity.
  const mayBeOwn = callee.kind !== "name" || callee.entity !== undefined;
  const advice = `move the call out of the loops${mayBeOwn ? ", or, if the function is yours, define it in this file as static" : ""}`;
  return known ?? unfit(`it calls ${reader.setting.quote(callee)}, whose effects are not known`, advice);
}

function lookThrough(reader: Reader, definition: Definition, args: readonly Datum[]): Datum {
  const { setting, calls } = reader;
  const { entity, parameters, body, locals } = definition;
  const { name, storage, attributes } = entity;
  const nodes = setting.knowledge.nodesOf(definition);
  const loops = nodes.filter((node) => node.kind === "loop" && setting.quote(node.test ?? node) !== "0").length;
  if (
    /weak|ifunc|optimize/.test(attributes) ||
    (storage !== "static" && !definition.isInline && setting.dialect.isInterposable)
  )
    unfit(`it calls ${name}, which another library may replace`, `make ${name} static`);
  if (nodes.length > MOST_NODES || loops > (attributes.includes("noinline") ? 0 : MOST_LOOPS))
    unfit(`it calls ${name}, which is too large to look through`);
  if (definition.isVariadic || args.length !== parameters.length)
    unfit(`it calls ${name} with other arguments than its parameters`);
  if (definition === setting.owner || calls.length >= DEEPEST || calls.some((each) => each.definition === definition))
    unfit(`it calls ${name}, which is recursive`);
  setting.checkPragmas(body);

  const result: Entity = { ...entity, kind: "variable", type: definition.result, storage: "automatic", escapes: false };
  const level = calls.push({ definition, result }) - 1;
  parameters.forEach((parameter, at) => declare(reader, parameter, () => args[at]));
  reader.own.add(result);
  reader.variables.set(result, unset(reader, result));
  const failure = orUnfit(() => reader.run(body));
  if (failure instanceof Unfit) throw level > 0 ? failure : new Unfit(`in ${name}, ${failure.message}`, failure.advice);
  const value =
    definition.result.kind === "void" ? VOID : convertedTo(reader, valueOf(reader, result), definition.result);
  for (const local of [result, ...locals]) reader.variables.delete(local);
  calls.pop();
  return value;
}
