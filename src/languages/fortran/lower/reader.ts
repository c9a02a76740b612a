/** The state of reading one region: what each scalar holds at the point that has been reached. */
import type { Span } from "../../../ir/ir.js";
import type { Atom, Atoms } from "../../kernel/atoms.js";
import { Builder } from "../../kernel/builder.js";
import type { Form } from "../../kernel/forms.js";
import type { Need } from "../../kernel/needs.js";
import type { Entity, Scope } from "../scope.js";
import type { Dimension, Expression, Statement } from "../syntax.js";
import type { Bounds, Elements, Scalar, Variable } from "./values.js";

export interface Allocation {
  readonly statement: Statement;
  readonly dimensions: readonly Partial<Dimension>[];
}

export interface Setting {
  /** The scope in which the region stands. */
  readonly site: Scope;
  /** The output will be compiled as the input is, so named constants keep their values. */
  readonly isFinal: boolean;
  /** The procedure has directives that start threads, which share its variables. */
  readonly hasThreads: boolean;
  /** Results may round differently. */
  readonly isInexact: boolean;
  /** The compiler gives `exp` and its like the same bits in any loop. */
  readonly hasSteadyFunctions: boolean;
  /** The compiler adds up `sum` in the order of the elements. */
  readonly sumsInOrder: boolean;
  /** What the file's `allocate` statements give, by the name of the variable or the component in lower case. */
  readonly allocations: ReadonlyMap<string, readonly Allocation[]>;
}

/** What one reading has found out, and the next must know from its start. */
export interface Findings {
  readonly atoms: Atoms;
  /** For the atom of an array's extent, what it must equal for the statements to conform. */
  readonly extents: Map<string, Form>;
}

export interface Steps {
  readonly elementsOf: (reader: Reader, expression: Expression) => Elements;
  readonly run: (reader: Reader, statements: readonly Statement[]) => void;
}

export class Reader {
  readonly builder: Builder;
  /** That of the statement that is being read. */
  scope: Scope;
  /** The scalars that have been assigned, by their keys. */
  values = new Map<string, Scalar>();
  /** What the others hold before the region. */
  readonly entries = new Map<string, Scalar>();
  readonly variables = new Map<string, Variable>();
  readonly bounds = new Map<string, Bounds>();
  /** The scopes of the blocks in the region, and of the functions that it looks through. */
  readonly ownScopes = new Set<Scope>();
  /** The functions that are being looked through. */
  readonly calls: Entity[] = [];
  /** Tests in Fortran, which come before all others, in this order. */
  readonly conditions = new Set<string>();
  /** The names that the test uses, in lower case. */
  readonly names = new Set<string>();
  /** Of the region as a whole. */
  readonly needs: Need[] = [];
  /** Forms that are at least zero in the part of an array that is being read. */
  known: readonly Form[] = [];
  /** The counters of the loops around that may be cut in two. */
  cuttable: readonly string[] = [];
  /** The counters of the nests that a compiler may run in any order. */
  readonly unordered: Atom[] = [];
  isInBranch = false;
  /** The loop that `cycle` goes on with. */
  loop?: Statement;
  /** The statements that compilers run through temporaries of their own. */
  readonly costly = new Set<string>();
  readonly unallocated = new Set<string>();
  /** Reading has found out something that it should have known. */
  isStale = false;
  private made = 0;

  /** `assigned` has the names of all that the region's statements assign, in lower case. */
  constructor(
    readonly setting: Setting,
    readonly span: Span,
    readonly assigned: ReadonlySet<string>,
    readonly findings: Findings,
    private readonly steps: Steps,
  ) {
    this.builder = new Builder(findings.atoms);
    this.scope = setting.site;
  }

  elementsOf(expression: Expression): Elements {
    return this.steps.elementsOf(this, expression);
  }

  run(statements: readonly Statement[]): void {
    this.steps.run(this, statements);
  }

  /** An index or a dummy, which hides the variable of its name. A function that is called from here still means the variable. */
  hide({ id }: Entity, value: Scalar): void {
    this.values.set(String(id), { ...value, hidesAt: this.calls.length });
  }

  /** For what the source has no name for. */
  newKey(): string {
    return `#${this.made++}`;
  }

  /** Reads with these fields changed, and puts them back. */
  using<T>(
    changes: Partial<Pick<Reader, "scope" | "values" | "known" | "cuttable" | "loop" | "isInBranch">>,
    read: () => T,
  ): T {
    const before = Object.fromEntries(Object.keys(changes).map((name) => [name, this[name as keyof typeof changes]]));
    Object.assign(this, changes);
    try {
      return read();
    } finally {
      Object.assign(this, before);
    }
  }

  /** The scalars are as before, once `read` is done. */
  apart<T>(read: () => T): T {
    return this.using({ values: new Map(this.values) }, read);
  }

  /** It leaves no node and changes no scalar. */
  dryly<T>(read: () => T): T {
    return this.builder.aside(this.builder.domain, () => this.apart(read)).result;
  }
}
