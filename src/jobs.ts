/** The languages, and how the result of a job is written in each. The command and the library share this. */
import { emitC } from "./emit/emit.js";
import { exchangingJob, scopJob } from "./exchange/exchange.js";
import type { ScopTranslation } from "./exchange/translate.js";
import type { Job, Translation } from "./passes/run.js";
import { UserError, type Source } from "./source.js";

export const LANGUAGES = ["mlir", "c", "fortran", "openscop"] as const;

export type Language = (typeof LANGUAGES)[number];

export const LANGUAGE_NAMES = { mlir: "MLIR", c: "C", fortran: "Fortran", openscop: "OpenScop" } as const;

export interface Route {
  readonly given: Language;
  readonly emitted: Language;
  /** OpenScop whose schedules the regions are to get. */
  readonly imported?: Source;
}

export function checkRoute({ given, emitted }: Route): void {
  if (emitted !== given && (emitted === "fortran" || (emitted === "c" && given === "fortran")))
    throw new UserError(`${LANGUAGE_NAMES[given]} cannot be written as ${LANGUAGE_NAMES[emitted]}`);
}

const isOfScops = (translation: Translation | undefined): translation is ScopTranslation =>
  translation !== undefined && "scops" in translation;

export function routed(job: Job, { given, emitted, imported }: Route): Job {
  const { translation } = job;
  const writers: Partial<Record<Language, Job["write"]>> = {
    mlir: translation && ((_, module) => translation.print(module)),
    c: isOfScops(translation)
      ? (_, module) => translation.writeC(module)
      : ({ source }, module) => emitC(module, source, job.rules().database).text,
  };
  const writing = { ...job, write: emitted === given ? undefined : writers[emitted] };
  if (isOfScops(translation)) return scopJob(writing, translation, imported);
  const exports = emitted === "openscop";
  return exports || imported ? exchangingJob(writing, { imported, exports }) : writing;
}
