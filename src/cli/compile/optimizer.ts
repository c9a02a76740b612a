/** What the launcher does to one source: it reads it, runs the passes, and gives what the compiler is to read instead. */
import { once } from "../../once.js";
import type { Database } from "../../datalog/database.js";
import type { PassCall } from "../../passes/pipeline.js";
import { loadRules } from "../../passes/rules.js";
import { failed, run, type Job, type Translation } from "../../passes/run.js";
import { readScript } from "../../script/read.js";
import { scriptPass } from "../../script/run.js";
import { type Diagnostic, type Source } from "../../source.js";
import { report } from "../files.js";
import { settingsOf, type JobFlags } from "../job.js";
import { withoutStale } from "./stale.js";

export interface LauncherOptions extends JobFlags {
  readonly passes: readonly PassCall[];
}

/** Gives "" if nothing has changed. `target` is the compiler's, for which `--target` may stand in. */
export async function optimized(
  translate: (rules: () => Database) => Translation,
  target: Source,
  options: LauncherOptions,
): Promise<string> {
  const rules = once(() =>
    loadRules({ ...settingsOf(options), machine: options.target === undefined ? target : undefined }),
  );
  const translation = translate(() => rules().database);
  const { source, module } = translation.unit;
  const remarks = options.remarks ? await import("../../explain/remark.js") : undefined;
  // Remarks wait, since those of a stale script would not be true.
  const said: Diagnostic[] = [];
  const listeners: Partial<Job> = {
    record: remarks && ((history) => said.push(remarks.remarkOf(history, source))),
    recordRaising: remarks && ((raising, { start }) => said.push(remarks.raisingRemarkOf(raising, start, source))),
  };
  if (module.regions[0].blocks[0].ops.length === 0) {
    for (const { raising, span } of translation.left) listeners.recordRaising?.(raising, span);
    report(said);
    return "";
  }
  const own = options.passes.filter(({ script }) => !script);
  const text = options.passes.find(({ script }) => script)?.script?.source;
  const job = { source, translation, rules, ...listeners };
  for (let script = text && readScript(text); script;) {
    // One script serves all the files of a build, so it may name functions that this one lacks.
    const pass = scriptPass(script, own);
    const lenient = { ...pass, script: pass.script && { ...pass.script, finish: (): void => undefined } };
    const { output, diagnostics } = run({ ...job, passes: [lenient, ...own] });
    const made = said.splice(0);
    if (!failed(diagnostics)) {
      report(made);
      return output;
    }
    script = withoutStale(script, diagnostics, source);
  }
  const { output, diagnostics } = run({ ...job, passes: own });
  report(said);
  if (failed(diagnostics)) throw new Error(diagnostics.find(({ severity }) => severity === "error")?.message);
  return output;
}
