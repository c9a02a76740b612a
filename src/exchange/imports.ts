/** Finds the region that each scop of `--import` is for. */
import type { Op } from "../ir/ir.js";
import { statementBody } from "../languages/openscop/extensions.js";
import { readScops } from "../languages/openscop/read.js";
import type { Scop } from "../languages/openscop/syntax.js";
import type { NestModel } from "../passes/analysis.js";
import { Intractable } from "../region/pieces.js";
import { lineOf, UserError, type Position, type Source } from "../source.js";
import type { Tracked } from "./instances.js";
import { mismatchOf, type Mismatch } from "./match.js";
import { rescheduled } from "./reschedule.js";
import { withIteratorsOf } from "./tiles.js";

/** The scops of `--import` that have found no region yet. They take the regions that they match, in their order. */
export class Imports {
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
      const mismatch = mismatchOf(scop, ours.scop, (at) => statementBody(ours.scop.statements[at], 0).iterators);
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

export function orError<T>(position: Position, what: string, attempt: () => T): T {
  try {
    return attempt();
  } catch (error) {
    throw error instanceof Intractable ? new UserError(`${what}: it ${error.message}`, position) : error;
  }
}
