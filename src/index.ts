/** Loopwright as a library. All that this file exports keeps working in later releases. */
import { didYouMean } from "./datalog/nearest.js";
import { needsStages, parsePipeline } from "./passes/pipeline.js";
import type { NestDecision } from "./passes/report.js";
import { loadRules, type Rules } from "./passes/rules.js";
import { failed, run } from "./passes/run.js";
import { readScript } from "./script/read.js";
import { scriptPass } from "./script/run.js";
import { UserError, type Diagnostic } from "./source.js";

export type { Diagnostic, NestDecision };

export interface Options {
  /** As `-pass-pipeline` takes them: "affine-loop-interchange{guards=1}". The default is "affine-loop-interchange". */
  readonly passes?: string;
  /** A schedule script, as for `--schedule`. With it, `passes` has no default, and decides for the other nests. */
  readonly schedule?: { readonly name: string; readonly text: string };
  /** The name that diagnostics give the input. */
  readonly fileName?: string;
  /** Rule files, as for `--rules`. An `.include` is looked for beside `name`. */
  readonly rules?: readonly { readonly name: string; readonly text: string }[];
  /** As for `--rules-dir`. */
  readonly rulesDir?: string;
  /** A file of facts about the machine, as for `--target`. `loopwright host` prints one. */
  readonly target?: { readonly name: string; readonly text: string };
  /** As for `--set`. */
  readonly parameters?: Readonly<Record<string, number | bigint>>;
  readonly preserveSource?: boolean;
  readonly splitInputFile?: boolean;
}

export interface Result {
  /** Absent if there is an error among the diagnostics. */
  readonly output?: string;
  /** One for each nest and pass. */
  readonly decisions: readonly NestDecision[];
  readonly diagnostics: readonly Diagnostic[];
}

const OPTION_TYPES: Readonly<Record<string, string>> = {
  passes: "string",
  schedule: "object",
  fileName: "string",
  rules: "object",
  rulesDir: "string",
  target: "object",
  parameters: "object",
  preserveSource: "boolean",
  splitInputFile: "boolean",
} satisfies Record<keyof Options, string>;

/** Callers in plain JavaScript have no compiler to tell them. */
function checkCall(text: unknown, options: Options): void {
  if (typeof text !== "string") throw new TypeError("optimize() takes MLIR text as a string");
  for (const [name, value] of Object.entries(options)) {
    if (!Object.hasOwn(OPTION_TYPES, name)) {
      throw new TypeError(`optimize() has no option '${name}'${didYouMean(name, Object.keys(OPTION_TYPES))}`);
    }
    if (value !== undefined && typeof value !== OPTION_TYPES[name]) {
      throw new TypeError(`the option '${name}' must be of type ${OPTION_TYPES[name]}`);
    }
  }
}

/** With the later stages, and without. */
const builtInRules = new Map<boolean, Rules>();

/**
 * Loaded rules number each name that they meet and remember judgements, and a name can keep the whole text that it was
 * cut from alive. Once they have seen this many characters they are let go, and the next call loads them again.
 */
const MOST_SEEN = 2_000_000;
let seen = 0;

function countSeen(characters: number): void {
  seen += characters;
  if (seen <= MOST_SEEN) return;
  builtInRules.clear();
  seen = 0;
}

function builtIn(stages: boolean): Rules {
  const rules = builtInRules.get(stages) ?? loadRules({ files: [], parameters: {}, stages });
  builtInRules.set(stages, rules);
  return rules;
}

/** Optimizes the loop nests of an MLIR file. Mistakes in the text, passes, rules or parameters give diagnostics. */
export function optimize(text: string, options: Options = {}): Result {
  checkCall(text, options);
  const {
    schedule,
    passes = schedule ? "" : "affine-loop-interchange",
    fileName = "<input>",
    rules = [],
    target,
    rulesDir,
    parameters = {},
  } = options;
  const files = target ? [target, ...rules] : rules;
  const settings = { files, directory: rulesDir, parameters };
  const isBuiltIn = files.length === 0 && rulesDir === undefined && Object.keys(parameters).length === 0;
  const decisions: NestDecision[] = [];
  try {
    const fraction = Object.keys(parameters).find((name) => !Number.isInteger(Number(parameters[name])));
    if (fraction !== undefined) throw new UserError(`the parameter '${fraction}' must be a whole number`);
    const named = parsePipeline(passes);
    const calls = schedule ? [scriptPass(readScript(schedule), named), ...named] : named;
    const stages = needsStages(calls, settings);
    const { output, diagnostics } = run({
      source: { name: fileName, text },
      passes: calls,
      rules: () => (isBuiltIn ? builtIn(stages) : loadRules({ ...settings, stages })),
      preserveSource: options.preserveSource,
      splitInputFile: options.splitInputFile,
      record: ({ decision }) => decisions.push(decision),
    });
    return failed(diagnostics) ? { decisions, diagnostics } : { output, decisions, diagnostics };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { decisions, diagnostics: [error.diagnostic] };
  } finally {
    if (isBuiltIn) countSeen(text.length);
  }
}
