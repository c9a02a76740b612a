/** `--import` and `--emit=openscop`: a pass that comes before all others, and a writer. */
import { blockWith, opWith, type Op } from "../ir/ir.js";
import { addDefinitions, bodyOf, replaceInside, textOf } from "../ir/ops.js";
import { bodyOf as textOfBody } from "../languages/openscop/extensions.js";
import { printScops } from "../languages/openscop/print.js";
import { readScops } from "../languages/openscop/read.js";
import type { Scop } from "../languages/openscop/syntax.js";
import { Analysis, type NestModel } from "../passes/analysis.js";
import { modelLoops } from "../passes/change.js";
import type { Pass, PassContext } from "../passes/pass.js";
import type { PassCall } from "../passes/pipeline.js";
import { raisedIfPossible } from "../passes/raise.js";
import type { Job } from "../passes/run.js";
import { Intractable } from "../region/pieces.js";
import { diagnostic, lineOf, UserError, type Diagnostic, type Position, type Source } from "../source.js";
import { describe } from "./describe.js";
import { withoutInstances, type Tracked } from "./instances.js";
import { mismatchOf, type Mismatch } from "./match.js";
import { afterImport, forSchedules } from "./passes.js";
import { asOneLoop, opsInside, rewriteRegions } from "./regions.js";
import { rescheduled } from "./reschedule.js";
import { rescattered } from "./scatterings.js";
import { withIteratorsOf } from "./tiles.js";
import type { ScopTranslation } from "./translate.js";

export interface Exchange {
  /** The file of `--import`. */
  readonly imported?: Source;
  /** The output is OpenScop, and the input is not. */
  readonly exports: boolean;
}

/** The scops of `--import` that have found no region yet. They take the regions that they match, in their order. */
class Offers {
  private readonly waiting: Scop[];
  /** Why the next one is not for each region that has been tried. */
  private misses: { readonly region: string; readonly mismatch: Mismatch }[] = [];

  constructor(
    private readonly file: Source,
    private readonly source: Source,
  ) {
    this.waiting = readScops(file);
  }

  get isDone(): boolean {
    return this.waiting.length === 0;
  }

  /** The region's new ops, if the next scop is for it. */
  take(ours: Tracked, name: string, model: () => NestModel): readonly Op[] | undefined {
    const { file, source } = this;
    if (this.isDone) return undefined;
    const scop = withIteratorsOf(ours.scop, this.waiting[0]);
    return orError({ source: file, offset: scop.span?.start ?? 0 }, "this schedule cannot be taken", () => {
      const mismatch = mismatchOf(scop, ours.scop, (at) => textOfBody(ours.scop.statements[at], 0).iterators);
      const { span } = ours.scop.statements.at(mismatch?.statement ?? Infinity) ?? ours.scop;
      if (mismatch)
        return void this.misses.push({
          region: `@${name} at ${source.name}:${lineOf({ source, offset: span?.start ?? 0 })}`,
          mismatch,
        });
      this.waiting.shift();
      this.misses = [];
      return rescheduled(model(), ours, { scop, file }, source);
    });
  }

  finish(): void {
    const [scop] = this.waiting;
    if (this.isDone) return;
    const nearest = this.misses.find(({ mismatch }) => mismatch.statement !== undefined) ?? this.misses.at(0);
    const message = nearest
      ? `this scop does not match ${nearest.region}: ${nearest.mismatch.message}`
      : `${this.source.name} has no region left for this scop`;
    throw new UserError(message, { source: this.file, offset: (nearest?.mismatch.span ?? scop.span)?.start ?? 0 });
  }
}

function orError<T>(position: Position, what: string, attempt: () => T): T {
  try {
    return attempt();
  } catch (error) {
    throw error instanceof Intractable ? new UserError(`${what}: it ${error.message}`, position) : error;
  }
}

function firstPass(run: Pass): PassCall {
  return { name: "import", given: [], enabled: ["guards", "non-rectangular"], forced: [], numbers: {}, run };
}

/** The job, for an input of OpenScop. */
export function scopJob(job: Job, { scops }: ScopTranslation, imported: Source | undefined): Job {
  const passes = job.passes.map(forSchedules);
  if (!imported) return { ...job, passes };
  const take: Pass = (module, { rules, source }) => {
    const [offers, analysis] = [new Offers(imported, source), new Analysis(rules, module, source)];
    const made = new Map<string | undefined, readonly Op[] | undefined>();
    for (const [number, { name, scop, lowered, reason }] of scops.entries()) {
      const model = (): NestModel => {
        if (!lowered || reason)
          throw new UserError(`this scop cannot be scheduled: it ${reason}`, { source, offset: scop.span?.start ?? 0 });
        return modelLoops({ analysis, functionName: name, fine: true }, [
          asOneLoop(bodyOf(lowered.func).ops.slice(0, -1)),
        ]);
      };
      made.set(name, offers.take(lowered ?? { number, scop, parametersIn: () => [] }, name, model));
    }
    offers.finish();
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
    const [offers, analysis] = [imported && new Offers(imported, source), new Analysis(rules, module, source)];
    const done = rewriteRegions(module, analysis, ({ functionName, whole }) => {
      if (!exports && offers?.isDone) return undefined;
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
          offers?.take(region, functionName, () => modelOf(region.whole)) ??
          (exports ? opsInside(region.whole) : undefined)
        );
      } catch (error) {
        if (!(error instanceof Intractable)) throw error;
        return void warnings.push(diagnostic("warning", `this region has no scop: it ${error.message}`, position));
      }
    });
    offers?.finish();
    return exports ? done : withoutInstances(done);
  }

  const later = job.passes.map((pass) => (imported ? afterImport(pass) : pass));
  if (!exports) return { ...job, passes: [firstPass(start), ...later] };
  return {
    ...job,
    passes: [firstPass(start), ...later.map(forSchedules)],
    write({ source }, module, diagnostics) {
      const analysis = new Analysis(job.rules().database, module, source);
      addDefinitions(analysis.definitions, module);
      diagnostics.push(...warnings);
      if (tracked.length === 0)
        diagnostics.push(diagnostic("warning", `${source.name} has no region; 'loopwright explain' says why`));
      const positionOf = ({ scop }: Tracked): Position => ({ source, offset: scop.span?.start ?? 0 });
      return printScops(
        tracked.map((each) =>
          orError(positionOf(each), "this region cannot be written", () => rescattered(each, module, analysis)),
        ),
      );
    },
  };
}
