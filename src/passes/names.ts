/** The source's own names for what the rules know by ids. */
import type { Database } from "../datalog/database.js";
import type { Value } from "../datalog/values.js";
import { accessId, bufferId, loopId, opId, statementId, valueId, type Entities } from "../facts/entities.js";
import { lineOfOp } from "../facts/nest.js";
import { numberingOf } from "../facts/ops.js";
import type { Op } from "../ir/ir.js";
import { loopNames } from "./report.js";
import { add, offset, type Linear } from "../presburger/linear.js";
import type { Access } from "../region/accesses.js";
import type { Loop } from "../region/nest.js";
import { effectName, originalOf } from "../ir/ops.js";
import type { Source } from "../source.js";

export interface Named {
  readonly kind: "statement" | "loop" | "access" | "buffer" | "plan" | "op" | "value";
  readonly name: string;
  readonly line?: number;
}

const ID = /\b(?:S\d+\.L\d+|[SAMOV]\d+)\b/g;
const OP_OR_VALUE = /^[OV]\d+$/;
/** The id of a plan starts with that of a statement. */
const COMPOUND = /^S\d+\S* /;
const OPERATORS: Readonly<Record<string, string>> = { add: "+", mul: "*" };

/** A name such as `%0` keeps its `%`, or it would read as a number. */
export function spelled(name = "?"): string {
  return /^\d/.test(name) ? `%${name}` : name;
}

export class Names {
  private readonly byId = new Map<Value, Named>();
  private readonly loops: ReadonlyMap<Loop, string>;
  private hasOps = false;

  constructor(
    private readonly entities: Entities & { readonly database: Database },
    private readonly source: Source,
  ) {
    const { nest, accesses, buffers } = entities;
    this.loops = loopNames(nest, source);
    nest.statements.forEach(({ loops }, position) => {
      const line = this.lineOfStatement(position);
      this.byId.set(statementId(position), { kind: "statement", name: `the statement at line ${line}`, line });
      loops.forEach((loop, depth) =>
        this.byId.set(loopId(position, depth), { kind: "loop", name: this.loop(loop), line: this.line(loop.op) }),
      );
    });
    accesses.forEach((access, index) =>
      this.byId.set(accessId(index), { kind: "access", name: this.access(access), line: this.line(access.op) }),
    );
    buffers.forEach(({ name }, index) => this.byId.set(bufferId(index), { kind: "buffer", name: spelled(name) }));
  }

  of(id: Value): Named | undefined {
    const { database } = this.entities;
    if (!this.hasOps && OP_OR_VALUE.test(String(id))) this.addOps();
    const mayBePlan = COMPOUND.test(String(id)) && database.program.declarations.get("plan_name")?.columns.length === 2;
    const plan = mayBePlan ? database.match("plan_name", [id, undefined]).at(0) : undefined;
    return plan ? { kind: "plan", name: this.inText(plan[1]) } : this.byId.get(id);
  }

  /** Rules build symbols out of ids, as in "S0.L0 and S0.L1". */
  inText(text: Value): string {
    return this.of(text)?.name ?? String(text).replace(ID, (id) => this.of(id)?.name ?? id);
  }

  loop(loop: Loop): string {
    return this.loops.get(loop) ?? "";
  }

  line(op: Op): number {
    return lineOfOp(this.source, op);
  }

  lineOfStatement(position: number): number {
    const { ops, loops } = this.entities.nest.statements[position];
    return this.line(ops.find(({ span }) => span) ?? loops.at(-1)?.op ?? this.entities.nest.op);
  }

  variable(name: string): string {
    const meaning = this.entities.nest.space.get(name);
    if ("value" in meaning) return spelled(meaning.value.name);
    if (meaning.kind === "division") return `${this.operand(meaning.numerator)} floordiv ${meaning.divisor}`;
    return `${this.operand(meaning.left)} ${OPERATORS[meaning.operator] ?? meaning.operator} ${this.operand(meaning.right)}`;
  }

  /** They are many, and seldom asked for. */
  private addOps(): void {
    const { ops, values } = numberingOf(this.entities.nest);
    ops.forEach((number, op) => {
      const line = this.line(op);
      this.byId.set(opId(number), { kind: "op", name: `${effectName(op)} at line ${line}`, line });
    });
    values.forEach((number, { name = "?" }) => this.byId.set(valueId(number), { kind: "value", name: `%${name}` }));
    this.hasOps = true;
  }

  private access({ op, buffer, subscripts }: Access): string {
    if (!buffer) return effectName(op);
    const name = spelled(buffer.name);
    const { firsts } = originalOf(buffer);
    if (subscripts && subscripts.length === firsts?.length)
      return `${name}(${subscripts
        .map(({ form }, dim) => this.form(offset(form, firsts[dim])))
        .reverse()
        .join(", ")})`;
    return subscripts
      ? `${name}[${subscripts.map(({ form }) => this.form(form)).join(", ")}]`
      : `${effectName(op)}(${name})`;
  }

  private operand(form: Linear): string {
    const text = this.form(form);
    return text.includes(" ") ? `(${text})` : text;
  }

  private form(form: Linear): string {
    const remainders: [string, bigint][] = [];
    let rest = form;
    // `i mod 4` is held as `i - 4 * (i floordiv 4)`.
    for (const [name, factor] of form.terms) {
      const meaning = this.entities.nest.space.get(name);
      if (meaning.kind !== "division" || factor % meaning.divisor !== 0n) continue;
      const times = -factor / meaning.divisor;
      if (![...meaning.numerator.terms].every(([inner, n]) => rest.terms.get(inner) === n * times)) continue;
      const terms = new Map([...rest.terms].filter(([other]) => other !== name));
      rest = add({ ...rest, terms }, meaning.numerator, -times);
      remainders.push([`${this.operand(meaning.numerator)} mod ${meaning.divisor}`, times]);
    }
    const terms = [...rest.terms].map(([name, factor]): [string, bigint] => [this.variable(name), factor]);
    const pieces = [...terms, ...remainders].map(([text, factor]) => {
      const operand = factor !== 1n && text.includes(" ") ? `(${text})` : text;
      return factor === 1n ? operand : factor === -1n ? `-${operand}` : `${factor} * ${operand}`;
    });
    if (rest.constant !== 0n || pieces.length === 0) pieces.push(String(rest.constant));
    return pieces.join(" + ").replaceAll("+ -", "- ");
  }
}
