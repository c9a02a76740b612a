/** Puts statements together into constructs and program units. The grammar reads one statement at a time. */
import { parse, SyntaxError as ParseFailure } from "#grammar/fortran";
import { unfit } from "../kernel/unfit.js";
import type { Scanned } from "./scan.js";
import type { Branch, Declaration, Expression, Statement, Unit } from "./syntax.js";

/** What the grammar gives for a line that is only a part of something. */
type Line =
  | Exclude<Declaration, { kind: "associate" }>
  | Statement
  | {
      readonly kind: "open";
      readonly keyword: Statement["kind"];
      readonly test?: Expression;
      readonly terminator?: number;
      readonly associations?: readonly { name: string; selector?: Expression }[];
    }
  | {
      readonly kind: "guarded";
      readonly keyword: "if" | "where" | "forall";
      readonly test?: Expression;
      readonly action: Line & { text?: string };
    }
  | { readonly kind: "next"; readonly test?: Expression }
  | { readonly kind: "end"; readonly rest: string }
  | { readonly kind: "interface"; readonly generic?: string }
  | { readonly kind: "contains" | "enum" };

type Head = Omit<Unit, "declarations" | "body" | "last" | "start" | "end">;

const DECLARATIONS = new Set([
  "use",
  "implicit",
  "declare",
  "access",
  "expose",
  "entry",
  "save",
  "ignored",
  "unreadable",
]);
const ENDS_UNIT = /^($|program|(sub)?module|subroutine|function|procedure|blockdata)/;
const END_WORDS: Readonly<Partial<Record<string, string>>> = { concurrent: "do", while: "do" };
const DEEPEST = 200;

function parsed(text: string, startRule: string): unknown {
  try {
    return parse(text, { startRule });
  } catch (error) {
    if (error instanceof ParseFailure || error instanceof RangeError) return undefined;
    throw error;
  }
}

function lineOf({ kind, text, start }: Scanned): Line {
  if (kind === "directive") return { kind } as Statement;
  const line = parsed(text, "StartStatement") as Line | undefined;
  if (line && kind === "code") return line;
  if (line && /^(assign|other|guarded|jump|nothing|(de)?allocate)$/.test(line.kind))
    return {
      kind: "other",
      what: "a line whose meaning depends on the compiler's flags",
      jumpsAnywhere: true,
    } as Statement;
  if (/^include'/i.test(text))
    return {
      kind: "unreadable",
      why: "a file that it includes is not found",
      advice: "name its folder with -I",
      offset: start,
    };
  const why =
    text === "#"
      ? "it has a directive of the preprocessor, which has not run"
      : `'${text.slice(0, 40)}' is not understood`;
  return { kind: "unreadable", why, offset: start };
}

const procedureNamed = (name: string, isGeneric = false): Declaration => ({
  kind: "declare",
  attributes: [{ name: "external" }, ...(isGeneric ? [{ name: "generic" }] : [])],
  entities: [{ name }],
});

/** Throws `Unfit` if the constructs do not nest. */
class Parser {
  private at = 0;
  private depth = 0;
  private line?: Line;

  constructor(private readonly scanned: readonly Scanned[]) {}

  units(): Unit[] {
    const units: Unit[] = [];
    for (this.skipDirectives(); this.at < this.scanned.length; this.skipDirectives()) {
      const [, name] = /^module(\w+)$/i.exec(this.next.text) ?? [];
      const head = name ? ({ kind: "module", name } as const) : this.head();
      const { start } = head ? this.take() : this.next;
      units.push(this.unit(head ?? { kind: "program", name: "main" }, start));
    }
    return units;
  }

  private get next(): Scanned {
    return (
      this.scanned.at(this.at) ??
      unfit("the file ends inside a construct or a program unit", undefined, this.scanned.at(-1)?.start)
    );
  }

  private peek(): Line {
    return (this.line ??= lineOf(this.next));
  }

  private take(): Scanned {
    const { next } = this;
    this.at++;
    this.line = undefined;
    return next;
  }

  private skipDirectives(): void {
    while (this.scanned.at(this.at)?.kind === "directive") this.take();
  }

  private head(): Head | undefined {
    return parsed(this.next.text, "StartHead") as Head | undefined;
  }

  private stray(): never {
    return unfit(
      `'${this.next.text.slice(0, 40)}' does not fit the construct that it stands in`,
      undefined,
      this.next.start,
    );
  }

  private ends(pattern: RegExp): boolean {
    const line = this.peek();
    return line.kind === "end" && pattern.test(line.rest);
  }

  private nested<T>(read: () => T): T {
    if (++this.depth > DEEPEST) unfit(`it has over ${DEEPEST} levels of constructs`, undefined, this.next.start);
    const result = read();
    this.depth--;
    return result;
  }

  private unit(head: Head, start: number): Unit {
    const declarations: Declaration[] = [];
    const body = this.statements(declarations);
    const contained: Unit[] | undefined = this.peek().kind === "contains" ? (this.take(), []) : undefined;
    for (this.skipDirectives(); !this.ends(ENDS_UNIT); this.skipDirectives()) {
      const inner = (contained && this.head()) ?? this.stray();
      contained?.push(this.nested(() => this.unit(inner, this.take().start)));
    }
    const last = this.take();
    return { ...head, declarations, body, contained, last, start, end: last.end };
  }

  /** Up to a line that ends them, or through the one with the label. */
  private statements(declarations: Declaration[], terminator?: number): Statement[] {
    const body: Statement[] = [];
    for (let line = this.peek(); !/^(end|next|contains)$/.test(line.kind); line = this.peek()) {
      const isDeclaration = DECLARATIONS.has(line.kind) || /^(type|interface|enum)$/.test(line.kind);
      const scanned = this.take();
      if (!isDeclaration) body.push(this.nested(() => this.statement(line, scanned, declarations)));
      else {
        declarations.push(...this.declaration(line));
        // No region may hold it.
        if (body.length > 0) body.push({ ...scanned, kind: "other", what: "a declaration" });
      }
      if (terminator !== undefined && this.scanned[this.at - 1].label === terminator) break;
    }
    return body;
  }

  private declaration(line: Line): Declaration[] {
    if (line.kind === "interface")
      return [...(line.generic ? [procedureNamed(line.generic, true)] : []), ...this.interfaces()];
    if (line.kind !== "type" && line.kind !== "enum") return [line as Declaration];
    const members: Declaration[] = [];
    for (let areBindings = false; this.peek().kind !== "end"; this.take()) {
      areBindings ||= this.peek().kind === "contains";
      if (!areBindings && DECLARATIONS.has(this.peek().kind)) members.push(this.peek() as Declaration);
    }
    if (!this.ends(new RegExp(`^${line.kind}`))) this.stray();
    this.take();
    return line.kind === "type" ? [{ ...line, members }] : members;
  }

  private interfaces(): Declaration[] {
    const names: string[] = [];
    for (this.skipDirectives(); !/^endinterface/i.test(this.next.text); this.skipDirectives()) {
      if (/^(module)?procedure/i.test(this.next.text)) this.take();
      else names.push(this.nested(() => this.unit(this.head() ?? this.stray(), this.take().start)).name);
    }
    this.take();
    return names.map((name) => procedureNamed(name));
  }

  private statement(line: Line, scanned: Scanned, declarations: Declaration[]): Statement {
    if (line.kind === "guarded") {
      const { keyword, action, test } = line;
      const body = [
        this.statement(
          action,
          { ...scanned, label: undefined, text: action.text ?? scanned.text, opensLine: false },
          declarations,
        ),
      ];
      const text = scanned.text.slice(0, scanned.text.length - (action.text?.length ?? 0));
      return {
        ...scanned,
        ...line,
        kind: keyword,
        text,
        ...(keyword === "forall" ? { body } : { branches: [{ test, body }] }),
      } as Statement;
    }
    if (line.kind !== "open") return { ...scanned, ...line, text: scanned.text } as Statement;

    const { keyword, terminator, associations = [] } = line;
    const own: Declaration[] = associations.map((each) => ({ kind: "associate", ...each }));
    const into = keyword === "block" ? own : declarations;
    const branches: Branch[] = [{ test: line.test, body: this.statements(into, terminator) }];
    let { text } = scanned;
    const isOver = terminator !== undefined && this.scanned[this.at - 1].label === terminator;
    for (let next = this.peek(); !isOver && next.kind === "next"; next = this.peek()) {
      if (!/^(if|where|select)$/.test(keyword)) this.stray();
      text += ` ${this.take().text}`;
      branches.push({ test: next.test, body: this.statements(into) });
    }
    if (!isOver && !this.ends(new RegExp(`^${END_WORDS[keyword] ?? keyword}`))) this.stray();
    const { end, closesLine, label } = isOver ? this.scanned[this.at - 1] : this.take();
    const parts = /^(do|concurrent|while|forall)$/.test(keyword)
      ? { body: branches[0].body }
      : { branches, declarations: own };
    const labels = terminator === undefined ? undefined : [terminator];
    return {
      ...scanned,
      ...line,
      ...parts,
      kind: keyword,
      text,
      end,
      closesLine,
      labels,
      endLabel: isOver ? undefined : label,
    } as Statement;
  }
}

export function parseUnits(scanned: readonly Scanned[]): Unit[] {
  return new Parser(scanned).units();
}

/** A module of which only a summary is known. */
export function moduleOf(name: string, specification: readonly string[], procedures: readonly string[]): Unit {
  const texts = [`module${name}`, ...specification, "end"];
  const [unit] = parseUnits(
    texts.map((text) => ({ kind: "code", text, start: 0, end: 0, opensLine: true, closesLine: true })),
  );
  const declared = new Set(
    unit.declarations.flatMap((each) =>
      each.kind === "declare" ? each.entities.map((entity) => entity.name.toLowerCase()) : [],
    ),
  );
  return {
    ...unit,
    declarations: [
      ...unit.declarations,
      ...procedures.filter((each) => !declared.has(each)).map((each) => procedureNamed(each)),
    ],
  };
}
