/** Shows what `measure` finds of each function, as it comes. */
import { joined } from "../explain/layout.js";
import { timingsIn, type Measurement } from "../measure/findings.js";
import { renderMeasurement } from "../measure/text.js";
import { UserError } from "../source.js";
import { report, writeOutput } from "./files.js";
import { asJson } from "./histories.js";
import { progress } from "./measure-runs.js";

/** A function that the passes leave as it is has only its name and notes. */
export type Result = Measurement | Pick<Measurement, "function" | "notes">;

const UNCHANGED = "the passes leave it as it is, so there is nothing to compare. 'loopwright explain' says why.";

export async function showEach<T>(
  functions: readonly T[],
  measure: (each: T) => Promise<Result>,
  isJson = false,
): Promise<void> {
  const found: Result[] = [];
  for (const each of functions) {
    try {
      const result = await measure(each).finally(() => progress(""));
      const isTimed = "source" in result;
      const text = isTimed ? renderMeasurement(result) : joined([`@${result.function}: ${UNCHANGED}`, ...result.notes]);
      if (!isJson) writeOutput((found.length > 0 ? "\n" : "") + text);
      found.push(result);
      if (isTimed && timingsIn(result).some(({ results }) => results === "different")) process.exitCode = 1;
    } catch (error) {
      // What is wrong with one function leaves the others to be measured.
      if (!(error instanceof UserError) || !error.diagnostic.location) throw error;
      report([error.diagnostic]);
      process.exitCode = 1;
    }
  }
  if (isJson) writeOutput(asJson({ functions: found }));
}
