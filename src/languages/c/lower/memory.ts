/** Loads, stores, members and the arithmetic of pointers. */
import {
  constantOf,
  difference,
  exactQuotient,
  fixed,
  idsIn,
  product,
  replaced,
  scaled,
  sum,
  term,
  ZERO,
} from "../../kernel/forms.js";
import type { Form } from "../../kernel/forms.js";
import { isOwned } from "../../kernel/buffers.js";
import type { Given } from "../../kernel/given.js";
import { joined, type Access, type Need } from "../../kernel/needs.js";
import { unfit } from "../../kernel/unfit.js";
import type { CType, Layout } from "../syntax.js";
import { cellOf, integerType, irType, isArithmetic, isSameType, type Arithmetic } from "../types.js";
import { asNumber, convertedTo, exact, integerOf } from "./numbers.js";
import { dereferenced, givenInteger, memberOf, objectAt, pointerTo, respelled, sizeOf } from "./origins.js";
import { isFollowed } from "./followed.js";
import type { Reader } from "./reader.js";
import type { Datum, Integer, Place, Pointer } from "./values.js";
import { knownAhead, valueOf } from "./variables.js";

export function moved(reader: Reader, pointer: Pointer, by: Integer, sign: bigint): Datum {
  // Addresses wrap as the widest integers do.
  const { form, needs, why = "is not affine" } = by.type.bits < 64 ? exact(reader, by) : by;
  const advice = why.includes("condition")
    ? "give the border loops of its own, so that the inside needs none"
    : undefined;
  if (!form) return { kind: "lost", why: `a subscript of ${pointer.origin.base.address.description} ${why}`, advice };
  const size = sizeOf(reader, pointer.target);
  const declared = pointer.target.kind === "array" ? [...pointer.declared, size] : pointer.declared;
  return {
    ...pointer,
    offset: sum(pointer.offset, product(form, size), sign),
    declared,
    needs: joined(pointer.needs, needs),
  };
}

/** In bytes. That of pointers from different variables is worked out before the region. */
export function distance(reader: Reader, a: Pointer, b: Pointer): { form: Form; needs: readonly Need[] } {
  const [first, second] = [a, b].map(({ origin }) => origin.base.address);
  const [form, needs] = [difference(a.offset, b.offset), joined(a.needs, b.needs)];
  if (first.key === second.key) return { form, needs };
  const cell = cellOf(a.target);
  if (!isArithmetic(cell) || [a, b].some(({ origin: { base } }) => base.table || isOwned(base)))
    unfit(`it compares pointers from ${first.description} and ${second.description}`, "count with an integer");
  const unit = cell.bits / 8;
  const gap = (x: string, y: string): string => `(long long)((__UINTPTR_TYPE__)${x} - (__UINTPTR_TYPE__)${y})`;
  const bytes: Given = {
    key: gap(first.key, second.key),
    description: `${first.description} - ${second.description}`,
    spell: (spellForm) => gap(first.spell(spellForm), second.spell(spellForm)),
    forms: [...(first.forms ?? []), ...(second.forms ?? [])],
    loads: [...(first.loads ?? []), ...(second.loads ?? [])],
  };
  const count = givenInteger(
    reader,
    { ...respelled(bytes, (text) => `${text} / ${unit}`), description: bytes.description },
    integerType(64, true),
    "distance",
  );
  const isWhole = {
    ...respelled(bytes, (text) => `${text} % ${unit} == 0`),
    description: `${bytes.description} is a whole number`,
  };
  return { form: sum(form, count, BigInt(unit)), needs: joined(needs, [{ kind: "fact", test: isWhole }]) };
}

/** While a loop is rehearsed, nothing is known of a pointer's offset. The division comes out even once that is filled in. */
export function rehearsed({ builder: { atoms } }: Reader, offset: Form, bytes: bigint): Form | undefined {
  const isOpen = [...atoms.within([offset])].some(({ meaning }) => meaning.kind === "unknown");
  return isOpen ? atoms.computed("floor", [offset, fixed(bytes)]) : undefined;
}

function memberIn({ members }: Layout, name: string): { type: CType; isPlain: boolean } | undefined {
  const own = members?.find((member) => member.name === name);
  if (own) return { type: own.type, isPlain: true };
  const inner = members
    ?.flatMap((member) =>
      !member.name && member.type.kind === "record" ? (memberIn(member.type.record, name) ?? []) : [],
    )
    .at(0);
  return inner && { ...inner, isPlain: false };
}

export function member(reader: Reader, pointer: Pointer, name: string): Pointer {
  const { target, origin, offset } = pointer;
  const { base } = origin;
  if (target.kind !== "record" || !isSameType(target, origin.cell) || base.table || isOwned(base))
    unfit(`it takes the member ${name} of memory that it has cast or made`);
  if (target.isVolatile) unfit(`${base.address.description} is volatile`);
  const found = memberIn(target.record, name) ?? unfit(`the layout of the struct with the member ${name} is not known`);
  const [size] = idsIn(sizeOf(reader, target));
  const isWhole = [...offset.keys()].every((monomial) => monomial.includes(size));
  const isField =
    found.isPlain &&
    target.record.keyword === "struct" &&
    cellOf(found.type) === found.type &&
    found.type.kind !== "record" &&
    isWhole;
  const isKept = isField && addressesWhole(pointer) && !reader.findings.addressed.has(base.whole);
  const place = { kind: base.kind, whole: base.whole, field: isKept ? name : undefined };
  const made = pointerTo(
    reader,
    respelled(origin.object, (text) => memberOf(text, name)),
    found.type,
    place,
    offset.size === 0 ? origin.object.key : undefined,
  );
  return { ...made, offset, needs: pointer.needs, isCopy: pointer.isCopy };
}

export function addressTaken(reader: Reader, place: Place): Place {
  if (place.kind === "pointer" && place.origin.base.field) reader.learn("addressed", place.origin.base.whole);
  return place;
}

/** Its base is a variable or a pointer, and no member of another struct. */
function addressesWhole({ origin }: Pointer): boolean {
  return !/\.|->/.test(origin.object.key);
}

export function load(reader: Reader, place: Place): Datum {
  if (place.kind === "reference") return valueOf(reader, place.entity);
  const { builder, findings } = reader;
  const { target: type, origin, offset } = place;
  const { key, description } = origin.base.address;
  if (type.kind === "array") return { ...place, target: type.element };
  if (type.kind === "record") return { kind: "record", pointer: place };
  if (type.isVolatile) unfit(`${description} is volatile`);
  const isSteady =
    !findings.written.has(key) && !isOwned(origin.base) && !origin.base.table && isSameType(type, origin.cell);
  if (type.kind === "pointer") {
    if (!isSteady) return { kind: "lost", why: `it follows a pointer in ${description} that cannot be read ahead` };
    if (builder.atoms.varies(offset)) reader.learn("tables", key);
    if (findings.tables.has(key)) return row(reader, place, type.target);
    const { given, needs } = readAhead(reader, place);
    return {
      ...pointerTo(reader, respelled(given, dereferenced), type.target, { kind: "pointer", whole: `*${given.key}` }),
      needs,
    };
  }
  if (!isArithmetic(type)) return unfit(`${description} has ${type.kind === "other" ? type.what : "no value"}`);
  const data = builder.load(accessOf(reader, place, type));
  if (place.isCopy)
    reader.needs.push(
      ...(isSteady && !builder.atoms.varies(offset)
        ? readAhead(reader, place).needs
        : unfit(`it copies the struct ${description}`)),
    );
  if (type.kind === "float") return { kind: "float", type, data };
  if (!isSteady || builder.atoms.varies(offset))
    return integerOf(type, data, undefined, false, [], `is read from ${description} in the loops`);
  const { given, needs } = readAhead(reader, place);
  return knownAhead(reader, { type, data, needs }, given, likelyMember(reader, given));
}

function likelyMember({ setting: { knowledge, owner } }: Reader, { key }: Given): bigint | undefined {
  const [, name, field] = /^(\w+)\.(\w+)$/.exec(key) ?? [];
  const entity = owner.locals.find((each) => each.name === name);
  return entity && knowledge.likelyValue(entity, owner, field);
}

/** The region takes the value that the object has before the loops. */
function readAhead(reader: Reader, pointer: Pointer): { given: Given; needs: readonly Need[] } {
  const { origin, offset, target } = pointer;
  const object = objectAt(reader, pointer);
  reader.readAhead.add(origin.base.address.key);
  const watch: Need = {
    kind: "watch",
    base: origin.base,
    offset,
    bytes: constantOf(sizeOf(reader, target)) ?? 0n,
    isWritten: false,
  };
  const { owner } = reader.setting;
  const isThere = origin.base.kind === "object" || isFollowed(origin.record, owner, reader.span);
  if (isThere && offset.size === 0) return { given: object, needs: joined(pointer.needs, [watch]) };
  // If the source reads one member of a struct, the others can be read.
  const key = origin.record ?? object.key;
  const made: Need = { kind: "load", key, domain: reader.builder.domain, description: object.description };
  return { given: { ...object, loads: [...(object.loads ?? []), key] }, needs: joined(pointer.needs, [watch, made]) };
}

/** Rows behind pointers are read as one array, if they turn out to be equally far apart. */
function row(reader: Reader, pointer: Pointer, target: CType): Datum {
  const { atoms, domain } = reader.builder;
  const { base: table } = pointer.origin;
  const bytes = constantOf(sizeOf(reader, pointer.target)) as bigint;
  const index = exactQuotient(pointer.offset, bytes) ?? rehearsed(reader, pointer.offset, bytes);
  if (!index || !isArithmetic(target))
    return {
      kind: "lost",
      why: `it follows the pointers in ${table.address.description}, which are no rows of numbers`,
    };
  reader.readAhead.add(table.address.key);
  const pitch = atoms.add(`${table.name}_pitch`, { kind: "pitch" }, `pitch ${table.address.key}`);
  const address = { ...table.address, key: `rows ${table.address.key}`, description: `${table.address.description}[]` };
  const base = {
    address,
    name: table.name,
    kind: "pointer",
    whole: address.key,
    table: { base: table, pitch, bytes, object: pointer.origin.object, unit: BigInt(target.bits / 8) },
  } as const;
  const stride = scaled(term(pitch.id), base.table.unit);
  const needs = joined(pointer.needs, [{ kind: "row", base, index, domain }]);
  return {
    kind: "pointer",
    target,
    origin: { base, cell: target, object: address },
    offset: product(stride, index),
    declared: [stride],
    needs,
  };
}

export function store(reader: Reader, place: Place, given: Datum): Datum {
  const type = place.kind === "reference" ? place.entity.type : place.target;
  if (place.kind === "reference") {
    const { entity } = place;
    // The variable's own type has the lengths of the arrays that it points at.
    const before = type.kind === "pointer" && type.target.kind === "array" ? valueOf(reader, entity) : undefined;
    const value = convertedTo(
      reader,
      given,
      before?.kind === "pointer" ? { kind: "pointer", target: before.target } : type,
    );
    if ("data" in value && value.data.name === undefined && !reader.builder.isConstant(value.data))
      Object.assign(value.data, { name: entity.name });
    reader.variables.set(entity, value);
    return value;
  }
  const { key, description } = place.origin.base.address;
  if (type.isVolatile) unfit(`${description} is volatile`);
  if (!isArithmetic(type) || place.isCopy)
    unfit(
      `it stores ${type.kind === "other" ? type.what : type.kind === "pointer" ? "a pointer" : "a struct, or into a copy of one"} in ${description}`,
    );
  const value = asNumber(convertedTo(reader, given, type));
  reader.learn("written", key);
  reader.builder.store(accessOf(reader, place, type), value.data);
  return value;
}

export function accessOf(reader: Reader, { origin, offset, declared, needs }: Pointer, type: Arithmetic): Access {
  const { atoms, domain } = reader.builder;
  const bytes = BigInt(type.bits / 8);
  const facts: Need[] = [];
  const records = new Set([...reader.recordSizes.values()].flatMap(idsIn));
  const inElements = (form: Form): Form | undefined =>
    exactQuotient(
      replaced(form, (id) => {
        const { meaning, name } = atoms.get(id);
        if (!records.has(id) || meaning.kind !== "given") return term(id);
        facts.push({ kind: "fact", test: respelled(meaning.given, (text) => `${text} % ${bytes} == 0`) });
        const count = givenInteger(
          reader,
          respelled(meaning.given, (text) => `${text} / ${bytes}`),
          { kind: "integer", bits: 64, isSigned: false },
          name.replace(/bytes$/, "stride"),
        );
        return sum(ZERO, count, bytes);
      }),
      bytes,
    );
  if (isOwned(origin.base) && !isSameType(type, origin.cell))
    unfit(`it reads the temporary ${origin.base.name} as another type`);
  return {
    base: origin.base,
    element: irType(type),
    offset:
      inElements(offset) ??
      rehearsed(reader, offset, bytes) ??
      unfit(`it reaches ${origin.base.address.description} at an offset that is no multiple of ${bytes} bytes`),
    declared: declared.flatMap((form) => inElements(form) ?? []),
    domain,
    needs: joined(needs, facts),
  };
}
