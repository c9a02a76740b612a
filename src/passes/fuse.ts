/**
 * Fusion and time tiling, which run on a function once each of its nests has its best order. They add to what is
 * reported of those nests, so the accounts wait here until then.
 */
import type { Block, Op, Value } from "../ir/ir.js";
import { isLoop } from "../schedule/extract.js";
import { accessedBy, bodyOf, walk } from "../schedule/ops.js";
import { isSweep, MOST_SWEEPS } from "../schedule/sweeps.js";
import { isEmpty } from "../select/decide.js";
import type { Account } from "./account.js";
import type { Analysis } from "./analysis.js";
import { FUSE, Planner, TIME_TILE, type Plan } from "./fuse-plans.js";
import type { PassContext } from "./pass.js";

interface Entry {
  account: Account;
}

/** An op of a block. Only the loops of a nest that the rules have not refused have an entry. */
interface Item {
  readonly op: Op;
  readonly entry?: Entry;
}

export class Fuser {
  private readonly planner: Planner;
  private readonly enabled: readonly string[];
  private readonly forced: readonly unknown[];
  private readonly entries: Entry[] = [];
  private readonly owners = new Map<Op, Entry | undefined>();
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
    this.forced = this.enabled.length > 0 ? rules.rows("forced").flat() : [];
  }

  record(account: Account): void {
    if (this.enabled.length === 0) return this.context.record(account);
    const entry = { account };
    const { judgement, rewritten } = account;
    const isOpen = rewritten || (judgement && "decision" in judgement && isEmpty(judgement.decision));
    this.entries.push(entry);
    for (const op of opsOf(account)) this.owners.set(op, isOpen ? entry : undefined);
  }

  /** `op` holds the nests that have been recorded since the last call. */
  finish(op: Op, functionName: string): Op {
    if (this.entries.length === 0) return op;
    this.functionName = functionName;
    const done = this.inside({ op });
    this.owners.clear();
    for (const { account } of this.entries.splice(0)) this.context.record(account);
    return done;
  }

  private inside({ op, entry }: Item): Op {
    const regions = op.regions.map(({ blocks }) => ({ blocks: blocks.map((block) => this.inBlock(block, entry)) }));
    const isSame = regions.every(({ blocks }, at) =>
      blocks.every((each, index) => each === op.regions[at].blocks[index]),
    );
    return isSame ? op : { ...op, regions };
  }

  private inBlock(block: Block, around: Entry | undefined): Block {
    if (block.ops.every(({ regions }) => regions.length === 0)) return block;
    const items = block.ops.flatMap((op): Item[] => {
      if (op.regions.length === 0) return [{ op }];
      const entry = this.owners.has(op) ? this.owners.get(op) : around;
      const tiled = entry && this.timeTiled(op, entry);
      const made = tiled ?? [this.inside({ op, entry })];
      if (entry && made[0] !== op && opsOf(entry.account).includes(op)) {
        const rewritten = opsOf(entry.account).flatMap((each) => (each === op ? made : each));
        entry.account = { ...entry.account, rewritten };
      }
      return made.map((each) => ({ op: each, entry: tiled ? undefined : entry }));
    });
    const ops = this.enabled.includes(FUSE) ? this.fused(items) : items.map(({ op }) => op);
    return ops.length === block.ops.length && ops.every((op, at) => op === block.ops[at]) ? block : { ...block, ops };
  }

  private timeTiled(op: Op, entry: Entry): readonly Op[] | undefined {
    if (!this.enabled.includes(TIME_TILE) || op.name !== "affine.for" || op.results.length > 0) return undefined;
    const { args, ops } = bodyOf(op);
    const loops = ops.filter(isLoop);
    if (loops.length === 0 || loops.length > MOST_SWEEPS) return undefined;
    if (!this.forced.includes(TIME_TILE) && storesAlong(op, args[0])) return undefined;
    if (!ops.every((inner) => isSweep(inner) || this.isArithmetic(inner))) return undefined;
    const plan = this.planner.timeTile(op, this.functionName);
    if (plan) report(entry, plan);
    return plan?.ops;
  }

  private isArithmetic(op: Op): boolean {
    return op.regions.length === 0 && this.analysis.isPure(op);
  }

  private fused(items: readonly Item[]): Op[] {
    const places = items.map(({ op }) => [op]);
    for (const run of this.runsIn(items)) {
      const loops = run.map((at) => items[at].op);
      if (!this.forced.includes(FUSE) && !shareBuffers(loops)) continue;
      for (const plan of this.planner.fusions(loops, this.functionName)) {
        const members = run.slice(plan.first, plan.last + 1);
        for (const entry of new Set(members.flatMap((at) => items[at].entry ?? []))) report(entry, plan);
        // The fused loop stands where the last one stood, and so after the ops between them.
        if (plan.ops) for (const at of members) places[at] = at === run[plan.last] ? [...plan.ops] : [];
      }
    }
    return places.flat();
  }

  /** The positions of loops with nothing between them that touches memory. */
  private runsIn(items: readonly Item[]): number[][] {
    if (items.filter(({ entry }) => entry).length < 2) return [];
    const runs: number[][] = [[]];
    items.forEach(({ op, entry }, at) => {
      if (runs[runs.length - 1].length === MOST_SWEEPS) runs.push([]);
      if (entry && isSweep(op)) runs[runs.length - 1].push(at);
      else if (!this.isArithmetic(op) && op.name !== "memref.alloc") runs.push([]);
    });
    return runs.filter(({ length }) => length > 1);
  }
}

function opsOf({ rewritten, nest }: Account): readonly Op[] {
  return rewritten ?? [nest.op];
}

function report(entry: Entry, { report: step }: Plan): void {
  const { decision } = entry.account;
  const isFirstChange = step.taken && decision.status !== "changed";
  const outcome = isFirstChange && ({ status: "changed", reason: "its steps need no other order" } as const);
  const afterwards = [...new Set([...(entry.account.afterwards ?? []), ...(step.taken ? [step.step] : [])])];
  const steps = [...(decision.steps ?? []), step];
  entry.account = { ...entry.account, afterwards, decision: { ...decision, ...outcome, steps } };
}

/** Some store has the variable in a subscript, so the loop does not go over the same data again. */
function storesAlong(loop: Op, variable: Value): boolean {
  let found = false;
  walk(
    loop,
    (op) => (found ||= op.results.length === 0 && accessedBy(op) !== undefined && op.operands.includes(variable)),
  );
  return found;
}

function shareBuffers(loops: readonly Op[]): boolean {
  const users = new Map<Value, Op>();
  let shared = false;
  for (const loop of loops) {
    walk(loop, (op) => {
      const buffer = accessedBy(op);
      if (!buffer) return;
      shared ||= (users.get(buffer) ?? loop) !== loop;
      users.set(buffer, loop);
    });
  }
  return shared;
}
