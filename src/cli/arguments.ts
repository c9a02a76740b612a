/** mlir-opt's way with flags: one dash or two, and passes that run in the order given. */
import type { Command } from "commander";
import { parsePass, parsePipeline, PASSES, type PassCall } from "../passes/pipeline.js";
import { readSource } from "../passes/rules.js";
import { readScript } from "../script/read.js";
import { scriptPass } from "../script/run.js";
import { UserError } from "../source.js";
import { checkWords, unknownFlag, type StrayFlag } from "./mistakes.js";

export interface Arguments {
  readonly passes: readonly PassCall[];
  /** All but the passes, with each flag spelled as commander wants it. */
  readonly rest: readonly string[];
}

/** Flags of mlir-opt that ask for nothing that Loopwright could do otherwise. */
const IGNORED = new Set(["allow-unregistered-dialect", "verify-diagnostics", "verify-each", "mlir-disable-threading"]);

export function separatePasses(args: readonly string[], program: Command): Arguments {
  const command = program.commands.find((each) => each.name() === args[0]) ?? program;
  const flags = [...command.options, { long: "--help", short: "-h", required: false }];
  const passes: PassCall[] = [];
  const rest: string[] = [];
  const words: string[] = [];
  const scripts: string[] = [];
  // Advice for a flag names the passes, which may come after it.
  let stray: StrayFlag | undefined;
  const queue = [...args];
  const isLauncher = command.name() === "compile";
  for (let arg = queue.shift(); arg !== undefined; arg = queue.shift()) {
    // As for a compiler, the value of -I or -D may follow at once.
    const [, name, value] = /^-([ID])(.+)$/s.exec(arg) ?? /^--?([^-=][^=]*)(?:=(.*))?$/s.exec(arg) ?? [];
    const flag = flags.find(({ long, short }) => long === `--${name}` || short === `-${name}`);
    if (arg === "--") rest.push(arg, ...queue.splice(0));
    else if (isLauncher && name === undefined && words.length > 0) rest.push("--", arg, ...queue.splice(0));
    else if (name === undefined) {
      words.push(arg);
      rest.push(arg);
    } else if (name === "pass-pipeline") passes.push(...parsePipeline(value ?? queue.shift() ?? ""));
    else if (name === "schedule" && flag) {
      scripts.push(value ?? queue.shift() ?? "");
      rest.push(`--schedule=${scripts.at(-1)}`);
    } else if (PASSES.has(name)) passes.push(parsePass(name, value ?? ""));
    else if (IGNORED.has(name)) continue;
    else if (!flag?.long) stray ??= { name, value: value ?? /^\d+$/.exec(queue[0] ?? "")?.[0] };
    else if (!flag.required) rest.push(...(isOn(name, value) ? [flag.long] : []));
    else if (value !== undefined) rest.push(`${flag.long}=${value}`);
    else rest.push(flag.long, ...queue.splice(0, 1));
  }
  if (stray) throw unknownFlag(stray, command, passes);
  const rules = words.find((word) => word.endsWith(".dl"));
  if (rules !== undefined) throw strayRules(rules);
  if (!rest.includes("--help") && !rest.includes("--version")) checkWords(words, program, passes);
  return { passes: withScript(passes, scripts), rest };
}

/** A script runs before the passes, wherever its flag stands. */
function withScript(passes: readonly PassCall[], paths: readonly string[]): readonly PassCall[] {
  if (paths.length === 0) return passes;
  if (paths.length > 1) throw new UserError("--schedule takes one script; put the lines of both in one file");
  if (paths[0] === "") throw new UserError("--schedule takes the name of a script");
  return [scriptPass(readScript(readSource(paths[0])), passes), ...passes];
}

function isOn(name: string, value = "true"): boolean {
  if (!/^(true|false|0|1)$/i.test(value))
    throw new UserError(`--${name} takes true, false or no value, not '${value}'`);
  return /^(true|1)$/i.test(value);
}

function strayRules(path: string): UserError {
  return new UserError(`'${path}' looks like a rule file; pass it as --rules ${path}`);
}
