/** The state of reading one region: what each variable holds at the point that has been reached. */
import type { Span } from "../../../ir/ir.js";
import { Builder } from "../../kernel/builder.js";
import type { Form } from "../../kernel/forms.js";
import type { Need } from "../../kernel/needs.js";
import type { Dialect } from "../dialect.js";
import type { Knowledge } from "../knowledge.js";
import type { Definition, Entity, Expression, Layout, Statement } from "../syntax.js";
import type { Datum } from "./values.js";

export interface Setting {
  readonly dialect: Dialect;
  readonly knowledge: Knowledge;
  readonly owner: Definition;
  /** The text of a piece of syntax, for messages. */
  readonly quote: (span: Span) => string;
  /** The program may look at `errno`. */
  readonly readsErrno: boolean;
  /** The file has directives that start threads, which share local variables. */
  readonly hasThreads: boolean;
  /** Throws if a pragma in this text has a say in how its loops run. */
  readonly checkPragmas: (span: Span) => void;
}

/** What one reading has found out, and the next must know from its start. All hold keys of bases. */
export interface Findings {
  readonly written: Set<string>;
  /** Arrays of pointers of which the region takes many. */
  readonly tables: Set<string>;
  /** Members of structs whose address is taken. A pointer to one may reach the next. */
  readonly addressed: Set<string>;
}

export interface Steps {
  readonly evaluate: (reader: Reader, expression: Expression) => Datum;
  readonly run: (reader: Reader, statements: readonly Statement[]) => void;
}

export class Reader {
  readonly builder = new Builder();
  /** The variables that have been assigned or declared. */
  variables = new Map<Entity, Datum>();
  /** What the others hold before the region. */
  readonly entries = new Map<Entity, Datum>();
  /** Those that the region declares, or a function that it looks through. */
  readonly own = new Set<Entity>();
  /** The calls that are being looked through, each with the variable that stands for its result. */
  readonly calls: { readonly definition: Definition; readonly result: Entity }[] = [];
  /** Of the region as a whole. */
  readonly needs: Need[] = [];
  readonly recordSizes = new Map<Layout, Form>();
  /** The keys of the bases from which an integer or a pointer was taken to be read once. */
  readonly readAhead = new Set<string>();
  /** Reading has depended on something that `findings` now deny. */
  isStale = false;
  /** How many loops stand around the point that has been reached. */
  depth = 0;

  constructor(
    readonly setting: Setting,
    readonly span: Span,
    readonly findings: Findings,
    private readonly steps: Steps,
  ) {}

  evaluate(expression: Expression): Datum {
    return this.steps.evaluate(this, expression);
  }

  run(...statements: readonly Statement[]): void {
    this.steps.run(this, statements);
  }

  learn(kind: keyof Findings, key: string): void {
    this.isStale ||= !this.findings[kind].has(key) && (kind === "addressed" || this.readAhead.has(key));
    this.findings[kind].add(key);
  }

  /** The variables are as before, once `read` is done. */
  apart<T>(read: () => T): T {
    const before = this.variables;
    this.variables = new Map(before);
    try {
      return read();
    } finally {
      this.variables = before;
    }
  }

  /** It leaves no node and changes no variable. */
  dryly<T>(read: () => T): T {
    return this.builder.aside(this.builder.domain, () => this.apart(read)).result;
  }
}
