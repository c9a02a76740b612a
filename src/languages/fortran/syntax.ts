/** The statements and expressions of a file of Fortran. Names keep the case in which they are written. */
import type { Span } from "../../ir/ir.js";

export interface Path {
  readonly kind: "path";
  /** `f%h(i, j)` has two. */
  readonly parts: readonly Part[];
  readonly text: string;
}

export interface Part {
  readonly name: string;
  /** Subscripts, or the arguments of a function. */
  readonly args?: readonly Argument[];
}

export interface Argument {
  readonly keyword?: string;
  readonly value: Expression;
}

export type Expression =
  | Path
  /** `suffix` names the kind. */
  | { readonly kind: "integer" | "real"; readonly text: string; readonly suffix?: string }
  | { readonly kind: "logical"; readonly value: boolean }
  | { readonly kind: "unary"; readonly operator: string; readonly operand: Expression }
  | { readonly kind: "binary"; readonly operator: string; readonly left: Expression; readonly right: Expression }
  | { readonly kind: "group"; readonly inner: Expression }
  | { readonly kind: "range"; readonly low?: Expression; readonly high?: Expression; readonly step?: Expression }
  | { readonly kind: "other"; readonly what: string };

export interface Counting {
  readonly from: Expression;
  readonly to: Expression;
  readonly step?: Expression;
}

export interface Index extends Counting {
  readonly name: string;
}

interface Indexed {
  readonly indices: readonly Index[];
  readonly test?: Expression;
  readonly body: readonly Statement[];
}

export interface Branch {
  readonly test?: Expression;
  readonly body: readonly Statement[];
}

export type Statement = Span & {
  /** As the scanner gives it. Of a construct, its own lines without the statements between them. */
  readonly text: string;
  readonly label?: number;
  /** That of a construct's `end`. */
  readonly endLabel?: number;
  /** Those that it may jump to, or that end its loop. */
  readonly labels?: readonly number[];
  /** A construct's name. */
  readonly name?: string;
  readonly opensLine: boolean;
  readonly closesLine: boolean;
} & (
    | { readonly kind: "assign"; readonly target: Path; readonly value: Expression }
    | ({ readonly kind: "do"; readonly variable: Path; readonly body: readonly Statement[] } & Counting)
    | ({ readonly kind: "concurrent" } & Indexed)
    | ({ readonly kind: "forall" } & Indexed)
    | { readonly kind: "while"; readonly why: string; readonly body: readonly Statement[] }
    | { readonly kind: "if"; readonly branches: readonly Branch[] }
    | { readonly kind: "where"; readonly branches: readonly Branch[] }
    /** It has a scope of its own. */
    | {
        readonly kind: "block" | "associate" | "select" | "critical" | "team";
        readonly branches: readonly Branch[];
        readonly declarations: readonly Declaration[];
      }
    | { readonly kind: "jump"; readonly keyword: "cycle" | "exit" | "goto" | "return"; readonly target?: string }
    | { readonly kind: "allocate" | "deallocate"; readonly items: readonly Argument[] }
    | { readonly kind: "nothing" | "directive" }
    | { readonly kind: "other"; readonly what: string; readonly jumpsAnywhere?: boolean }
  );

export type StatementOf<Kind extends Statement["kind"]> = Statement & { readonly kind: Kind };

export type TypeSpecification =
  | { readonly base: "integer" | "real" | "logical"; readonly bytes?: number; readonly kind?: Expression }
  | { readonly base: "derived"; readonly name: string }
  | { readonly base: "other"; readonly what: string };

export interface Dimension {
  /** "open" is `:`, "size" is `*`, and "any" is `..`. */
  readonly shape: "explicit" | "open" | "size" | "any";
  readonly low?: Expression;
  readonly high?: Expression;
}

export interface Attribute {
  /** An intent goes by its way, as in "in". */
  readonly name: string;
  readonly dimensions?: readonly Dimension[];
  readonly parent?: string;
}

export interface Declared {
  readonly name: string;
  readonly dimensions?: readonly Dimension[];
  readonly hasLength?: boolean;
  readonly init?: Expression;
}

export type Declaration =
  | {
      readonly kind: "use";
      readonly module: string;
      readonly isOnly: boolean;
      readonly items: readonly { readonly local: string; readonly remote: string }[];
    }
  | {
      readonly kind: "implicit";
      readonly rules: readonly { readonly type: TypeSpecification; readonly letters: string }[];
    }
  | {
      readonly kind: "declare";
      readonly type?: TypeSpecification;
      readonly attributes: readonly Attribute[];
      readonly entities: readonly Declared[];
    }
  | {
      readonly kind: "type";
      readonly type: string;
      readonly attributes: readonly Attribute[];
      readonly members: readonly Declaration[];
    }
  | { readonly kind: "access"; readonly access: "public" | "private"; readonly names: readonly string[] }
  /** Statements that are not followed, such as `namelist`, name these. */
  | { readonly kind: "expose"; readonly names: readonly string[] }
  | { readonly kind: "entry"; readonly names: readonly string[]; readonly dummies: readonly string[] }
  | { readonly kind: "associate"; readonly name: string; readonly selector?: Expression }
  | { readonly kind: "save" | "ignored" }
  | { readonly kind: "unreadable"; readonly why: string; readonly advice?: string; readonly offset?: number };

export interface Unit extends Span {
  /** A "separate" procedure has its dummies declared elsewhere. */
  readonly kind: "program" | "module" | "submodule" | "data" | "subroutine" | "function" | "separate";
  readonly name: string;
  readonly dummies?: readonly string[];
  readonly prefixes?: readonly string[];
  readonly type?: TypeSpecification;
  readonly result?: string;
  readonly declarations: readonly Declaration[];
  readonly body: readonly Statement[];
  /** Absent if it has no `contains`. */
  readonly contained?: readonly Unit[];
  /** Its `end` statement. */
  readonly last: Span & { readonly opensLine: boolean };
}

export function bodiesOf(statement: Statement): (readonly Statement[])[] {
  return "body" in statement
    ? [statement.body]
    : "branches" in statement
      ? statement.branches.map(({ body }) => body)
      : [];
}

/** The statements, and all that they hold. */
export function within(statements: readonly Statement[], found: Statement[] = []): Statement[] {
  for (const statement of statements) {
    found.push(statement);
    for (const body of bodiesOf(statement)) within(body, found);
  }
  return found;
}

export function holds({ start, end }: Span, offset: number): boolean {
  return start <= offset && offset < end;
}

export function isLoop({ kind }: Statement): boolean {
  return kind === "do" || kind === "concurrent" || kind === "while";
}

/** The name, in lower case, if the expression is nothing else. */
export function nameOf(expression: Expression | undefined): string | undefined {
  const isName = expression?.kind === "path" && expression.parts.length === 1 && !expression.parts[0].args;
  return isName ? expression.text.toLowerCase() : undefined;
}

export function pathOf(name: string): Path {
  return { kind: "path", parts: [{ name }], text: name };
}

export function pathsIn(expression: Expression | undefined): Path[] {
  switch (expression?.kind) {
    case "path":
      return [expression, ...expression.parts.flatMap(({ args = [] }) => args.flatMap(({ value }) => pathsIn(value)))];
    case "unary":
      return pathsIn(expression.operand);
    case "binary":
      return [expression.left, expression.right].flatMap(pathsIn);
    case "group":
      return pathsIn(expression.inner);
    case "range":
      return [expression.low, expression.high, expression.step].flatMap(pathsIn);
    default:
      return [];
  }
}

/** Of an expression that is understood whole. */
export function textOf(expression: Expression): string {
  switch (expression.kind) {
    case "path":
      return expression.text;
    case "integer":
    case "real":
      return expression.suffix ? `${expression.text}_${expression.suffix}` : expression.text;
    case "logical":
      return `.${expression.value}.`;
    case "unary":
      return expression.operator + textOf(expression.operand);
    case "binary":
      return textOf(expression.left) + expression.operator.replace("!", "/") + textOf(expression.right);
    case "group":
      return `(${textOf(expression.inner)})`;
    default:
      throw new Error(`no text for a ${expression.kind}`);
  }
}

/** A name may follow these with nothing between. */
const KEYWORD =
  /^(call|print|read|return|(error)?stop|goto|assign\d+to|rewind|backspace|endfile|flush|pause|do\d*)(?=[a-z])/;

/** At least the names that a text mentions, in lower case. */
export function wordsIn(text: string): Set<string> {
  const words = text.toLowerCase().match(/[a-z][\w$]*/g) ?? [];
  return new Set(words.flatMap((word) => [word, word.replace(KEYWORD, "")]));
}
