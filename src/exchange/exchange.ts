/** `--import` and `--emit=openscop`: a pass that comes before all others, and a writer. */
import { withoutUnused } from "../edits/storage/editor.js";
import { blockWith, opWith, type Op } from "../ir/ir.js";
import { bodyOf, replaceInside, textOf } from "../ir/ops.js";
import { printScops } from "../languages/openscop/print.js";
import { Analysis, type NestModel } from "../passes/analysis.js";
import { modelLoops } from "../passes/change.js";
import type { Pass, PassContext } from "../passes/pass.js";
import type { PassCall } from "../passes/pipeline.js";
import { raisedIfPossible } from "../passes/raise.js";
import type { Job } from "../passes/run.js";
import { Intractable } from "../region/pieces.js";
import { diagnostic, lineOf, UserError, type Diagnostic, type Position, type Source } from "../source.js";
import { describe } from "./describe.js";
import { Imports, orError } from "./imports.js";
import { withoutInstances, type Tracked } from "./instances.js";
import { afterImport, forSchedules } from "./passes.js";
import { asOneLoop, opsInside, rewriteRegions } from "./regions.js";
import { withScatteringsIn } from "./scatterings.js";
import type { ScopTranslation } from "./translate.js";

export interface Exchange {
  /** The file of `--import`. */
  readonly imported?: Source;
  /** The output is OpenScop, and the input is not. */
  readonly exports: boolean;
}

function firstPass(run: Pass): PassCall {
  return { name: "openscop", given: [], enabled: ["guards", "non-rectangular"], forced: [], numbers: {}, run };
}

/** The job, for an input of OpenScop. */
export function scopJob(job: Job, { scops }: ScopTranslation, imported: Source | undefined): Job {
  const passes = job.passes.map(forSchedules);
  if (!imported) return { ...job, passes };
  const take: Pass = (module, { rules, source }) => {
    const [imports, analysis] = [new Imports(imported, source), new Analysis(rules, module, source)];
    const made = new Map<string | undefined, readonly Op[] | undefined>();
    for (const [number, { name, scop, lowered, reason }] of scops.entries()) {
      const model = (): NestModel => {
        if (!lowered || reason)
          throw new UserError(`this scop cannot be scheduled: it ${reason}`, { source, offset: scop.span?.start ?? 0 });
        return modelLoops({ analysis, functionName: name, fine: true }, [
          asOneLoop(bodyOf(lowered.func).ops.slice(0, -1)),
        ]);
      };
      made.set(name, imports.take(lowered ?? { number, scop, parametersIn: () => [] }, name, model));
    }
    imports.finish();
    return replaceInside(module, (func) => {
      const [ops, block] = [made.get(textOf(func, "sym_name")), bodyOf(func)];
      return [
        ops
          ? opWith(func, { regions: [{ blocks: [blockWith(block, { ops: [...ops, ...block.ops.slice(-1)] })] }] })
          : func,
      ];
    });
  };
  return { ...job, passes: [firstPass(take), ...passes.map(afterImport)] };
}

/** The job, for an input of any other language. */
export function exchangingJob(job: Job, { imported, exports }: Exchange): Job {
  if (job.splitInputFile) throw new UserError("OpenScop is exchanged for one module, and with no --split-input-file");
  const tracked: Tracked[] = [];
  const warnings: Diagnostic[] = [];

  function start(given: Op, { rules, source }: PassContext): Op {
    const module = job.translation ? given : raisedIfPossible(given, rules, source);
    const [imports, analysis] = [imported && new Imports(imported, source), new Analysis(rules, module, source)];
    const done = rewriteRegions(module, analysis, ({ functionName, whole }) => {
      if (!exports && imports?.isDone) return undefined;
      const position = { source, offset: whole.span?.start ?? 0 };
      const modelOf = (op: Op): NestModel => modelLoops({ analysis, functionName, fine: true }, [op]);
      const { mayOverlap = false, claims = [] } = job.translation?.assumptionsOf?.(functionName) ?? {};
      try {
        const region = describe(modelOf(whole), tracked.length, mayOverlap);
        const notes = [
          `@${functionName}, line ${lineOf(position)}`,
          ...claims.map((claim) => `It is taken for granted that ${claim}`),
        ];
        tracked.push({ ...region, scop: { ...region.scop, notes } });
        return (
          imports?.take(region, functionName, () => modelOf(region.whole)) ??
          (exports ? opsInside(region.whole) : undefined)
        );
      } catch (error) {
        if (!(error instanceof Intractable)) throw error;
        return void warnings.push(diagnostic("warning", `this region has no scop: it ${error.message}`, position));
      }
    });
    imports?.finish();
    // Only instances have used the variables of some loops.
    return exports ? done : withoutUnused(withoutInstances(done), ({ name, span }) => name === "affine.apply" && !span);
  }

  const later = job.passes.map((pass) => (imported ? afterImport(pass) : pass));
  if (!exports) return { ...job, passes: [firstPass(start), ...later] };
  return {
    ...job,
    passes: [firstPass(start), ...later.map(forSchedules)],
    write({ source }, module, diagnostics) {
      const analysis = new Analysis(job.rules().database, module, source);
      diagnostics.push(...warnings);
      if (tracked.length === 0)
        diagnostics.push(diagnostic("warning", `${source.name} has no region; 'loopwright explain' says why`));
      const positionOf = ({ scop }: Tracked): Position => ({ source, offset: scop.span?.start ?? 0 });
      return printScops(
        tracked.map((each) =>
          orError(positionOf(each), "this region cannot be written", () => withScatteringsIn(each, module, analysis)),
        ),
      );
    },
  };
}
