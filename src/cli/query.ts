/** `loopwright query [PASS FLAGS] FILE GOAL` */
import { existsSync } from "node:fs";
import { parseGoal } from "../datalog/query.js";
import { answer, renderAnswers } from "../explain/answers.js";
import { withHints } from "../passes/hints.js";
import type { PassCall } from "../passes/pipeline.js";
import { signatureOf } from "../passes/rules/catalog.js";
import { idWarnings } from "../passes/rules/ids.js";
import { atomsIn } from "../passes/rules/mistakes.js";
import { asksAbout } from "../passes/stages.js";
import { UserError } from "../source.js";
import { historiesOf, asJson, orDefault } from "./histories.js";
import { report, writeOutput } from "./files.js";
import { jobOf, type JobFlags } from "./job.js";
import { languageOf } from "./languages.js";

interface Flags extends JobFlags {
  readonly at?: string;
  readonly proof?: boolean;
  readonly json?: boolean;
}

export async function queryFile(file: string, text: string, passes: readonly PassCall[], flags: Flags): Promise<void> {
  if (file !== "-" && !existsSync(file) && (text === "-" || existsSync(text))) {
    throw new UserError(`the file comes before the goal: loopwright query ${text} '${file}'`);
  }
  const job = await jobOf(file, orDefault(passes, languageOf(file, flags)), flags);
  const rules = job.rules();
  const { program } = rules.database;
  const bare = program.scope.relations.get(text.trim());
  if (bare) throw new UserError(`a goal needs a variable or a value for each column of ${signatureOf(bare)}`);
  // Prolog's prompt is blanked and not cut, so that columns in messages stay right.
  const source = { name: "<goal>", text: text.replace(/^(\s*)\?-/, "$1  ") };
  const goal = parseGoal(program, source);
  report(idWarnings(program, [...new Set(atomsIn(goal.alternatives))], source));
  const histories = historiesOf({ ...job, rules: () => rules }, flags.at);
  if (!histories) return;
  // Hints are slow to find, so only a goal that reads them gets them.
  const isHinted = goal.alternatives.some((each) => asksAbout(program, each, ["disabled_edit"]));
  const answers = answer(goal, isHinted ? histories.map(withHints) : histories, job.source, flags.proof ?? false);
  writeOutput(flags.json ? asJson({ nests: answers.nests }) : renderAnswers(answers, job.source.name));
}
