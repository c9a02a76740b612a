/** Looks through statement functions, and through the file's own functions of scalars. */
import { unfit } from "../../kernel/unfit.js";
import type { Entity } from "../scope.js";
import { nameOf, pathOf, within, type Argument, type Expression, type StatementOf, type Unit } from "../syntax.js";
import { intrinsicTypeOf } from "../types.js";
import { elementwise, matched } from "./elementals.js";
import { converted } from "./numbers.js";
import type { Reader } from "./reader.js";
import { valueOf } from "./scalars.js";
import type { Elements, Scalar } from "./values.js";
import { variableOf } from "./variables.js";

const DEEPEST = 6;
const MOST_STATEMENTS = 60;

/** Runs `read` with the dummies set, for each element of the arguments. */
function called(
  reader: Reader,
  callee: Entity,
  result: Entity,
  dummies: readonly Entity[],
  args: readonly Argument[],
  read: () => Scalar,
): Elements {
  const operands = matched(
    callee.name,
    args,
    dummies.map(({ name }) => name.toLowerCase()),
  ).map((each) => reader.elementsOf(each as Expression));
  operands.forEach(({ type }, at) => {
    const own = intrinsicTypeOf(dummies[at]);
    if (dummies[at].dimensions || own.base !== type.base || own.bytes !== type.bytes)
      unfit(
        `it calls ${callee.name}, which takes more than scalars of its arguments' types`,
        "move the call out of the loops",
      );
  });
  const type = intrinsicTypeOf(result);
  return elementwise(reader, type, operands, (values) => {
    if (reader.calls.length >= DEEPEST || reader.calls.includes(callee))
      unfit(`it calls ${callee.name}, which calls itself or too many others`);
    const given = values.map((value) => value());
    return reader.apart(() => {
      reader.calls.push(callee);
      dummies.forEach((dummy, at) => reader.hide(dummy, given[at]));
      try {
        return converted(reader, read(), type);
      } finally {
        reader.calls.pop();
      }
    });
  });
}

/** Its dummies hide the variables of their names, whose types they have. */
export function statementFunctionValue(
  reader: Reader,
  { target, value }: StatementOf<"assign">,
  args: readonly Argument[],
): Elements {
  const { owner } = reader.scope;
  const [{ name, args: own = [] }] = target.parts;
  const [callee, dummies] = [owner.variable(name), own.map((each) => owner.variable(nameOf(each.value) as string))];
  return called(reader, callee, callee, dummies, args, () =>
    reader.using({ scope: owner }, () => reader.elementsOf(value).at([])),
  );
}

export function functionValue(reader: Reader, callee: Entity, args: readonly Argument[]): Elements {
  if (callee.attributes.has("generic"))
    unfit(`it calls ${callee.name}, which is generic`, "call the specific function");
  const unit = callee.definition as Unit;
  const scope = callee.scope.scopeOf(unit);
  const result = scope.variable(unit.result ?? unit.name);
  if (
    unit.kind !== "function" ||
    scope.doubt ||
    result.dimensions ||
    within(unit.body).length > MOST_STATEMENTS ||
    scope === reader.setting.site.owner
  )
    unfit(`it calls ${callee.name}, which is no small function of scalars`, "move the call out of the loops");
  reader.ownScopes.add(scope);
  const dummies = (unit.dummies ?? []).map((name) => scope.variable(name));
  if (dummies.some(({ attributes }) => attributes.has("optional")))
    unfit(`it calls ${callee.name}, which has optional arguments`);
  return called(reader, callee, result, dummies, args, () =>
    reader.using({ scope, loop: undefined }, () => {
      reader.run(unit.body);
      return valueOf(reader, variableOf(reader, pathOf(result.name)).key);
    }),
  );
}
