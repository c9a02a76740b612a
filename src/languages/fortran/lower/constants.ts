/** Named constants, and the expressions that a compiler works out by itself. */
import { GREATEST } from "../../kernel/test.js";
import { unfit } from "../../kernel/unfit.js";
import { nameOf, pathOf, pathsIn, textOf, type Expression, type Path } from "../syntax.js";
import { integerConstant, intrinsicTypeOf, irType, isIntrinsic, type Intrinsic } from "../types.js";
import { constant, converted } from "./numbers.js";
import type { Reader } from "./reader.js";
import type { Scalar } from "./values.js";
import { has, isVisible, written } from "./variables.js";

/** Nothing, unless the name is that of a scalar constant whose value has to be, or can be, worked out here. */
export function namedConstant(reader: Reader, path: Path): Scalar | undefined {
  const name = nameOf(path);
  const entity = name === undefined ? undefined : reader.scope.lookup(name);
  if (!name || !entity || !has(entity, "parameter") || entity.dimensions) return undefined;
  const [type, value, canName] = [
    intrinsicTypeOf(entity),
    integerConstant(path, reader.scope),
    isVisible(reader, entity, name),
  ];
  if (value === undefined) {
    const { init, scope } = entity;
    return canName || !init
      ? undefined
      : reader.using({ scope }, () => converted(reader, reader.elementsOf(init).at([]), type));
  }
  if (canName && !reader.setting.isFinal && -GREATEST <= value && value <= GREATEST) {
    reader.names.add(name);
    reader.conditions.add(`${path.text} == ${value}`);
  }
  return constant(reader, value, type);
}

/**
 * Nothing, unless all its operands are constants. A compiler then rounds a power or a function once, which gives other
 * bits than at run time. So the expression is passed to the loops as the source has it.
 */
export function compiledConstant(reader: Reader, expression: Expression, type: Intrinsic): Scalar | undefined {
  const { scope, setting, values, names } = reader;
  const paths = pathsIn(expression);
  const isConstant = ({ parts: [{ name, args }] }: Path): boolean => {
    const entity = scope.lookup(name);
    return entity && has(entity, "parameter")
      ? !values.has(String(entity.id))
      : args !== undefined && isIntrinsic(name, scope);
  };
  if (!paths.every(isConstant)) return undefined;
  const text = textOf(expression);
  const kinds = [...text.matchAll(/(?<![\w$])[\d.][\d.de+-]*_([a-z][\w$]*)/gi)].map(([, name]) => pathOf(name));
  for (const {
    parts: [{ name }],
  } of [...paths, ...kinds]) {
    if (setting.site.lookup(name) !== scope.lookup(name))
      unfit(`it uses ${text}, which cannot be named before the loops`);
    if (!isIntrinsic(name, scope)) names.add(name.toLowerCase());
  }
  return { type, data: reader.builder.input("constant", irType(type), written(text)), needs: [] };
}
