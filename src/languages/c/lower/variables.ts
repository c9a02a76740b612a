/** Named variables. A number or a pointer is kept in a register; an array or a struct is memory. */
import { abs } from "../../../presburger/integers.js";
import { fixed, ZERO } from "../../kernel/forms.js";
import type { Given } from "../../kernel/given.js";
import type { Base, Need } from "../../kernel/needs.js";
import { GREATEST } from "../../kernel/test.js";
import { unfit } from "../../kernel/unfit.js";
import { holds, type Entity } from "../syntax.js";
import { irType, isArithmetic, limitsOf } from "../types.js";
import { constant, integerOf } from "./numbers.js";
import { dereferenced, givenInteger, pointerTo, respelled, sizeOf, written } from "./origins.js";
import type { Reader } from "./reader.js";
import type { Datum, Integer, Place } from "./values.js";
import { temporaryKind } from "./temporaries.js";

/** Code that the region does not hold may read or write it. */
export function isExposed({ storage, escapes }: Entity): boolean {
  return escapes || storage === "static" || storage === "external";
}

export function placeOf(reader: Reader, entity: Entity): Place {
  const { type, name } = entity;
  if (type.kind === "other") unfit(`${name} has ${type.what}`);
  if (type.isVolatile) unfit(`${name} is volatile`);
  if (!reader.own.has(entity)) checkVisible(reader, entity);
  if (type.kind !== "array" && type.kind !== "record") return { kind: "reference", entity };
  const own = reader.variables.get(entity);
  if (own)
    return own.kind === "record"
      ? own.pointer
      : own.kind === "pointer"
        ? own
        : unfit(`it has a struct of its own, ${name}`);
  const kind = (type.kind === "array" && temporaryKind(entity, reader.setting, reader.span)) || objectKind(entity);
  return pointerTo(reader, written(name), type, { kind, whole: name });
}

/** The test before the region must be able to name it. */
function checkVisible({ setting: { owner }, span, calls }: Reader, entity: Entity): void {
  const isHidden =
    calls.length > 0 && !owner.locals.includes(entity) && owner.locals.some(({ name }) => name === entity.name);
  if (entity.start > span.start || isHidden || calls.some(({ definition }) => definition.locals.includes(entity)))
    unfit(`it uses ${entity.name}, which cannot be named before the loops`);
}

function objectKind({ attributes, name }: Entity): Base["kind"] {
  if (attributes.includes("register") && attributes.includes("alias")) unfit(`${name} is tied to a register`);
  return /alias|weak/.test(attributes) ? "pointer" : "object";
}

export function watchOf(reader: Reader, entity: Entity, isWritten: boolean): Need {
  const { origin } = pointerTo(reader, written(entity.name), entity.type, {
    kind: objectKind(entity),
    whole: entity.name,
  });
  return {
    kind: "watch",
    base: origin.base,
    offset: ZERO,
    bytes: sizeOf(reader, entity.type).get("") ?? 0n,
    isWritten,
  };
}

export function valueOf(reader: Reader, entity: Entity): Datum {
  const known = reader.variables.get(entity) ?? reader.entries.get(entity);
  if (known) return known;
  const entry = isUnset(reader, entity) ? unset(reader, entity) : entryOf(reader, entity);
  if (isExposed(entity) && !entity.type.isConst) reader.needs.push(watchOf(reader, entity, false));
  reader.entries.set(entity, entry);
  return entry;
}

/** What a variable holds before it is assigned. Any value will do. */
export function unset(reader: Reader, { type, name }: Entity): Datum {
  if (!isArithmetic(type)) return { kind: "lost", why: `it uses ${name} before it is set` };
  const data = reader.builder.constant(0, irType(type));
  return type.kind === "float"
    ? { kind: "float", type, data }
    : integerOf(type, data, undefined, false, [], "may not be set");
}

function isUnset({ setting: { owner, knowledge }, span }: Reader, entity: Entity): boolean {
  const { storage, init, mentions, start } = entity;
  if (storage !== "automatic" || init || mentions.some((offset) => offset < span.start)) return false;
  return !knowledge
    .nodesOf(owner)
    .some((node) =>
      node.kind === "loop"
        ? node.start < span.start && holds(node, span.start) && !holds(node.body, start)
        : node.kind === "jump" && node.keyword === "goto",
    );
}

function entryOf(reader: Reader, entity: Entity): Datum {
  const { builder, setting } = reader;
  const { type, name } = entity;
  const given = written(name);
  if (type.kind === "float") return { kind: "float", type, data: builder.input(name, irType(type), given) };
  if (type.kind === "integer") {
    const data = builder.input(name, irType(type), given);
    const likely =
      setting.knowledge.likelyValue(entity, setting.owner) ??
      setting.knowledge.lastAssigned(entity, setting.owner, reader.span);
    return knownAhead(reader, { type, data, needs: [] }, given, likely);
  }
  if (type.kind !== "pointer") return { kind: "lost", why: `it uses ${name} as a value` };
  const isUntouched = entity.storage === "parameter" && entity.assignments === 0 && !entity.escapes;
  const temporary =
    isArithmetic(type.target) || type.target.kind === "array" ? temporaryKind(entity, setting, reader.span) : undefined;
  const kind = temporary ?? (isUntouched ? (type.isRestrict ? "restrict" : "parameter") : "pointer");
  return pointerTo(reader, respelled(given, dereferenced), type.target, { kind, whole: `*${name}` });
}

/** An integer that is read before the loops. A `likely` value is tested, unless its type would turn it into another. */
export function knownAhead(
  reader: Reader,
  { type, data, needs }: Pick<Integer, "type" | "data" | "needs">,
  given: Given,
  likely: bigint | undefined,
): Integer {
  const [least, most] = limitsOf(type);
  if (likely === undefined || likely < least || likely > most || abs(likely) > GREATEST)
    return integerOf(type, data, givenInteger(reader, given, type), true, needs);
  const test = respelled(given, (text) => `${text} == ${likely}`);
  return integerOf(type, data, fixed(likely), true, [...needs, { kind: "fact", test }]);
}

export function constantOfEnumeration(reader: Reader, entity: Entity): Datum {
  const type = { kind: "integer", bits: 32, isSigned: true } as const;
  return entity.value === undefined
    ? unfit(`the value of ${entity.name} is not a plain constant`)
    : constant(reader, entity.value, type);
}
