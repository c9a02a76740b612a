/** mlir-opt's way with flags: one dash or two, and passes that run in the order given. */
import type { Command } from "commander";
import { didYouMean } from "../datalog/nearest.js";
import { parsePass, parsePipeline, PASSES, unknownPass, type PassCall } from "../passes/pipeline.js";
import { UserError } from "../source.js";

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
  const queue = [...args];
  for (let arg = queue.shift(); arg !== undefined; arg = queue.shift()) {
    const [, name, value] = /^--?([^-=][^=]*)(?:=(.*))?$/s.exec(arg) ?? [];
    const flag = flags.find(({ long, short }) => long === `--${name}` || short === `-${name}`);
    if (arg === "--") rest.push(arg, ...queue.splice(0));
    else if (name === undefined && arg.endsWith(".dl")) throw strayRules(arg);
    else if (name === undefined) rest.push(arg);
    else if (name === "pass-pipeline") passes.push(...parsePipeline(value ?? queue.shift() ?? ""));
    else if (PASSES.has(name)) passes.push(parsePass(name, value ?? ""));
    else if (IGNORED.has(name)) continue;
    else if (!flag?.long)
      throw unknownFlag(
        name,
        flags.flatMap(({ long }) => long?.slice(2) ?? []),
      );
    else if (!flag.required) rest.push(...(isOn(name, value) ? [flag.long] : []));
    else if (value !== undefined) rest.push(`${flag.long}=${value}`);
    else rest.push(flag.long, ...queue.splice(0, 1));
  }
  return { passes, rest };
}

function isOn(name: string, value = "true"): boolean {
  if (!/^(true|false|0|1)$/i.test(value))
    throw new UserError(`--${name} takes true, false or no value, not '${value}'`);
  return /^(true|1)$/i.test(value);
}

function strayRules(path: string): UserError {
  return new UserError(`'${path}' looks like a rule file; pass it as --rules ${path}`);
}

function unknownFlag(name: string, known: readonly string[]): UserError {
  if (name === "mlir-print-debuginfo")
    return new UserError(`there is no flag '${name}'; --preserve-source keeps locations`);
  const isSimilar = (flag: string): boolean => Math.abs(flag.length - name.length) <= 2 && flag[0] === name[0];
  const near = didYouMean(
    name,
    known.filter((flag) => isSimilar(flag) || flag.startsWith(`${name}-`)),
  );
  return near ? new UserError(`unknown flag '${name}'${near}`) : unknownPass(name);
}
