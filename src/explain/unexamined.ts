/** The work of a file that no judged nest accounts for. */
import type { Database } from "../datalog/database.js";
import { moduleFacts } from "../facts/module.js";
import type { Op, Value } from "../ir/ir.js";
import { sourceLoopOf, type NestHistory } from "../passes/history.js";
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

  readonly record = (history: NestHistory): void => {
    const { span } = sourceLoopOf(history);
    if (span) this.nests.set(span.start, history.decision.status !== "skipped" || this.nests.get(span.start) === true);
  };

  /** The most frequent first. rules/cost/negligible.dl says which ops count. */
  unexamined(rules: Database): Unexamined[] {
    const counts = new Map<string, number>();
    for (const module of rules.program.declarations.has("unexamined") ? this.modules : []) {
      const database = rules.extend(moduleFacts(module).layer);
      const holds = (relation: string, ...row: string[]): boolean => database.match(relation, row).length > 0;
      const visit = (op: Op, inNest: boolean): void => {
        const judged = this.nests.get(op.span?.start);
        if (judged && op.name !== "builtin.module") return;
        const within = inNest || judged === false || isLoop(op);
        const [place, data] = [within ? "in a loop" : "outside loops", isOnTensors(op) ? "tensors" : "other"];
        // The root of a skipped nest has its own report, and the definition of a symbol does not run.
        const runs = judged === undefined && symbolDefinedBy(op) === undefined;
        if (runs && holds("unexamined", effectName(op), place, data))
          counts.set(nameOf(op), (counts.get(nameOf(op)) ?? 0) + 1);
        if (holds("opaque_body", effectName(op))) return;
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

function isOnTensors({ operands, results }: Op): boolean {
  return operands.some(isTensor) && results.some(isTensor);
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
