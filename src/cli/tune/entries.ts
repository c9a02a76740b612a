/** The functions that `tune` can call, each with the program that a script makes of it. */
import { symbolName } from "../../emit/symbols.js";
import type { Op, Unit } from "../../ir/ir.js";
import { read } from "../../ir/read.js";
import { spellSizes, checkNames, type AskedSizes } from "../../measure/call.js";
import type { Program } from "../../measure/harness.js";
import { refuseStraySizes, type Measurable } from "../../measure/sources.js";
import { entriesOf, Subject } from "../../measure/subject.js";
import { once } from "../../once.js";
import type { PassCall } from "../../passes/pipeline.js";
import { failed, run, type Job } from "../../passes/run.js";
import { functionsIn } from "../../script/program.js";
import { UserError, type Position } from "../../source.js";
import type { LanguageFlags, SourceTranslation } from "../languages.js";
import { callerFor, ownersIn } from "../measure-source.js";

export interface Entry {
  readonly name: string;
  /** The functions of the IR that a call runs. */
  readonly functions: readonly Op[];
  readonly position: Position;
  /** It throws if no call can be made up. */
  readonly call: () => Call;
}

export interface Candidate extends Program {
  /** The same function as MLIR, which LLVM may make other code of than of its C. */
  readonly lowered?: () => Program;
}

export interface Call {
  readonly sizes: readonly string[];
  readonly hasFastMath: boolean;
  readonly source: Candidate;
  /** Nothing, if the script is refused. */
  readonly programFor: (script: PassCall) => Candidate | undefined;
}

interface Flags extends LanguageFlags {
  readonly function?: string;
}

/** Nothing, if no call can be made up. That is reported when its turn comes. */
function sizesOf({ call }: Entry): readonly string[] | undefined {
  try {
    return call().sizes;
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}

export function entriesFor(
  job: Job,
  translation: SourceTranslation | undefined,
  asked: AskedSizes,
  flags: Flags,
): Entry[] {
  const { source } = job;
  if (translation) {
    const owners = ownersIn(translation, flags.function);
    const callFor = (owner: Measurable): Call => {
      const { sizes, programFor } = callerFor(owner, job, translation, { ...asked, isShared: true }, flags);
      return {
        sizes,
        hasFastMath: false,
        source: programFor(source.expansion?.written ?? ""),
        programFor(script) {
          const { output, diagnostics } = run({ ...job, passes: [script] });
          return failed(diagnostics) ? undefined : programFor(output);
        },
      };
    };
    const entries = owners.map((owner) => ({
      name: owner.name,
      functions: owner.kernels.map(({ func }) => func),
      position: { source, offset: owner.start },
      call: once(() => callFor(owner)),
    }));
    const sizes = entries.map(sizesOf);
    const named = new Map(
      [...asked.named].map(([name, value]) => [translation.language === "c" ? name : name.toLowerCase(), value]),
    );
    if (sizes.every((own) => own !== undefined))
      refuseStraySizes({ named }, [...new Set(sizes.flat())], source.name, entries[0].position);
    return entries;
  }

  const unit = read(source);
  const { module } = unit;
  const entries = entriesOf(module, flags.function, source);
  checkNames(asked, entries);
  return entries.map((entry) => {
    const subject = new Subject(entry, module, source, job.rules().database);
    const args = once(() => subject.argumentsFor(asked));
    const candidateOf = (version: Unit): Candidate => ({
      ...subject.program(version.module, args(), false),
      lowered: () => subject.lowered(version, args()),
    });
    function programFor(script: PassCall): Candidate | undefined {
      let candidate: Candidate | undefined;
      run({ ...job, passes: [script], write: (own, module) => ((candidate = candidateOf({ ...own, module })), "") });
      return candidate;
    }
    return {
      name: symbolName(entry),
      functions: functionsIn(module).flatMap(({ op }) => (subject.reaches(op) ? op : [])),
      position: { source, offset: entry.span?.start ?? 0 },
      call: () => ({
        sizes: spellSizes(args()),
        hasFastMath: subject.hasFastMath(),
        source: candidateOf(unit),
        programFor,
      }),
    };
  });
}
