/** `loopwright measure` on C or Fortran: the user's own function against the same file with its loops rewritten. */
import { dirname, resolve } from "node:path";
import { didYouMean } from "../datalog/nearest.js";
import { functionsOfC } from "../measure/c-harness.js";
import type { AskedSizes } from "../measure/call.js";
import { verdictOf } from "../measure/findings.js";
import { proceduresOfFortran } from "../measure/fortran-harness.js";
import type { Program } from "../measure/harness.js";
import type { Measurable } from "../measure/sources.js";
import { failed, run, type Job } from "../passes/run.js";
import { UserError } from "../source.js";
import { report } from "./files.js";
import { preprocessorFlags, type LanguageFlags, type SourceTranslation } from "./languages.js";
import { showEach, type Result } from "./measure-results.js";
import { Race, type Limits } from "./measure-runs.js";
import { allowRounding, threadsOf } from "./measure-settings.js";
import { Workshop } from "./measure-workshop.js";

interface Flags extends LanguageFlags {
  readonly function?: string;
  readonly allOrders?: boolean;
  readonly json?: boolean;
}

/** The file's other functions, and what they call, need not link. */
const unusedIsDropped = (language: string): string[] => [
  "-w",
  // flang refuses the flag.
  ...(language === "fortran" && process.env.FC?.includes("flang") ? [] : ["-ffunction-sections"]),
  process.platform === "darwin" ? "-Wl,-dead_strip" : "-Wl,--gc-sections",
];

/** The function of that name; without one, all that have a nest. */
export function ownersIn(translation: SourceTranslation, given: string | undefined): Measurable[] {
  const isC = translation.language === "c";
  const all = isC
    ? functionsOfC(translation.reading)
    : proceduresOfFortran(translation.reading, translation.unit.source);
  const wanted = isC ? given : given?.toLowerCase();
  const owners = all.filter(({ name }) => (wanted ? name === wanted : name !== "main"));
  if (owners.length > 0) return owners;
  const near = didYouMean(
    wanted ?? "",
    all.map(({ name }) => name),
  );
  throw new UserError(
    `there is no function ${wanted ? `'${given}' ` : ""}with a nest to measure${near || "; 'loopwright explain' says why"}`,
  );
}

/** `programFor` takes the user's file, or a rewritten one. */
export function callerFor(
  owner: Measurable,
  { source, passes }: Job,
  { language }: SourceTranslation,
  asked: AskedSizes,
  given: LanguageFlags,
): { programFor: (file: string) => Program; sizes: readonly string[] } {
  const { programFor, sizes } = owner.harnessFor(asked, { source, offset: owner.start });
  const flags = [
    language === "c" ? "-iquote" : "-I",
    resolve(dirname(source.name)),
    ...preprocessorFlags(given),
    ...unusedIsDropped(language),
  ];
  const isThreaded = passes.some(({ numbers }) => numbers.threads);
  return { sizes, programFor: (file) => ({ ...programFor(file), isThreaded, flags }) };
}

export async function measureSource(
  job: Job,
  translation: SourceTranslation,
  asked: AskedSizes,
  limits: Limits,
  flags: Flags,
): Promise<void> {
  if (flags.allOrders) throw new UserError("--all-orders is for MLIR, which --emit=mlir writes");
  const { source, passes } = job;
  const { output, diagnostics } = run(job);
  report(diagnostics);
  if (failed(diagnostics)) return void (process.exitCode = 1);
  const owners = ownersIn(translation, flags.function);
  const workshop = new Workshop(threadsOf(passes));
  const resultOf = async (owner: Measurable): Promise<Result> => {
    const { name, kernels } = owner;
    if (!kernels.some((kernel) => output.includes(`lw_${kernel.name.replace(".", "_")}_loops`)))
      return { function: name, notes: [] };
    const position = { source, offset: owner.start };
    const { programFor, sizes } = callerFor(owner, job, translation, asked, flags);
    const [before, after] = [source.expansion?.written ?? "", output].map(programFor);
    const race = new Race(workshop, limits, position, sizes, allowRounding(passes));
    const first = await race.enter({ label: `the source of @${name}`, program: before });
    await race.enter({ label: `the transformed @${name}`, program: after });
    await race.finish();
    const [base, transformed] = [race.timingOf(before), race.timingOf(after)];
    const notes = first?.notFinite
      ? [`${first.notFinite} of the results are infinite or NaN, which can hide a difference and distort the times.`]
      : [];
    const verdict = verdictOf(base, transformed, limits.timeLimit);
    return {
      function: name,
      sizes,
      compiler: workshop.command,
      timeLimit: limits.timeLimit,
      source: base,
      transformed,
      verdict,
      rankings: [],
      notes,
    };
  };
  await showEach(owners, resultOf, flags.json);
}
