/** What the grammar calls as it reads: it keeps the names in scope, and makes types and nodes. */
import type { Span } from "../../ir/ir.js";
import { fixed } from "../kernel/forms.js";
import { constantValue } from "./constants.js";
import type { Dialect } from "./dialect.js";
import { fold, postfix } from "./operators.js";
import {
  variableOf,
  type CType,
  type Definition,
  type Entity,
  type Expression,
  type Layout,
  type Statement,
} from "./syntax.js";
import { INT, integerType, typeOfWords } from "./types.js";

const words = (text: string): Set<string> => new Set(text.trim().split(/\s+/));

const MODIFIERS = words(`typedef extern static auto register inline __inline __inline__ _Noreturn _Thread_local __thread
  const __const __const__ volatile __volatile __volatile__ restrict __restrict __restrict__ _Atomic _Nullable _Nonnull
  _Null_unspecified __seg_fs __seg_gs`);
const TYPE_WORDS =
  words(`void char short int long float double signed __signed __signed__ unsigned _Bool _Complex __complex__
  __int128 __int128_t __uint128_t _Float16 __fp16 __bf16 __float80 __float128 _Decimal32 _Decimal64 _Decimal128
  __builtin_va_list __builtin_ms_va_list __builtin_sysv_va_list __auto_type`);
/** Keywords in gcc, and typedefs of the C library in clang. */
const LATE_TYPE_WORDS = words("_Float32 _Float64 _Float128 _Float32x _Float64x");
const TYPE_STARTS = words(
  `struct union enum typeof __typeof __typeof__ __attribute__ __attribute __declspec _Alignas _BitInt`,
);
const OTHER_KEYWORDS = words(`if else for while do switch case default break continue return goto sizeof _Alignof
  _Static_assert __asm __asm__ asm __extension__ __label__`);
const TAKES_TYPES =
  /^(_Generic|__builtin_(va_arg|offsetof|types_compatible_p|choose_expr|convertvector|bit_cast|tgmath))$/;
/** Attributes that change what a type is, or what a declaration does. */
const ODD = /vector_size|vector_type|matrix_type|\b_*mode_*\b|cleanup|storage_order|address_space/;

interface Specifier {
  readonly word?: string;
  readonly attribute?: string;
  readonly type?: CType;
}

interface Specifiers {
  readonly type: CType;
  readonly words: readonly string[];
  readonly attributes: string;
}

type Derivation =
  | { readonly kind: "pointer"; readonly modifiers: readonly Specifier[] }
  | { readonly kind: "array"; readonly modifiers: readonly Specifier[]; readonly length: Expression | null }
  | { readonly kind: "function"; readonly parameters: readonly Entity[]; readonly isVariadic: boolean };

interface Declarator {
  readonly name?: string;
  readonly start?: number;
  readonly derivations: readonly Derivation[];
}

type Opened = Omit<Definition, "body" | "locals" | keyof Span>;

const other = (what: string): CType => ({ kind: "other", what });
const attributesOf = (specifiers: readonly Specifier[]): string =>
  specifiers.map(({ attribute = "" }) => attribute).join("");

function qualified(type: CType, specifiers: readonly Specifier[]): CType {
  if (type.kind === "array") return { ...type, element: qualified(type.element, specifiers) };
  if (ODD.test(attributesOf(specifiers))) return other("a type with an attribute");
  const has = (pattern: RegExp): boolean => specifiers.some(({ word = "" }) => pattern.test(word));
  return {
    ...type,
    ...(has(/volatile|_Atomic|__seg/) && { isVolatile: true }),
    ...(has(/restrict/) && { isRestrict: true }),
    ...(has(/const/) && { isConst: true }),
  };
}

export class Scope {
  /** The text that is being read, and where it starts in the file. */
  piece = { text: "", start: 0 };
  /** For each name and tag of the file's scope, the last piece that defines it. */
  readonly declared = new Map<string, number>();
  private readonly names = [new Map<string, Entity>()];
  private readonly tags = [new Map<string, CType>()];
  /** All declarations of a name with linkage are one entity. */
  private readonly linked = new Map<string, Entity>();
  private locals?: Entity[];
  private isBeforeBody = false;
  private nextValue: bigint | undefined;

  readonly fold = fold;
  readonly unknownType = other;

  constructor(private readonly dialect: Dialect) {}

  get globals(): ReadonlyMap<string, Entity> {
    return this.names[0];
  }

  /** After a piece that could not be read. */
  recover(): void {
    this.names.length = this.tags.length = 1;
    this.locals = undefined;
    this.isBeforeBody = false;
  }

  isKeyword(word: string): boolean {
    return MODIFIERS.has(word) || this.isTypeWord(word) || TYPE_STARTS.has(word) || OTHER_KEYWORDS.has(word);
  }

  isModifier(word: string): boolean {
    return MODIFIERS.has(word);
  }

  isTypeWord(word: string): boolean {
    return TYPE_WORDS.has(word) || (LATE_TYPE_WORDS.has(word) && !this.dialect.macros.has("__clang__"));
  }

  startsType(word: string): boolean {
    return MODIFIERS.has(word) || this.isTypeWord(word) || TYPE_STARTS.has(word) || this.isTypedef(word);
  }

  takesTypes(word: string): boolean {
    return TAKES_TYPES.test(word);
  }

  isDeclared(name: string): boolean {
    return this.find(name) !== undefined;
  }

  isTypedef(name: string): boolean {
    return this.find(name)?.kind === "typedef";
  }

  typedefOf(name: string): CType | undefined {
    const type = this.find(name)?.type;
    // Its length was fixed when the typedef was reached, which is not known here.
    const isOpen = (each?: CType): boolean =>
      each?.kind === "pointer"
        ? isOpen(each.target)
        : each?.kind === "array" && Boolean((each.length && !each.count) || isOpen(each.element));
    return isOpen(type) ? other("a typedef of an array whose length is not a plain constant") : type;
  }

  mention(name: string, offset: number): Entity | undefined {
    const entity = this.find(name);
    entity?.mentions.push(this.piece.start + offset);
    return entity;
  }

  /** Of text that is not read any further. */
  touch(text: string, offset: number): void {
    for (const [name] of text.matchAll(/[\w$]+/g)) {
      const entity = this.mention(name, offset);
      if (entity) entity.escapes = true;
    }
  }

  /** Without the space that its last token has taken. */
  endOf({ start, end }: Span): number {
    const { text } = this.piece;
    let at = end;
    for (;;) {
      while (at > start && text.charCodeAt(at - 1) <= 32) at--;
      const line = at < end ? text.lastIndexOf("\n", at - 1) + 1 : 0;
      if (line <= start || !/^\s*#/.test(text.slice(line, at))) return this.piece.start + at;
      at = line;
    }
  }

  node(kind: string, fields: object, span: Span): object {
    const made = { ...fields, kind, start: this.piece.start + span.start, end: this.endOf(span) } as Expression;
    return "start" in fields ? made : noted(made);
  }

  postfix(head: Expression, suffixes: Parameters<typeof postfix>[1][]): Expression {
    return suffixes.reduce((operand, suffix) => noted(postfix(operand, suffix)), head);
  }

  open(): void {
    this.isBeforeBody = false;
    this.names.push(new Map());
    this.tags.push(new Map());
  }

  close(): void {
    this.names.pop();
    this.tags.pop();
  }

  specifiers(given: readonly Specifier[]): Specifiers {
    const all = given.flatMap(({ word }) => word ?? []);
    const type =
      given.find((each) => each.type)?.type ??
      typeOfWords(
        all.filter((word) => !MODIFIERS.has(word)),
        this.dialect,
      );
    return { type: qualified(type, given), words: all, attributes: attributesOf(given) };
  }

  typeOf(operand: Expression | { readonly type: CType; readonly kind?: undefined }): CType {
    const type = operand.kind === undefined ? operand.type : operand.kind === "name" ? operand.entity?.type : undefined;
    return type?.kind === "integer" || type?.kind === "float" ? type : other("typeof");
  }

  typeName(specifiers: Specifiers | null, { derivations }: Declarator, tail: readonly Specifier[] = []): CType {
    const type = derivations.reduceRight<CType>((inner, derivation) => {
      if (derivation.kind === "function") return { kind: "function" };
      if (derivation.kind === "pointer") return qualified({ kind: "pointer", target: inner }, derivation.modifiers);
      const count = derivation.length ? constantValue(derivation.length, this.dialect) : undefined;
      return {
        kind: "array",
        element: inner,
        length: derivation.length ?? undefined,
        count: count === undefined ? undefined : fixed(count),
      };
    }, specifiers?.type ?? INT);
    return ODD.test(attributesOf(tail)) ? other("a type with an attribute") : type;
  }

  /** A parameter that is written as an array is a pointer, whatever length it states. */
  parameter(specifiers: Specifiers | null, declarator: Declarator, tail: readonly Specifier[]): Entity | undefined {
    const given = this.typeName(specifiers, declarator, tail);
    const [first] = declarator.derivations;
    const type: CType =
      given.kind === "array"
        ? qualified({ kind: "pointer", target: given.element }, first?.kind === "array" ? first.modifiers : [])
        : given.kind === "function"
          ? { kind: "pointer", target: given }
          : given;
    if (type.kind === "void") return undefined;
    const { name = "", start = 0 } = declarator;
    const known = this.isBeforeBody ? this.names.at(-1)?.get(name) : undefined;
    if (known) return Object.assign(known, { type });
    return this.add({
      kind: "variable",
      name,
      type,
      start: this.piece.start + start,
      storage: "parameter",
      attributes: "",
    });
  }

  declare(specifiers: Specifiers | null, declarator: Declarator, tail: readonly Specifier[]): Entity | undefined {
    const { name, start = 0 } = declarator;
    if (name === undefined) return undefined;
    if (this.isBeforeBody) return this.parameter(specifiers, declarator, tail);
    const type = this.typeName(specifiers, declarator, tail);
    const has = (word: string): boolean => specifiers?.words.includes(word) ?? false;
    const attributes = (specifiers?.attributes ?? "") + attributesOf(tail) + (has("register") ? " register" : "");
    const kind = has("typedef") ? "typedef" : type.kind === "function" ? "function" : "variable";
    if (kind === "typedef" && type.kind === "record") type.record.spelling ??= name;
    const isLinked = kind !== "typedef" && (this.names.length === 1 || has("extern") || kind === "function");
    const known = isLinked ? this.linked.get(name) : undefined;
    if (known) {
      this.names.at(-1)?.set(name, known);
      return Object.assign(known, {
        type: type.kind === "array" && !type.length ? known.type : type,
        attributes: known.attributes + attributes,
      });
    }
    const storage = has("static") ? "static" : isLinked ? "external" : "automatic";
    const entity = this.add({ kind, name, type, start: this.piece.start + start, storage, attributes });
    if (isLinked) this.linked.set(name, entity);
    return entity;
  }

  initialize(name: string | undefined, init: Expression | null): void {
    const entity = name === undefined ? undefined : this.find(name);
    if (entity && init) entity.init = init;
  }

  member(specifiers: Specifiers, declarator: Declarator, tail: readonly Specifier[], isBitField: boolean): object {
    return {
      name: declarator.name,
      type: isBitField ? other("a bit-field") : this.typeName(specifiers, declarator, tail),
    };
  }

  record(keyword: string, tag: string | null, isDefined: boolean): Layout {
    const known =
      tag === null
        ? undefined
        : isDefined
          ? this.tags.at(-1)?.get(tag)
          : this.tags.findLast((tags) => tags.has(tag))?.get(tag);
    const record =
      known?.kind === "record" ? known.record : { keyword, spelling: tag === null ? undefined : `${keyword} ${tag}` };
    if (tag !== null && isDefined && this.names.length === 1) this.declared.set(tag, this.piece.start);
    if (tag !== null && !known) this.tags.at(-1)?.set(tag, { kind: "record", record });
    return record;
  }

  closeRecord(record: Layout, members: NonNullable<Layout["members"]>, attributes: readonly Specifier[]): void {
    if (!/packed|storage_order/.test(attributesOf(attributes))) record.members = members;
  }

  openEnumeration(): void {
    this.nextValue = 0n;
  }

  enumerator(name: string, given: Expression | null, offset: number): bigint | undefined {
    const value = given ? constantValue(given, this.dialect) : this.nextValue;
    this.nextValue = value === undefined || value >= 2n ** 31n - 1n ? undefined : value + 1n;
    this.add({
      kind: "constant",
      name,
      type: INT,
      start: this.piece.start + offset,
      storage: "static",
      attributes: "",
      value,
    });
    return value;
  }

  enumeration(tag: string | null, values: readonly (bigint | undefined)[] | null, isOdd: boolean): CType {
    if (!values)
      return this.tags.findLast((tags) => tags.has(tag ?? ""))?.get(tag ?? "") ?? other("an incomplete enumeration");
    const isPlain = !isOdd && !this.dialect.hasShortEnums && !values.includes(undefined);
    const type = isPlain
      ? integerType(
          32,
          values.some((value) => (value ?? 0n) < 0n),
        )
      : other("an enumeration of unknown size");
    if (tag !== null) this.tags.at(-1)?.set(tag, type);
    return type;
  }

  openFunction(specifiers: Specifiers | null, declarator: Declarator, tail: readonly Specifier[]): Opened {
    const entity = this.declare(specifiers, declarator, tail) as Entity;
    const [first, ...rest] = declarator.derivations;
    const { parameters, isVariadic } = first as Derivation & { kind: "function" };
    this.open();
    for (const parameter of parameters) this.names.at(-1)?.set(parameter.name, parameter);
    this.locals = [...parameters];
    this.isBeforeBody = true;
    const isInline = specifiers?.words.some((word) => word.includes("inline")) ?? false;
    return { entity, parameters, isVariadic, isInline, result: this.typeName(specifiers, { derivations: rest }) };
  }

  closeFunction(opened: Opened, body: Statement): Definition {
    const definition = { ...opened, body, locals: this.locals ?? [], start: this.piece.start, end: body.end };
    this.recover();
    opened.entity.definition = definition;
    this.declared.set(opened.entity.name, definition.start);
    return definition;
  }

  private find(name: string): Entity | undefined {
    for (let level = this.names.length - 1; level >= 0; level--) {
      const entity = this.names[level].get(name);
      if (entity) return entity;
    }
    return undefined;
  }

  private add(fields: Omit<Entity, "mentions" | "escapes" | "assignments">): Entity {
    const entity = { ...fields, mentions: [], escapes: false, assignments: 0 };
    this.names.at(-1)?.set(entity.name, entity);
    this.locals?.push(entity);
    if (this.names.length === 1) this.declared.set(entity.name, this.piece.start);
    return entity;
  }
}

function noted(node: Expression): Expression {
  const isAddress = node.kind === "unary" && node.operator === "&";
  const target = node.kind === "assign" ? node.left : node.kind === "step" || isAddress ? node.operand : undefined;
  const entity = target && variableOf(target);
  if (entity && isAddress) entity.escapes = true;
  else if (entity) entity.assignments++;
  return node;
}
