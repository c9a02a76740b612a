/** The flags that every command takes, and the job that they describe. */
import { existsSync } from "node:fs";
import { needsStages, type PassCall } from "../passes/pipeline.js";
import { loadRules, readSource, type Rules, type RuleSettings } from "../passes/rules.js";
import type { Job } from "../passes/run.js";
import { UserError, type Source } from "../source.js";
import { readInput } from "./files.js";
import { hostTarget } from "./host.js";
import { encodingOf, languageOf, translationOf, type LanguageFlags, type SourceTranslation } from "./languages.js";

export interface RuleFlags {
  readonly rules?: readonly string[];
  readonly rulesDir?: string;
  readonly target?: string;
  readonly set?: readonly string[];
}

export interface JobFlags extends RuleFlags, LanguageFlags {
  readonly schedule?: string;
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
export function ruleFilesOf({ rules = [], target = "host", schedule }: JobFlags, loaded?: Rules): string[] {
  return [...rules, ...(schedule ? [schedule] : []), ...(target === "host" ? [] : [target]), ...(loaded?.paths ?? [])];
}

function targetOf(target: string): Source {
  if (target === "host") return hostTarget();
  if (!existsSync(target)) throw new UserError(`--target takes 'host' or a file of facts, and there is no '${target}'`);
  return readSource(target);
}

export async function jobOf(
  file: string | undefined,
  passes: readonly PassCall[],
  flags: JobFlags,
): Promise<Job & { readonly translation?: SourceTranslation }> {
  let loaded: Rules | undefined;
  const rules = (): Rules => (loaded ??= rulesOf(flags));
  const language = languageOf(file, flags);
  const source = await readInput(file, encodingOf(language));
  const translation = await translationOf(source, language, flags, passes, () => rules().database);
  return {
    source: translation?.unit.source ?? source,
    translation,
    passes,
    rules,
    splitInputFile: flags.splitInputFile,
  };
}
