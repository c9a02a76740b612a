/** What `--remarks` says of a nest. */
import type { Account } from "../passes/account.js";
import type { Raising } from "../passes/raising.js";
import { diagnostic, type Diagnostic, type Source } from "../source.js";
import { explain } from "./explain.js";
import { printable } from "./layout.js";
import { verdictOf } from "./phrases.js";
import { raisingVerdict } from "./raising.js";

export function remarkOf(account: Account, source: Source): Diagnostic {
  const { decision, judgement, nest } = account;
  // Only a nest that was judged and left needs the rules again, to name what is in the way.
  const outcome = judgement && decision.status !== "changed" ? explain(account, source) : decision;
  return diagnostic("remark", printable(verdictOf(outcome)), { source, offset: nest.op.span?.start ?? 0 });
}

export function raisingRemarkOf(raising: Raising, offset: number, source: Source): Diagnostic {
  return diagnostic("remark", printable(raisingVerdict(raising)), { source, offset });
}
