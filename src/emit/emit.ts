/** A module as one file of C99 that computes the same bits. */
import type { Database } from "../datalog/database.js";
import { required } from "../ir/attributes.js";
import { signatureOf } from "../ir/dialects/builtin.js";
import type { Op, Value } from "../ir/ir.js";
import { Malformed, reject } from "../ir/malformed.js";
import { Analysis } from "../passes/analysis.js";
import { bodyOf, textOf, walk } from "../ir/ops.js";
import { UserError, type Source } from "../source.js";
import { ask } from "./ask.js";
import { attributesLeftOut, noteOnAttributes } from "./attributes.js";
import { Body, variablesFor, type CFunction } from "./body.js";
import { elementLiterals } from "./constants.js";
import { writeRegion } from "./control.js";
import { integersIn } from "./integers.js";
import { canLinkTo, Names, spelledInC } from "./names.js";
import { pragmasIn } from "./pragmas.js";
import { Prelude } from "./prelude.js";
import { fusibleIn } from "./products.js";
import { inRegisters } from "./registers.js";
import { slotsOf } from "./slots.js";
import { hasBody, isExternal, symbolName, Symbols } from "./symbols.js";
import { comment, declaration } from "./text.js";
import { WRITERS } from "./writers.js";

export interface Settings {
  /** Write only this function and what it uses, and export none of it. */
  readonly entry?: Op;
  /** The loops that get OpenMP pragmas. By default, also those that the rules find to be parallel and worth it. */
  readonly threads?: "declared" | "inferred";
  /** New buffers start as zeros. */
  readonly zeroed?: boolean;
  /** The compiler must keep each load and store. */
  readonly volatile?: boolean;
}

export interface CFile {
  readonly text: string;
  /** The C name of each function and global. */
  readonly names: ReadonlyMap<Op, string>;
  readonly prelude: Prelude;
}

/** Past this length, a list of equal elements is written as a range, which is an extension. */
const LONGEST_REPEATED = 4096n;
const ELEMENTS_A_LINE = 8;

export function emitC(module: Op, source: Source, rules: Database, settings: Settings = {}): CFile {
  const [, registerBytes = 0] = rules.match("parameter", ["vector_bytes", undefined]).at(0) ?? [];
  const cut = inRegisters(module, Number(registerBytes));
  const [given, written] = [module, cut].map((each) => new Symbols(each).all);
  const entry = settings.entry && written[given.indexOf(settings.entry)];
  const file = new FileWriter(cut, new Analysis(rules, cut, source), { ...settings, entry }).write();
  const originals = new Map(written.map((op, at) => [op, given[at]]));
  return { ...file, names: new Map([...file.names].map(([op, name]) => [originals.get(op) ?? op, name])) };
}

class FileWriter {
  private readonly symbols: Symbols;
  private readonly written: readonly Op[];
  private readonly prelude: Prelude;
  private readonly fusible: ReadonlySet<Op>;
  private readonly scope = new Names();
  private readonly names = new Map<Op, string>();

  constructor(
    private readonly module: Op,
    private readonly analysis: Analysis,
    private readonly settings: Settings,
  ) {
    this.symbols = new Symbols(module);
    const reached = settings.entry && this.symbols.reachedFrom(settings.entry);
    this.written = this.symbols.all.filter((op) => reached?.has(op) ?? true);
    this.fusible = fusibleIn(this.written);
    let punned = false;
    for (const op of this.written) walk(op, ({ name }) => (punned ||= name === "memref.view"));
    this.prelude = new Prelude({ punned, volatile: settings.volatile ?? false });
  }

  /** The positions of the arguments that are `restrict`. */
  private restrictedIn(func: Op): Set<number> {
    const name = `@${symbolName(func)}`;
    const rows = ask(this.analysis.database, "restrict_argument").filter(([owner]) => owner === name);
    return new Set(rows.map(([, position]) => Number(position)));
  }

  write(): CFile {
    for (const op of this.written) this.located(op, () => this.nameExternal(op));
    // A name that must change yields to one that need not: @div does not take the name of @div_.
    const changes = (op: Op): number => Number(spelledInC(symbolName(op)) !== symbolName(op));
    const defined = this.written.filter((op) => !isExternal(op)).sort((a, b) => changes(a) - changes(b));
    for (const op of defined) this.names.set(op, this.scope.fresh(symbolName(op)));
    const leftOut = new Set<string>();
    const check = (op: Op): void => this.located(op, () => attributesLeftOut(op).forEach((name) => leftOut.add(name)));
    check(this.module);
    for (const op of this.written) walk(op, check);
    const globals = this.written.filter(({ name }) => name === "memref.global");
    const data = globals.map((op) => this.located(op, () => this.global(op)));
    const functions = this.written
      .filter(({ name }) => name === "func.func")
      .map((op) => this.located(op, () => this.scope.scoped(() => this.function(op))));
    // The body of a threaded loop stands before its function, and may call it.
    let calls = false;
    for (const op of this.written) walk(op, ({ name }) => (calls ||= name === "func.call"));
    const needsPrototypes = functions.length > 1 || !functions[0]?.body || calls;
    const prototypes = needsPrototypes ? functions.map(({ head }) => `${head};`) : [];
    const parts = [
      comment(`Written by Loopwright from ${this.analysis.source.name}`),
      noteOnAttributes(leftOut),
      this.prelude.text(),
      data.join("\n"),
      prototypes.join("\n"),
      ...functions
        .flatMap((func) => [...(func.outlined ?? []), func])
        .map(({ head, body }) => body && `${head} {\n${body.map((line) => `${line}\n`).join("")}}`),
    ];
    return { text: `${parts.filter(Boolean).join("\n\n")}\n`, names: this.names, prelude: this.prelude };
  }

  private located<T>(op: Op, write: () => T): T {
    try {
      return write();
    } catch (error) {
      if (!(error instanceof Malformed)) throw error;
      const position = { source: this.analysis.source, offset: op.span?.start ?? 0 };
      throw new UserError(`cannot write '${op.name}' as C${error.message && `: ${error.message}`}`, position);
    }
  }

  private nameExternal(op: Op): void {
    if (op.name !== "func.func" && op.name !== "memref.global") reject("");
    if (!isExternal(op)) return;
    if (!canLinkTo(symbolName(op))) reject("it is defined elsewhere, under a name that C does not allow");
    this.names.set(op, this.scope.reserve(symbolName(op)));
  }

  private linkage(op: Op): string {
    if (isExternal(op)) return "extern ";
    return this.settings.entry || textOf(op, "sym_visibility") === "private" ? "static " : "";
  }

  private global(op: Op): string {
    const { type } = required(op.attributes, "type", "type");
    if (type.kind !== "memref" || type.layout.kind !== "identity") return reject("its layout is not the default one");
    const length = type.shape.reduce<bigint>((count, size) => count * (size ?? reject("its size is open")), 1n);
    const cell = (op.attributes.has("constant") ? "const " : "") + this.prelude.cell(type.element);
    const head = `${this.linkage(op)}${cell} ${this.names.get(op)}[${length || 1n}]`;
    const value = op.attributes.get("initial_value");
    if (!value || value.kind === "unit" || length === 0n) return `${head};`;
    const given = elementLiterals(value, type.element);
    if (given.length === 1 && /^0(\.0f?)?$/.test(given[0])) return `${head} = {0};`;
    if (given.length === 1 && length > LONGEST_REPEATED) return `${head} = {[0 ... ${length - 1n}] = ${given[0]}};`;
    const elements = given.length === 1 ? Array<string>(Number(length)).fill(given[0]) : given;
    const spaced = elements.map((element, at) => `${at % ELEMENTS_A_LINE ? " " : "\n  "}${element},`);
    return `${head} = {${spaced.join("")}\n};`;
  }

  private function(op: Op): CFunction & { readonly outlined?: readonly CFunction[] } {
    const { prelude } = this;
    const { inputs, results } = signatureOf(op.attributes);
    const out = this.bodyFor(op);
    const args: readonly Value[] = hasBody(op) ? bodyOf(op).args : inputs.map((type) => ({ name: "arg", type }));
    const restricted = hasBody(op) ? this.restrictedIn(op) : new Set();
    const parameters = args.flatMap((arg, position) =>
      out.name(arg).map(({ type, name }) => {
        if (!type.endsWith("*")) return declaration(type, name);
        out.origins.set(name, restricted.has(position) ? "distinct" : "outside");
        return declaration(restricted.has(position) ? `${type}restrict` : type, name);
      }),
    );
    const slots = results.flatMap((type) => slotsOf(type, prelude));
    const pointers = slots.length > 1 ? variablesFor("result", slots, out) : [];
    parameters.push(...pointers.map(({ type, name }) => declaration(type, `*${name}`)));
    const call = `${this.names.get(op)}(${parameters.join(", ") || "void"})`;
    const head = this.linkage(op) + declaration(slots.length === 1 ? slots[0].type : "void", call);
    if (!hasBody(op)) return { head };
    writeRegion(op.regions[0], out, (values) => {
      const parts = out.flat(values);
      if (slots.length === 1) out.line(`return ${parts[0]};`);
      pointers.forEach(({ name }, at) => out.line(`*${name} = ${parts[at]};`));
    });
    return { head, body: out.lines, outlined: out.outlined };
  }

  private bodyFor(func: Op): Body {
    const { threads = "inferred", zeroed = false } = this.settings;
    return new Body({
      owner: this.names.get(func) ?? "",
      prelude: this.prelude,
      names: this.scope,
      ...pragmasIn(func, this.analysis, threads === "inferred"),
      zeroed,
      integers: integersIn(func),
      fusible: this.fusible,
      symbol: (name) => {
        const found = this.symbols.find(name, func);
        return (found && this.names.get(found)) ?? reject(`the module has no @${name}`);
      },
      write: (op, out) => this.located(op, () => ((!op.foreign && WRITERS.get(op.name)) || reject(""))(op, out)),
    });
  }
}
