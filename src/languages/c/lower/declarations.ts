/** Variables that the region declares itself. */
import { constantOf, fixed, product, scaled, sum, type Form } from "../../kernel/forms.js";
import { unfit } from "../../kernel/unfit.js";
import type { CType, Entity, Expression } from "../syntax.js";
import { cellOf, INT, isArithmetic } from "../types.js";
import { libraryValue } from "./library.js";
import { store } from "./memory.js";
import { asNumber, constant, convertedTo, exact, fromForm, knownValue } from "./numbers.js";
import { pointerTo, sizeOf, written } from "./origins.js";
import type { Reader } from "./reader.js";
import type { Datum, Pointer } from "./values.js";
import { unset } from "./variables.js";

/** The type, with the lengths of its arrays evaluated here and now. */
export function evaluatedType(reader: Reader, type: CType): CType {
  if (type.kind === "pointer") return { ...type, target: evaluatedType(reader, type.target) };
  if (type.kind !== "array") return type;
  const element = evaluatedType(reader, type.element);
  if (type.count || !type.length) return { ...type, element };
  const length = asNumber(reader.evaluate(type.length));
  const { form, needs = [] } = length.kind === "integer" ? exact(reader, length) : {};
  if (!form || reader.builder.atoms.varies(form)) unfit("it has an array whose length changes in the loops");
  reader.needs.push(...needs);
  return { ...type, element, count: form };
}

export function declare(reader: Reader, entity: Entity, initial?: () => Datum): void {
  const { name, storage } = entity;
  if (entity.kind !== "variable") return;
  if (storage === "static" || storage === "external")
    unfit(`it declares ${name} as ${storage === "static" ? "static" : "extern"}`, "declare it before the loops");
  if (entity.type.kind === "other" || entity.type.isVolatile)
    unfit(`${name} ${entity.type.kind === "other" ? `has ${entity.type.what}` : "is volatile"}`);
  reader.own.add(entity);
  const type = evaluatedType(reader, entity.type);
  if (type.kind === "array") return declareArray(reader, entity, type);
  reader.variables.set(entity, unset(reader, entity));
  if (!initial) return;
  const value = convertedTo(reader, initial(), type);
  if (value.kind === "record") {
    // A parameter that is a struct stands for its argument, as long as the region stores into neither.
    if (entity.escapes || entity.assignments > 0) unfit(`it changes ${name}, a copy of a struct, or takes its address`);
    reader.variables.set(entity, { kind: "record", pointer: { ...value.pointer, isCopy: true } });
  } else if (value.kind === "pointer") reader.variables.set(entity, value);
  else store(reader, { kind: "reference", entity }, value);
}

function declareArray(reader: Reader, entity: Entity, given: CType & { kind: "array" }): void {
  const { name, start, init } = entity;
  const type = given.count || init?.kind !== "list" ? given : { ...given, count: fixed(BigInt(init.items.length)) };
  const cell = cellOf(type);
  if (!isArithmetic(cell) || cell.isVolatile) unfit(`it declares ${name}, an array of something else than numbers`);
  const made = pointerTo(reader, written(`${name}@${start}`), type, { kind: "scratch", whole: `${name}@${start}` });
  const base = { ...made.origin.base, name, address: { ...made.origin.base.address, description: name } };
  const pointer: Pointer = { ...made, origin: { ...made.origin, base } };
  reader.variables.set(entity, pointer);
  if (init) initialize(reader, pointer, init);
}

function initialize(reader: Reader, pointer: Pointer, init: Expression): void {
  const { target, offset } = pointer;
  if (target.kind !== "array") return void store(reader, pointer, reader.evaluate(init));
  if (init.kind !== "list" || init.designators.some(Boolean))
    unfit("it has an array with an initializer that is not a plain list");
  const size = sizeOf(reader, target.element);
  const element = (at: Form): Pointer => ({
    ...pointer,
    target: target.element,
    offset: sum(offset, product(at, size)),
    declared: target.element.kind === "array" ? [...pointer.declared, size] : pointer.declared,
  });
  const isZero = (item: Expression): boolean =>
    item.kind === "list" ? item.items.every(isZero) : /^0(\.0*)?f?$/.test(reader.setting.quote(item));
  const items = init.items.every(isZero) ? [] : init.items;
  items.forEach((item, at) => initialize(reader, element(fixed(BigInt(at))), item));
  const count =
    (target.count && constantOf(target.count)) ?? unfit("it initializes an array whose length is no plain constant");
  if (target.element.kind === "array") {
    if (count > 64n) unfit("it has a large array with an initializer");
    for (let at = BigInt(items.length); at < count; at++)
      initialize(reader, element(fixed(at)), { ...init, items: [], designators: [] });
    return;
  }
  const rest = fromForm(reader, INT, scaled(size, count - BigInt(items.length)), true, []);
  if ((knownValue(rest) ?? 0n) > 0n)
    libraryValue(reader, "__builtin_memset", () => [
      element(fixed(BigInt(items.length))),
      constant(reader, 0n, INT),
      rest,
    ]);
}
