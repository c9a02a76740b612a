/** Loopwright as a library. All that this file exports keeps working in later releases. */
import { existsSync } from "node:fs";
import { dirname } from "node:path";
import type { Database } from "./datalog/database.js";
import { didYouMean } from "./datalog/nearest.js";
import { translateScops } from "./exchange/translate.js";
import { explain as explanationOf } from "./explain/explain.js";
import type { Explanation } from "./explain/explanation.js";
import { withShares } from "./explain/time.js";
import { checkRoute, LANGUAGES, routed } from "./jobs.js";
import { commandFrom } from "./languages/c/toolchain.js";
import { translateFile } from "./languages/c/translate.js";
import { translateSource } from "./languages/fortran/files.js";
import { once } from "./once.js";
import type { NestHistory } from "./passes/history.js";
import { needsStages, parsePipeline } from "./passes/pipeline.js";
import type { Raising } from "./passes/raising.js";
import type { NestDecision } from "./passes/report.js";
import { loadRules, type Rules, type RuleSettings } from "./passes/rules.js";
import { failed, run, type Job } from "./passes/run.js";
import { readScript } from "./script/read.js";
import { scriptOf } from "./script/record.js";
import { scriptPass } from "./script/run.js";
import { UserError, type Diagnostic } from "./source.js";

export type { Diagnostic, Explanation, NestDecision, Raising };

export interface Options {
  /** As `-pass-pipeline` takes them: "affine-loop-interchange{guards=1}". The default is "affine-loop-interchange". */
  readonly passes?: string;
  /** A schedule script, as for `--schedule`. With it, `passes` has no default, and decides for the other nests. */
  readonly schedule?: { readonly name: string; readonly text: string };
  /** The default is "mlir". For the others, `passes` defaults to "affine-loop-optimize". */
  readonly language?: "mlir" | "c" | "fortran" | "openscop";
  /** The compiler that preprocesses C or Fortran, and flags such as `-I` and `-D`. The default is `["cc"]` or `["gfortran"]`. */
  readonly compiler?: readonly string[];
  /** The language of the output. The default is that of the input. */
  readonly emit?: "mlir" | "c" | "fortran" | "openscop";
  /** OpenScop whose schedules the regions get, as for `--import`. With it, `passes` has no default. */
  readonly import?: { readonly name: string; readonly text: string };
  /** The name that diagnostics give the input. For Fortran, its extension says whether the form is fixed. */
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

export interface ScheduleResult {
  /** Absent if there is an error among the diagnostics. */
  readonly script?: string;
  readonly diagnostics: readonly Diagnostic[];
}

export interface ExplainResult {
  /** In the order of the file. */
  readonly nests: readonly Explanation[];
  /** The loops outside the affine dialect, and those of C or Fortran that are left as written, with the reasons. */
  readonly raising: readonly Raising[];
  readonly diagnostics: readonly Diagnostic[];
}

const OPTION_TYPES: Readonly<Record<string, string>> = {
  passes: "string",
  schedule: "object",
  language: "string",
  compiler: "object",
  emit: "string",
  import: "object",
  fileName: "string",
  rules: "object",
  rulesDir: "string",
  target: "object",
  parameters: "object",
  preserveSource: "boolean",
  splitInputFile: "boolean",
} satisfies Record<keyof Options, string>;

/** Callers in plain JavaScript have no compiler to tell them. */
function checkCall(caller: string, text: unknown, options: Options): void {
  if (typeof text !== "string")
    throw new TypeError(`${caller}() takes MLIR text as a string, or another language with the option 'language'`);
  for (const name of ["language", "emit"] as const)
    if (![...LANGUAGES, undefined].includes(options[name]))
      throw new TypeError(`the option '${name}' must be "mlir", "c", "fortran" or "openscop"`);
  for (const [name, value] of Object.entries(options)) {
    if (!Object.hasOwn(OPTION_TYPES, name)) {
      throw new TypeError(`${caller}() has no option '${name}'${didYouMean(name, Object.keys(OPTION_TYPES))}`);
    }
    if (value !== undefined && typeof value !== OPTION_TYPES[name]) {
      throw new TypeError(`the option '${name}' must be of type ${OPTION_TYPES[name]}`);
    }
  }
}

/** With the later stages, and without. */
const builtInRules = new Map<boolean, Rules>();

/**
 * Loaded rules number each name that they meet and remember solutions, and a name can keep the whole text that it was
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

/** Optimizes the loop nests of a file. Mistakes in the text, passes, rules or parameters give diagnostics. */
export function optimize(text: string, options: Options = {}): Result {
  const decisions: NestDecision[] = [];
  const { value, diagnostics } = attempt("optimize", text, options, (job) => {
    const { output, diagnostics } = run({ ...job, record: ({ decision }) => decisions.push(decision) });
    return { value: output, diagnostics };
  });
  return value === undefined ? { decisions, diagnostics } : { output: value, decisions, diagnostics };
}

/** The edits that the passes make, as `loopwright schedule` prints them. The option `schedule` takes such a script. */
export function schedule(text: string, options: Options = {}): ScheduleResult {
  const { value, diagnostics } = attempt("schedule", text, options, (job) => {
    const { text, diagnostics } = scriptOf(job);
    return { value: text, diagnostics };
  });
  return value === undefined ? { diagnostics } : { script: value, diagnostics };
}

/** Why each nest gets its schedule, as `loopwright explain --json` says it. */
export function explain(text: string, options: Options = {}): ExplainResult {
  const raising: Raising[] = [];
  const { value = [], diagnostics } = attempt("explain", text, options, (job) => {
    const histories: NestHistory[] = [];
    const { diagnostics } = run({
      ...job,
      write: () => "",
      record: (history) => histories.push(history),
      recordRaising: (each) => raising.push(each),
    });
    histories.sort((a, b) => a.decision.line - b.decision.line);
    return { value: withShares(histories.map((history) => explanationOf(history, job.source))), diagnostics };
  });
  return { nests: value, raising, diagnostics };
}

interface Attempt<T> {
  /** Absent after an error. */
  readonly value?: T;
  readonly diagnostics: readonly Diagnostic[];
}

function attempt<T>(caller: string, text: string, options: Options, work: (job: Job) => Attempt<T>): Attempt<T> {
  checkCall(caller, text, options);
  const { rules = [], target, rulesDir, parameters = {} } = options;
  const settings = { files: target ? [target, ...rules] : rules, directory: rulesDir, parameters };
  const isBuiltIn = settings.files.length === 0 && rulesDir === undefined && Object.keys(parameters).length === 0;
  try {
    const fraction = Object.keys(parameters).find((name) => !Number.isInteger(Number(parameters[name])));
    if (fraction !== undefined) throw new UserError(`the parameter '${fraction}' must be a whole number`);
    const { value, diagnostics } = work(jobOf(text, options, settings, isBuiltIn));
    return failed(diagnostics) ? { diagnostics } : { value, diagnostics };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { diagnostics: [error.diagnostic] };
  } finally {
    if (isBuiltIn) countSeen(text.length);
  }
}

function jobOf(text: string, options: Options, settings: RuleSettings, isBuiltIn: boolean): Job {
  const {
    schedule,
    language = "mlir",
    emit = language,
    compiler = [language === "fortran" ? "gfortran" : "cc"],
    fileName = "<input>",
    preserveSource,
    splitInputFile,
  } = options;
  const usual = language === "mlir" ? "affine-loop-interchange" : "affine-loop-optimize";
  const { passes = schedule || options.import ? "" : usual } = options;
  const route = { given: language, emitted: emit, imported: options.import };
  checkRoute(route);
  const named = parsePipeline(passes);
  const calls = schedule ? [scriptPass(readScript(schedule), named), ...named] : named;
  const stages = language !== "mlir" || emit !== "mlir" || options.import !== undefined || needsStages(calls, settings);
  const rules = once(() => (isBuiltIn ? builtIn(stages) : loadRules({ ...settings, stages })));
  const job = { source: { name: fileName, text }, passes: calls, rules };
  if (language === "mlir") return routed({ ...job, preserveSource, splitInputFile }, route);
  const folder = existsSync(dirname(fileName)) ? dirname(fileName) : undefined;
  const command = commandFrom({ CC: compiler[0] }, compiler.slice(1));
  const [toolchain, database] = [{ command, folder, encoding: "utf8" } as const, (): Database => rules().database];
  const translation = {
    c: () => translateFile(job.source, toolchain, database),
    fortran: () => translateSource(job.source, toolchain, calls, database),
    openscop: () => translateScops(job.source),
  }[language]();
  return routed({ ...job, source: translation.unit.source, translation }, route);
}
