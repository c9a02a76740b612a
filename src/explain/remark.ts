/** What `--remarks` says of a nest. */
import type { Database } from "../datalog/database.js";
import type { NestHistory } from "../passes/history.js";
import type { Raising } from "../passes/raising.js";
import { diagnostic, type Diagnostic, type Source } from "../source.js";
import { explain } from "./explain.js";
import { printable } from "./layout.js";
import { verdictOf } from "./phrases.js";
import { raisingVerdict } from "./raising.js";
import { byTime, cyclesOf, timeLine, withShares, type Timed } from "./time.js";
import { Coverage, unexaminedLine } from "./unexamined.js";
import { View } from "./view.js";

export function remarkOf(history: NestHistory, source: Source): Diagnostic {
  const { decision, solution, root } = history;
  // Only a nest that was judged and left needs the rules again, to name what is in the way. One past a limit has its reason.
  const needsRules = solution && solution.kind !== "too hard" && decision.status !== "changed";
  const outcome = needsRules ? explain(history, source) : decision;
  return diagnostic("remark", printable(verdictOf(outcome)), { source, offset: root.span?.start ?? 0 });
}

/** Holds the remarks back until all nests are known, to give the costliest first. */
export class RankedRemarks {
  private readonly coverage = new Coverage();
  private readonly nests: (Timed & { readonly remark: Diagnostic })[] = [];
  readonly see = this.coverage.see;

  constructor(private readonly source: Source) {}

  readonly record = (history: NestHistory): void => {
    const cycles = cyclesOf(View.of(history, this.source));
    this.nests.push({ pass: history.decision.pass, cycles, remark: remarkOf(history, this.source) });
    this.coverage.record(history);
  };

  remarks(rules: Database): Diagnostic[] {
    const ops = this.coverage.unexamined(rules);
    return [
      ...withShares(this.nests)
        .sort(byTime)
        .map((nest) => ({ ...nest.remark, message: `${timeLine(nest)}: ${nest.remark.message}` })),
      ...(ops.length > 0 ? [diagnostic("remark", printable(unexaminedLine(ops)))] : []),
    ];
  }
}

export function raisingRemarkOf(raising: Raising, offset: number, source: Source): Diagnostic {
  return diagnostic("remark", printable(raisingVerdict(raising)), { source, offset });
}
