/** The work of a file that no judged nest accounts for. */
import type { Database } from "../datalog/database.js";
import { moduleFacts } from "../facts/module.js";
import type { Op, Value } from "../ir/ir.js";
import { sourceLoopOf, type Account } from "../passes/account.js";
import { isLoop } from "../region/extract.js";
import { effectName, symbolDefinedBy } from "../ir/ops.js";
import { count, plural } from "./phrases.js";

export interface Unexamined {
  /** Such as "linalg.matmul" or "func.call @f". */
  readonly op: string;
  readonly count: number;
}

const MOST_NAMED = 12;

/** Gathers what a run reads and decides. */
export class Coverage {
  private readonly modules: Op[] = [];
  /** By where a nest starts in the text, which a loop keeps when it is raised: whether some pass has judged it. */
  private readonly nests = new Map<number | undefined, boolean>();

  readonly see = (module: Op): void => void this.modules.push(module);

  readonly record = (account: Account): void => {
    const { span } = sourceLoopOf(account);
    if (span) this.nests.set(span.start, account.decision.status !== "skipped" || this.nests.get(span.start) === true);
  };

  /** The most frequent first. A skipped nest has its own report, so its loops, loads and stores are left out. */
  unexamined(rules: Database): Unexamined[] {
    const counts = new Map<string, number>();
    // A rule base need not say which ops are negligible.
    const relation = rules.program.declarations.has("negligible") ? "negligible" : "effectless";
    for (const module of this.modules) {
      const negligible = new Set(rules.extend(moduleFacts(module).layer).rows(relation).flat());
      const visit = (op: Op, inNest: boolean): void => {
        const judged = this.nests.get(op.span?.start);
        if (judged && op.name !== "builtin.module") return;
        const within = inNest || judged === false || isLoop(op);
        const holder = op.name === "builtin.module" || op.name === "func.func" || symbolDefinedBy(op) !== undefined;
        const reported = judged === false || (within && op.name.startsWith("affine."));
        const isWork = !negligible.has(op.name) || (op.operands.some(isTensor) && computesOnTensors(op));
        if (isWork && !holder && !reported) counts.set(nameOf(op), (counts.get(nameOf(op)) ?? 0) + 1);
        // The body of a linalg op is part of that op.
        if (op.name.startsWith("linalg.")) return;
        for (const { blocks } of op.regions)
          for (const { ops } of blocks) for (const inner of ops) visit(inner, within);
      };
      visit(module, false);
    }
    return [...counts]
      .map(([op, times]) => ({ op, count: times }))
      .sort((a, b) => b.count - a.count || (a.op < b.op ? -1 : 1));
  }
}

function isTensor({ type }: Value): boolean {
  return type?.kind === "other" && type.shaped?.container === "tensor";
}

function computesOnTensors({ results }: Op): boolean {
  return results.some(isTensor);
}

function nameOf(op: Op): string {
  return op.name === "func.call" ? `${op.name} ${effectName(op)}` : op.name;
}

export function unexaminedLine(ops: readonly Unexamined[]): string {
  const named = ops.slice(0, MOST_NAMED).map((each) => `${count(each.count)} ${each.op}`);
  const rest =
    ops.length > MOST_NAMED ? `, and ${plural(ops.length - MOST_NAMED, "more kind")} that explain --json lists` : "";
  return `not examined: ${named.join(", ")}${rest}`;
}
