/** The types of Fortran that regions compute with, and the constants that kinds are made of. */
import type { Type } from "../../ir/ir.js";
import { I1, scalarType } from "../../ir/types.js";
import { unfit } from "../kernel/unfit.js";
import type { Entity, Scope } from "./scope.js";
import { nameOf, pathOf, type Expression, type TypeSpecification } from "./syntax.js";

/** Its kind is its size in bytes. */
export interface Intrinsic {
  readonly base: "integer" | "real" | "logical";
  readonly bytes: number;
}

export const INTEGER: Intrinsic = { base: "integer", bytes: 4 };
export const REAL: Intrinsic = { base: "real", bytes: 4 };
export const DOUBLE: Intrinsic = { base: "real", bytes: 8 };
export const LOGICAL: Intrinsic = { base: "logical", bytes: 4 };

export function irType({ base, bytes }: Intrinsic): Type {
  return base === "logical" ? I1 : scalarType(`${base === "real" ? "f" : "i"}${8 * bytes}`);
}

export function withKind(base: Intrinsic["base"], bytes: bigint | number | undefined): Intrinsic {
  const isKnown = (base === "real" ? [4, 8] : [1, 2, 4, 8]).includes(Number(bytes));
  return isKnown
    ? { base, bytes: Number(bytes) }
    : unfit(`it uses a kind of ${base} that is ${bytes === undefined ? "not known" : "not read"}`);
}

export function specificationOf({ type, scope, name }: Entity): TypeSpecification {
  return type ?? scope.implicitType(name);
}

export function intrinsicTypeOf(entity: Entity, depth = 0): Intrinsic {
  if (entity.unknown) unfit(entity.unknown.why, entity.unknown.advice);
  const type = specificationOf(entity);
  if (type.base === "other") return unfit(`${entity.name} holds ${type.what}`);
  if (type.base === "derived") return unfit(`it uses all of ${entity.name}, which has a derived type`);
  const kind = nameOf(type.kind);
  const unknown = kind && entity.scope.lookup(kind)?.unknown;
  if (unknown) unfit(unknown.why, unknown.advice);
  return withKind(type.base, type.kind ? integerConstant(type.kind, entity.scope, depth + 1) : (type.bytes ?? 4));
}

export function typeOfLiteral(
  { kind, text, suffix }: Expression & { kind: "integer" | "real" },
  scope: Scope,
  depth = 0,
): Intrinsic {
  if (suffix === undefined) return { base: kind, bytes: text.includes("d") ? 8 : 4 };
  return withKind(kind, /^\d/.test(suffix) ? Number(suffix) : integerConstant(pathOf(suffix), scope, depth + 1));
}

/** The name is that of an intrinsic function, if there is one. A type alone does not change that. */
export function isIntrinsic(name: string, scope: Scope): boolean {
  const entity = scope.lookup(name);
  const isPlain =
    entity && !entity.unknown && !entity.dimensions && !entity.members && specificationOf(entity).base !== "other";
  return (
    !entity || (isPlain === true && [...entity.attributes].every((each) => each === "intrinsic" || each === "public"))
  );
}

/** The kinds, with the greatest decimal precision and range of each. */
const REALS = [
  [4n, 6n, 37n],
  [8n, 15n, 307n],
];
const INTEGERS = [
  [1n, 2n],
  [2n, 4n],
  [4n, 9n],
  [8n, 18n],
];
const DEEPEST = 64;
const GREATEST = 2n ** 63n;

const values = new WeakMap<Entity, bigint | undefined>();

/** Nothing, if it is no constant, or one that is not worked out here. */
export function integerConstant(expression: Expression | undefined, scope: Scope, depth = 0): bigint | undefined {
  const of = (inner: Expression | undefined): bigint | undefined => integerConstant(inner, scope, depth + 1);
  if (depth > DEEPEST) return undefined;
  switch (expression?.kind) {
    case "integer":
      return BigInt(expression.text);
    case "group":
      return of(expression.inner);
    case "unary":
      return folded(expression.operator, 0n, of(expression.operand));
    case "binary":
      return folded(expression.operator, of(expression.left), of(expression.right));
    case "path":
      break;
    default:
      return undefined;
  }
  const [{ name, args }, other] = expression.parts;
  if (other) return undefined;
  if (!args) {
    const entity = scope.lookup(name);
    if (!entity?.attributes.has("parameter") || entity.dimensions || specificationOf(entity).base !== "integer")
      return undefined;
    if (!values.has(entity))
      values.set(entity, undefined).set(entity, integerConstant(entity.init, entity.scope, depth + 1));
    return values.get(entity);
  }
  if (!isIntrinsic(name, scope)) return undefined;
  const argument = (keyword: string, at: number): bigint | undefined => {
    const given = args.find((each, position) => each.keyword === keyword || (!each.keyword && position === at));
    return given ? of(given.value) : 0n;
  };
  const isEnough = (most: bigint, wanted: bigint | undefined): boolean => wanted !== undefined && wanted <= most;
  switch (name.toLowerCase()) {
    case "selected_real_kind":
      // For less precision than this, flang has kinds of two bytes.
      return (argument("p", 0) ?? 0n) < 4n
        ? undefined
        : REALS.find(([, p, r]) => isEnough(p, argument("p", 0)) && isEnough(r, argument("r", 1)))?.[0];
    case "selected_int_kind":
      return INTEGERS.find(([, range]) => isEnough(range, argument("r", 0)))?.[0];
    case "kind":
      return kindOf(args[0]?.value, scope, depth + 1);
    default:
      return undefined;
  }
}

function kindOf(expression: Expression | undefined, scope: Scope, depth: number): bigint | undefined {
  if (expression?.kind === "integer" || expression?.kind === "real")
    return BigInt(typeOfLiteral(expression, scope, depth).bytes);
  const name = nameOf(expression);
  const entity = name === undefined ? undefined : scope.variable(name);
  return entity && !entity.attributes.has("associate") ? BigInt(intrinsicTypeOf(entity, depth).bytes) : undefined;
}

/** Nothing, where Fortran gives no value. */
export function folded(operator: string, a: bigint | undefined, b: bigint | undefined): bigint | undefined {
  if (a === undefined || b === undefined) return undefined;
  const power = operator === "**" && b >= 0n && b < 64n ? a ** b : undefined;
  const value = { "+": a + b, "-": a - b, "*": a * b, "/": b === 0n ? undefined : a / b, "**": power }[operator];
  return value !== undefined && -GREATEST <= value && value < GREATEST ? value : undefined;
}
