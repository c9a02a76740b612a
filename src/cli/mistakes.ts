/** What a user probably meant by a command line that is wrong, or that does something else. */
import { existsSync } from "node:fs";
import { extname } from "node:path";
import type { Command } from "commander";
import { didYouMean } from "../datalog/nearest.js";
import { PASSES, unknownPass, type PassCall } from "../passes/pipeline.js";
import { diagnostic, UserError, type Diagnostic } from "../source.js";

const OPTIMIZE = "-affine-loop-optimize";

/** Words that are tried as commands, with the arguments that do what they say. */
const VERBS: readonly (readonly [RegExp, string])[] = [
  [/^(opt|optimi[sz]e|transform|run|apply|unroll|vectorise)$/, OPTIMIZE],
  [/^(interchange|reorder|permute|distribute)$/, "-affine-loop-interchange"],
  [/^raise$/, "-affine-raise"],
  [/^paralleli[sz]e$/, `${OPTIMIZE}=threads=N`],
  [/^(emit|emit-c|translate)$/, "--emit=c"],
  [/^(bench|benchmark|time|profile|compare|verify|check)$/, "measure"],
  [/^(why|analy[sz]e|report|show)$/, "explain"],
];

const optionNames = (): string[] => [...PASSES.values()].flatMap(({ options }) => Object.keys(options));

/** A slip of a letter or two. `didYouMean` alone reaches too far for a word that may be anything. */
function slipOf(word: string, known: readonly string[]): string | undefined {
  const similar = known.filter((each) => Math.abs(each.length - word.length) <= 1 && each[0] === word[0]);
  const near = similar.filter((each) => [...word].filter((letter) => !each.includes(letter)).length <= 1);
  return /'(.*)'/.exec(didYouMean(word, near))?.[1];
}

/** The flag that sets an option: the user's own pass if it has the option, with the options that it was given. */
function flagWith(option: string, value: string | undefined, passes: readonly PassCall[]): string {
  const own = passes.findLast(({ name }) => PASSES.get(name)?.options[option]);
  const pass = own?.name ?? OPTIMIZE.slice(1);
  const fallback = PASSES.get(pass)?.options[option].most ? "N" : "1";
  const kept = (own ?? passes.at(-1))?.given.filter(({ name }) => name !== option) ?? [];
  const all = [...kept, { name: option, value: value ?? fallback }];
  return `-${pass}='${all.map(({ name, value = "1" }) => `${name}=${value}`).join(" ")}'`;
}

function strayOption(typed: string, value: string | undefined, passes: readonly PassCall[]): UserError | undefined {
  const [, negation, name] = /^(no-|disable-)?(?:enable-|num-)?(.*)$/s.exec(typed.replaceAll("_", "-")) ?? [];
  const option = slipOf(name, optionNames());
  if (option === undefined) return undefined;
  const flag = flagWith(option, negation ? "0" : value, passes);
  return new UserError(`'${option}' is an option of a pass, and stands in its flag: run with ${flag}`);
}

export interface StrayFlag {
  readonly name: string;
  /** After `=`, or a number that follows. */
  readonly value?: string;
}

export function unknownFlag({ name, value }: StrayFlag, command: Command, passes: readonly PassCall[]): UserError {
  if (name === "mlir-print-debuginfo") {
    return new UserError(`there is no flag '${name}'; --preserve-source keeps locations`);
  }
  const root = command.parent ?? command;
  const owners = [root, ...root.commands]
    .filter(({ options }) => options.some(({ long, short }) => long === `--${name}` || short === `-${name}`))
    .map((owner) => `'loopwright ${owner === root ? "FILE" : `${owner.name()} ...`}'`);
  if (owners.length > 0) return new UserError(`unknown flag '${name}' here; it goes with ${owners.join(" or ")}`);
  const known = ["help", ...command.options.flatMap(({ long }) => long?.slice(2) ?? [])];
  const slip = optionNames().includes(name)
    ? undefined
    : slipOf(
        name,
        known.filter((flag) => flag.includes("-")),
      );
  if (slip) return new UserError(`unknown flag '${name}'; did you mean '${slip}'?`);
  const option = strayOption(name, value, passes);
  if (option) return option;
  const pass = /^O[1-3]?$/.test(name) ? OPTIMIZE : VERBS.find(([verb]) => verb.test(name))?.[1];
  if (pass?.startsWith("-")) return new UserError(`unknown flag '${name}'; run with ${pass}`);
  const isSimilar = (flag: string): boolean => Math.abs(flag.length - name.length) <= 2 && flag[0] === name[0];
  const near = didYouMean(
    name,
    known.filter((flag) => isSimilar(flag) || flag.startsWith(`${name}-`)),
  );
  return near ? new UserError(`unknown flag '${name}'${near}`) : unknownPass(name);
}

function argumentsFor(word: string, commands: readonly string[]): string | undefined {
  if (PASSES.has(word)) return `-${word}`;
  const verb = VERBS.find(([pattern]) => pattern.test(word))?.[1];
  return verb ?? (optionNames().includes(word) ? flagWith(word, undefined, []) : slipOf(word, commands));
}

/** Refuses a word that stands where the input does, names no file, and looks like a command, a pass or an option. */
export function checkWords(words: readonly string[], program: Command, passes: readonly PassCall[]): void {
  const commands = program.commands.map((command) => command.name());
  const own = commands.includes(words[0]) ? words[0] : undefined;
  // These take words that are no files.
  if (own === "query" || own === "rules") return;
  const files = words.slice(own ? 1 : 0);
  for (const word of files.filter((each) => !existsSync(each))) {
    const [, name, value] = /^([\w-]+)=(\w+)$/.exec(word) ?? [];
    const option = name && strayOption(name, value, passes);
    if (option) throw option;
    const refusal = (meant: string): UserError =>
      new UserError(`there is no command or file '${word}'; run: loopwright ${meant}`);
    if (word === "help" || word === "version") throw refusal(`--${word}`);
    const meant = argumentsFor(word, files.length > 1 ? commands : []);
    if (meant === undefined) continue;
    const file = files.find((other) => other !== word) ?? "FILE";
    throw refusal([...(own && meant.startsWith("-") ? [own] : []), meant, file].join(" "));
  }
}

/** What files of each extension hold, and how to get it. */
const EXTENSIONS: readonly (readonly [RegExp, string, string])[] = [
  [/^\.mlir$/, "MLIR", "for MLIR, run loopwright FILE -o OUT, with no --emit=c"],
  [/^\.(c|h|cc|cpp)$/, "C", "for C, add --emit=c"],
  [/^\.f(or|90|95|03|08)?$/, "Fortran", "only Fortran is written as Fortran"],
  [/^\.scop$/, "OpenScop", "for OpenScop, add --emit=openscop"],
  [/^\.html?$/, "a page", "for a page, run loopwright explain --html OUT FILE"],
  [/^\.json$/, "JSON", "for JSON, run loopwright explain --json FILE"],
  [/^\.(ll|bc|s|o|so)$/, "compiled code", "to compile it, give the output of --emit=c to a C compiler"],
];

/** A warning, if the name of the output promises something else than what is written there. */
export function extensionWarnings(
  output: string | undefined,
  written: "MLIR" | "C" | "Fortran" | "OpenScop" | "a page",
): Diagnostic[] {
  const extension = extname(output ?? "").toLowerCase();
  return EXTENSIONS.filter(([pattern, kind]) => pattern.test(extension) && kind !== written).map(([, , advice]) =>
    diagnostic("warning", `'${output}' gets ${written}, whatever its extension; ${advice}`),
  );
}
