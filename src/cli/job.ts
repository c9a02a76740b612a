/** The flags that every command takes, and the job that they describe. */
import { existsSync } from "node:fs";
import { routed, type Language } from "../jobs.js";
import { once } from "../once.js";
import { needsStages, type PassCall } from "../passes/pipeline.js";
import { loadRules, readSource, type Rules, type RuleSettings } from "../passes/rules.js";
import type { Job } from "../passes/run.js";
import { UserError, type Source } from "../source.js";
import { readInput } from "./files.js";
import { hostTarget } from "./host.js";
import { encodingOf, languageOf, translationOf, type LanguageFlags, type AnyTranslation } from "./languages.js";

export interface RuleFlags {
  readonly rules?: readonly string[];
  readonly rulesDir?: string;
  readonly target?: string;
  readonly set?: readonly string[];
}

export interface JobFlags extends RuleFlags, LanguageFlags {
  readonly schedule?: string;
  readonly import?: string;
  readonly remarks?: boolean;
}

export function rulesOf(flags: RuleFlags): Rules {
  return loadRules(settingsOf(flags));
}

/** Given the passes of a transforming run, only the rules that those need. */
export function settingsOf(
  { rules = [], rulesDir, target, set = [] }: RuleFlags,
  passes?: readonly PassCall[],
): RuleSettings {
  const parameters = set.map((setting): [string, bigint] => {
    const [, name, value] = /^\s*([^=\s]+)\s*=\s*(-?\d+)\s*$/.exec(setting) ?? [];
    if (value === undefined) throw new UserError(`--set takes NAME=VALUE with a whole number, not '${setting}'`);
    return [name, BigInt(value)];
  });
  const files = [...(target === undefined ? [] : [targetOf(target)]), ...rules.map(readSource)];
  const settings = { files, directory: rulesDir, parameters: Object.fromEntries(parameters) };
  return { ...settings, stages: !passes || needsStages(passes, settings) };
}

/** Those that the flags name, a script too, and those that were read if the rules were needed. */
export function ruleFilesOf(flags: JobFlags, loaded?: Rules): string[] {
  const { rules = [], target = "host", schedule = [], import: imported = [] } = flags;
  return [...rules, ...[schedule, imported].flat(), ...(target === "host" ? [] : [target]), ...(loaded?.paths ?? [])];
}

function targetOf(target: string): Source {
  if (target === "host") return hostTarget();
  if (!existsSync(target)) throw new UserError(`--target takes 'host' or a file of facts, and there is no '${target}'`);
  return readSource(target);
}

/** `emitted` is the language of the output, if there is any. */
export async function jobOf(
  file: string | undefined,
  passes: readonly PassCall[],
  flags: JobFlags,
  emitted?: Language,
): Promise<Job & { readonly translation?: AnyTranslation }> {
  const given = languageOf(file, flags);
  // Only a plain transformation of MLIR, with no remarks, can do with fewer rules than all.
  const isPlain = given === "mlir" && emitted === given && flags.import === undefined && !flags.remarks;
  const rules = once(() => loadRules(settingsOf(flags, isPlain ? passes : undefined)));
  const source = await readInput(file, encodingOf(given));
  const translation = await translationOf(source, given, flags, passes, () => rules().database);
  const job = {
    source: translation?.unit.source ?? source,
    translation,
    passes,
    rules,
    splitInputFile: flags.splitInputFile,
  };
  const imported = flags.import === undefined ? undefined : readSource(flags.import);
  return { ...routed(job, { given, emitted: emitted ?? given, imported }), translation };
}
