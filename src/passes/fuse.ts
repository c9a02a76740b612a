/** Fusion and time tiling, which run on a function once each of its nests has its best order. */
import type { Block, Op } from "../ir/ir.js";
import { isLoop } from "../region/extract.js";
import { addDefinitions, bodyOf } from "../ir/ops.js";
import { isSweep, MOST_SWEEPS } from "../region/sweeps.js";
import type { Account } from "./account.js";
import type { Analysis } from "./analysis.js";
import { Drafts, type Draft } from "./fuse-accounts.js";
import { mayShareBuffers, mayStoreAgain } from "./fuse-filters.js";
import { FUSE, Planner, TIME_TILE } from "./fuse-plans.js";
import type { PassContext } from "./pass.js";

/** An op of a block. Only the loops of a nest that the rules have not refused have a draft. */
interface Item {
  readonly op: Op;
  readonly draft?: Draft;
}

export class Fuser {
  private readonly planner: Planner;
  private readonly enabled: readonly string[];
  private readonly forcesFusion: boolean;
  private readonly forcesTimeTiles: boolean;
  private readonly drafts = new Drafts();
  private functionName = "";

  constructor(
    private readonly analysis: Analysis,
    private readonly context: PassContext,
  ) {
    const { rules, enabled } = context;
    this.planner = new Planner(analysis, context);
    this.enabled = [FUSE, TIME_TILE].filter(
      (name) => enabled.includes(name) && rules.program.declarations.has("sweep"),
    );
    this.forcesFusion = this.enabled.includes(FUSE) && rules.rows("forced").flat().includes(FUSE);
    this.forcesTimeTiles = this.enabled.includes(TIME_TILE) && rules.rows("time_tile_forced").length > 0;
  }

  record(account: Account): void {
    if (this.enabled.length === 0) this.context.record(account);
    else this.drafts.add(account);
  }

  /** `op` holds the nests that have been recorded since the last call. */
  finish(op: Op, functionName: string): Op {
    if (this.drafts.isEmpty) return op;
    this.functionName = functionName;
    const done = this.inside({ op });
    for (const account of this.drafts.release()) this.context.record(account);
    return done;
  }

  private inside({ op, draft }: Item): Op {
    const regions = op.regions.map(({ blocks }) => ({ blocks: blocks.map((block) => this.inBlock(block, draft)) }));
    const isSame = regions.every(({ blocks }, at) =>
      blocks.every((each, index) => each === op.regions[at].blocks[index]),
    );
    return isSame ? op : { ...op, regions };
  }

  private inBlock(block: Block, around: Draft | undefined): Block {
    if (block.ops.every(({ regions }) => regions.length === 0)) return block;
    const items = block.ops.flatMap((op): Item[] => {
      if (op.regions.length === 0) return [{ op }];
      const draft = this.drafts.holding(op, around);
      const tiled = draft && this.timeTiled(op, draft);
      const made = tiled ?? [this.inside({ op, draft })];
      draft?.replace(op, made);
      return made.map((each) => ({ op: each, draft: tiled ? undefined : draft }));
    });
    const ops = this.enabled.includes(FUSE) ? this.fused(items) : items.map(({ op }) => op);
    return ops.length === block.ops.length && ops.every((op, at) => op === block.ops[at]) ? block : { ...block, ops };
  }

  private timeTiled(op: Op, draft: Draft): readonly Op[] | undefined {
    if (!this.enabled.includes(TIME_TILE) || op.name !== "affine.for" || op.results.length > 0) return undefined;
    const { ops } = bodyOf(op);
    const loops = ops.filter(isLoop);
    if (loops.length === 0 || loops.length > MOST_SWEEPS) return undefined;
    if (!this.forcesTimeTiles && !mayStoreAgain(op, this.analysis.isPure)) return undefined;
    if (!ops.every((inner) => isSweep(inner) || this.isArithmetic(inner))) return undefined;
    const plan = this.planner.timeTile(op, this.functionName);
    if (plan) draft.report(plan.report);
    return plan?.ops;
  }

  private isArithmetic(op: Op): boolean {
    return op.regions.length === 0 && this.analysis.isPure(op);
  }

  private fused(items: readonly Item[]): Op[] {
    const places = items.map(({ op }) => [op]);
    for (const run of this.runsIn(items)) {
      const loops = run.map((at) => items[at].op);
      for (const loop of loops) addDefinitions(this.analysis.definitions, loop);
      if (!this.forcesFusion && !mayShareBuffers(loops, this.analysis.definitions)) continue;
      for (const plan of this.planner.fusions(loops, this.functionName)) {
        const members = run.slice(plan.first, plan.last + 1);
        for (const draft of new Set(members.flatMap((at) => items[at].draft ?? []))) draft.report(plan.report);
        // The fused loop stands where the last one stood, and so after the ops between them.
        if (plan.ops) for (const at of members) places[at] = at === run[plan.last] ? [...plan.ops] : [];
      }
    }
    return places.flat();
  }

  /** The positions of loops with nothing between them that touches memory. */
  private runsIn(items: readonly Item[]): number[][] {
    if (items.filter(({ draft }) => draft).length < 2) return [];
    const runs: number[][] = [[]];
    items.forEach(({ op, draft }, at) => {
      if (runs[runs.length - 1].length === MOST_SWEEPS) runs.push([]);
      if (draft && isSweep(op)) runs[runs.length - 1].push(at);
      else if (!this.isArithmetic(op) && op.name !== "memref.alloc") runs.push([]);
    });
    return runs.filter(({ length }) => length > 1);
  }
}
