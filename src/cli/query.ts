/** `loopwright query [PASS FLAGS] FILE GOAL` */
import { parseGoal } from "../datalog/query.js";
import { answer, renderAnswers } from "../explain/answers.js";
import type { PassCall } from "../passes/pipeline.js";
import { accountsOf, asJson, orInterchange } from "./accounts.js";
import { writeOutput } from "./files.js";
import { jobOf, type JobFlags } from "./job.js";

interface Flags extends JobFlags {
  readonly at?: string;
  readonly proof?: boolean;
  readonly json?: boolean;
}

export async function queryFile(file: string, text: string, passes: readonly PassCall[], flags: Flags): Promise<void> {
  const job = await jobOf(file, orInterchange(passes), flags);
  const rules = job.rules();
  const goal = parseGoal(rules.database.program, { name: "<goal>", text });
  const accounts = accountsOf({ ...job, rules: () => rules }, flags.at);
  if (!accounts) return;
  const answers = answer(goal, accounts, job.source, flags.proof ?? false);
  writeOutput(flags.json ? asJson({ nests: answers.nests }) : renderAnswers(answers, job.source.name));
}
