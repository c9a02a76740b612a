/** C as the grammar gives it. Names are resolved. `a[i]` is `*(a + i)`, and `p->x` is `(*p).x`. */
import type { Span } from "../../ir/ir.js";
import type { Form } from "../kernel/forms.js";

export interface IntegerType {
  readonly kind: "integer";
  readonly bits: number;
  readonly isSigned: boolean;
  readonly isBool?: boolean;
}

export interface FloatType {
  readonly kind: "float";
  readonly bits: 32 | 64;
}

export interface Layout {
  readonly keyword: string;
  /** How the file can name the type, if it can. */
  spelling?: string;
  /** In order. Absent if the type is incomplete, or laid out in an unusual way. */
  members?: readonly { readonly name?: string; readonly type: CType }[];
}

export type CType = { readonly isVolatile?: boolean; readonly isRestrict?: boolean; readonly isConst?: boolean } & (
  | IntegerType
  | FloatType
  | { readonly kind: "pointer"; readonly target: CType }
  /** `count` is known for a constant length, and filled in for others when they are read. */
  | { readonly kind: "array"; readonly element: CType; readonly length?: Expression; readonly count?: Form }
  | { readonly kind: "record"; readonly record: Layout }
  | { readonly kind: "function" }
  | { readonly kind: "void" }
  | { readonly kind: "other"; readonly what: string }
);

export interface Entity {
  readonly kind: "variable" | "function" | "constant" | "typedef";
  readonly name: string;
  type: CType;
  /** Where its name is declared. */
  readonly start: number;
  readonly storage: "automatic" | "parameter" | "static" | "external";
  /** The texts of its attributes. */
  attributes: string;
  /** Where it is named, but for its declarations. */
  readonly mentions: number[];
  /** Its address is taken, or text that was not read names it. */
  escapes: boolean;
  /** How often the text assigns to it or to a member of it, or steps it. */
  assignments: number;
  init?: Expression;
  /** Of an enumeration's constant, if it could be computed. */
  readonly value?: bigint;
  definition?: Definition;
}

export interface Definition extends Span {
  readonly entity: Entity;
  readonly parameters: readonly Entity[];
  readonly result: CType;
  readonly isVariadic: boolean;
  readonly isInline: boolean;
  readonly body: Statement;
  /** Its parameters, and all that its body declares. */
  readonly locals: readonly Entity[];
}

export type Expression = Span &
  (
    | { readonly kind: "number" | "character"; readonly text: string }
    | { readonly kind: "name"; readonly name: string; readonly entity?: Entity }
    | { readonly kind: "unary"; readonly operator: string; readonly operand: Expression }
    | { readonly kind: "step"; readonly operator: string; readonly isPrefix: boolean; readonly operand: Expression }
    | { readonly kind: "binary"; readonly operator: string; readonly left: Expression; readonly right: Expression }
    | { readonly kind: "assign"; readonly operator?: string; readonly left: Expression; readonly right: Expression }
    | {
        readonly kind: "conditional";
        readonly test: Expression;
        readonly then?: Expression;
        readonly otherwise: Expression;
      }
    | { readonly kind: "cast"; readonly type: CType; readonly operand: Expression }
    | { readonly kind: "sizeof"; readonly type?: CType; readonly operand?: Expression }
    | { readonly kind: "call"; readonly callee: Expression; readonly args: readonly Expression[] }
    | { readonly kind: "member"; readonly operand: Expression; readonly name: string }
    | {
        readonly kind: "list";
        readonly items: readonly Expression[];
        readonly designators: readonly (string | undefined)[];
      }
    | { readonly kind: "statements"; readonly body: Statement }
    | { readonly kind: "other"; readonly what: string; readonly parts: readonly Expression[] }
  );

export interface Loop extends Span {
  readonly kind: "loop";
  readonly keyword: "for" | "while" | "do";
  readonly init?: Statement;
  readonly test?: Expression;
  readonly step?: Expression;
  readonly body: Statement;
}

export type Statement =
  | Loop
  | (Span &
      (
        | { readonly kind: "block"; readonly items: readonly Statement[] }
        | {
            readonly kind: "declaration";
            readonly declared: readonly { readonly entity: Entity; readonly init?: Expression }[];
          }
        | { readonly kind: "expression"; readonly value: Expression }
        | { readonly kind: "if"; readonly test: Expression; readonly then: Statement; readonly otherwise?: Statement }
        | { readonly kind: "switch"; readonly test: Expression; readonly body: Statement }
        | { readonly kind: "label"; readonly isCase: boolean; readonly body: Statement }
        | {
            readonly kind: "jump";
            readonly keyword: "break" | "continue" | "return" | "goto";
            readonly value?: Expression;
          }
      ));

export type Syntax = Expression | Statement;

/** The expressions that a type's lengths are computed from. */
export function lengthsIn(type: CType | undefined): Expression[] {
  if (type?.kind === "pointer") return lengthsIn(type.target);
  return type?.kind === "array"
    ? [...(type.length && !type.count ? [type.length] : []), ...lengthsIn(type.element)]
    : [];
}

export function partsOf(node: Syntax): readonly Syntax[] {
  const present = (...parts: (Syntax | undefined)[]): Syntax[] => parts.filter((part) => part !== undefined);
  switch (node.kind) {
    case "number":
    case "character":
    case "name":
      return [];
    case "unary":
    case "step":
    case "member":
      return [node.operand];
    case "cast":
    case "sizeof":
      return present(...lengthsIn(node.type), node.operand);
    case "binary":
    case "assign":
      return [node.left, node.right];
    case "conditional":
    case "if":
      return present(node.test, node.then, node.otherwise);
    case "call":
      return [node.callee, ...node.args];
    case "list":
    case "block":
      return node.items;
    case "other":
      return node.parts;
    case "statements":
    case "label":
      return [node.body];
    case "declaration":
      return node.declared.flatMap(({ entity, init }) => present(...lengthsIn(entity.type), init));
    case "expression":
    case "jump":
      return present(node.value);
    case "switch":
      return [node.test, node.body];
    case "loop":
      return present(node.init, node.test, node.step, node.body);
  }
}

/** The node, and all inside it. */
export function within(node: Syntax, found: Syntax[] = []): Syntax[] {
  found.push(node);
  for (const part of partsOf(node)) within(part, found);
  return found;
}

/** The variable that an expression is, or is a member of. */
export function variableOf(expression: Expression): Entity | undefined {
  if (expression.kind === "member") return variableOf(expression.operand);
  return expression.kind === "name" && expression.entity?.kind === "variable" ? expression.entity : undefined;
}

export function withoutCasts(expression: Expression): Expression {
  return expression.kind === "cast" ? withoutCasts(expression.operand) : expression;
}

/** The name of the function that is called, if the file does not define it. */
export function libraryCall(node: Syntax): string | undefined {
  if (node.kind !== "call" || node.callee.kind !== "name") return undefined;
  const { entity, name } = node.callee;
  return !entity || (entity.kind === "function" && entity.storage === "external" && !entity.definition)
    ? name
    : undefined;
}

export function definitionCalled(node: Syntax): Definition | undefined {
  return node.kind === "call" && node.callee.kind === "name" ? node.callee.entity?.definition : undefined;
}

export function holds(span: Span, offset: number): boolean {
  return span.start <= offset && offset < span.end;
}
