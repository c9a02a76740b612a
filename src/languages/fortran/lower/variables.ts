/** From a name, or a path of components, to the variable. */
import type { Given } from "../../kernel/given.js";
import type { Base } from "../../kernel/needs.js";
import { orUnfit, unfit, Unfit } from "../../kernel/unfit.js";
import { isTemporary } from "../liveness.js";
import type { Entity, Scope } from "../scope.js";
import { nameOf, type Part, type Path } from "../syntax.js";
import { intrinsicTypeOf, specificationOf } from "../types.js";
import type { Reader } from "./reader.js";
import type { Variable } from "./values.js";

export function written(text: string): Given {
  return { key: text.toLowerCase(), description: text, spell: () => text };
}

/** The memory that a path names, whatever its subscripts. */
interface Storage {
  /** The entity that declares its type. */
  readonly typed: Entity;
  readonly rank: number;
  readonly whole: string;
  readonly kind: Base["kind"];
}

export const has = ({ attributes }: Entity, ...names: readonly string[]): boolean =>
  names.some((name) => attributes.has(name));

function checked(entity: Entity): Entity {
  const { name, unknown, dimensions } = entity;
  if (unknown) unfit(unknown.why, unknown.advice);
  if (has(entity, "volatile", "asynchronous")) unfit(`${name} is volatile or asynchronous`);
  if (has(entity, "external", "intrinsic") || entity.members)
    unfit(`it calls ${name}, whose effects are not known`, "move the call out of the loops");
  if (dimensions?.some(({ shape }) => shape === "any")) unfit(`${name} has an assumed rank`);
  return entity;
}

export function storageOf(entity: Entity): Storage {
  const { init, scope, dimensions = [], name, id } = checked(entity);
  if (!has(entity, "associate")) {
    const isPointed = has(entity, "pointer") || (has(entity, "target") && has(entity, "dummy"));
    // An equivalence may reach past its own array, into the rest of a common block.
    const isShared = has(entity, "equivalence") || (has(entity, "common") && scope.hasEquivalence);
    const kind = isPointed ? "pointer" : has(entity, "target") ? "object" : "variable";
    return { typed: entity, rank: dimensions.length, whole: isShared ? "equivalence" : `${name}#${id}`, kind };
  }
  if (init?.kind !== "path") return unfit(`${name} stands for an expression, or has a type that is chosen at run time`);
  return init.parts.reduce<Storage | undefined>((outer, part) => {
    const own = outer ? memberOf(outer, part.name).storage : storageOf((scope.parent as Scope).variable(part.name));
    if (part.args && own.rank !== part.args.length) unfit(`${name} stands for an expression`);
    const isScalar = (path: Path): boolean =>
      path.parts.length === 1 && !(scope.parent as Scope).variable(path.parts[0].name).dimensions;
    const isPlain = ({ value }: NonNullable<Part["args"]>[number]): boolean =>
      value.kind === "range" ||
      value.kind === "integer" ||
      (value.kind === "path" && !value.parts[0].args && isScalar(value));
    if (part.args?.every(isPlain) === false || (outer && outer.rank > 0))
      unfit(`${name} stands for a section that is not understood`);
    return part.args ? { ...own, rank: part.args.filter(({ value }) => value.kind === "range").length } : own;
  }, undefined) as Storage;
}

export function memberOf({ typed, whole, kind }: Storage, name: string): { entity: Entity; storage: Storage } {
  const type = specificationOf(typed);
  const definition = type.base === "derived" ? typed.scope.lookup(type.name) : undefined;
  if (definition?.unknown) unfit(definition.unknown.why, definition.unknown.advice);
  const entity = checked(
    definition?.members?.member(name) ?? unfit(`${typed.name}%${name} is no component that is known`),
  );
  const own = whole === "equivalence" ? whole : `${whole}%${name.toLowerCase()}`;
  return {
    entity,
    storage: {
      typed: entity,
      rank: entity.dimensions?.length ?? 0,
      whole: own,
      kind: has(entity, "pointer") ? "pointer" : kind,
    },
  };
}

/** Whether it names an array with no subscripts, as far as that is known. */
export function isWholeArray({ parts }: Path, scope: Scope): boolean {
  const root = scope.lookup(parts[0].name);
  if (!root || parts[parts.length - 1].args) return false;
  const storage = orUnfit(() =>
    parts.slice(1).reduce((outer, { name }) => memberOf(outer, name).storage, storageOf(root)),
  );
  return !(storage instanceof Unfit) && storage.rank > 0;
}

/** Records what must hold before the test may look at it. */
function requireExistence({ conditions }: Reader, entity: Entity, text: string, isMade: boolean): void {
  if (has(entity, "optional")) conditions.add(`present(${text})`);
  if (has(entity, "pointer")) conditions.add(`associated(${text})`);
  if (has(entity, "allocatable") && !isMade) conditions.add(`allocated(${text})`);
}

/** Whether the test before the region can name it. */
export function isVisible({ setting: { site } }: Reader, entity: Entity, name: string): boolean {
  return (site.lookup(name) ?? (entity.type || entity.dimensions ? undefined : site.variable(name))) === entity;
}

/** Whether the region leaves these subscripts as they are, and the test can evaluate them. */
export function areSteady(reader: Reader, args: NonNullable<Part["args"]>): boolean {
  return args.every(({ value }) => {
    const name = nameOf(value);
    if (name === undefined) return value.kind === "integer" && !value.suffix;
    const entity = reader.scope.variable(name);
    return (
      !reader.assigned.has(name) &&
      !entity.dimensions &&
      !has(entity, "associate") &&
      !reader.ownScopes.has(entity.scope) &&
      !reader.values.has(String(entity.id)) &&
      isVisible(reader, entity, name)
    );
  });
}

/** The element's text. The test makes sure that it exists. */
export function steadyElement(reader: Reader, array: string, entity: Entity, args: NonNullable<Part["args"]>): string {
  const subscripts = args.map(({ value }, dim) => {
    if (reader.dryly(() => reader.elementsOf(value).at([])).type.base !== "integer")
      unfit(`${array} has a subscript that is no integer`);
    const { text } = value as Path;
    reader.conditions.add(`${text} >= lbound(${array}, ${dim + 1})`).add(`${text} <= ubound(${array}, ${dim + 1})`);
    return text;
  });
  if (entity.dimensions?.at(-1)?.shape === "size")
    unfit(`it reads ${array} ahead, whose size is not known`, "copy the element to a variable before the loops");
  return `${array}(${subscripts.join(", ")})`;
}

/** The subscripts of the last part are left to the caller. */
export function variableOf(reader: Reader, { parts }: Path): Variable {
  const { setting, span } = reader;
  const root = reader.scope.variable(parts[0].name);
  const isOwn = reader.ownScopes.has(root.scope);
  if (!isOwn && !isVisible(reader, root, parts[0].name))
    unfit(`it uses ${root.name}, which cannot be named before the loops`);
  if (!isOwn && setting.hasThreads && reader.calls.length > 0 && !has(root, "parameter"))
    unfit(`${reader.calls.at(-1)?.name} uses ${root.name}, which a directive may make private outside it`);
  // Two scopes may lay different names over one block.
  const isLaidOver = ({ root: other }: Variable): boolean => has(other, "common") && other.scope !== root.scope;
  if (has(root, "common") && [...reader.variables.values()].some(isLaidOver))
    unfit(`it uses ${root.name} beside a common variable of another scope`);
  let [entity, storage, text, key] = [root, storageOf(root), parts[0].name, String(root.id)];
  if (
    isOwn &&
    (parts.length > 1 ||
      storage.rank > 0 ||
      storage.kind !== "variable" ||
      has(root, "save", "common", "allocatable") ||
      root.init ||
      root.scope.savesAll ||
      root.scope.exposed.has(text.toLowerCase()))
  )
    unfit(`it declares ${root.name}, which is more than a plain scalar`, "declare it before the loops");
  const isScratch =
    parts.length === 1 &&
    storage.rank > 0 &&
    (reader.variables.get(key)?.base.kind === "scratch" ||
      (!reader.variables.has(key) && isTemporary(root, span, setting.site.owner)));
  if (!isOwn) {
    reader.names.add(text.toLowerCase());
    requireExistence(reader, root, text, isScratch);
  }
  for (const [at, { name }] of parts.slice(1).entries()) {
    const { args } = parts[at];
    if (storage.rank > 0 && !(args?.length === storage.rank && areSteady(reader, args)))
      unfit(
        `it takes the component ${name} of several elements of ${text}`,
        "keep each component in an array of its own",
      );
    if (args)
      [text, key] = [
        steadyElement(reader, text, entity, args),
        `${key}(${args.map(({ value }) => (value as Path).text.toLowerCase()).join()})`,
      ];
    ({ entity, storage } = memberOf(storage, name));
    [text, key] = [`${text}%${name}`, `${key}%${name.toLowerCase()}`];
    requireExistence(reader, entity, text, false);
  }
  const { typed, rank, whole, kind } = storage;
  const address = { ...written(text), key };
  const base: Base = { address, name: parts[parts.length - 1].name, kind: isScratch ? "scratch" : kind, whole };
  const made = {
    key,
    text,
    root,
    entity,
    type: intrinsicTypeOf(typed),
    rank,
    base,
    isAddressable: kind !== "variable",
    isOwn,
  };
  if (!reader.variables.has(key)) reader.variables.set(key, made);
  return reader.variables.get(key) as Variable;
}
