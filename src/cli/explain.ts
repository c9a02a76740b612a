/** `loopwright explain [PASS FLAGS] FILE` */
import { existsSync } from "node:fs";
import { explain } from "../explain/explain.js";
import { renderRaisings } from "../explain/raising.js";
import { accountsWith } from "../explain/select.js";
import { renderText } from "../explain/text.js";
import type { Account } from "../passes/account.js";
import type { PassCall } from "../passes/pipeline.js";
import type { Raising } from "../passes/raising.js";
import { UserError } from "../source.js";
import { accountsOf, asJson, orInterchange } from "./accounts.js";
import { report, writeOutput } from "./files.js";
import { jobOf, ruleFilesOf, type JobFlags } from "./job.js";
import { extensionWarnings } from "./mistakes.js";
import { refuseOverwrite } from "./overwrites.js";

interface Flags extends JobFlags {
  readonly at?: string;
  readonly whyNot?: string;
  readonly json?: boolean;
  readonly html?: string;
}

/** With more nests than this, it takes `--at` to hear which options would help. */
const MOST_HINTED = 40;

export async function explainFile(file: string | undefined, passes: readonly PassCall[], flags: Flags): Promise<void> {
  const order = flags.whyNot === undefined ? undefined : orderIn(flags.whyNot);
  if (file === undefined && flags.html?.endsWith(".mlir") && existsSync(flags.html)) {
    throw new UserError(`--html takes the name of the page; run: loopwright explain --html OUT.html ${flags.html}`);
  }
  const job = await jobOf(file, orInterchange(passes), flags);
  const { source } = job;
  const raising: Raising[] = [];
  const accounts = accountsOf(job, flags.at, raising);
  if (!accounts) return;
  const asked = order ? accountsWith(accounts, order, source) : accounts;
  const nests = asked.map((account) =>
    explain(asked.length > MOST_HINTED ? account : withHints(account), source, order),
  );
  if (flags.json) return writeOutput(asJson(raising.length > 0 ? { nests, raising } : { nests }));
  if (flags.html === undefined) {
    const before = raising.length > 0 ? [renderRaisings(raising, source.name)] : [];
    const after = nests.length > 0 || raising.length === 0 ? [renderText(nests, source.name)] : [];
    return writeOutput([...before, ...after].join("\n"));
  }
  const { renderPage } = await import("../explain/page/page.js");
  const explained = asked.map((account, index) => ({ account, explanation: nests[index] }));
  refuseOverwrite(flags.html, "the page", { source: file ?? "-", rules: ruleFilesOf(flags, job.rules()) });
  writeOutput(renderPage(explained, source, order, raising), flags.html);
  report(extensionWarnings(flags.html, "a page"));
}

function withHints(account: Account): Account {
  const hint = account.hint?.();
  if (!hint) return account;
  const own = (account.decision.steps ?? []).filter(
    ({ step, taken }) => taken || !hint.steps.some((each) => each.step === step),
  );
  // The last carries the advice.
  const hinted = hint.steps.filter(
    ({ step }, at) => at === hint.steps.length - 1 || !own.some((each) => each.step === step),
  );
  return { ...account, suggested: hint.options, decision: { ...account.decision, steps: [...own, ...hinted] } };
}

function orderIn(text: string): string[] {
  if (text.includes(";")) throw new UserError(`--why-not takes the loops of one statement, with no ';'; not '${text}'`);
  const names = (text.match(/[^\s,()]+/g) ?? []).map((name) => name.replace(/^%/, ""));
  if (names.length > 1 && !names.includes("") && new Set(names).size === names.length) return names;
  throw new UserError(`--why-not takes two or more different loop names, outermost first, as in j,i,k; not '${text}'`);
}
